"""The demo, in Python and in C."""

import sys

from helpers import ROOT, compile_c, count_ops, find_ops, run
from opfx import ir


def python_demo():
    return run(sys.executable, ROOT / "examples" / "demo.py").stdout


def test_only_the_safe_division_leaves_the_loops(context):
    output = python_demo()
    after = ir.Module.parse(output[output.index("// After") :])
    assert count_ops(after, "img.load") == 1
    assert count_ops(after, "img.store", inside="scf.for") == 1
    assert count_ops(after, "img.div", inside="scf.for") == 3
    [hoisted] = [op for op in find_ops(after, "img.div") if op.parent.name == "func.func"]
    assert hoisted.operands[1].owner.attributes["value"].value == 2
    assert output.endswith("11 with MLIR alone, 7 once it knows their effects\n")


def test_the_c_demo_prints_the_same(tmp_path):
    program = compile_c(ROOT / "examples" / "c" / "demo.c", tmp_path / "demo")
    assert run(program, ROOT / "examples" / "demo.mlir").stdout == python_demo()
    assert "missing.mlir" in run(program, tmp_path / "missing.mlir", status=1).stderr
