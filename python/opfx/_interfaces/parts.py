"""What answers are made of: operands, results and integers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, Field, dataclass
from dataclasses import fields as fields_of
from enum import Enum
from typing import Any, ClassVar

from .._opfx import Operation, OpOperand, OpResult

Fields = dict[str, Any]
"""A C struct, by C's names. An array is a tuple, and a field that is left out is zero."""

Operand = int | OpOperand
Result = int | OpResult


class Part:
    """A dataclass that is an answer, or one fact of an answer."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def _encode(self, op: Operation) -> Fields:
        raise NotImplementedError

    def __repr__(self) -> str:
        """Leaves out the fields that have their default."""
        given = [
            f"{field.name}={getattr(self, field.name)!r}"
            for field in fields_of(self)
            if field.repr and getattr(self, field.name) != field.default
        ]
        return f"{type(self).__name__}({', '.join(given)})"


@dataclass(frozen=True)
class Constant:
    """An integer that is known."""

    value: int


@dataclass(frozen=True)
class Term:
    """The integer that is `factor` times the value of an operand."""

    operand: Operand
    factor: int = 1


@dataclass(frozen=True)
class Operands:
    """`count` adjacent operands, from the position `first`.

    Attributes:
        variadic: Whether the op stays valid with another number of them.
        segment: If so, and the op has `operandSegmentSizes`: the entry that counts them.
    """

    first: int
    count: int
    _: KW_ONLY
    variadic: bool = False
    segment: int = 0


Integer = Constant | Term | OpOperand
OperandRange = Operands | Sequence[Operand]


def expected(wanted: str, got: object) -> TypeError:
    return TypeError(f"expected {wanted}, got {'None' if got is None else type(got).__name__}")


def position(op: Operation, thing: object, kind: type[OpOperand | OpResult] = OpOperand) -> int:
    if isinstance(thing, int) and not isinstance(thing, bool):
        return thing
    if type(thing) is not kind or not isinstance(thing, OpOperand | OpResult):
        source = "op.op_operands[i]" if kind is OpOperand else "op.results[i]"
        raise expected(f"a position or {source}", thing)
    if thing.owner != op:
        raise ValueError(f"{thing!r} belongs to another op than {op!r}")
    return thing.operand_number if isinstance(thing, OpOperand) else thing.result_number


def encode_optional(op: Operation, name: str, operand: Operand | None) -> Fields:
    """The fields `hasName` and `name`."""
    return {} if operand is None else {f"has{name.title()}": True, name: position(op, operand)}


def decode_optional(fields: Fields, name: str) -> int | None:
    return fields[name] if fields[f"has{name.title()}"] else None


def encode_names(names: Iterable[str], field: str) -> tuple[str, ...]:
    if isinstance(names, str):
        raise expected(f"`{field}` to be a sequence of names", names)
    return tuple(names)


def encode_member(member: object, kind: type[Enum]) -> object:
    if not isinstance(member, kind):
        raise expected(f"a member of {kind.__name__}", member)
    return member.value


def encode_integer(op: Operation, integer: object) -> Fields:
    if isinstance(integer, Constant):
        return {"operand": -1, "factor": integer.value}
    if isinstance(integer, OpOperand):
        integer = Term(integer)
    # An int could be meant as a position or as a constant.
    if not isinstance(integer, Term):
        raise expected("op.op_operands[i], Term(position) or Constant(value)", integer)
    operand = position(op, integer.operand)
    if operand < 0:  # C would take -1 for a constant.
        raise ValueError(f"{integer!r} has a negative position")
    return {"operand": operand, "factor": integer.factor}


def decode_integer(fields: Fields) -> Constant | Term:
    if fields["operand"] < 0 or not fields["factor"]:
        return Constant(fields["factor"])
    return Term(fields["operand"], fields["factor"])


def encode_operands(op: Operation, operands: OperandRange) -> Fields:
    if not isinstance(operands, Operands):
        if not isinstance(operands, Iterable):
            raise expected("an Operands, or a sequence of adjacent operands", operands)
        positions = [position(op, operand) for operand in operands]
        operands = Operands(positions[0] if positions else 0, len(positions))
        if positions != list(range(operands.first, operands.first + operands.count)):
            raise ValueError(f"the operands {positions} are not adjacent and in order")
    return {
        "first": operands.first,
        "count": operands.count,
        "isVariadic": operands.variadic,
        "segment": operands.segment,
    }


def decode_operands(fields: Fields) -> Operands:
    return Operands(
        fields["first"], fields["count"], variadic=fields["isVariadic"], segment=fields["segment"]
    )
