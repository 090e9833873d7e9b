"""The two interfaces that upstream has: effects and speculatability."""

from __future__ import annotations

from enum import IntEnum

from .. import _opfx
from .._opfx import MemoryEffectInstance
from . import _Interface, query


class Speculatability(IntEnum):
    """Whether an op may be run where it would not have run."""

    NotSpeculatable = 0
    Speculatable = 1
    RecursivelySpeculatable = 2
    """Yes, provided that every op in its regions is speculatable."""


def speculatability() -> type[Speculatability]:
    """For the extension, which checks answers against it."""
    return Speculatability


def describe_effect(instance: MemoryEffectInstance, target: object) -> str:
    parts = [repr(instance.effect)] + ([] if target is None else [repr(target)])
    defaults = MemoryEffectInstance(instance.effect)
    for name in ("parameters", "stage", "effect_on_full_region", "resource"):
        if getattr(instance, name) != getattr(defaults, name):
            parts.append(f"{name}={getattr(instance, name)!r}")
    return f"MemoryEffectInstance({', '.join(parts)})"


class MemoryEffectsOpInterface(_Interface):
    """What an op reads, writes, allocates and frees.

    To provide it, subclass with a static `get_effects(op)` that returns an iterable of
    MemoryEffectInstance, or opfx.UNKNOWN; then call `attach`.
    """

    _kind = _opfx.builtin_interface("MemoryEffects", None)
    _method = "get_effects"

    @query
    def get_effects(self) -> list[MemoryEffectInstance]:
        """The op's own effects. Unknown ones are a read, a write and a free with no target."""
        return _opfx.query_effects(self._op)


class ConditionallySpeculatable(_Interface):
    """Whether an op may be run where it would not have run.

    To provide it, subclass with a static `get_speculatability(op)` that returns a
    Speculatability, or opfx.UNKNOWN; then call `attach`.
    """

    _kind = _opfx.builtin_interface("Speculatability", None)
    _method = "get_speculatability"
    _native_arity = 2

    def getSpeculatability(self) -> Speculatability:
        """The op's speculatability. If that is unknown, it is not speculatable."""
        return Speculatability(*_opfx.query_speculatability(self._op))

    @query
    def get_speculatability(self) -> Speculatability:
        """The same as getSpeculatability, which is upstream's spelling."""
        return self.getSpeculatability()
