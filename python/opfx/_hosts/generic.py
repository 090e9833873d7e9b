"""MLIR's generic form, which has each op at the start of a line."""

from __future__ import annotations

import re
from contextlib import redirect_stderr
from typing import Any

from .. import _opfx
from .._diagnostics import MLIRError

OP_LINE = re.compile(r'^( *(?:%[^"\n]* = )?")([^"\n]+)("\([^)\n]*\)(?:\[[^\]\n]*\])?)(.*)', re.M)
"""Its groups: what precedes the name; the name; the operands and successors; the rest."""

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|->|[<>]=|[][(){}<>,]')


def print_generic(op: Any, **options: Any) -> str:
    """`op` is a host's."""
    # The host's own flags may say to elide large constants, and two of those would look equal.
    options.update(print_generic_op_form=True, assume_verified=True, large_elements_limit=2**62)
    try:
        # The contents of a resource can be huge, and its key tells it from others.
        return str(op.get_asm(large_resource_limit=1 << 10, **options))
    except TypeError:
        return str(op.get_asm(**options))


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
