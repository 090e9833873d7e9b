"""The `opfx` command.

Each subcommand is a module here with `add_arguments(parser)` and `run(arguments)`, which returns
the exit status. Only the one that is asked for is imported.

Imports would be most of what `opfx opt` adds to the time of mlir-opt. So the modules on its way
import argparse, re, typing and the like only where they use them, and `_signal` for `signal`.
"""

from __future__ import annotations

import gc
import os
import sys

from .._config import MLIR_VERSION, VERSION
from ._errors import UsageError, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Sequence
    from typing import Any

COMMANDS = {
    "opt": "run passes on MLIR, with your descriptions of its ops",
    "effects": "list what each op does to memory, and who says so",
    "explain": "say why opfx-optimize leaves an op where it is",
    "check": "find descriptions that look wrong, and uses after a free",
    "graph": "draw the dependences between the ops with effects",
    "ods": "draft descriptions from the TableGen file of a dialect",
    "config": "print the flags and paths that other programs need",
}


def _parse_with_argparse(argv: Sequence[str]) -> argparse.Namespace:
    import argparse
    from importlib import import_module

    def formatter(prog: str) -> argparse.HelpFormatter:
        # Left to find the width, argparse would import shutil and its compressors on every run.
        try:
            width = os.get_terminal_size().columns
        except OSError:
            width = 0
        return argparse.HelpFormatter(prog, width=(width or 80) - 2)

    parser = argparse.ArgumentParser(
        prog="opfx",
        formatter_class=formatter,
        description="Tell MLIR what your ops do to memory, and optimise with the answers.",
        epilog="Exit status: 0, 1 for bad input or findings, 2 for bad usage.",
    )
    parser.add_argument(
        "--version", action="version", version=f"opfx {VERSION} (MLIR {MLIR_VERSION})"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Each parser takes time to make, and only opfx's own help and errors list them all.
    for name in [name for name in argv[:1] if name in COMMANDS] or COMMANDS:
        summary = COMMANDS[name]
        command = commands.add_parser(
            name,
            formatter_class=formatter,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
        )
        if name in argv[:1]:
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
            command.set_defaults(run=module.run, parser=command)
    arguments, extras = parser.parse_known_args(argv)
    if extras:
        message = f"unrecognized arguments: {' '.join(extras)}"
        if hasattr(arguments, "sources") and extras[0].endswith((".opfx", ".py", ".so")):
            message += f"; did you mean -e {extras[0]}?"
        getattr(arguments, "parser", parser).error(message)
    return arguments


def _parse(argv: Sequence[str]) -> Any:
    """The arguments as attributes, with the subcommand's `run`."""
    if argv and argv[0] == "opt":
        from . import opt
        from ._plain import PlainArguments, PlainParser

        parser: Any = PlainParser()
        opt.add_arguments(parser)
        if values := parser.parse(argv[1:]):
            return PlainArguments(run=opt.run, **values)
    return _parse_with_argparse(argv)


def _start() -> Any:
    """Parses the process's own arguments, and imports what they need as fast as can be."""
    flags = sys.getdlopenflags()
    # Python's default would bind all of MLIR's and LLVM's functions, of which a run needs few.
    sys.setdlopenflags(os.RTLD_LAZY)
    gc.disable()
    try:
        arguments = _parse(sys.argv[1:])
        if hasattr(arguments, "file"):
            from ._input import name_in_crashes

            name_in_crashes(arguments)
        return arguments
    finally:
        sys.setdlopenflags(flags)
        gc.freeze()
        gc.enable()


def _run(arguments: Any, argv: Sequence[str]) -> int:
    status = 0
    try:
        status = arguments.run(arguments)
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. Python would try to flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except UsageError as error:
        _parse_with_argparse(argv).parser.error(str(error))
    except (Exception, SystemExit) as error:
        # A script that exits, with whatever status, has left the work undone.
        report(error)
        return 1
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line and returns its exit status."""
    return _run(_start(), sys.argv[1:]) if argv is None else _run(_parse(argv), argv)


def _script() -> int:
    """`main` for the installed command, which has the process to itself."""
    arguments = _start()
    status = _run(arguments, sys.argv[1:])
    # Shutting Python and LLVM down is a twentieth of a small run, and only others' code needs it.
    if sys.argv[1] == "opt" and status == 0 and "atexit" not in sys.modules:
        from .opt import runs_only_opfx

        if runs_only_opfx(arguments):
            os._exit(0)
    return status
