"""Properties that are newer than opfx's MLIR, and have their default values.

An op with a property that opfx's MLIR lacks is unknown. So that a newer host's `memref.load` is
still a load, such a property is left out of the copy if it has its default.
"""

from __future__ import annotations

import re
from typing import Any

from .. import _opfx
from .api import Host
from .generic import OP_LINE, blank_op, print_generic, split_properties


class NewerDefaults:
    """An entry is a property as it is printed: `name = value`."""

    def __init__(self, host: Host, context: _opfx.Context) -> None:
        self._host, self._context = host, context
        self._defaults: dict[str, tuple[str, ...] | None] = {}
        self._is_unset: dict[tuple[str, str], bool] = {}

    def _opfx_knows(self, op_name: str, entry: str = "") -> bool:
        blank = blank_op(op_name, self._context, entry and f"<{{{entry}}}>")
        return blank is not None and _opfx.is_defined(blank)

    def _find_defaults(self, op_name: str) -> tuple[str, ...] | None:
        """The newer entries that the host gives a new op. None unless both MLIRs define the op."""
        if not (self._opfx_knows(op_name) and self._host.defines(op_name)):
            return None
        blank = self._host.create(op_name)
        found = OP_LINE.match(print_generic(blank, use_local_scope=True))
        blank.erase()
        entries = split_properties(found[4])[0] if found and found[4].startswith(" <{") else []
        return tuple(entry for entry in entries if not self._opfx_knows(op_name, entry))

    def _is_unset_flag(self, op: Any, op_name: str, entry: str) -> bool:
        """A new op lacks an optional flag. `false` is its default if custom syntax omits that."""
        key, _, value = entry.partition(" = ")
        if value != "false" or f"{key} = true" in (self._defaults[op_name] or ()):
            return False
        if (op_name, key) not in self._is_unset:
            self._is_unset[op_name, key] = not self._opfx_knows(op_name, entry) and not re.search(
                rf"\b{re.escape(key)}\b", op.get_asm(use_local_scope=True, assume_verified=True)
            )
        return self._is_unset[op_name, key]

    def drop(self, op: Any, op_name: str, text: str) -> str:
        """`text`, which starts with the properties of `op`, without the newer defaults."""
        if op_name not in self._defaults:
            self._defaults[op_name] = self._find_defaults(op_name)
        defaults = self._defaults[op_name]
        if defaults is None or not (defaults or " = false" in text):
            return text
        entries, rest = split_properties(text)
        kept = [e for e in entries if e not in defaults and not self._is_unset_flag(op, op_name, e)]
        if len(kept) == len(entries):
            return text
        return f" <{{{', '.join(kept)}}}>{rest}" if kept else rest
