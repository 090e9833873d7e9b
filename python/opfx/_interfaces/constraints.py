"""What passes must respect about an op, besides its effects."""

from __future__ import annotations

from dataclasses import dataclass

from .._opfx import Operation, Unknown
from . import _WithParts, query
from .parts import Fields, OperandRange, Part, decode_operands, encode_operands


@dataclass(frozen=True, kw_only=True, repr=False)
class Constraints(Part):
    """What passes must respect about an op, besides its effects.

    Attributes:
        sealed: The ops directly in its regions must be there, and stay as they are.
        finite: Its regions run a finite number of times.
        per_thread: Its result differs between threads, so it neither enters nor leaves a parallel
            region.
        kernel: Its regions are a GPU kernel, with threads and ids of their own.
        dynamic: The operands that its verifier may refuse if they become constants.
        positive: The same, for constants that are not positive.
    """

    sealed: bool = False
    finite: bool = False
    per_thread: bool = False
    kernel: bool = False
    dynamic: OperandRange = ()
    positive: OperandRange = ()

    def _encode(self, op: Operation) -> Fields:
        return {
            "isSealed": self.sealed,
            "isFinite": self.finite,
            "isPerThread": self.per_thread,
            "isKernel": self.kernel,
            "dynamic": encode_operands(op, self.dynamic),
            "positive": encode_operands(op, self.positive),
        }


def _decode(fields: Fields) -> Constraints:
    dynamic, positive = decode_operands(fields["dynamic"]), decode_operands(fields["positive"])
    return Constraints(
        sealed=fields["isSealed"],
        finite=fields["isFinite"],
        per_thread=fields["isPerThread"],
        kernel=fields["isKernel"],
        dynamic=dynamic if dynamic.count else (),
        positive=positive if positive.count else (),
    )


class ConstraintsOpInterface(_WithParts):
    """An op that passes must treat with care.

    To provide it, subclass with a static `get_constraints(op)` that returns a Constraints, None or
    opfx.UNKNOWN; then call `attach`.
    """

    _name = "Constraints"
    _method = "get_constraints"
    _parts = (Constraints,)

    @query
    def get_constraints(self) -> Constraints | Unknown | None:
        """None if the op has none."""
        return self._ask(_decode)
