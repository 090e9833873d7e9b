"""Upstream's classes for the traits that opfx has too. There are no traits of your own."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from . import _opfx
from ._interfaces import op_name_of
from ._registry import TRAITS

if TYPE_CHECKING:
    from ._opfx import ContextLike


class DynamicOpTrait:
    """The base of the traits. Ask with `op.has_trait(Trait)`."""

    _bit: ClassVar[int]

    @classmethod
    def attach(cls, op_name: str | type, context: ContextLike | None = None) -> bool:
        """Adds the trait to the ops named `op_name`. False if they were given it before.

        A refusal raises MLIRError. `opfx.set_traits` gives other traits, and takes traits back.
        """
        bit, name, resolved = bit_of(cls), op_name_of(op_name), _opfx.resolve_context(context)
        given = _opfx.get_traits(resolved, name)
        _opfx.set_traits(resolved, name, given | bit)
        return not given & bit


class IsTerminatorTrait(DynamicOpTrait):
    """The op ends a block."""

    _bit = TRAITS["terminator"]


class IsIsolatedFromAboveTrait(DynamicOpTrait):
    """The op's regions use no value from outside."""

    _bit = TRAITS["isolated"]


class NoTerminatorTrait(DynamicOpTrait):
    """The op's blocks need no terminator."""

    _bit = TRAITS["no_terminator"]


class RecursiveMemoryEffectsTrait(DynamicOpTrait):
    """The op also has the effects of the ops in its regions."""

    _bit = TRAITS["recursive"]


def bit_of(trait: object) -> int:
    if isinstance(trait, type) and issubclass(trait, DynamicOpTrait) and hasattr(trait, "_bit"):
        return trait._bit
    names = ", ".join(known.__name__ for known in DynamicOpTrait.__subclasses__()[:4])
    raise TypeError(f"expected one of opfx.ir's traits ({names}), got {trait!r}")
