"""Tell MLIR what your ops do to memory, and optimise with the answers.

with opfx.ir.Context():
    opfx.declare("my.add(a, b) -> r : pure")
    module = opfx.ir.Module.parse(text)
    opfx.optimize(module)
"""

# Names are imported when first used, so that the command line starts quickly, and `opfx config`
# and `opfx --version` do not load MLIR.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import analysis as analysis
    from . import interface as interface
    from . import ir as ir
    from . import passmanager as passmanager
    from . import reports as reports
    from . import triton as triton
    from ._config import VERSION
    from ._diagnostics import MLIRError as MLIRError
    from ._opfx import UNKNOWN as UNKNOWN
    from ._opfx import TransientError as TransientError
    from ._opfx import Unknown as Unknown
    from ._providers import Provider as Provider
    from ._providers import providers as providers
    from ._registry import declare as declare
    from ._registry import get_traits as get_traits
    from ._registry import host_pass as host_pass
    from ._registry import load as load
    from ._registry import load_dialect_plugin as load_dialect_plugin
    from ._registry import load_irdl as load_irdl
    from ._registry import optimize as optimize
    from ._registry import set_traits as set_traits
    from ._registry import statistics as statistics
    from .interface import Interface as Interface
    from .reports import check as check
    from .reports import effects as effects
    from .reports import effects_template as effects_template
    from .reports import explain as explain
    from .reports import graph as graph

    __version__ = VERSION
del TYPE_CHECKING

# The module of each public name; None for a name that is a module.
_HOMES = {
    "Interface": "interface",
    "MLIRError": "_diagnostics",
    "Provider": "_providers",
    "TransientError": "_opfx",
    "UNKNOWN": "_opfx",
    "Unknown": "_opfx",
    "analysis": None,
    "check": "reports",
    "declare": "_registry",
    "effects": "reports",
    "effects_template": "reports",
    "explain": "reports",
    "get_traits": "_registry",
    "graph": "reports",
    "host_pass": "_registry",
    "interface": None,
    "ir": None,
    "load": "_registry",
    "load_dialect_plugin": "_registry",
    "load_irdl": "_registry",
    "optimize": "_registry",
    "passmanager": None,
    "providers": "_providers",
    "reports": None,
    "set_traits": "_registry",
    "statistics": "_registry",
    "triton": None,
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name == "__version__":
        return import_module("._config", __name__).VERSION
    if name not in _HOMES:
        raise AttributeError(f"module 'opfx' has no attribute {name!r}")
    home = _HOMES[name]
    module = import_module(f".{home or name}", __name__)
    globals()[name] = getattr(module, name) if home else module
    return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]


def _check_python() -> None:
    """Such a Python may load an extension for the stable ABI, and then crashes."""
    import sys

    if "t" in sys.abiflags:
        raise ImportError("opfx needs the GIL, and this is a free-threaded build of Python")


def _join_host() -> None:
    """Upstream's pass manager may name opfx's passes as soon as opfx is imported."""
    from ._build import HOST_LIBRARY

    if HOST_LIBRARY:
        __getattr__("UNKNOWN")


_check_python()
_join_host()
