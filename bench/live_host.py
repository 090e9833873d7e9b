"""Times opfx on a live module of jaxlib, in the Python that has it.

`live_host.py FILE ROUTE` prints the seconds. The route `live` is opfx.optimize; `text` prints the
module, runs `opfx opt` and parses the result.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import opfx
from harness import timed
from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import stablehlo


def through_text(module: Any) -> None:
    text = module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
    flags = "--mlir-print-op-generic", "--mlir-print-debuginfo"
    command = [sys.executable, "-m", "opfx", "opt", "-", *flags]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    ir.Module.parse(done.stdout, module.context)


def cpu_time() -> float:
    """Of this process and its children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def main(path: str, route: str) -> None:
    context, registry = ir.Context(), ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    context.append_dialect_registry(registry)
    stablehlo.register_dialect(context)
    context.load_all_available_dialects()
    run = {"live": opfx.optimize, "text": through_text}[route]
    run(ir.Module.parse("", context))
    module = ir.Module.parse(Path(path).read_text(), context)
    print(timed(lambda: run(module), cpu_time))


if __name__ == "__main__":
    main(*sys.argv[1:])
