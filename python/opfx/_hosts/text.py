"""A host's IR as text for opfx's reader.

It is the generic form, which has each op at the start of a line, with three edits: a number in the
location of each op, which passes hand on to the ops that stand for it; the names that stand for the
host's answers; and no properties that are newer than opfx's MLIR and have their default values.
"""

from __future__ import annotations

import re
from contextlib import redirect_stderr
from functools import cached_property
from itertools import pairwise
from typing import Any

from .. import _opfx
from .._diagnostics import MLIRError
from .api import Host

_OP = re.compile(r'^( *(?:%[^"\n]* = )?")([^"\n]+)("\([^)\n]*\)(?:\[[^\]\n]*\])?)(.*)', re.M)
_LOCATION = re.compile(r"#[\w$.-]+\)")
_ALIAS = re.compile(r"^[#!][\w$.-]+ = ", re.M)
_ALIAS_USE = re.compile(r"[#!][\w$.-]+")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|->|[<>]=|[][(){}<>,]')
_TAG = re.compile(r"loc\(fused<(\d+)")


def blank_op(name: str, context: _opfx.Context, properties: str = "") -> _opfx.Operation | None:
    """An op with no operands or results, as opfx's reader takes it; None if it does not."""
    # The first op is no module, so that the reader does not expect valid IR.
    text = f'"builtin.unrealized_conversion_cast"() : () -> ()\n"{name}"() {properties} : () -> ()'
    try:
        # The reader's warnings would be about text that the user never wrote.
        with redirect_stderr(None):
            return _opfx.Module.parse(text, context, verify=False).body.operations[1]
    except MLIRError:
        return None


def tag_of(location: _opfx.Location) -> int:
    """The position of the op that has this location in a copy; -1 for any other location."""
    found = _TAG.match(str(location))
    return int(found[1]) if found else -1


def split_properties(text: str) -> tuple[list[str], str]:
    """The entries of the `<{...}>` that starts `text`, and what follows that."""
    entries, depth, start = [], 0, text.index("{") + 1
    for token in _TOKEN.finditer(text, start):
        if not depth and token[0] in ",}":
            entries.append(text[start : token.start()].strip())
            start = token.end()
            if token[0] == "}":
                return list(filter(None, entries)), text[start + 1 :]
        elif len(token[0]) == 1:
            depth += (token[0] in "([{<") - (token[0] in ")]}>")
    return [], text


def _print(op: Any, **options: Any) -> str:
    # The host's own flags may say to elide large constants, and two of those would look equal.
    options.update(print_generic_op_form=True, assume_verified=True, large_elements_limit=2**62)
    try:
        # The contents of a resource can be huge, and its key tells it from others.
        return str(op.get_asm(large_resource_limit=1 << 10, **options))
    except TypeError:
        return str(op.get_asm(**options))


class _NewerDefaults:
    """Finds the properties that opfx's MLIR does not know, and that ask for nothing."""

    def __init__(self, host: Host, context: _opfx.Context) -> None:
        self._host, self._context = host, context
        self._defaults: dict[str, tuple[str, ...] | None] = {}
        self._verdicts: dict[tuple[str, str], bool] = {}

    def _knows(self, name: str, entry: str = "") -> bool:
        blank = blank_op(name, self._context, entry and f"<{{{entry}}}>")
        return blank is not None and _opfx.is_defined(blank)

    def _find_defaults(self, name: str) -> tuple[str, ...] | None:
        """Those that the host gives a new op. None unless both MLIRs define the op."""
        if not (self._knows(name) and self._host.defines(name)):
            return None
        blank = self._host.create(name)
        found = _OP.match(_print(blank, use_local_scope=True))
        blank.erase()
        entries = split_properties(found[4])[0] if found and found[4].startswith(" <{") else []
        return tuple(entry for entry in entries if not self._knows(name, entry))

    def _is_unset_flag(self, op: Any, name: str, entry: str) -> bool:
        """An optional flag gets no default, but custom syntax leaves it out if it has that."""
        key, _, value = entry.partition(" = ")
        if value != "false":
            return False
        if (name, key) not in self._verdicts:
            self._verdicts[name, key] = not self._knows(name, entry) and not re.search(
                rf"\b{re.escape(key)}\b", op.get_asm(use_local_scope=True, assume_verified=True)
            )
        return self._verdicts[name, key]

    def drop(self, op: Any, name: str, text: str) -> str:
        """`text`, which starts with the op's properties, without those."""
        if name not in self._defaults:
            self._defaults[name] = self._find_defaults(name)
        defaults = self._defaults[name]
        if defaults is None or not (defaults or " = false" in text):
            return text
        entries, rest = split_properties(text)
        kept = [e for e in entries if e not in defaults and not self._is_unset_flag(op, name, e)]
        if len(kept) == len(entries):
            return text
        return f" <{{{', '.join(kept)}}}>{rest}" if kept else rest


class HostText:
    """The text of `ops`, of which the first holds the others and is in no block."""

    def __init__(self, host: Host, ops: list[Any]) -> None:
        self._host, self._ops = host, ops
        text = _print(ops[0], enable_debug_info=True)
        first = _OP.search(text)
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
        defaults = _NewerDefaults(self._host, context)
        lines = self._body.split("\n")
        unfinished: list[int] = []
        self._properties = []
        for number, line in enumerate(lines):
            if op := _OP.match(line):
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
