"""Declarations as users meet them: through the command line and the package."""

import cases
import helpers
import opfx
import pytest
from opfx import ir

EXAMPLE = helpers.ROOT / "examples" / "gpu"
MISTAKE = "unknown clause 'puer'\nmy.op : puer\n        ^~~~\nhint: did you mean 'pure'?"


def optimise(declarations, text, status=0):
    return helpers.run(*cases.opfx_opt("opfx-optimize", declarations), input=text, status=status)


def test_stock_passes():
    assert cases.run(cases.load("stock-passes.mlir")) == []


def test_a_file_as_windows_saves_it(tmp_path):
    text = cases.DECLARATIONS.read_text().rstrip().replace(" : ", "\t:\N{NO-BREAK SPACE}")
    text = "# Überblick\n" + text.replace("pure", "Pure").replace("my.add(", '"my.add"(')
    path = tmp_path / "Übersicht 日本.opfx"
    path.write_bytes(text.replace("\n", ";\r\n").encode("utf-16"))
    some = cases.load("stock-passes.mlir")[:9]
    assert cases.run(some, lambda passes: cases.opfx_opt(passes, path)) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_command_line_shows_a_mistake_once(tmp_path, encoding):
    path = tmp_path / "bad.opfx"
    path.write_text("\nmy.op : puer\n", encoding)
    done = optimise(path, "module {}", status=1)
    assert done.stdout == ""
    assert done.stderr == f"{path}:2:9: error: {MISTAKE}\n"


def test_an_exception_shows_a_mistake_once(tmp_path):
    path = tmp_path / "bad.opfx"
    path.write_text("my.op : puer")
    for apply in (lambda: opfx.declare("my.op : puer"), lambda: opfx.load(path)):
        with ir.Context(), pytest.raises(ir.MLIRError) as error:
            apply()
        assert MISTAKE in str(error.value)
        assert ":1:9" in str(error.value)
        assert str(error.value).count("my.op : puer") == 1


def test_the_gpu_example_does_what_its_comments_say():
    done = optimise(EXAMPLE / "pointers.opfx", (EXAMPLE / "kernel.mlir").read_text())
    wanted = {
        ("gx.barrier",): 1,
        ("gx.async_copy",): 1,
        ("gx.async_wait",): 1,
        ("gx.load", "scf.for"): 0,
        ("gx.shared_load", "scf.for"): 1,
        ("gx.add",): 1,
        ("gx.store",): 2,
        ("gx.load",): 4,
    }
    assert {key: cases.count(done.stdout, *key) for key in wanted} == wanted
