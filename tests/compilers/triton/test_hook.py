"""opfx as a part of Triton's compilation. The kernels are compiled, and not run."""

import re
from pathlib import Path

import kernels
import opfx
import pytest
import triton
from helpers import run_python
from hosting import ROOT, run_example
from triton.backends.compiler import GPUTarget

CUDA, HIP = GPUTarget("cuda", 90, 32), GPUTarget("hip", "gfx942", 64)
SETTINGS = triton.knobs.runtime


@pytest.fixture(autouse=True)
def settings(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "hook-cache"))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")
    monkeypatch.setattr(SETTINGS, "add_stages_inspection_hook", None)


def compiled(kernel, target=CUDA):
    types, constants = kernels.ALL[kernel]
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True))
    return triton.compile(triton.compiler.ASTSource(kernel, signature, constants), target=target)


def loads(module):
    """(its line, whether it is in a loop) for each."""
    found = []

    def visit(op):
        if op.name == "tt.load":
            line = re.search(r'\.py":(\d+)|$', str(op.location))[1]
            found.append((line and int(line), op.parent.name == "scf.for"))

    module.operation.walk(visit)
    return found


def line_of(text):
    lines = Path(kernels.__file__).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_the_example(tmp_path):
    run_example("with_triton.py", tmp_path)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_loads_of_q_and_the_scale_leave_the_loop():
    q, k, scale, v = map(line_of, ["load(Q", "load(K", "load(Scale", "load(V"])
    plain = compiled(kernels.attention)
    assert loads(opfx.triton.module(plain)) == [(q, True), (k, True), (scale, True), (v, True)]
    opfx.triton.enable()
    kernel = compiled(kernels.attention)
    assert loads(opfx.triton.module(kernel)) == [(q, False), (scale, False), (k, True), (v, True)]
    assert kernel.asm["cubin"] and re.search(rf"\.loc\s+\d+ {q} ", kernel.asm["ptx"])
    opfx.triton.disable()
    assert compiled(kernels.attention).hash == plain.hash != kernel.hash


def test_so_they_do_in_the_saved_kernel(tmp_path):
    with opfx.ir.Context() as context:
        context.allow_unregistered_dialects = True
        opfx.load("triton")
        module = opfx.ir.Module.parseFile(ROOT / "tests/cases/foreign/triton-attention.ttir.mlir")
        opfx.optimize(module)
    assert [in_loop for _, in_loop in loads(module)] == [False, False, True, True]
    (path := tmp_path / "kernel.ttir").write_text(
        module.operation.get_asm(print_generic_op_form=True)
    )
    assert triton.compile(str(path), target=CUDA).asm["cubin"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "kernel, target",
    [(kernels.assorted, CUDA), (kernels.matmul, CUDA), (kernels.layernorm, HIP)],
    ids=["assorted", "matmul", "layernorm for AMD"],
)
def test_both_stages(kernel, target):
    opfx.triton.enable(stages=["ttir", "ttgir"])
    module = opfx.triton.module(compiled(kernel, target), stage="ttgir")
    assert opfx.check(module) == []
    assert {node.place.file for node in opfx.graph(module).nodes} >= {kernels.__file__}


def test_a_source_is_loaded_and_keyed(write):
    hashes = []
    for text in ("tt.load : unknown", "tt.load : unknown # edited", "tt.load : unknown"):
        opfx.triton.enable(write("mine.opfx", text))
        hashes.append(SETTINGS.add_stages_inspection_hook())
    assert hashes[0] == hashes[2] and not set(hashes[0]) & set(hashes[1])
    assert all(in_loop for _, in_loop in loads(opfx.triton.module(compiled(kernels.attention))))


def test_an_earlier_hook_still_runs():
    seen = []

    def theirs(backend=None, stages=None, options=None, language=None, capability=None):
        return ("their key", "their hash") if stages is None else seen.append(list(stages))

    SETTINGS.add_stages_inspection_hook = theirs
    opfx.triton.enable()
    opfx.triton.enable()
    compiled(kernels.add)
    assert len(seen) == 1 and "their key" in SETTINGS.add_stages_inspection_hook()[0]
    opfx.triton.disable()
    assert SETTINGS.add_stages_inspection_hook is theirs


def test_a_kernel_that_cannot_make_the_trip_is_compiled_as_it_was(write):
    plain = compiled(kernels.add)
    opfx.triton.enable(write("wrong.opfx", "tt.store(just_one) : write"))
    with pytest.warns(RuntimeWarning, match="(?s)left a kernel as it was.*kernels.py"):
        assert compiled(kernels.add).asm["ttir"] == plain.asm["ttir"]


@pytest.mark.parametrize(
    "missing", ["triton._C.libtriton.ir.parse_mlir_module", "triton.knobs.runtime"]
)
def test_a_triton_that_it_cannot_drive_is_left_alone(missing, monkeypatch):
    monkeypatch.delattr(missing)
    with pytest.raises(opfx.triton.UnsupportedError, match="cannot drive this Triton"):
        opfx.triton.enable()
    assert SETTINGS.add_stages_inspection_hook is None


def test_triton_is_imported_only_when_asked_for():
    run_python("import sys, opfx.triton; opfx.triton.disable(); assert 'triton' not in sys.modules")
