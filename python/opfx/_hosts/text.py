"""A host's IR as text for opfx's reader: its generic form, with three edits.

    %0 = "stablehlo.add"(%a, %b) <{newer = false}> : ... loc(#loc7)
    %0 = "opfx_host.3.stablehlo.add"(%a, %b) : ... loc(fused<12>[#loc7])

The location gains the op's position, which passes hand on to any op that they make for it. The name
may become a shadow name (answers.py). Newer properties go if they have their default (defaults.py).
"""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise
from typing import Any

from .. import _opfx
from .._diagnostics import MLIRError
from .api import Host
from .defaults import NewerDefaults
from .generic import OP_LINE, print_generic, split_properties

_LOCATION = re.compile(r"#[\w$.-]+\)")
_ALIAS = re.compile(r"^[#!][\w$.-]+ = ", re.M)
_ALIAS_USE = re.compile(r"[#!][\w$.-]+")
_POSITION = re.compile(r"loc\(fused<(\d+)")


def position_in(location: _opfx.Location) -> int:
    """The position of the op that has this location in a copy; -1 for any other location."""
    found = _POSITION.match(str(location))
    return int(found[1]) if found else -1


class HostText:
    """The text of `ops`, of which the first holds the others and is in no block."""

    def __init__(self, host: Host, ops: list[Any]) -> None:
        self._host, self._ops = host, ops
        text = print_generic(ops[0], enable_debug_info=True)
        first = OP_LINE.search(text)
        start = first.start() if first else 0
        resources = text.rfind("\n{-#\n") + 1 or len(text)
        late = _ALIAS.search(text, start, resources)
        end = late.start() if late else resources
        # An alias may be used before its definition only as a whole location.
        self._aliases = text[:start] + text[end:resources]
        self._body, self._resources = text[start:end], text[resources:]
        self._properties: list[str] = []

    def for_reader(self, shadows: dict[int, str], context: _opfx.Context) -> str:
        """A module that holds the first op, or is that op. `shadows` renames ops by position."""
        defaults = NewerDefaults(self._host, context)
        lines = self._body.split("\n")
        unfinished: list[int] = []
        self._properties = []
        for number, line in enumerate(lines):
            if op := OP_LINE.match(line):
                start, name, operands, rest = op.groups()
                unfinished.append(position := len(self._properties))
                self._properties.append(rest if rest.startswith(" <{") else "")
                if self._properties[position] and position < len(self._ops):
                    rest = defaults.drop(self._ops[position], name, rest)
                line = f"{start}{shadows.get(position, name)}{operands}{rest}"
            # An op's location comes at its end, after the ops in it.
            head, _, location = line.rpartition(" loc(")
            if unfinished and _LOCATION.fullmatch(location):
                line = f"{head} loc(fused<{unfinished.pop()}>[{location[:-1]}])"
            lines[number] = line
        if unfinished or len(self._properties) != len(self._ops):
            raise MLIRError(f"{self._host.name} prints its IR in a form that opfx cannot follow")
        body = "\n".join(lines)
        if self._ops[0].name != "builtin.module":
            body = f'"builtin.module"() ({{\n{body}}}) : () -> ()\n'
        return self._aliases + body + self._resources

    @cached_property
    def _definitions(self) -> dict[str, tuple[int, str]]:
        """Each alias's place among them, and its text."""
        starts = [found.start() for found in _ALIAS.finditer(self._aliases)]
        texts = (self._aliases[a:b] for a, b in pairwise([*starts, len(self._aliases)]))
        return {text.partition(" = ")[0]: (i, text) for i, text in enumerate(texts)}

    def with_aliases(self, text: str) -> str:
        """`text`, after the definitions of the aliases that it needs."""
        needed, pending = set(), [text]
        while pending:
            for name in _ALIAS_USE.findall(pending.pop()):
                if (definition := self._definitions.get(name)) and definition not in needed:
                    needed.add(definition)
                    pending.append(definition[1])
        return "".join(definition for _, definition in sorted(needed)) + text

    def properties_of(self, position: int) -> list[str]:
        """As the host prints them, each with its value."""
        text = self._properties[position]
        return split_properties(text)[0] if text else []
