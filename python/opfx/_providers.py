"""Listing what is attached."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from . import _opfx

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
    return [Provider(*fields) for fields in _opfx.providers(_opfx.resolve_context(context))]
