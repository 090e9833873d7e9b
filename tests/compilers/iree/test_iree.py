"""IREE, whose MLIR is newer, reads back its own IR from each phase after opfx."""

import functools
import io
from pathlib import Path

import opfx
import pytest
from iree.compiler import compile_file, ir

TARGETS = {
    "cpu": [
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=generic",
    ],
    "cuda": ["--iree-hal-target-device=cuda", "--iree-cuda-target=sm_80"],
    "hip": ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"],
    "vulkan": ["--iree-hal-target-device=vulkan", "--iree-vulkan-target=rdna3"],
}
PHASES = [
    *(("cpu", phase) for phase in ("input", "flow", "stream", "executable-configurations", "vm")),
    *((target, "executable-targets") for target in TARGETS),
]

# MLIR 23 and 24 have these, and MLIR 22 has not.
NEWER = f"""
func.func @f(%m: memref<4xf32>, %i: index, %x: f8E5M3FNU) -> (f32, f32, tensor<120xi1>) {{
  %v = "memref.load"(%m, %i) <{{invariant = true}}> : (memref<4xf32>, index) -> f32
  %c = arith.constant dense<[1.0, 2.0]> : vector<2xf8E5M3FNU>
  %e = arith.extf %x : f8E5M3FNU to f32
  %b = vector.bitcast %c : vector<2xf8E5M3FNU> to vector<1xi16>
  %t = "q.token"() : () -> token
  %mask = arith.constant dense<[{", ".join(["true", "false"] * 60)}]> : tensor<120xi1>
  return %v, %e, %mask : f32, f32, tensor<120xi1>
}}"""


@functools.cache
def compiled(target, phase):
    flags = [*TARGETS[target], f"--compile-to={phase}", "--mlir-print-debuginfo"]
    return compile_file(str(Path(__file__).with_name("model.mlir")), extra_args=flags).decode()


def generic(text, **options):
    """As IREE reads, verifies and prints it."""
    context = ir.Context()
    context.allow_unregistered_dialects = True
    return ir.Module.parse(text, context).operation.get_asm(print_generic_op_form=True, **options)


def read(source):
    context = opfx.ir.Context()
    context.allow_unregistered_dialects = True
    return opfx.ir.Module.parse(source, context)


def check_round_trips(text):
    wanted = generic(text, enable_debug_info=True)
    for local in (False, True):
        options = {"enable_debug_info": True, "use_local_scope": local}
        source = generic(wanted, **options)
        if local:
            # IREE leaves its resources out of local scope.
            source += "".join(wanted.partition("\n{-#")[1:])
        data = io.BytesIO()
        read(source).operation.write_bytecode(data)
        for module in (read(source), read(data.getvalue())):
            printed = module.operation.get_asm(print_generic_op_form=True, **options)
            assert generic(printed, enable_debug_info=True) == wanted


@pytest.mark.parametrize("target, phase", PHASES)
def test_it_comes_back_whole(target, phase):
    check_round_trips(compiled(target, phase))


def test_what_this_mlir_lacks_comes_back_whole():
    check_round_trips(NEWER)


@pytest.mark.parametrize("target, phase", PHASES)
def test_it_is_valid_once_optimised(opt, target, phase):
    before = generic(compiled(target, phase))
    # IREE verifies what it reads.
    assert 0 < generic(opt(before)).count("\n") <= before.count("\n")
