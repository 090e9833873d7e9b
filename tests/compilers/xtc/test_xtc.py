"""opfx inside a build of upstream's own bindings, which has all dialects and can run code."""

import ctypes
import itertools
import os
import re
import sys
from pathlib import Path

import opfx
import pytest
from hosting import AnyHost, generic, run_example
from mlir import ir
from mlir.execution_engine import ExecutionEngine
from mlir.passmanager import PassManager

sys.path.insert(0, str(Path(__file__).parents[2]))
from differential import check, modules, programs

SEEDS = int(os.environ.get("OPFX_HOST_SEEDS", "40"))


class TestAsAnyHost(AnyHost):
    ir, PassManager = ir, PassManager


def test_the_example(tmp_path):
    run_example("with_xtc.py", tmp_path)


def parse(text):
    context = ir.Context()
    context.allow_unregistered_dialects = True
    return ir.Module.parse(text, context)


def accepted(make):
    """The host has not heard of `my`, and so refuses a use of a symbol inside one of its ops."""
    for seed in itertools.count():
        try:
            yield seed, generic(parse(make(seed)), enable_debug_info=True)
        except ir.MLIRError as error:
            assert re.search("does not reference|must reference", str(error))


@pytest.mark.parametrize(
    "declarations, make",
    [
        (check.DECLARATIONS, lambda seed: programs.module([programs.function(seed)])),
        (check.DECLARATIONS, lambda seed: programs.module([programs.function(seed, False)])),
        (modules.DECLARATIONS, lambda seed: modules.Module(seed).text()),
    ],
    ids=["runnable functions", "other functions", "modules"],
)
def test_random_programs_become_what_opfx_opt_gives(opt, write, declarations, make):
    """Locations and all. The host reads both, so that both are in its words."""
    seeds, texts = zip(*itertools.islice(accepted(make), SEEDS), strict=True)
    path = write("my.opfx", declarations)
    flags = "-e", path, "--mlir-print-debuginfo", "--split-input-file"
    results = opt("// -----\n".join(texts), *flags).split("// -----\n")
    changed = 0
    with opfx.ir.Context():
        opfx.load(path)
        for seed, text, result in zip(seeds, texts, results, strict=True):
            module = parse(text)
            opfx.optimize(module)
            wanted = generic(parse(result), enable_debug_info=True)
            assert generic(module, enable_debug_info=True) == wanted, f"seed {seed}"
            changed += wanted != text
    assert changed > 0.9 * SEEDS


KERNEL = """
memref.global "private" @cells : memref<4xi64> = dense<[3, 1, 4, 1]>
func.func @f(%n: i64) -> i64 attributes {llvm.emit_c_interface} {
  %m = memref.get_global @cells : memref<4xi64>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.index_cast %n : i64 to index
  %k = arith.andi %end, %c1 : index
  scf.for %i = %c0 to %end step %c1 {
    %v = memref.load %m[%k] : memref<4xi64>
    %x = arith.index_cast %i : index to i64
    %w = arith.addi %v, %x : i64
    memref.store %w, %m[%k] : memref<4xi64>
  }
  %r = memref.load %m[%c1] : memref<4xi64>
  return %r : i64
}"""


def results_of(module):
    lowering = "builtin.module(convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts)"
    PassManager.parse(lowering, module.context).run(module.operation)
    engine, result = ExecutionEngine(module), (ctypes.c_int64 * 1)()
    for n in (0, 1, 6, 7, -3, 101):
        engine.invoke("f", (ctypes.c_int64 * 1)(n), result)
        yield result[0]


def test_results_are_equal():
    module = parse(KERNEL)
    opfx.optimize(module)
    assert "iter_args" in str(module)
    assert list(results_of(module)) == list(results_of(parse(KERNEL))) == [1, 1, 1, 22, 22, 5072]
