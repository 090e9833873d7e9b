"""The input of every subcommand that reads IR: the file, its sources and its dialects."""

from __future__ import annotations

import os
import sys

import opfx

from .. import _registry
from .._opfx import Context, Module, decode, report_crashes
from ._errors import CommandError, write_stderr

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    import signal
    from collections.abc import Iterator
else:
    import _signal as signal

_MARKER = rb"// -----(?!-)"
_DUMP = b"// -----// IR Dump "
_CUSTOM_SYNTAX = "for custom op|custom op .* is unknown|no custom assembly form"
_SYNTAX_HINT = (
    "opfx reads ops of a dialect that it does not know in generic form only: print the IR with "
    "--mlir-print-op-generic, or load the dialect with --load-dialect-plugin"
)


def _name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="MLIR text or bytecode; - for standard input")
    parser.add_argument(
        "-e",
        "--effects",
        dest="sources",
        metavar="SOURCE",
        action="append",
        default=[],
        help="describes ops: a .opfx file, a .py script, a shared library, or the bundled "
        "'fir' or 'triton'; may be repeated",
    )
    parser.add_argument(
        "--irdl",
        metavar="FILE",
        action="append",
        default=[],
        help="load the dialects that this IRDL defines; may be repeated",
    )
    parser.add_argument(
        "--load-dialect-plugin",
        dest="plugins",
        metavar="LIB",
        action="append",
        default=[],
        help="load an mlir-opt dialect plugin; may be repeated",
    )
    parser.add_argument(
        "--split-input-file",
        action="store_true",
        help="treat the parts between '// -----' lines as separate files",
    )


def name_in_crashes(arguments: argparse.Namespace) -> None:
    """Makes a crash end this process with status 1 and an error that names the input."""
    names = ", ".join([_name(arguments.file), *arguments.irdl])
    message = f"opfx: error: {names}: MLIR, or code that was loaded with it, crashed on this input"
    report_crashes(os.fsencode(message))


def make_context(arguments: argparse.Namespace) -> Context:
    """A context with the dialects and the sources that the command line names."""
    if not any(path.lower().endswith(".py") for path in arguments.sources):
        # Python would notice Ctrl-C only once MLIR had finished.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            try:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
            except ValueError:
                pass  # This is not the main thread.
    context = Context()
    context.allow_unregistered_dialects = True
    for path in arguments.plugins:
        _registry.load_dialect_plugin(path, context=context)
    for path in arguments.irdl:
        _registry.load_irdl(Module.parseFile(path, context))
    for path in arguments.sources:
        _registry.load(path, context=context)
    return context


def read(path: str) -> tuple[str, bytes]:
    """The name that locations use for a file, and its contents."""
    if path != "-":
        with open(path, "rb") as file:
            return path, decode(file.read())
    if not sys.stdin:
        raise CommandError("standard input is closed")
    return _name(path), decode(sys.stdin.buffer.read())


def _split(data: bytes) -> Iterator[bytes]:
    """The parts of a file, each after as many empty lines as keep its line numbers."""
    import re

    if data.startswith(b"ML\xefR"):
        yield data
        return
    start = lines = 0
    for marker in re.finditer(_MARKER, data):
        yield b"\n" * lines + data[start : marker.start()]
        lines += data.count(b"\n", start, marker.start())
        start = marker.start()
    yield b"\n" * lines + data[start:]


def parts(arguments: argparse.Namespace, data: bytes) -> Iterator[bytes]:
    """The inputs that the file holds. Gives a hint if it seems to hold several."""
    if arguments.split_input_file:
        return _split(data)
    if data.find(_DUMP) != data.rfind(_DUMP):
        write_stderr(
            f"opfx: hint: {_name(arguments.file)} is a log of several dumps of IR; "
            "--split-input-file reads each by itself\n"
        )
    return iter([data])


def parse(data: bytes, name: str, context: Context, *, verify: bool = True) -> Module:
    try:
        return Module.parse(data, context, source_name=name, verify=verify)
    except opfx.MLIRError as error:
        import re

        if name.endswith(".opfx"):
            raise CommandError(f"{name} is not MLIR; give declarations with -e") from None
        for diagnostic in error.error_diagnostics:
            if re.search(_CUSTOM_SYNTAX, diagnostic.message):
                diagnostic._add_note(_SYNTAX_HINT)
        raise
