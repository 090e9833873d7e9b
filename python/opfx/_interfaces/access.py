"""Exact accesses to memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

from .. import _opfx
from .._opfx import Attribute, DictAttr, Operation, SideEffectResource, Unknown
from . import _WithParts, query
from .parts import Fields, Operand, Part, decode_optional, encode_names, encode_optional, position

_LOAD, _STORE, _OVERWRITE, _COPY = range(1, 5)


@dataclass(frozen=True, repr=False)
class _Access(Part):
    """The fields that Load and Store share. Load's docstring explains them."""

    memory: Operand
    indices: Sequence[Operand] = ()
    _: KW_ONLY
    ignore: Sequence[str] = ()
    resource: SideEffectResource = SideEffectResource.Default
    map: Attribute | None = None
    wide: bool = False
    scattered: bool = False
    mask: Operand | None = None
    addressing_attributes: DictAttr | None = field(default=None, compare=False, repr=False)

    def _encode(self, op: Operation) -> Fields:
        return {
            "memory": position(op, self.memory),
            "indices": tuple(position(op, index) for index in self.indices),
            "ignoredAttributes": encode_names(self.ignore, "ignore"),
            "resource": self.resource,
            "map": self.map,
            "isWide": self.wide,
            "isScattered": self.scattered,
            **encode_optional(op, "mask", self.mask),
        }


@dataclass(frozen=True, repr=False)
class Load(_Access):
    """The op's one result is exactly `memory[indices]`. Operands are positions or OpOperands.

    Attributes:
        ignore: The attributes that are no part of the address. All others are.
        map: An affine map that turns the indices into subscripts.
        wide: The value is a vector of the adjacent elements that start at the subscripts.
        scattered: `memory` holds an address for each lane of the value, and two may be equal.
        mask: Only the lanes that are set in this operand are accessed.
        addressing_attributes: In the answer to a query, those that are part of the address.
        fallback: What the lanes outside the mask hold. Without it, they are undefined.
    """

    _: KW_ONLY
    fallback: Operand | None = None

    def _encode(self, op: Operation) -> Fields:
        fallback = encode_optional(op, "fallback", self.fallback)
        return {"kind": _LOAD, **super()._encode(op), **fallback}


@dataclass(frozen=True, repr=False)
class Store(_Access):
    """The op overwrites exactly `memory[indices]` with the operand `value`.

    Its other fields are as in Load.
    """

    _: KW_ONLY
    value: Operand

    def _encode(self, op: Operation) -> Fields:
        return {"kind": _STORE, **super()._encode(op), "value": position(op, self.value)}


@dataclass(frozen=True, repr=False)
class _WholeAccess(Part):
    memory: Operand
    _: KW_ONLY
    length: Operand | None = None
    resource: SideEffectResource = SideEffectResource.Default

    def _encode(self, op: Operation) -> Fields:
        length = encode_optional(op, "length", self.length)
        return {"memory": position(op, self.memory), "resource": self.resource, **length}


@dataclass(frozen=True, repr=False)
class Overwrite(_WholeAccess):
    """The op overwrites all of `memory`, or as many bytes as the operand `length` says."""

    def _encode(self, op: Operation) -> Fields:
        return {"kind": _OVERWRITE, **super()._encode(op)}


@dataclass(frozen=True, repr=False)
class Copy(_WholeAccess):
    """The op overwrites all of `memory`, or `length` bytes of it, with the contents of `source`."""

    _: KW_ONLY
    source: Operand

    def _encode(self, op: Operation) -> Fields:
        return {"kind": _COPY, **super()._encode(op), "value": position(op, self.source)}


class AccessOpInterface(_WithParts):
    """An op that loads or stores exactly one value, or overwrites a whole buffer.

    To provide it, subclass with a static `get_access(op)` that returns a Load, a Store, an
    Overwrite, a Copy, None if this op is no exact access, or opfx.UNKNOWN; then call `attach`.
    """

    _name = "Access"
    _method = "get_access"
    _parts = (Load, Store, Overwrite, Copy)

    @query
    def get_access(self) -> Load | Store | Unknown | None:
        """The load or store of one element; None for an op that is no such access.

        An affine map is among its `addressing_attributes`.
        """
        return self._ask(self._decode_if_plain)

    def get_any_access(self) -> Load | Store | Overwrite | Copy | Unknown | None:
        """The access as it was described, also if it is wide, masked, scattered or whole."""
        return self._ask(self._decode)

    def _decode_if_plain(self, fields: Fields) -> Load | Store | None:
        has_lanes = fields["isWide"] or fields["isScattered"] or fields["hasMask"]
        if has_lanes or fields["kind"] not in (_LOAD, _STORE):
            return None
        if fields["map"] is not None:
            fields = {**fields, "map": None, "ignoredAttributes": ()}
        return self._decode_element(fields)

    def _decode_element(self, fields: Fields) -> Load | Store:
        common = {
            "memory": fields["memory"],
            "indices": fields["indices"],
            "ignore": fields["ignoredAttributes"],
            "resource": fields["resource"] or SideEffectResource.Default,
            "map": fields["map"],
            "wide": fields["isWide"],
            "scattered": fields["isScattered"],
            "mask": decode_optional(fields, "mask"),
            "addressing_attributes": _opfx.addressing_attributes(
                self._op, fields["ignoredAttributes"]
            ),
        }
        if fields["kind"] == _LOAD:
            return Load(**common, fallback=decode_optional(fields, "fallback"))
        return Store(**common, value=fields["value"])

    def _decode(self, fields: Fields) -> Load | Store | Overwrite | Copy:
        if fields["kind"] in (_LOAD, _STORE):
            return self._decode_element(fields)
        common = {
            "memory": fields["memory"],
            "length": decode_optional(fields, "length"),
            "resource": fields["resource"] or SideEffectResource.Default,
        }
        if fields["kind"] == _OVERWRITE:
            return Overwrite(**common)
        return Copy(**common, source=fields["value"])
