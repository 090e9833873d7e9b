"""`opfx graph`: the ops with effects and their dependences, as DOT or SVG."""

from __future__ import annotations

import argparse
import os
import sys

from .._text import plural
from ..reports import graph
from . import _input, _output, _report
from ._errors import CommandError, UsageError

_MOST_NODES = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _input.add_arguments(parser)
    parser.add_argument("--function", metavar="NAME", help="draw only this function")
    parser.add_argument(
        "-o",
        dest="output",
        metavar="OUT",
        help="a .dot file, or a .svg file, which needs Graphviz (default: DOT on standard output)",
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"draw more than the first {_MOST_NODES} ops with effects",
    )


def run(arguments: argparse.Namespace) -> int:
    suffix = os.path.splitext(arguments.output or "")[1].lower()
    if suffix not in ("", ".dot", ".gv", ".svg"):
        raise UsageError(f"cannot write a {suffix} file: OUT must end in .dot or .svg")
    if arguments.function in ("", "@"):
        raise UsageError("--function needs a name")
    module = _input.load(arguments, verify=False)
    limit = None if arguments.all else _MOST_NODES
    with _report.collection_paused():
        drawn = graph(module, function=arguments.function, max_nodes=limit)
    try:
        text = drawn.to_svg() if suffix == ".svg" else drawn.to_dot()
    except RuntimeError as error:
        raise CommandError(str(error)) from None
    _output.write(arguments.output, text.encode())
    if drawn.omitted and sys.stderr:
        narrower = "" if arguments.function else "--function picks one function, and "
        total = plural(len(drawn.nodes) + drawn.omitted, "op")
        print(
            f"opfx: drew the first {len(drawn.nodes)} of {total} with effects; "
            f"{narrower}--all draws them all",
            file=sys.stderr,
        )
    return 0
