"""Programs of the async dialect under mlir-runner, with our runtime and with MLIR's."""

import re
from pathlib import Path

import helpers
import pytest
from opfx import _config

CASES = helpers.CASES / "async"
OURS = Path(_config.async_runtime())
COUNTED = "async-runtime-ref-counting,async-runtime-ref-counting-opt"
POLICY = "async-runtime-policy-based-ref-counting"
TO_LLVM = (
    "convert-async-to-llvm,arith-expand,convert-vector-to-scf,convert-scf-to-cf,"
    "convert-vector-to-llvm,finalize-memref-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,"
    "convert-cf-to-llvm,reconcile-unrealized-casts"
)


def output(*command, stdin=None):
    return helpers.run(*command, input=stdin).stdout


@pytest.fixture
def runner(mlir_runner):
    return Path(mlir_runner).resolve()


def mlir_library(runner, name):
    for path in sorted((runner.parent.parent / "lib").glob(f"lib{name}.so*")):
        return path
    return pytest.skip(f"lib{name}.so is not installed")


def lower(name, counting=COUNTED, first=""):
    passes = f"{first}async-func-to-async-runtime,async-to-async-runtime,{counting},{TO_LLVM}"
    mlir_opt = helpers.mlir_tool("mlir-opt")
    return output(mlir_opt, CASES / f"{name}.mlir", f"--pass-pipeline=builtin.module({passes})")


def run(runner, lowered, runtime=OURS):
    libraries = f"--shared-libs={mlir_library(runner, 'mlir_c_runner_utils')},{runtime}"
    return output(runner, "--entry-point-result=void", "-O0", libraries, stdin=lowered).split()


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("nested", "1 2 3 4"),
        ("values", "49 0.5"),
        ("groups", "999 499500"),
        ("errors", "0 1 1 1"),
        ("functions", "20"),
        ("unawaited", "100000"),
    ],
)
def test_prints_what_mlirs_runtime_prints(runner, name, printed):
    lowered = lower(name)
    assert run(runner, lowered) == printed.split()
    assert run(runner, lowered, mlir_library(runner, "mlir_async_runtime")) == printed.split()


@pytest.mark.parametrize("counting", [COUNTED, POLICY], ids=["counted", "policy"])
@pytest.mark.parametrize("options", ["async-dispatch=true", "async-dispatch=false num-workers=-1"])
def test_parallel_for(runner, counting, options):
    lowered = lower("parallel-for", counting, f"async-parallel-for{{{options} min-task-size=1}},")
    assert "mlirAsyncRuntimeExecute" in lowered
    assert run(runner, lowered) == ["24502500"]
    assert run(runner, lowered, mlir_library(runner, "mlir_async_runtime")) == ["24502500"]


@pytest.mark.parametrize("name", ["await-twice", "all-blocked"])
def test_does_not_hang(runner, name):
    assert run(runner, lower(name)) == ["1"]


def test_wide_values_are_aligned(runner):
    lowered = lower("wide-value")
    for _ in range(5):
        assert "".join(run(runner, lowered)) == f"({','.join('1' * 16)})"


def test_exports_the_whole_abi_and_needs_only_libc():
    listing = output("nm", "--dynamic", OURS)
    if re.search(r"__[at]san_", listing):
        pytest.skip("built with a sanitizer")
    exported = set(re.findall(r" T (\w+)", listing)) - {"_init", "_fini"}
    runtime = {name for name in exported if name.startswith("mlirAsyncRuntim")}
    assert len(runtime) == 23
    assert exported - runtime == {"__mlir_execution_engine_init", "__mlir_execution_engine_destroy"}
    dynamic = output("readelf", "--dynamic", OURS)
    assert "NODELETE" in dynamic
    for needed in re.findall(r"NEEDED.*\[(.*)\]", dynamic):
        assert re.match(r"libc\.|libpthread\.|ld-|ld64\.", needed)


EXITING = """
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
void *mlirAsyncRuntimeCreateToken(void);
void mlirAsyncRuntimeEmplaceToken(void *token);
void mlirAsyncRuntimeAwaitToken(void *token);
void mlirAsyncRuntimeExecute(void *argument, void (*run)(void *));

static void last(void *token) { puts("last"); }
static void second(void *token) {
  mlirAsyncRuntimeAwaitToken(token);
  puts("second");
  mlirAsyncRuntimeExecute(NULL, last);
}
static void first(void *token) {
  usleep(1300000);
  puts("first");
  mlirAsyncRuntimeEmplaceToken(token);
}
static void start(void) {
  void *token = mlirAsyncRuntimeCreateToken();
  mlirAsyncRuntimeExecute(mlirAsyncRuntimeCreateToken(), second); // Never wakes.
  mlirAsyncRuntimeExecute(token, second);
  mlirAsyncRuntimeExecute(token, first);
}
static void fail_later(void *unused) { usleep(500000); exit(4); }
static void spin(void *unused) { mlirAsyncRuntimeExecute(NULL, spin); }
static void start_and_fail(void *another) {
  start();
  if (another)
    mlirAsyncRuntimeExecute(NULL, another);
  exit(3);
}
static void wait_for_ever(void) { mlirAsyncRuntimeAwaitToken(mlirAsyncRuntimeCreateToken()); }
int main(void) { MAIN; }
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("main", "status"),
    [
        ("start()", 0),
        ("mlirAsyncRuntimeExecute(NULL, start_and_fail); wait_for_ever()", 3),
        ("mlirAsyncRuntimeExecute(NULL, start_and_fail); usleep(500000)", 3),
        ("mlirAsyncRuntimeExecute(fail_later, start_and_fail); wait_for_ever()", 3),
        ("mlirAsyncRuntimeExecute(spin, start_and_fail); wait_for_ever()", 3),
    ],
    ids=["from main", "from a task", "then main returns", "from two tasks", "one never ends"],
)
def test_exit_finishes_the_tasks_that_can_finish(write, tmp_path, main, status):
    program, source = tmp_path / "exiting", write("exiting.c", EXITING.replace("MAIN", main))
    helpers.compile_c(source, program, OURS, f"-Wl,-rpath,{OURS.parent}")
    assert helpers.run(program, status=status).stdout.split() == ["first", "second", "last"]
