"""A copy of a host's IR in opfx's MLIR."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from .. import _opfx
from .._diagnostics import MLIRError
from .answers import HostAnswers
from .api import Host, top_of
from .text import HostText

_lock = threading.RLock()

# An analysis is renewed when its context's count of changes moves. Making and using a copy moves it
# too, yet changes no description, so that share is kept here and taken off.
_changes_by_copies: WeakKeyDictionary[_opfx.Context, int] = WeakKeyDictionary()
_host_edits = 0


def current_context() -> _opfx.Context:
    """With no current context nothing is described, so a new one will do."""
    return _opfx.Context.current or _opfx.Context()


@contextmanager
def _holding_copies(context: _opfx.Context) -> Iterator[None]:
    """Lets the context hold unknown dialects. One thread at a time, since each changes it."""
    with _lock:
        allowed = context.allow_unregistered_dialects
        before = _opfx.count_changes(context)
        if not allowed:
            context.allow_unregistered_dialects = True
        try:
            yield
        finally:
            if not allowed:
                context.allow_unregistered_dialects = False
            changes = _opfx.count_changes(context) - before
            _changes_by_copies[context] = _changes_by_copies.get(context, 0) + changes


def _ops_in(root: _opfx.Operation) -> list[_opfx.Operation]:
    ops, pending = [], [root]
    while pending:
        ops.append(op := pending.pop())
        for region in reversed(op.regions):
            for block in reversed(region.blocks):
                pending += reversed(block.operations)
    return ops


class Mirror:
    """Copies all the IR that `root` is in, since `root` may use its values and symbols.

    An op's position is its number in the order of printing, and is the same on both sides:
    `theirs[i]` is the host's op, `ours[i]` its copy, and `root` a position.
    """

    def __init__(self, root: Any, context: _opfx.Context | None = None) -> None:
        self.host = Host(root)
        self.context = context or current_context()
        root = self.host.operation(root)
        self.host.verify(root, f"The IR of {self.host.name} is invalid")
        self.theirs = self.host.ops_in(top_of(root))
        self.root = self.theirs.index(root)
        self.text = HostText(self.host, self.theirs)
        with _holding_copies(self.context):
            self.answers = HostAnswers(self.host, self.theirs, self.context)
        self.top = self.read(self.answers.shadows)

    def read(self, shadows: dict[int, str]) -> _opfx.Operation:
        """A new copy of the outermost op."""
        with _holding_copies(self.context):
            text = self.text.for_reader(shadows, self.context)
            name = f"<{self.host.name}>"
            module = _opfx.Module.parse(text, self.context, source_name=name, verify=False)
        is_wrapped = self.theirs[0].name != "builtin.module"
        return module.body.operations[0] if is_wrapped else module.operation

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Passes, reports and analyses of a copy run in this."""
        with _holding_copies(self.context), self.answers.attached():
            yield

    def version(self) -> tuple[int, int]:
        """Changes when a description does, and when opfx edits the IR of a host."""
        return _opfx.count_changes(self.context) - _changes_by_copies[self.context], _host_edits

    def note_edit(self) -> None:
        global _host_edits
        _host_edits += 1

    def root_in(self, top: _opfx.Operation) -> _opfx.Operation:
        return _ops_in(top)[self.root] if self.root else top

    @cached_property
    def ours(self) -> list[_opfx.Operation]:
        """Valid until passes run on the copy."""
        ops = _ops_in(self.top)
        if len(ops) != len(self.theirs):
            raise MLIRError(f"opfx did not read all the ops of {self.host.name}")
        return ops
