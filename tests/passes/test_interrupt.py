"""Ctrl-C while the passes run, with no Python provider to notice it."""

import pytest
from helpers import run_python

PRELUDE = """
import os, signal, threading, warnings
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

def parse():
    return ir.Module.parse("".join(FUNCTION.format(k=k) for k in range(COUNT)))

def once_it_runs(module, action):
    def wait():
        while True:
            try:
                module.body
            except RuntimeError:
                break
        action()
    thread = threading.Thread(target=wait, daemon=True)
    thread.start()
    return thread

def run_and_interrupt():
    with ir.Context():
        module = parse()
        once_it_runs(module, lambda: os.kill(os.getpid(), signal.SIGINT))
        try:
            RUN
        except KeyboardInterrupt:
            print(module.operation.verify(), str(module).count("affine.if") < COUNT)
        RUN
        print(str(module).count("affine.if") == COUNT, flush=True)
"""

FORK = """
def fork():
    child = os.fork()
    if not child:
        run_and_interrupt()
        os._exit(0)
    os.waitpid(child, 0)

warnings.simplefilter("ignore", DeprecationWarning)
with ir.Context():
    module = parse()
    forker = once_it_runs(module, fork)
    opfx.optimize(module)
    forker.join()
"""


@pytest.mark.parametrize(
    "run",
    [
        "opfx.optimize(module)",
        "PassManager.parse('builtin.module(func.func(opfx-optimize))').run(module)",
    ],
)
def test_ctrl_c_leaves_valid_ir_and_the_next_run_finishes(run):
    done = run_python(PRELUDE.replace("RUN", run) + "run_and_interrupt()", timeout=300)
    assert (done.stdout.split(), done.stderr) == (["True"] * 3, "")


def test_ctrl_c_works_in_a_child_that_was_forked_during_a_run():
    done = run_python(PRELUDE.replace("RUN", "opfx.optimize(module)") + FORK, timeout=300)
    assert (done.stdout.split(), done.stderr) == (["True"] * 3, "")
