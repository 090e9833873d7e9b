"""`opfx explain`: why opfx-optimize leaves what it leaves."""

from __future__ import annotations

import argparse

from ..reports import explain
from . import _report
from ._errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _report.add_arguments(parser)
    parser.add_argument(
        "--line", type=int, metavar="N", help="say what becomes of the ops on this line, and why"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.line is not None and arguments.line < 1:
        raise UsageError("--line must be at least 1")
    module, source = _report.load(arguments)
    with _report.collection_paused():
        remarks = explain(module, line=arguments.line)
        if arguments.json:
            _report.write_json([_report.remark_as_json(remark) for remark in remarks])
        elif remarks:
            printer = _report.RemarkPrinter(source, "remark", _report.BLUE)
            _report.write_lines(_report.show_remarks(remarks, printer, "remark", arguments.all))
        elif arguments.line:
            _report.write_lines([f"No op has line {arguments.line} as its location."])
        else:
            _report.write_lines(["Nothing is left that could plausibly go or move."])
    return 0
