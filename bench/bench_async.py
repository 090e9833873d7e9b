"""The async runtime beside MLIR's, and how deferred answers overlap."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import opfx
from harness import ROOT, Row, Session, figure, mlir_library, mlir_tool, output, program, ratio
from opfx import _config, ir
from timing import new_context

LOWERING = (
    "builtin.module(async-parallel-for{num-workers=-1},async-to-async-runtime,"
    "async-runtime-ref-counting,async-runtime-ref-counting-opt,convert-async-to-llvm,arith-expand,"
    "convert-scf-to-cf,convert-vector-to-llvm,finalize-memref-to-llvm,convert-arith-to-llvm,"
    "convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts)"
)


def runtimes() -> dict[str, Path]:
    return {"ours": Path(_config.async_runtime()), "mlir": mlir_library("mlir_async_runtime")}


def bench_runtime(session: Session) -> Iterator[Row]:
    """One program loads either runtime.

    A task is: create a token, execute, add to a group, drop; at the end the group is awaited. A
    value is: create, emplace, await, drop, in a process that has threads.
    """
    for kind, full, target in (("task", 500_000, 5), ("value", 3_000_000, 2)):
        count = session.size(full, quick=1000)
        times = session.interleave(
            **{
                name: partial(figure, program("async_runtime"), library, f"{kind}s", count)
                for name, library in runtimes().items()
            }
        )
        yield ratio(f"{kind}: MLIR's runtime / ours", times["mlir"], times["ours"], at_least=target)


def bench_parallel_for(session: Session) -> Iterator[Row]:
    """`y += 2x`, lowered once by async-parallel-for, and timed inside `mlir-runner -O3`."""
    source = (ROOT / "bench" / "parallel_for.mlir").read_text()
    for rows, rounds in ((64, 5000), (1024, 500)):
        text = source.replace("ROWS", str(rows))
        text = text.replace("ROUNDS", str(session.size(rounds, quick=2)))
        lowered = session.scratch / "parallel_for.mlir"
        output(mlir_tool("mlir-opt"), f"--pass-pipeline={LOWERING}", "-o", lowered, stdin=text)
        run = (mlir_tool("mlir-runner"), lowered, "-O3", "--entry-point-result=void")
        utilities = mlir_library("mlir_c_runner_utils")
        times = session.interleave(
            **{
                name: partial(figure, *run, f"--shared-libs={utilities},{library}")
                for name, library in runtimes().items()
            }
        )
        title = f"async-parallel-for, {rows} x 512: MLIR's runtime / ours"
        yield ratio(title, times["mlir"], times["ours"], at_least=1)


def bench_deferred(session: Session) -> Iterator[Row]:
    """opfx-optimize on functions that each need an answer of their own, in units of one wait."""
    wait, count = 0.05, session.size(100, quick=3)

    class Slow(ir.MemoryEffectsOpInterface):
        @staticmethod
        async def get_effects(op: ir.Operation) -> list[ir.MemoryEffectInstance]:
            await asyncio.sleep(wait)
            return []

    text = "".join(
        f'func.func @f{k}() {{\n%0 = "my.op"() {{k = {k}}} : () -> i32\nreturn\n}}\n'
        for k in range(count)
    )

    def optimize() -> float:
        with new_context(threads=True):
            Slow.attach("my.op")
            module = ir.Module.parse(text)
        # By the wall clock, since waiting takes no CPU time.
        start = time.perf_counter()
        opfx.optimize(module)
        seconds = time.perf_counter() - start
        if "my.op" in str(module):
            raise RuntimeError("the deferred answers were not heeded")
        return seconds

    times = session.interleave(run=optimize)["run"]
    title = f"opfx-optimize with {count} answers of 50 ms / one wait"
    yield ratio(title, times, [wait] * len(times), at_most=2)
