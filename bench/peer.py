"""`peer.py jaxlib|opfx SIZE` times cse with one of the two, once for each line that it reads.

jaxlib can attach only to ops that it has, so both describe func.call_indirect as pure.
"""

import importlib
import importlib.metadata
import sys
import time
from typing import Any


def program(op: str, size: int) -> str:
    lines = [f"%v{k + 1} = {op.format(f'%v{k}')}" for k in range(size)]
    start = "func.func @f(%v0: i64, %x: i64, %g: (i64) -> i64) -> i64 {"
    return "\n".join([start, *lines, f"return %v{size} : i64", "}"])


def main(package: str, size: str) -> None:
    prefix = "jaxlib.mlir" if package == "jaxlib" else package
    ir: Any = importlib.import_module(f"{prefix}.ir")
    context = ir.Context()
    context.enable_multithreading(False)
    if package == "jaxlib":
        dialects = ir.DialectRegistry()
        importlib.import_module(f"{prefix}._mlir_libs._jax_mlir_ext").register_dialects(dialects)
        context.append_dialect_registry(dialects)
        context.load_all_available_dialects()

    class Pure(ir.MemoryEffectsOpInterface):  # type: ignore[misc]
        @staticmethod
        def get_effects(op: object, effects: object = None) -> list[object]:
            """Some versions pass a list to fill, and others take the result."""
            return []

    with context:
        call = "func.call_indirect %g({}) : (i64) -> i64"
        modules = {
            "native": ir.Module.parse(program("arith.remui {}, %x : i64", int(size))),
            "python": ir.Module.parse(program(call, int(size))),
        }
        Pure.attach("func.call_indirect")
        manager = importlib.import_module(f"{prefix}.passmanager").PassManager
        passes = manager.parse("builtin.module(cse)")
        passes.enable_verifier(False)
        unused = ir.Module.parse(program(call, 1).replace("return %v1", "return %v0"))
        passes.run(unused.operation)
        if "call_indirect" in str(unused):
            sys.exit(f"{package}: cse does not heed the callback")
        for request in map(str.strip, sys.stdin):
            if request == "version":
                print(importlib.metadata.version(package), flush=True)
                continue
            start = time.process_time()
            passes.run(modules[request].operation)
            print(time.process_time() - start, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
