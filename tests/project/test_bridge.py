"""The bridge, compiled as it is for an MLIR that was built with assertions."""

import shlex
import shutil
from pathlib import Path

import pytest
from helpers import MLIR_MAJOR, ROOT, run
from opfx import _config


@pytest.mark.slow
def test_the_bridge_compiles_with_assertions():
    flags = shlex.split(_config.cflags())
    compiler = shutil.which(f"clang++-{MLIR_MAJOR}") or shutil.which("c++")
    if not compiler or not any(Path(flag[2:], "mlir/IR/Operation.h").exists() for flag in flags):
        pytest.skip("there is no C++ compiler, or MLIR's C++ headers are not installed")
    unit = "".join(f'#include "{path}"\n' for path in sorted(ROOT.glob("capi/bridge/*.cpp")))
    options = ["-std=c++20", "-UNDEBUG", "-fsyntax-only", "-w", f"-I{ROOT / 'capi'}", *flags]
    done = run(compiler, *options, "-xc++", "-", input=unit, status=None, timeout=600)
    assert done.returncode == 0, done.stderr
