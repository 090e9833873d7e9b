"""How an op's one result follows from its operands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum

from .._opfx import Attribute, Operation, Unknown
from . import _WithParts, query
from .parts import Fields, Integer, Part, decode_integer, encode_integer, encode_member


class Operator(Enum):
    """What an Arithmetic computes. Unless said otherwise, it takes two inputs."""

    Constant = 1
    """Its one input, a Constant, which counts only if the result is an integer."""
    Add = 2
    Sub = 3
    Mul = 4
    Shl = 5
    Sext = 6
    """Its one input, extended with its sign or else truncated."""
    Zext = 7
    """The same, with zeros."""
    Eq = 8
    Ne = 9
    Slt = 10
    Sle = 11
    Ult = 12
    Ule = 13
    Select = 14
    """The second input if the first is true, and otherwise the third."""
    Map = 15
    """The one result of `map`, applied to all the operands. It takes no inputs."""


_ARITIES = {
    Operator.Map: 0,
    Operator.Constant: 1,
    Operator.Sext: 1,
    Operator.Zext: 1,
    Operator.Select: 3,
}


def _input_fields(operator: Operator) -> str:
    return "abc"[: _ARITIES.get(operator, 2)]


@dataclass(frozen=True, repr=False)
class Arithmetic(Part):
    """The op's one result is `operator` applied to `inputs`, whose factors are 1.

    Arithmetic(Operator.Constant, [Constant(4)])
    Arithmetic(Operator.Add, [op.op_operands[0], Constant(1)], no_signed_wrap=True)
    """

    operator: Operator
    inputs: Sequence[Integer] = ()
    _: KW_ONLY
    map: Attribute | None = None
    no_signed_wrap: bool = False
    no_unsigned_wrap: bool = False

    def _encode(self, op: Operation) -> Fields:
        kind = encode_member(self.operator, Operator)
        names, inputs = _input_fields(self.operator), [encode_integer(op, x) for x in self.inputs]
        if len(inputs) != len(names):
            raise ValueError(f"{self.operator} takes {len(names)} inputs, not {len(inputs)}")
        return {
            "kind": kind,
            **dict(zip(names, inputs, strict=True)),
            "map": self.map,
            "noSignedWrap": self.no_signed_wrap,
            "noUnsignedWrap": self.no_unsigned_wrap,
        }


def _decode(fields: Fields) -> Arithmetic:
    operator = Operator(fields["kind"])
    return Arithmetic(
        operator,
        tuple(decode_integer(fields[name]) for name in _input_fields(operator)),
        map=fields["map"],
        no_signed_wrap=fields["noSignedWrap"],
        no_unsigned_wrap=fields["noUnsignedWrap"],
    )


class ArithmeticOpInterface(_WithParts):
    """How opfx reads subscripts, offsets and conditions.

    To provide it, subclass with a static `get_arithmetic(op)` that returns an Arithmetic, None or
    opfx.UNKNOWN; then call `attach`.
    """

    _name = "Arithmetic"
    _method = "get_arithmetic"
    _parts = (Arithmetic,)

    @query
    def get_arithmetic(self) -> Arithmetic | Unknown | None:
        """None if nothing is said of the op."""
        return self._ask(_decode)
