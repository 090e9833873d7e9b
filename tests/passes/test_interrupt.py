"""Ctrl-C while the passes run, with no Python provider to notice it."""

import pytest
from helpers import run_python

PROGRAM = """
import os, signal, threading
import opfx
from opfx import ir
from opfx.passmanager import PassManager

signal.signal(signal.SIGINT, signal.default_int_handler)
FUNCTION = '''
func.func @f{k}(%m: memref<i32>, %n: index) {{
  affine.for %i = 0 to %n {{
    %v = memref.load %m[] : memref<i32>
    %w = arith.addi %v, %v : i32
    memref.store %w, %m[] : memref<i32>
  }}
  return
}}'''
COUNT = 20_000

def interrupt_the_run():
    while True:
        try:
            module.body
        except RuntimeError:
            return os.kill(os.getpid(), signal.SIGINT)

with ir.Context():
    module = ir.Module.parse("".join(FUNCTION.format(k=k) for k in range(COUNT)))
    threading.Thread(target=interrupt_the_run, daemon=True).start()
    try:
        RUN
    except KeyboardInterrupt:
        print(module.operation.verify(), str(module).count("affine.if") < COUNT)
    RUN
    print(str(module).count("affine.if") == COUNT)
"""


@pytest.mark.parametrize(
    "run",
    [
        "opfx.optimize(module)",
        "PassManager.parse('builtin.module(func.func(opfx-optimize))').run(module)",
    ],
)
def test_ctrl_c_leaves_valid_ir_and_the_next_run_finishes(run):
    done = run_python(PROGRAM.replace("RUN", run), timeout=300)
    assert (done.stdout.split(), done.stderr) == (["True"] * 3, "")
