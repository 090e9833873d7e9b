"""`opfx check`: descriptions that look wrong, and uses and frees after a free."""

from __future__ import annotations

import argparse

from ..reports import FINDINGS, check
from . import _report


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
    parser.add_argument(
        "--disable",
        type=_findings,
        metavar="NAME[,NAME...]",
        action="extend",
        default=[],
        help=f"switch findings off; may be repeated. They are: {', '.join(FINDINGS)}",
    )


def run(arguments: argparse.Namespace) -> int:
    module, source = _report.load(arguments)
    findings = check(module, disable=arguments.disable)
    if arguments.json:
        _report.write_json([_report.remark_as_json(finding) for finding in findings])
    else:
        printer = _report.RemarkPrinter(source, "error", _report.RED)
        _report.write_lines(_report.show_remarks(findings, printer, "finding", arguments.all))
    return int(bool(findings))
