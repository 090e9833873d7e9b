"""Listing what is attached."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from . import _opfx
from ._hosts import SHADOW_DIALECT

if TYPE_CHECKING:
    from ._opfx import ContextLike


class Provider(NamedTuple):
    """What answers one interface for one op name."""

    op_name: str
    interface: str
    source: str
    """Where the answers come from, such as a declaration's file and line or a Python class."""
    overrides_native: bool


def providers(context: ContextLike | None = None) -> list[Provider]:
    """What is attached in a context, op by op in the order in which they were first described."""
    listed = map(Provider._make, _opfx.providers(_opfx.resolve_context(context)))
    return [one for one in listed if not one.op_name.startswith(f"{SHADOW_DIALECT}.")]
