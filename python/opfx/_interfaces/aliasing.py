"""What results refer to, and which operands an op keeps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import chain
from typing import Any

from .._opfx import Attribute, Operation, OpResult, Type, Unknown
from . import _WithParts, query
from .parts import (
    Fields,
    Integer,
    Operand,
    Part,
    Result,
    decode_integer,
    encode_integer,
    encode_names,
    position,
)

_VIEW, _CAPTURE, _INSPECT, _NOALIAS, _DISTINCT, _HOLDS = range(1, 7)
# The field of a View for each OpfxOffsetKind.
_PLACES = {1: "byte_offset", 2: "element_offset", 3: "subscripts", 4: "window"}


@dataclass(frozen=True, repr=False)
class View(Part):
    """`result` refers to the memory of an operand or a symbol.

    For an operand, one of `byte_offset`, `element_offset`, `subscripts` and `window` may say where.

    Attributes:
        byte_offset: As many bytes further on as the sum of these. With none, the view is a cast.
        element_offset: The same, in units of the one value that the operand points to.
        subscripts: The part of the operand's object that these select; different parts do not
            overlap. With none, it is the same object, subscripted in the same way.
        window: On a memref: the offsets, sizes and strides, with one for each dimension.
        in_bounds: The view stays within the operand's buffer, so its offset does not wrap.
        ignore: For subscripts: the attributes that may differ between two views that are compared.
    """

    result: Result
    of: Operand | Attribute
    _: KW_ONLY
    byte_offset: Sequence[Integer] | None = None
    element_offset: Sequence[Integer] | None = None
    subscripts: Sequence[Integer] | None = None
    window: tuple[Sequence[Integer], Sequence[Integer], Sequence[Integer]] | None = None
    in_bounds: bool = False
    ignore: Sequence[str] = ()

    def _encode(self, op: Operation) -> Fields:
        fields: Fields = {
            "kind": _VIEW,
            "result": position(op, self.result, OpResult),
            "isInBounds": self.in_bounds,
            "ignoredAttributes": encode_names(self.ignore, "ignore"),
            **self._encode_place(op),
        }
        if isinstance(self.of, Attribute):
            return {**fields, "symbol": self.of}
        return {**fields, "operand": position(op, self.of)}

    def _encode_place(self, op: Operation) -> Fields:
        given = {kind: name for kind, name in _PLACES.items() if getattr(self, name) is not None}
        if not given:
            return {}
        if len(given) > 1:
            raise ValueError(f"a View has one place, but this has {' and '.join(given.values())}")
        [(kind, name)] = given.items()
        terms = getattr(self, name)
        if name == "window":
            if len(terms) != 3 or len(set(map(len, terms))) != 1:
                raise ValueError("`window` must be offsets, sizes and strides, of equal lengths")
            terms = chain(*terms)
        return {"offsetKind": kind, "terms": tuple(encode_integer(op, term) for term in terms)}


@dataclass(frozen=True, repr=False)
class Capture(Part):
    """The op keeps `operand` past its own end, as an asynchronous copy does."""

    operand: Operand

    def _encode(self, op: Operation) -> Fields:
        return {"kind": _CAPTURE, "operand": position(op, self.operand)}


@dataclass(frozen=True, repr=False)
class Inspect(Part):
    """The op uses only the shape or the address of `operand`, and keeps neither."""

    operand: Operand

    def _encode(self, op: Operation) -> Fields:
        return {"kind": _INSPECT, "operand": position(op, self.operand)}


@dataclass(frozen=True, repr=False)
class Noalias(Part):
    """While its function runs, no other name reaches the memory of `result`."""

    result: Result

    def _encode(self, op: Operation) -> Fields:
        return {"kind": _NOALIAS, "result": position(op, self.result, OpResult)}


@dataclass(frozen=True, repr=False)
class Distinct(Part):
    """`result` overlaps no other result that the op says this of."""

    result: Result

    def _encode(self, op: Operation) -> Fields:
        return {"kind": _DISTINCT, "result": position(op, self.result, OpResult)}


@dataclass(frozen=True, repr=False)
class Holds(Part):
    """`result` is memory for values of `type`: `count` of them, or else one."""

    result: Result
    type: Type
    count: Integer | None = None

    def _encode(self, op: Operation) -> Fields:
        return {
            "kind": _HOLDS,
            "result": position(op, self.result, OpResult),
            "type": self.type,
            "terms": () if self.count is None else (encode_integer(op, self.count),),
        }


Alias = View | Capture | Inspect | Noalias | Distinct | Holds


def _decode_view_or_capture(fields: Fields) -> View | Capture | None:
    if fields["kind"] == _VIEW:
        symbol = fields["symbol"]
        return View(fields["result"], fields["operand"] if symbol is None else symbol)
    return Capture(fields["operand"]) if fields["kind"] == _CAPTURE else None


def _decode(fields: Fields) -> Alias | None:
    kind, result, operand = fields["kind"], fields["result"], fields["operand"]
    terms: Any = tuple(map(decode_integer, fields["terms"]))
    if kind == _HOLDS:
        return Holds(result, fields["type"], *terms)
    if kind in (_NOALIAS, _DISTINCT):
        return Noalias(result) if kind == _NOALIAS else Distinct(result)
    if kind == _INSPECT:
        return Inspect(operand)
    if kind != _VIEW or fields["symbol"] is not None:
        return _decode_view_or_capture(fields)
    name = _PLACES.get(fields["offsetKind"])
    if name == "window":
        rank = len(terms) // 3
        terms = terms[:rank], terms[rank : 2 * rank], terms[2 * rank :]
    place = {name: terms} if name else {}
    return View(
        result, operand, **place, in_bounds=fields["isInBounds"], ignore=fields["ignoredAttributes"]
    )


class AliasingOpInterface(_WithParts):
    """What the results of an op refer to, and which operands it keeps.

    To provide it, subclass with a static `get_aliases(op)` that returns an iterable of View,
    Capture, Inspect, Noalias, Distinct and Holds, or opfx.UNKNOWN; then call `attach`.
    """

    _name = "Aliasing"
    _method = "get_aliases"
    _parts = (View, Capture, Inspect, Noalias, Distinct, Holds)
    _has_many_parts = True

    @query
    def get_aliases(self) -> list[View | Capture] | Unknown:
        """The views, without their places, and the captures."""
        return self._ask_all(_decode_view_or_capture)

    def get_all_aliases(self) -> list[Alias] | Unknown:
        """Every fact, as it was described."""
        return self._ask_all(_decode)
