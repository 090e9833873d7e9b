"""The public analysis, on a host's ops and values."""

from __future__ import annotations

from typing import Any, NamedTuple

from .. import _opfx
from .api import Host, top_of
from .mirror import Mirror, current_context
from .text import position_in


class HostEffect(NamedTuple):
    """Like a MemoryEffectInstance, but its `value` is the host's."""

    effect: _opfx.MemoryEffect
    value: Any
    symbol_ref: _opfx.Attribute | None
    resource: _opfx.SideEffectResource
    stage: int
    effect_on_full_region: bool
    parameters: _opfx.Attribute | None


def _owner_of(value: Any, ir: Any) -> Any:
    owner = value.owner
    return (owner.owner if isinstance(owner, ir.Block) else owner).operation


def _values_of(op: Any) -> list[Any]:
    arguments = (a for region in op.regions for block in region.blocks for a in block.arguments)
    return [*op.results, *arguments]


class HostAnalysis:
    """An analysis of a copy of `root`, as it was when copied."""

    def __init__(self, root: Any) -> None:
        self._root, self._context = root, current_context()
        self._renew()

    @classmethod
    def around(cls, a: Any, b: Any, are_values: bool) -> tuple[object, Any, Any]:
        """An analysis of the function around two ops or values, and their copies."""
        host = Host(a)
        whole = cls(top_of(_owner_of(host.value(a), host.ir) if are_values else host.operation(a)))
        pair = list(map(whole.value if are_values else whole.op, (a, b)))
        with whole._mirror.in_use():
            return _opfx.analyse_around(pair[0], pair[1], are_values), pair[0], pair[1]

    def _renew(self) -> None:
        self._mirror = mirror = Mirror(self._root, self._context)
        self._positions = {op: i for i, op in enumerate(mirror.theirs)}
        with mirror.in_use():
            self._handle = _opfx.analyse(mirror.ours[mirror.root])
        self._version = mirror.version()

    def current(self) -> object:
        """Copies again if opfx has since run passes or changed a provider."""
        if self._version != self._mirror.version():
            self._renew()
        return self._handle

    def op(self, op: Any) -> _opfx.Operation:
        """The copy; for an op of other IR, one that is outside the analysis."""
        position = self._positions.get(self._mirror.host.operation(op))
        return self._op_outside() if position is None else self._mirror.ours[position]

    def value(self, value: Any) -> _opfx.Value:
        host = self._mirror.host
        value = host.value(value)
        owner = _owner_of(value, host.ir)
        if owner not in self._positions:
            return self._op_outside().results[0]
        position = [host.value(other) for other in _values_of(owner)].index(value)
        found: _opfx.Value = _values_of(self.op(owner))[position]
        return found

    def _op_outside(self) -> _opfx.Operation:
        text = "%0 = builtin.unrealized_conversion_cast to memref<*xi8>"
        return _opfx.Module.parse(text, self._context).body.operations[0]

    def recursive_effects(self, op: Any) -> list[Any]:
        self.current()
        mirror = self._mirror
        with mirror.in_use():
            found = _opfx.recursive_effects(self.op(op), mirror.ours[mirror.root])

        def theirs(value: _opfx.Value | None) -> Any:
            if value is None:
                return None
            owner = _owner_of(value, _opfx)
            values = _values_of(mirror.theirs[position_in(owner.location)])
            return values[_values_of(owner).index(value)]

        return [
            HostEffect(
                e.effect, theirs(e.value), *(getattr(e, name) for name in HostEffect._fields[2:])
            )
            for e in found
        ]
