"""The bundled description of FIR, on programs that use the corners of Fortran."""

import re
import shutil
from pathlib import Path

import pytest
from compiling import DEBUG, HERE, emit, execute, flags_of
from helpers import described_ops, run, run_opfx
from opfx import _config
from upstream import generated_ops

CORPUS = sorted(HERE.glob("corpus/*.f90"))
INCLUDE = Path(shutil.which("flang")).resolve().parents[1] / "include/flang/Optimizer"
ACCESS = re.compile(r'"(?:fir\.load|fir\.store|hlfir\.assign)"')

each_program = pytest.mark.parametrize("program", CORPUS, ids=lambda path: path.stem)
each_form = pytest.mark.parametrize("form", ["fir", "hlfir"])


@pytest.fixture(scope="session")
def expected(tmp_path_factory):
    """expected(program) is what it prints without opfx."""
    outputs = {}

    def expected(program):
        if program not in outputs:
            folder = tmp_path_factory.mktemp(program.stem)
            outputs[program] = execute(emit(program, folder), folder, *flags_of(program))
        assert outputs[program]
        return outputs[program]

    return expected


@each_program
@each_form
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_program_prints_the_same(expected, tmp_path, program, form, level):
    before = emit(program, tmp_path, DEBUG, form=form, level=level)
    assert set(re.findall(r'"((?:hl)?fir\.[\w.]+)"\(', before)) <= described_ops("fir")
    assert run_opfx("check", "-", "-e", "fir", input=before).stdout == ""
    after = run_opfx("opt", "-", "-e", "fir", "--generic", DEBUG, input=before).stdout
    assert len(ACCESS.findall(after)) < len(ACCESS.findall(before))
    assert after.count('fir.declare"') == before.count('fir.declare"')
    assert execute(after, tmp_path, *flags_of(program), level=level) == expected(program)


@each_program
@each_form
def test_the_same_file_serves_fir_opt(expected, tmp_path, program, form):
    """There the dialect is known, and MLIR's own passes take the description for its models."""
    before = emit(program, tmp_path, form=form)
    passes = "opfx-attach{file=fir},opfx-optimize,cse,loop-invariant-code-motion"
    options = [f"--load-pass-plugin={_config.plugin()}", "--mlir-print-op-generic"]
    done = run("fir-opt", *options, f"--pass-pipeline=builtin.module({passes})", input=before)
    assert not done.stderr
    assert len(ACCESS.findall(done.stdout)) < len(ACCESS.findall(before))
    assert execute(done.stdout, tmp_path, *flags_of(program), level="-O2") == expected(program)


@each_program
def test_mlirs_own_passes_obey_it(expected, tmp_path, program):
    before = emit(program, tmp_path)
    passes = "inline,symbol-dce,mem2reg,sccp,loop-invariant-code-motion,cse,canonicalize"
    done = run_opfx("opt", "-", "-e", "fir", "--generic", "-p", passes, input=before)
    assert not done.stderr
    assert done.stdout.count('"fir.') < before.count('"fir.')
    assert execute(done.stdout, tmp_path, *flags_of(program)) == expected(program)


def test_every_op_has_a_line():
    headers = [INCLUDE / "Dialect/FIROps.h.inc", INCLUDE / "HLFIR/HLFIROps.h.inc"]
    assert {name for header in headers for name in generated_ops(header)} == described_ops("fir")


@each_form
def test_drafts_from_ods_load_and_fit(expected, tmp_path, form):
    sources = []
    for path in "Dialect/FIROps.td", "HLFIR/HLFIROps.td":
        sources += ["-e", tmp_path / f"{Path(path).stem}.opfx"]
        run_opfx("ods", INCLUDE / path, "-I", INCLUDE.parents[1], "-o", sources[-1])
    program = HERE / "corpus/control.f90"
    before = emit(program, tmp_path, form=form)
    after = run_opfx("opt", "-", *sources, "--generic", input=before).stdout
    assert after.count('"fir.') < before.count('"fir.')
    assert execute(after, tmp_path) == expected(program)
