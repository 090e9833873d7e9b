"""`opfx check`: descriptions that look wrong, and uses and frees after a free."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence

from .._sources import Source
from .._text import plural
from ..reports import FINDINGS, Remark, _check
from . import _lowering, _report

# These remarks say which ops the lowering could check, and are no findings.
_COVERAGE = ("checked", "not-checked")


def _findings(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in FINDINGS:
            raise argparse.ArgumentTypeError(
                f"no finding is called {name!r}; there are {', '.join(FINDINGS)}"
            )
    return names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _report.add_arguments(parser)
    _lowering.add_arguments(parser, "compare descriptions with what their ops lower to")
    parser.add_argument(
        "--disable",
        type=_findings,
        metavar="NAME[,NAME...]",
        action="extend",
        default=[],
        help=f"switch findings off; may be repeated. They are: {', '.join(FINDINGS)}",
    )


def _as_json(remark: Remark, ops: int) -> str:
    [record] = _report.remarks_as_json([remark])
    return f'{record[:-1]}, "ops": {ops}}}' if remark.name in _COVERAGE else record


def _summary(counted: Sequence[tuple[Remark, int]]) -> str:
    ops: Counter[str] = Counter()
    for remark, count in counted:
        ops[remark.name] += count
    total = sum(ops[name] for name in _COVERAGE)
    return f"Checked {ops['checked']:,} of {plural(total, 'described op')} against the lowering."


def _show(remarks: Sequence[Remark], source: Source, show_all: bool) -> Iterator[str]:
    findings = [remark for remark in remarks if remark.name not in _COVERAGE]
    unchecked = [remark for remark in remarks if remark.name == "not-checked"]
    printer = _report.RemarkPrinter(source, "remark", _report.BLUE)
    yield from _report.show_remarks(unchecked, printer, "remark", show_all)
    printer = _report.RemarkPrinter(source, "error", _report.RED)
    yield from _report.show_remarks(findings, printer, "finding", show_all)


def run(arguments: argparse.Namespace) -> int:
    lowering = _lowering.from_arguments(arguments)
    file = _report.Input(arguments)
    counted = [pair for part in file.map(lambda module: _check(module, lowering)) for pair in part]
    shown = [(remark, ops) for remark, ops in counted if remark.name not in arguments.disable]
    if arguments.json:
        _report.write_json([_as_json(*pair) for pair in shown])
    else:
        _report.write_lines(_show([remark for remark, _ in shown], file.source, arguments.all))
        if lowering:
            _report.write_lines([_summary(counted)])
    return int(file.failed or any(remark.name not in _COVERAGE for remark, _ in shown))
