"""The questions that opfx's passes ask, for passes of your own.

The answers take in providers, MLIR's models and opfx's corrections to those. When in doubt, they
are the ones that allow no change. A provider's exception is raised from the question.

Each function analyses afresh: the op, or for two ops or values the function around them. To ask
many questions of the same IR, or for calls to have the effects of their callees, make an `Analysis`
of the module. The ops and values may belong to another project's MLIR, whose IR is then copied.
"""

from __future__ import annotations

from . import _opfx
from ._host_bindings import foreign_ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._hosts.analysis import HostAnalysis
    from ._opfx import MemoryEffectInstance, OperationLike, Value, _HasCapsule

    ValueLike = Value | _HasCapsule

__all__ = [
    "Analysis",
    "is_dead",
    "is_pure",
    "is_same_location",
    "is_speculatable",
    "may_alias",
    "may_conflict",
    "recursive_effects",
]


class _LocalAnalysis:
    """An analysis of IR in opfx's MLIR. A HostAnalysis has the same methods."""

    __slots__ = ("_changes", "_handle", "_root")

    def __init__(self, root: OperationLike) -> None:
        self._root = root
        self._changes = -1
        self._handle: object = None
        self.current()

    def current(self) -> object:
        """Analyses again if opfx has since run passes or changed a provider."""
        changes = _opfx.count_changes(self._root)
        if changes != self._changes:
            self._handle = _opfx.analyse(self._root)
            self._changes = changes
        return self._handle

    def op(self, op: Any) -> Any:
        return op

    value = op

    def recursive_effects(self, op: OperationLike) -> list[MemoryEffectInstance]:
        return _opfx.recursive_effects(op, self._root)


def _around(a: Any, b: Any, are_values: bool) -> tuple[Any, Any, Any]:
    """An analysis of the function around two ops or values, and the two as it knows them."""
    if foreign_ir(a):
        from ._hosts.analysis import HostAnalysis

        return HostAnalysis.around(a, b, are_values)
    return _opfx.analyse_around(a, b, are_values), a, b


def recursive_effects(op: OperationLike) -> list[MemoryEffectInstance]:
    """The effects of `op` and of the nested ops whose effects it has.

    Unknown effects are a read, a write and a free with no target.
    """
    return Analysis(op).recursive_effects(op) if foreign_ir(op) else _opfx.recursive_effects(op, op)


def is_speculatable(op: OperationLike) -> bool:
    """Whether `op` cannot trap and ends, wherever it is run. It may still have effects."""
    return Analysis(op).is_speculatable(op)


def is_pure(op: OperationLike) -> bool:
    """Whether `op` is speculatable and has no effects, nested ops included."""
    return Analysis(op).is_pure(op)


def is_dead(op: OperationLike) -> bool:
    """Whether `op` may be erased: unused, no terminator or symbol, and at most a read."""
    return Analysis(op).is_dead(op)


def may_alias(a: ValueLike, b: ValueLike) -> bool:
    """Whether the two values may refer to overlapping memory."""
    return _opfx.analysis_may_alias(*_around(a, b, True))


def may_conflict(a: OperationLike, b: OperationLike) -> bool:
    """Whether one op, with its nested ops, may write or free what the other accesses."""
    return _opfx.analysis_may_conflict(*_around(a, b, False))


def is_same_location(a: OperationLike, b: OperationLike) -> bool:
    """Whether the two are exact loads or stores of one location, given the same values."""
    return _opfx.analysis_is_same_location(*_around(a, b, False))


class Analysis:
    """An analysis of `root` and all that is in it.

    Its methods are the functions of this module. An op or value outside `root` is unknown. It
    renews itself after opfx has run passes or changed a provider; after changing the IR through
    upstream's bindings or another project's, make a new one.
    """

    __slots__ = ("_of",)

    def __init__(self, root: OperationLike) -> None:
        self._of: _LocalAnalysis | HostAnalysis
        if foreign_ir(root):
            from ._hosts import analysis

            self._of = analysis.HostAnalysis(root)
        else:
            self._of = _LocalAnalysis(root)

    def recursive_effects(self, op: OperationLike) -> list[MemoryEffectInstance]:
        """As the function. The instances point into the IR, so `op` is analysed again."""
        return self._of.recursive_effects(op)

    def is_speculatable(self, op: OperationLike) -> bool:
        return _opfx.analysis_is_speculatable(self._of.current(), self._of.op(op))

    def is_pure(self, op: OperationLike) -> bool:
        return _opfx.analysis_is_pure(self._of.current(), self._of.op(op))

    def is_dead(self, op: OperationLike) -> bool:
        return _opfx.analysis_is_dead(self._of.current(), self._of.op(op))

    def may_alias(self, a: ValueLike, b: ValueLike) -> bool:
        of = self._of
        return _opfx.analysis_may_alias(of.current(), of.value(a), of.value(b))

    def may_conflict(self, a: OperationLike, b: OperationLike) -> bool:
        of = self._of
        return _opfx.analysis_may_conflict(of.current(), of.op(a), of.op(b))

    def is_same_location(self, a: OperationLike, b: OperationLike) -> bool:
        of = self._of
        return _opfx.analysis_is_same_location(of.current(), of.op(a), of.op(b))
