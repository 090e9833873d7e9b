"""`opfx ods`: declarations to start from, out of a dialect's TableGen file."""

from __future__ import annotations

import argparse
from collections import Counter

from . import _input, _ods, _output
from ._draft import draft
from ._errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "definitions",
        metavar="FILE",
        help="the .td file that defines the ops; - for standard input",
    )
    parser.add_argument(
        "-I",
        dest="folders",
        metavar="DIR",
        action="append",
        default=[],
        help="look for included files here, and then beside FILE and in MLIR; may be repeated",
    )
    parser.add_argument("-o", dest="output", metavar="OUT", help="write to this file")
    parser.add_argument("--tblgen", metavar="PROGRAM", help="the llvm-tblgen to run")


def run(arguments: argparse.Namespace) -> int:
    tblgen = _ods.find_tblgen(arguments.tblgen)
    name, text = _input.read(arguments.definitions)
    definitions = _ods.read(text, name, arguments.folders, tblgen)
    if not definitions.ops:
        raise CommandError(f"{name} defines no ops; they are usually in a file named *Ops.td")
    for op_name, count in Counter(op.name for op in definitions.ops).items():
        if count > 1:
            raise CommandError(f"{name} defines '{op_name}' {count} times")
    _output.write(arguments.output, draft(definitions).encode())
    return 0
