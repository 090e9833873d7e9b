"""`opfx explain`: why opfx-optimize leaves what it leaves."""

from __future__ import annotations

import argparse

from .._gc import collection_paused
from ..reports import explain
from . import _report


def _place(text: str) -> tuple[str | None, int]:
    file, colon, number = text.rpartition(":")
    if not number.isdecimal() or int(number) < 1 or (colon and not file):
        raise argparse.ArgumentTypeError("expected N or FILE:N, where N is at least 1")
    return "<stdin>" if file == "-" else file or None, int(number)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _report.add_arguments(parser)
    parser.add_argument(
        "--line",
        type=_place,
        metavar="[FILE:]N",
        help="say what becomes of the ops on this line of the input or of a location, and why",
    )


def run(arguments: argparse.Namespace) -> int:
    name, line = arguments.line or (None, None)
    file = _report.Input(arguments)
    with collection_paused():
        parts = file.map(lambda module: explain(module, line=line, file=name))
        remarks = [remark for part in parts for remark in part]
        if arguments.json:
            _report.write_json(list(_report.remarks_as_json(remarks)))
        elif remarks:
            printer = _report.RemarkPrinter(file.source, "remark", _report.BLUE)
            _report.write_lines(_report.show_remarks(remarks, printer, "remark", arguments.all))
        elif line:
            _report.write_lines([f"No op is on line {line}{f' of {name}' if name else ''}."])
        elif not file.failed:
            _report.write_lines(["Nothing is left that could plausibly go or move."])
    return int(file.failed)
