"""Triton reads back, and compiles to PTX, what opfx makes of its TTIR and TTGIR."""

import functools
import re

import kernels
import pytest
import triton
from helpers import described_ops, run_opfx
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget

TARGET = GPUTarget("cuda", 90, 32)
DEBUG = "--mlir-print-debuginfo"

pytestmark = [
    pytest.mark.parametrize("kernel", kernels.ALL, ids=lambda kernel: kernel.__name__),
    pytest.mark.parametrize("stage", ["ttir", "ttgir"]),
]


@pytest.fixture(autouse=True)
def settings(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")


@pytest.fixture
def save(tmp_path, stage):
    """Triton reads IR only from a file, whose suffix gives the stage."""

    def save(text):
        path = tmp_path / f"kernel.{stage}"
        path.write_text(text)
        return str(path)

    return save


@functools.cache
def stages(kernel):
    types, constants = kernels.ALL[kernel]
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
    # Only aligned loads are pipelined, with asynchronous copies.
    aligned = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types) if kind != "fp32"}
    source = triton.compiler.ASTSource(kernel, signature, constants, aligned)
    return triton.compile(source, target=TARGET).asm


def generic(path):
    """Triton has no flag for generic form, but uses it for a module that fails to verify."""
    context = ir.context()
    ir.load_dialects(context)
    triton.compiler.make_backend(TARGET).load_dialects(context)
    module = ir.parse_mlir_module(path, context)
    module.set_attr("stray", ir.builder(context).get_unit_attr())
    return re.sub(r"\{stray\}|(?<=\{)stray, ", "", str(module))


@pytest.mark.parametrize("flags", [[DEBUG], [DEBUG, "--mlir-print-local-scope"]])
def test_it_comes_back_whole(opt, save, kernel, stage, flags):
    before = generic(save(stages(kernel)[stage]))
    assert generic(save(opt(before, "-p", "", *flags))) == before


def test_it_compiles_once_optimised(opt, save, kernel, stage):
    before = generic(save(stages(kernel)[stage]))
    after = opt(before, "-e", "triton")
    if kernel is kernels.attention:
        assert after.count('barrier"') < before.count('barrier"')
    ptx = triton.compile(save(after), target=TARGET).asm["ptx"]
    assert f".entry {kernel.__name__}(" in ptx and "st.global" in ptx


def test_its_ops_are_described(save, kernel, stage):
    text = generic(save(stages(kernel)[stage]))
    if (kernel, stage) == (kernels.matmul, "ttgir"):
        assert "ttg.async_copy_global_to_local" in text
    assert set(re.findall(r'"(ttg?\.[\w.]+)"\(', text)) <= described_ops("triton")
    assert run_opfx("check", "-", "-e", "triton", input=text).stdout == ""
