"""opfx inside IREE's compiler, whose MLIR is newer."""

from pathlib import Path

import numpy as np
import opfx
import pytest
from helpers import run_python
from hosting import AnyHost, generic, ops_in, run_example
from iree import runtime
from iree.compiler import compile_file, compile_str, ir
from iree.compiler.passmanager import PassManager
from opfx._hosts.defaults import NewerDefaults

CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]
MODEL = str(Path(__file__).with_name("model.mlir"))


class TestAsAnyHost(AnyHost):
    ir, PassManager = ir, PassManager


def test_the_example(tmp_path):
    run_example("with_iree.py", tmp_path)


def parse(text):
    return ir.Module.parse(text, ir.Context())


REPEATS = """
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %a = math.tanh %x : tensor<8xf32>
  %b = math.tanh %x : tensor<8xf32>
  %p = flow.tensor.reshape %a : tensor<8xf32> -> tensor<2x4xf32>
  %q = flow.tensor.reshape %b : tensor<8xf32> -> tensor<2x4xf32>
  %s = arith.addf %p, %q : tensor<2x4xf32>
  %r = flow.tensor.reshape %s : tensor<2x4xf32> -> tensor<8xf32>
  return %r : tensor<8xf32>
}"""


def result_of(text, *flags):
    binary = compile_str(text, extra_args=[*CPU, *flags])
    main = runtime.load_vm_flatbuffer(binary, driver="local-sync").main
    return np.array(main(np.linspace(-2, 2, 8, dtype=np.float32)).to_host())


@pytest.mark.parametrize("phase", [None, "stream", "executable-targets", "hal"])
def test_results_are_equal(phase):
    text = REPEATS
    if phase:
        text = compile_str(text, extra_args=[*CPU, f"--compile-to={phase}"]).decode()
    module = parse(text)
    with opfx.ir.Context():
        opfx.declare("util.func : function")
        opfx.explain(module)
        opfx.optimize(module)
    assert module.operation.verify()
    assert phase or len(ops_in(module, "flow.tensor.reshape")) == 2
    flags = [f"--compile-from={phase}"] * bool(phase)
    np.testing.assert_array_equal(result_of(str(module), *flags), result_of(REPEATS))


@pytest.mark.parametrize("phase", ["flow", "stream", "executable-targets", "vm"])
def test_each_phase_stays_valid(phase):
    module = parse(compile_file(MODEL, extra_args=[*CPU, f"--compile-to={phase}"]).decode())
    before = len(ops_in(module))
    assert any("iree.compiler" in row.sources for row in opfx.effects(module))
    opfx.optimize(module)
    assert module.operation.verify() and len(ops_in(module)) <= before


def loads_left(properties):
    load = f'"memref.load"(%m) <{{{properties}}}> : (memref<f32>) -> f32'
    module = parse(f"""
        func.func @f(%m: memref<f32>, %x: f32) -> f32 {{
          memref.store %x, %m[] : memref<f32>
          %v = {load}
          return %v : f32
        }}""")
    assert "invariant" in generic(module)
    opfx.optimize(module)
    return len(ops_in(module, "memref.load"))


def test_a_newer_property_counts_unless_it_has_its_default():
    assert loads_left("invariant = false") == 0
    assert loads_left("invariant = false, nontemporal = false") == 0
    assert loads_left("invariant = true") == 1


def test_false_is_no_default_of_a_flag_that_a_new_op_has_set(monkeypatch):
    """Custom syntax leaves `invariant = false` out, as it would a flag spelt another way."""
    monkeypatch.setattr(NewerDefaults, "_find_defaults", lambda *_: ("invariant = true",))
    assert loads_left("invariant = false") == 1


def test_a_newer_default_stays_in_the_host(capfd):
    module = parse("""
        func.func @f(%v: vector<4xf32>, %x: f32) -> (f32, f32, f32) {
          %a = vector.multi_reduction <add>, %v, %x [0] : vector<4xf32> to f32
          %b = vector.multi_reduction <add>, %v, %x [0] : vector<4xf32> to f32
          %c = arith.maximumnumf %a, %b : f32
          %d = arith.maximumnumf %b, %a : f32
          gpu.barrier
          return %b, %c, %d : f32, f32, f32
        }""")
    opfx.optimize(module)
    [reduction] = ops_in(module, "vector.multi_reduction")
    assert "fastmath" in reduction.attributes
    # An op that is newer altogether has the host's answer.
    assert len(ops_in(module, "arith.maximumnumf")) == 1
    assert capfd.readouterr().err == ""


def test_constants_that_the_host_is_told_to_elide_stay_apart():
    """The flag is for the whole process."""
    run_python("""
        import opfx
        from iree.compiler import ir
        from iree.compiler.api.ctypes_dl import _initializeGlobalCL

        _initializeGlobalCL("test", "--mlir-elide-elementsattrs-if-larger=2")
        module = ir.Module.parse('''
            func.func @f() -> (tensor<3xi32>, tensor<3xi32>) {
              %a = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
              %b = arith.constant dense<[4, 5, 6]> : tensor<3xi32>
              return %a, %b : tensor<3xi32>, tensor<3xi32>
            }''', ir.Context())
        opfx.optimize(module)
        assert "elided" in str(module) and str(module).count("arith.constant") == 2
    """)


def test_a_newer_op_of_a_gpu_dialect_is_not_taken_at_its_word():
    """The host calls a ballot pure, but fewer lanes take part in the second."""
    module = parse("""
        func.func @f(%m: memref<i32>, %p: i1, %c: i1) -> i32 {
          %all = gpu.ballot %p : i32
          scf.if %c {
            %some = gpu.ballot %p : i32
            memref.store %some, %m[] : memref<i32>
          }
          return %all : i32
        }""")
    opfx.optimize(module)
    assert [op.parent.name for op in ops_in(module, "gpu.ballot")] == ["func.func", "scf.if"]


def test_a_pure_terminator_is_not_taken_for_a_yield():
    """Nothing says that control goes on after `my.if`, so the second store may not run."""
    context = ir.Context()
    context.allow_unregistered_dialects = True
    module = ir.Module.parse(
        """
        util.func @f(%m: memref<i32>, %c: i1, %x: i32, %y: i32) {
          memref.store %x, %m[] : memref<i32>
          "my.if"(%c) ({ util.unreachable }) : (i1) -> ()
          memref.store %y, %m[] : memref<i32>
          util.return
        }""",
        context,
    )
    with opfx.ir.Context():
        opfx.declare("util.func : function\nmy.if(c) : branch on c")
        effects = {row.op_name: list(row.effects) for row in opfx.effects(module)}
        opfx.optimize(module)
    assert (effects["util.unreachable"], effects["util.return"]) == (["unknown"], ["none"])
    assert len(ops_in(module, "memref.store")) == 2 and ops_in(module, "my.if")
