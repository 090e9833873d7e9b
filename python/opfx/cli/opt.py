"""`opfx opt`: run a pipeline and write the result."""

from __future__ import annotations

import io

import opfx

from .._opfx import Context, Module, PassManager
from .._registry import statistics
from . import _input, _output
from ._errors import CommandError, UsageError, report, write_stderr

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

_DEFAULT_PIPELINE = "opfx-optimize"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _input.add_arguments(parser)
    parser.add_argument(
        "-p",
        "--pass-pipeline",
        dest="pipeline",
        metavar="PIPELINE",
        default=_DEFAULT_PIPELINE,
        help="MLIR's pipeline text, with or without the outer builtin.module(...) "
        "(default: %(default)s)",
    )
    parser.add_argument(
        "-o", dest="output", metavar="OUT", help="replace this file, on success only"
    )
    parser.add_argument(
        "--generic", "--mlir-print-op-generic", action="store_true", help="print in generic form"
    )
    parser.add_argument("--mlir-print-debuginfo", action="store_true", help="print locations")
    parser.add_argument(
        "--mlir-print-local-scope", action="store_true", help="print no aliases, but their values"
    )
    parser.add_argument("--emit-bytecode", action="store_true", help="write bytecode, not text")
    parser.add_argument(
        "--stats", action="store_true", help="print what opfx's passes did to standard error"
    )


def runs_only_opfx(arguments: argparse.Namespace) -> bool:
    """Whether no script, library or MLIR pass runs. Those may need a normal exit."""
    return (
        arguments.pipeline == _DEFAULT_PIPELINE
        and not arguments.plugins
        and all(path.endswith(".opfx") for path in arguments.sources)
    )


def _is_anchored(pipeline: str) -> bool:
    """Whether all of `pipeline` is inside one builtin.module(...) or any(...)."""
    anchor, bracket, inside = pipeline.partition("(")
    if not bracket or anchor.rstrip() not in ("builtin.module", "any"):
        return False
    depth = 1
    for count, character in enumerate(inside, 1):
        depth += (character == "(") - (character == ")")
        if not depth:
            return count == len(inside)
    return True


def _is_pass(name: str, context: Context) -> bool:
    try:
        PassManager.parse(f"any({name})", context)
    except ValueError:
        return False
    return True


def _parse_pipeline(text: str, context: Context) -> PassManager:
    text = text.strip()
    try:
        return PassManager.parse(text if _is_anchored(text) else f"builtin.module({text})", context)
    except ValueError as error:
        import re

        why = re.sub(r"MLIR Textual PassPipeline Parser:\d+:\d+: error: ", "", str(error)).strip()
        unknown = re.match(r"'([\w-]+)' does not refer to", why)
        if unknown and _is_pass(f"opfx-{unknown[1]}", context):
            why += f"\nhint: did you mean opfx-{unknown[1]}?"
        raise CommandError(f"bad pipeline: {why}") from None


def _serialize(module: Module, arguments: argparse.Namespace) -> bytes:
    output = io.BytesIO()
    if arguments.emit_bytecode:
        module.operation.write_bytecode(output)
    else:
        module.operation.print(
            file=output,
            binary=True,
            print_generic_op_form=arguments.generic,
            enable_debug_info=arguments.mlir_print_debuginfo,
            use_local_scope=arguments.mlir_print_local_scope,
            assume_verified=True,
        )
        output.write(b"\n")
    return output.getvalue()


def _format_statistics(context: Context) -> str:
    groups = statistics(context)
    width = max(map(len, groups), default=0)
    lines = []
    for group, counters in groups.items():
        time = counters.pop("nanoseconds", None)
        shown = "" if time is None else f"{time / 1e6:.3f} ms"
        counts = ", ".join(f"{name}: {value}" for name, value in counters.items())
        lines.append(f"{group:<{width}}  {shown:>12}  {counts}".rstrip())
    return "\n".join(lines) or "none of opfx's passes ran"


def run(arguments: argparse.Namespace) -> int:
    if arguments.emit_bytecode and arguments.split_input_file:
        raise UsageError("--emit-bytecode cannot be combined with --split-input-file")
    name, data = _input.read(arguments.file)
    context = _input.make_context(arguments)
    passes = _parse_pipeline(arguments.pipeline, context)

    outputs, failed = [], False
    for part in _input.parts(arguments, data):
        try:
            # The pass manager verifies first.
            module = _input.parse(part, name, context, verify=False)
            passes.run(module)
            outputs.append(_serialize(module, arguments))
        except opfx.MLIRError as error:
            report(error)
            outputs.append(b"")
            failed = True

    if not failed or _output.is_standard(arguments.output):
        _output.write(arguments.output, b"// -----\n".join(outputs))
    if arguments.stats:
        write_stderr(f"{_format_statistics(context)}\n")
    return int(failed)
