"""The functions of `opfx` that describe ops in a context, and optimise."""

from __future__ import annotations

import os
import sys

from . import _opfx
from ._sources import Path, names_a_file, to_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._opfx import ContextLike, OperationLike

# The OpfxTrait bits.
TRAITS = {
    "recursive": 1,
    "terminator": 2,
    "isolated": 4,
    "graph": 8,
    "no_terminator": 16,
    "symbol": 32,
    "symbol_table": 64,
    "commutative": 128,
    "affine_scope": 256,
}


def _encode_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("a path cannot hold a null byte")
    return encoded


def declare(
    text: str | bytes, *, context: ContextLike | None = None, source_name: Path = ""
) -> None:
    """Applies declarations in the .opfx format, whole or not at all.

    Raises MLIRError with all of their mistakes. `source_name` stands for their file in messages.
    """
    data = to_bytes(text, "declarations")
    try:
        _opfx.declare(_opfx.resolve_context(context), data, os.fsencode(source_name))
    except Exception as error:
        if names_a_file(data):
            error.add_note("This text is the name of a file; opfx.load reads one.")
        raise


def _run_script(path: str, context: _opfx.Context) -> None:
    import runpy

    folder = os.path.dirname(os.path.abspath(path))
    sys.path.insert(0, folder)
    try:
        with context:
            runpy.run_path(path, run_name="__opfx__")
    finally:
        if folder in sys.path:
            sys.path.remove(folder)


def load(path: Path, *, context: ContextLike | None = None) -> None:
    """Applies a source: a file of declarations, a shared library or a .py script.

    If there is no such file, `path` may name a bundled description: "fir" or "triton".
    A script runs with the context current, and can import the modules beside it.
    """
    resolved = _opfx.resolve_context(context)
    if os.fsdecode(path).lower().endswith(".py"):
        _run_script(os.fsdecode(path), resolved)
    else:
        _opfx.load(resolved, _encode_path(path))


def load_irdl(source: Path | OperationLike, *, context: ContextLike | None = None) -> None:
    """Loads the dialects that IRDL defines. Do this before describing their ops.

    `source` is a path, IRDL text (told by its braces), or a module, whose context then counts.
    """
    module: OperationLike
    if isinstance(source, str) and "{" in source or isinstance(source, bytes) and b"{" in source:
        module = _opfx.Module.parse(source, context)
    elif isinstance(source, str | bytes | os.PathLike):
        module = _opfx.Module.parseFile(source, context)
    else:
        module = source
    _opfx.load_irdl(module)


def load_dialect_plugin(path: Path, *, context: ContextLike | None = None) -> None:
    """Loads an mlir-opt dialect plugin, built for the MLIR that opfx uses, and its passes."""
    _opfx.load_dialect_plugin(_opfx.resolve_context(context), _encode_path(path))


def set_traits(op_name: str, *traits: str, context: ContextLike | None = None) -> None:
    """Makes `traits` the traits of an op of an unknown or IRDL dialect.

    They are "recursive", "terminator", "isolated", "graph", "no_terminator", "symbol",
    "symbol_table", "commutative" and "affine_scope", as in declarations.
    """
    for trait in traits:
        if not isinstance(trait, str) or trait not in TRAITS:
            raise ValueError(f"{trait!r} is no trait; the traits are {', '.join(TRAITS)}")
    bits = sum(TRAITS[trait] for trait in set(traits))
    _opfx.set_traits(_opfx.resolve_context(context), op_name, bits)


def get_traits(op_name: str, *, context: ContextLike | None = None) -> set[str]:
    """The traits that an op was given through opfx."""
    bits = _opfx.get_traits(_opfx.resolve_context(context), op_name)
    return {trait for trait, bit in TRAITS.items() if bits & bit}


def optimize(op: OperationLike) -> None:
    """Verifies an op or module and runs opfx-optimize on it, in place.

    Views of what is inside it end. Raises the first exception from a provider, or MLIRError.

    It may belong to another project's MLIR, such as JAX's. The descriptions are then those of the
    current opfx.ir.Context, and a failure leaves it as it was.
    """
    from ._host_bindings import foreign_ir

    if foreign_ir(op):
        from ._hosts import passes

        passes.optimize(op)
    else:
        _opfx.optimize(op)


def host_pass(*, context: ContextLike | None = None) -> Callable[[Any, Any], None]:
    """`optimize` as a callable for the `PassManager.add` of another project's MLIR.

    It keeps `context`, for its descriptions. A failure is that of the pass, with a diagnostic.
    """
    from ._hosts import passes

    return passes.host_pass(None if context is None else _opfx.resolve_context(context))


def statistics(
    context: ContextLike | None = None, *, reset: bool = False
) -> dict[str, dict[str, int]]:
    """What opfx's passes and caches have done in a context: {pass or "cache": {counter: n}}.

    A pass's time is its counter "nanoseconds". With `reset`, counting then starts again.
    """
    groups: dict[str, dict[str, int]] = {}
    for group, name, value in _opfx.statistics(_opfx.resolve_context(context), reset):
        groups.setdefault(group, {})[name] = value
    return groups
