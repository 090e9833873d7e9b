"""Deferred providers under upstream's pass manager, which holds the GIL."""

import asyncio

import opfx
import pytest
from helpers import provide
from opfx import _config

if not _config.HOST_BINDINGS:
    pytest.skip("needs a build against upstream's bindings", allow_module_level=True)

from mlir import ir
from mlir.passmanager import PassManager


@pytest.mark.parametrize(("pipeline", "together"), [("cse", 1), ("opfx-optimize", 20)])
def test_the_loop_runs_while_the_host_waits(pipeline, together):
    barrier = asyncio.Barrier(together)

    async def meet(op):
        await barrier.wait()
        return []

    with ir.Context():
        provide(opfx.ir.MemoryEffectsOpInterface, "my.op", meet)
        ops = "".join(f'"my.op"() {{k = {k}}} : () -> i32\n' for k in range(20))
        module = ir.Module.parse(f"func.func @f() {{\n{ops}return\n}}")
        PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
        assert "my.op" not in str(module)
