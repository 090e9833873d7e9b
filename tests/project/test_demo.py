"""The demo, and the example of callbacks in C."""

import re
import runpy
import shutil
import sys

import pytest
from helpers import ROOT, compile_c, count_ops, find_ops, run
from opfx import ir

EXAMPLES = ROOT / "examples"


def test_the_demo_counts_what_it_executes():
    output = run(sys.executable, EXAMPLES / "demo.py").stdout
    rows = re.findall(r"^A.*? +(\d+) +(\d+) +(\d+)$", output, re.M)
    y, total = 1, 0
    for i in range(1, 1000):
        y += 3 * (i * i % 17)
        total += y
    assert [tuple(map(int, row)) for row in rows] == [
        (5 * 999, 2 * 999, total),
        (5 * 999, 2 * 999, total),
        (999 + 3, 999 + 1, total),
    ]


@pytest.mark.parametrize("size", [0, 1])
def test_the_optimised_kernel_accesses_nothing_if_its_loop_does_not_run(size):
    demo = runpy.run_path(EXAMPLES / "demo.py")
    _, executed = demo["run"](demo["optimized"]("opfx-optimize"), size)
    assert executed["toy.if"] == 1
    assert executed["toy.load"] == executed["toy.store"] == 0


def test_the_demo_notices_a_wrong_description(tmp_path):
    for file in EXAMPLES.glob("demo.*"):
        shutil.copy(file, tmp_path)
    description = tmp_path / "demo.opfx"
    description.write_text(description.read_text().replace("store mem[idx] = v", "read mem"))
    assert "results differ" in run(sys.executable, tmp_path / "demo.py", status=1).stderr


def test_with_callbacks_in_c_only_the_safe_division_leaves_the_loops(context, tmp_path):
    program = compile_c(EXAMPLES / "c" / "callbacks.c", tmp_path / "callbacks")
    output = run(program, EXAMPLES / "c" / "callbacks.mlir").stdout
    after = ir.Module.parse(output[output.index("// After") :])
    assert count_ops(after, "img.load") == 1
    assert count_ops(after, "img.store", inside="scf.for") == 1
    assert count_ops(after, "img.div", inside="scf.for") == 3
    [hoisted] = [op for op in find_ops(after, "img.div") if op.parent.name == "func.func"]
    assert hoisted.operands[1].owner.attributes["value"].value == 2
    assert output.endswith("11 with MLIR alone, 7 once it knows their effects\n")
    assert "missing.mlir" in run(program, tmp_path / "missing.mlir", status=1).stderr
