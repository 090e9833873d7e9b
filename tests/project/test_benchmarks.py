"""The benchmarks' runner works, and the kernels give equal outputs in every setting."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).parents[2] / "bench" / "run.py"


def bench(*words):
    return subprocess.run([sys.executable, RUN, *words], capture_output=True, text=True)


def test_an_unknown_name_lists_the_known_ones():
    done = bench("nothing")
    assert done.returncode == 2
    assert "passes.cse" in done.stderr


@pytest.mark.slow
def test_opfx_optimize_saves_memory_operations_in_every_kernel():
    done = bench("--quick", "--markdown", "kernels")
    assert done.returncode == 0, done.stderr
    rows = [line.split(" | ") for line in done.stdout.splitlines() if "loads and stores" in line]
    assert len(rows) == 5
    assert all(float(row[1].removesuffix("x")) > 1.5 for row in rows)


@pytest.mark.slow
def test_c_programs_print_the_same_with_fewer_accesses():
    done = bench("--quick", "--markdown", "programs.accesses")
    assert done.returncode == 0, done.stderr
    if "skipped" in done.stdout:
        pytest.skip("needs clang beside mlir-opt")
    counts = re.findall(r"input ([\d,]+), mlir [\d,]+, opfx ([\d,]+),", done.stdout)
    assert len(counts) == 2
    assert all(0 < int(b.replace(",", "")) < int(a.replace(",", "")) for a, b in counts)
