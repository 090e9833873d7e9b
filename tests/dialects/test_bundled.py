"""The bundled descriptions: their cases, and loading them by name. tests/compilers has more."""

import re

import cases
import opfx
import pytest
from helpers import run, run_opfx
from opfx import ir
from test_plugin import command

UNUSED = '%a = "fir.undefined"() : () -> i32\n%b = "tt.make_range"() : () -> tensor<4xi32>'


@pytest.mark.parametrize(
    "path", sorted(cases.DIRECTORY.glob("dialects*.mlir")), ids=lambda p: p.stem
)
def test_cases(path):
    assert cases.run(cases.load(path)) == []


def in_python(name):
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        opfx.load(name)
        module = ir.Module.parse(UNUSED)
        opfx.optimize(module)
        return str(module)


def on_the_command_line(name):
    return run_opfx("opt", "-", "-e", name, input=UNUSED).stdout


def in_mlir_opt(name):
    return run(*command(f"opfx-attach{{file={name}}},opfx-dce"), input=UNUSED).stdout


@pytest.mark.parametrize("optimize", [in_python, on_the_command_line, in_mlir_opt])
def test_a_name_loads_unless_a_file_has_it(optimize, tmp_path, monkeypatch):
    def left(name):
        return re.findall(r'"(fir|tt)\.', optimize(name))

    monkeypatch.chdir(tmp_path)
    assert (left("fir"), left("triton")) == (["tt"], ["fir"])
    (tmp_path / "fir").write_text("tt.make_range : pure")
    (tmp_path / "triton").mkdir()
    assert (left("fir"), left("triton")) == (["fir"], ["fir"])


def test_a_later_source_corrects_a_bundled_line(write):
    mine = write("mine.opfx", "fir.undefined : unknown")
    assert "fir.undefined" in run_opfx("opt", "-", "-e", "fir", "-e", mine, input=UNUSED).stdout


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("tirton", "; did you mean the bundled description 'triton'?"),
        ("FIR", "; did you mean the bundled description 'fir'?"),
        ("fir.opfx", "; did you mean the bundled description 'fir'?"),
        ("fortran", "; the bundled descriptions are 'fir', 'triton'"),
        ("kernels.opfx", ""),
        ("no/such", ""),
    ],
)
def test_a_misspelt_name_gets_a_hint(tmp_path, name, hint):
    error = run_opfx("opt", "-", "-e", name, input=UNUSED, cwd=tmp_path, status=1).stderr
    assert error.endswith(f"cannot load '{name}': No such file or directory{hint}\n")
