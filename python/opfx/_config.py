"""Where this installation keeps its headers and libraries: the answers of `opfx config`."""

import os

from . import _build
from ._build import HOST_LIBRARY, MLIR_INCLUDE_DIRS
from ._build import MLIR_VERSION as MLIR_VERSION
from ._build import VERSION as VERSION

HOST_BINDINGS: bool = bool(HOST_LIBRARY)
"""Whether opfx shares the MLIR of upstream's Python bindings."""

# In an editable install, this file is in the checkout and the built parts are beside _build.py.
_PACKAGE = os.path.dirname(os.path.abspath(_build.__file__))


def _path(*parts: str) -> str:
    return os.path.realpath(os.path.join(_PACKAGE, *parts))


def _join(flags: list[str]) -> str:
    import shlex  # It imports `re`, which every start of the command line would pay for.

    return shlex.join(flags)


def mlir_include_dirs() -> list[str]:
    return [_path(folder) for folder in MLIR_INCLUDE_DIRS]


def cflags() -> str:
    """Compiler flags for opfx's headers and MLIR's C API; ours must come first."""
    return _join([f"-I{folder}" for folder in [_path("include"), *mlir_include_dirs()]])


def libs() -> str:
    """Linker flags for opfx and MLIR's C API, with the run path."""
    flags = [f"-L{_path('lib')}", "-lopfx", f"-Wl,-rpath,{_path('lib')}"]
    if HOST_BINDINGS:
        flags += [HOST_LIBRARY, f"-Wl,-rpath,{os.path.dirname(HOST_LIBRARY)}"]
    return _join([*flags, "-pthread"])


def cmake_dir() -> str:
    """The folder of opfxConfig.cmake."""
    return _path("lib", "cmake", "opfx")


def plugin() -> str:
    """The pass plugin for mlir-opt. Raises RuntimeError if this build cannot have one."""
    path = _path("lib", "libopfx_plugin.so")
    if not os.path.exists(path):
        mlir = "uses the MLIR inside upstream's bindings" if HOST_BINDINGS else "has its own MLIR"
        raise RuntimeError(
            f"this opfx {mlir}, but a plugin must share mlir-opt's, so it needs a build against "
            "the system's MLIR: in a checkout, run `pip install . -C cmake.define."
            "OPFX_HOST_BINDINGS=OFF`, or build with CMake"
        )
    return path


def async_runtime() -> str:
    """The runtime for MLIR's async dialect, to give to mlir-runner's --shared-libs."""
    return _path("lib", "libopfx_async_runtime.so")
