"""Control flow: loops, branches and terminators."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum

from .._opfx import Attribute, Operation, Unknown
from . import _WithParts, query
from .parts import (
    Constant,
    Fields,
    Integer,
    Operand,
    OperandRange,
    Part,
    decode_integer,
    decode_operands,
    decode_optional,
    encode_integer,
    encode_member,
    encode_operands,
    encode_optional,
    expected,
    position,
)


@dataclass(frozen=True)
class AffineBound:
    """An affine map of the operands that start at `first`.

    A lower bound is its greatest result, and an upper bound its least.
    """

    map: Attribute
    first: Operand = 0


@dataclass(frozen=True)
class Range:
    """The values of one induction variable: `lower`, `lower + step` and so on, up to `upper`."""

    lower: Integer | AffineBound
    upper: Integer | AffineBound
    step: Integer = Constant(1)


def _encode_bound(op: Operation, name: str, bound: Integer | AffineBound) -> Fields:
    if not isinstance(bound, AffineBound):
        return {name: encode_integer(op, bound)}
    if bound.map is None:
        raise expected("an affine map", bound.map)
    return {name: {"operand": position(op, bound.first)}, f"{name}Map": bound.map}


def _decode_bound(fields: Fields, name: str) -> Integer | AffineBound:
    if fields[f"{name}Map"] is None:
        return decode_integer(fields[name])
    return AffineBound(fields[f"{name}Map"], fields[name]["operand"])


def _encode_range(op: Operation, given: object) -> Fields:
    if not isinstance(given, Range):
        raise expected("each range to be a Range", given)
    return {
        **_encode_bound(op, "lower", given.lower),
        **_encode_bound(op, "upper", given.upper),
        "step": encode_integer(op, given.step),
    }


def _decode_range(fields: Fields) -> Range:
    lower, upper = _decode_bound(fields, "lower"), _decode_bound(fields, "upper")
    return Range(lower, upper, decode_integer(fields["step"]))


@dataclass(frozen=True, repr=False)
class Loop(Part):
    """The op runs its one region any number of times.

    Attributes:
        ranges: One for each of the region's first arguments; none if they are not known.
        carried: The first values of the last arguments of the first region. A terminator's last
            operands are those of the region that runs next, or the op's last results. Passes carry
            more values round the loop only if this is `Operands(..., variadic=True)`.
        is_while: It has two regions that take turns, and the first starts and ends it.
        parallel: Its iterations may run at the same time.
        finite: It ends, even if the ranges do not show that.
        inclusive: The ranges include `upper`, and count down if the step is negative.
        unsigned: The bounds are compared as unsigned.
        guard: The name of the op that a test around the loop is made of, such as "scf.if".
        guard_terminator: The name of the op that ends the regions of `guard`.
    """

    ranges: Sequence[Range] = ()
    _: KW_ONLY
    carried: OperandRange | None = None
    is_while: bool = False
    parallel: bool = False
    finite: bool = False
    inclusive: bool = False
    unsigned: bool = False
    guard: str = ""
    guard_terminator: str = ""

    def _encode(self, op: Operation) -> Fields:
        return {
            "ranges": tuple(_encode_range(op, given) for given in self.ranges),
            "carries": self.carried is not None,
            "carried": {} if self.carried is None else encode_operands(op, self.carried),
            "isWhile": self.is_while,
            "isParallel": self.parallel,
            "isFinite": self.finite,
            "isInclusive": self.inclusive,
            "isUnsigned": self.unsigned,
            "guard": self.guard,
            "guardTerminator": self.guard_terminator,
        }


def _decode_loop(fields: Fields) -> Loop:
    return Loop(
        tuple(map(_decode_range, fields["ranges"])),
        carried=decode_operands(fields["carried"]) if fields["carries"] else None,
        is_while=fields["isWhile"],
        parallel=fields["isParallel"],
        finite=fields["isFinite"],
        inclusive=fields["isInclusive"],
        unsigned=fields["isUnsigned"],
        guard=fields["guard"],
        guard_terminator=fields["guardTerminator"],
    )


class LoopOpInterface(_WithParts):
    """An op that repeats its regions. It has the effects of the ops in them.

    To provide it, subclass with a static `get_loop(op)` that returns a Loop, None or
    opfx.UNKNOWN; then call `attach`.
    """

    _name = "Loop"
    _method = "get_loop"
    _parts = (Loop,)

    @query
    def get_loop(self) -> Loop | Unknown | None:
        """None if the op is no loop."""
        return self._ask(_decode_loop)


@dataclass(frozen=True, kw_only=True, repr=False)
class Branch(Part):
    """The op runs at most one of its regions, once.

    Attributes:
        condition: An i1 that chooses the first region if it is true, and otherwise any second.
        exhaustive: One region is always chosen. With a condition, the number of regions decides
            this.
        yields: The op's results are the operands of the terminator that ends the region.
        variadic: It stays valid with more results, if its regions yield them.
    """

    condition: Operand | None = None
    exhaustive: bool = False
    yields: bool = False
    variadic: bool = False

    def _encode(self, op: Operation) -> Fields:
        return {
            **encode_optional(op, "condition", self.condition),
            "isExhaustive": self.exhaustive,
            "yields": self.yields,
            "isVariadic": self.variadic,
        }


def _decode_branch(fields: Fields) -> Branch:
    return Branch(
        condition=decode_optional(fields, "condition"),
        exhaustive=fields["isExhaustive"],
        yields=fields["yields"],
        variadic=fields["isVariadic"],
    )


class BranchOpInterface(_WithParts):
    """An op that chooses among its regions. It has the effects of the ops in them.

    For a jump between blocks, see TerminatorOpInterface. To provide it, subclass with a static
    `get_branch(op)` that returns a Branch, None or opfx.UNKNOWN; then call `attach`.
    """

    _name = "Branch"
    _method = "get_branch"
    _parts = (Branch,)

    @query
    def get_branch(self) -> Branch | Unknown | None:
        """None if the op is no branch."""
        return self._ask(_decode_branch)


class Destination(Enum):
    """Where a terminator goes."""

    Next = 0
    """To one of its successors or, if it has none, the op around it."""
    Iteration = 1
    """To the next iteration of the nearest loop around it, as `continue`."""
    LoopEnd = 2
    """Past the nearest loop around it, as `break`."""
    Caller = 3
    """Out of its function, as `return`."""


@dataclass(frozen=True, repr=False)
class Terminator(Part):
    """Where control goes from the end of a block.

    Attributes:
        successors: For each successor, the operands that become its arguments; none if that is not
            known.
        condition: An i1 that chooses the first of two successors if it is true.
        finite: The loop of blocks that it closes ends.
        jump: The name of an op that new blocks may end in, such as "cf.br".
    """

    destination: Destination = Destination.Next
    _: KW_ONLY
    successors: Sequence[OperandRange] = ()
    condition: Operand | None = None
    finite: bool = False
    jump: str = ""

    def _encode(self, op: Operation) -> Fields:
        return {
            "destination": encode_member(self.destination, Destination),
            "successors": tuple(encode_operands(op, passed) for passed in self.successors),
            **encode_optional(op, "condition", self.condition),
            "isFinite": self.finite,
            "jump": self.jump,
        }


def _decode_terminator(fields: Fields) -> Terminator:
    return Terminator(
        Destination(fields["destination"]),
        successors=tuple(map(decode_operands, fields["successors"])),
        condition=decode_optional(fields, "condition"),
        finite=fields["isFinite"],
        jump=fields["jump"],
    )


class TerminatorOpInterface(_WithParts):
    """An op that ends a block, and where it goes.

    To provide it, subclass with a static `get_terminator(op)` that returns a Terminator, None or
    opfx.UNKNOWN; then call `attach`.
    """

    _name = "Terminator"
    _method = "get_terminator"
    _parts = (Terminator,)

    @query
    def get_terminator(self) -> Terminator | Unknown | None:
        """None if nothing is said of the op."""
        return self._ask(_decode_terminator)
