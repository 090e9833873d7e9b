"""Objects of upstream's Python API that are passed to opfx.

In a build with HOST_BINDINGS, `mlir.ir` shares opfx's MLIR, and the extension uses its objects as
they are. Any other package has an MLIR of its own: `foreign_ir` finds it, for _hosts/ to copy from.
"""

import sys
from importlib import import_module
from typing import Any, NoReturn

from ._config import HOST_BINDINGS, MLIR_VERSION


def _shared_ir() -> Any:
    """`mlir.ir`, if it is imported and has opfx's MLIR."""
    return sys.modules.get("mlir.ir") if HOST_BINDINGS else None


def _other_mlir_error(what: str) -> TypeError:
    ours = "upstream's `mlir` package" if HOST_BINDINGS else "its own"
    return TypeError(
        f"{what} belongs to another copy of MLIR than the one that opfx uses ({ours}, version "
        f"{MLIR_VERSION}), and the two cannot share objects. Describe ops inside "
        "`with opfx.ir.Context():`, where opfx.optimize, the reports and the analysis take that "
        "copy's modules and ops. Pass the IR as text for anything else: "
        "opfx.ir.Module.parse(module.operation.get_asm(print_generic_op_form=True))"
    )


def _is_mlir_object(value: object) -> bool:
    kind = type(value)
    return not kind.__module__.startswith("opfx") and hasattr(kind, "_CAPIPtr")


def foreign_ir(value: object) -> Any:
    """The native `ir` module of `value`, if that has upstream's API and another copy of MLIR."""
    if _is_mlir_object(value):
        for kind in reversed(type(value).__mro__):
            module = sys.modules.get(kind.__module__)
            if all(hasattr(module, name) for name in ("Operation", "Module", "WalkOrder")):
                is_shared = _shared_ir() and kind.__module__ == "mlir._mlir_libs._mlir.ir"
                return None if is_shared else module
    return None


def borrow(value: Any, kind: str) -> tuple[object, object, object, object]:
    """Takes `value` as the host's `kind`: (its owner, its capsule, its context, that capsule)."""
    host = _shared_ir()
    name = f"{type(value).__module__}.{type(value).__qualname__}"
    if type(value).__name__ == "PyCapsule":
        if not host or '"mlir.ir.' not in repr(value):
            raise _other_mlir_error(f"The capsule {value!r}, as far as opfx can tell,")
        raise TypeError("pass the mlir.ir object instead of its capsule, which keeps nothing alive")
    if host:
        if kind == "Operation" and isinstance(value, host.Module | host.OpView):
            value = value.operation
        native = sys.modules["mlir._mlir_libs._mlir.ir"]
        if isinstance(value, getattr(native, "_BaseContext" if kind == "Context" else kind)):
            context = value if kind == "Context" else value.context
            return value, value._CAPIPtr, context, context._CAPIPtr
    is_hosts = host and any(c.__module__.startswith("mlir.") for c in type(value).__mro__)
    if _is_mlir_object(value) and not is_hosts:
        raise _other_mlir_error(f"This {name}")
    wanted = {"Operation": "an Operation or a Module", "Attribute": "an Attribute"}
    raise TypeError(f"expected {wanted.get(kind, 'a ' + kind)}, got {type(value).__name__}")


def wrap(kind: str, capsule: object) -> object:
    """The host's object for a capsule. The host comes to own a context or a module."""
    host = import_module("mlir.ir")
    value = getattr(host, kind)._CAPICreate(capsule)
    return value.maybe_downcast() if kind == "Value" else value


def forget_inside(op: Any) -> None:
    """Makes the host's objects for the ops inside `op` raise, since a pass may erase those."""
    forget = getattr(op.context, "_clear_live_operations_inside", None)
    if forget:
        forget(op)


def _current_of(module: Any) -> object:
    try:
        return module.Context.current
    except (AttributeError, ValueError):
        return None


def current_context() -> object:
    """The host's current context, or None."""
    return _current_of(_shared_ir())


def raise_no_context() -> NoReturn:
    for name, module in list(sys.modules.items()):
        if (name == "mlir.ir" or name.endswith(".mlir.ir")) and _current_of(module) is not None:
            raise _other_mlir_error(f"The current {name}.Context")
    raise RuntimeError("there is no current context: use `with opfx.ir.Context():`, or `context=`")
