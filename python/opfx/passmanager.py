"""Running MLIR's passes and opfx's. Follows upstream's `mlir.passmanager`."""

from ._opfx import PassManager

__all__ = ["PassManager"]
