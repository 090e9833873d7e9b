"""`opfx effects`: what each op name answers, or declarations to start from."""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from .._opfx import Module
from .._text import plural, printable, shorten
from ..reports import OpSummary, effects, effects_template
from . import _input, _lowering, _output, _report
from ._errors import UsageError

_MOST_ROWS = 200
_MOST_PHRASES = 6
# A longer cell pushes the rest of its row aside instead of widening the table.
_WIDEST = 48


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _report.add_arguments(parser)
    parser.add_argument(
        "--template",
        action="store_true",
        help="print a starter .opfx for the unknown ops, those that block the most first",
    )
    _lowering.add_arguments(parser, "with --template, draft the effects that the ops lower to")


def _cell(phrases: dict[str, int], total: int, show_all: bool) -> str:
    """A phrase that is not true of every op says of how many it is."""
    parts = [text if count == total else f"{text} ({count:,})" for text, count in phrases.items()]
    if len(parts) > _MOST_PHRASES and not show_all:
        parts[_MOST_PHRASES - 1 :] = [f"and {len(parts) - _MOST_PHRASES + 1:,} more"]
    return printable(", ".join(parts))


def _table(rows: Sequence[OpSummary], show_all: bool) -> Iterator[str]:
    paint = _report.Painter()
    table = [("op", "count", "effects", "speculatable", "source")]
    for row in rows:
        name = printable(row.op_name if show_all else shorten(row.op_name, 120))
        does, sources = (_cell(c, row.count, show_all) for c in (row.effects, row.sources))
        table.append((name, f"{row.count:,}", does, row.speculatable, sources))
    a, b, c, d = (max(len(r[i]) for r in table if len(r[i]) <= _WIDEST) for i in range(4))
    colours = [_report.BOLD, *(_report.YELLOW if "unknown" in r.effects else "" for r in rows)]
    for (name, count, does, speculatable, source), colour in zip(table, colours, strict=True):
        yield paint(
            f"{name:<{a}}  {count:>{b}}  {does:<{c}}  {speculatable:<{d}}  {source}", colour
        )


def _show(rows: Sequence[OpSummary], show_all: bool) -> Iterator[str]:
    shown = rows
    if len(rows) > _MOST_ROWS and not show_all:
        ranked = sorted(rows, key=lambda row: ("unknown" not in row.effects, -row.count))
        shown = sorted(ranked[:_MOST_ROWS], key=lambda row: row.op_name)
    yield from _table(shown, show_all)
    if len(shown) < len(rows):
        yield f"{len(shown)} of {plural(len(rows), 'op name')} shown; --all shows the rest."
    if missing := sum("unknown" in row.sources and "unknown" in row.effects for row in rows):
        yield ""
        yield f"Nothing describes {plural(missing, 'op name')}; --template drafts declarations."


def _merge(tables: Sequence[Sequence[OpSummary]]) -> list[OpSummary]:
    rows: dict[str, OpSummary] = {}
    for row in (row for table in tables for row in table):
        if old := rows.get(row.op_name):
            rows[row.op_name] = OpSummary(
                row.op_name,
                old.count + row.count,
                dict(Counter(old.effects) + Counter(row.effects)),
                row.speculatable if row.speculatable == old.speculatable else "sometimes",
                dict(Counter(old.sources) + Counter(row.sources)),
            )
        else:
            rows[row.op_name] = row
    return sorted(rows.values(), key=lambda row: row.op_name)


def _as_nested(module: Module) -> str:
    """The text of a module that can stand beside others, whatever their names and aliases."""
    module.operation.verify()
    text = module.operation.get_asm(
        print_generic_op_form=True, enable_debug_info=True, use_local_scope=True
    )
    without_resources = re.sub(r"(?ms)^\{-#$.*", "", text)
    return f"module {{\n{without_resources}\n}}\n"


def run(arguments: argparse.Namespace) -> int:
    if arguments.template and arguments.json:
        raise UsageError("--template cannot be combined with --json")
    lowering = _lowering.from_arguments(arguments)
    if lowering and not arguments.template:
        raise UsageError("--lowering needs --template")
    file = _report.Input(arguments)
    if not arguments.template:
        rows = _merge(file.map(effects))
        if arguments.json:
            import json

            _report.write_json([json.dumps(row._asdict()) for row in rows])
        else:
            _report.write_lines(_show(rows, arguments.all))
        return int(file.failed)
    if arguments.split_input_file:
        # One line has to fit the ops of all the parts.
        text = "".join(file.map(_as_nested)).encode(errors="surrogateescape")
        if not text:
            return int(file.failed)
        template = effects_template(_input.parse(text, file.name, file.context), lowering=lowering)
    else:
        [template] = file.map(lambda module: effects_template(module, lowering=lowering))
    _output.write(None, template.encode(errors="surrogateescape"))
    return int(file.failed)
