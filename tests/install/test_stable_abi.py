"""The extension, built with a later Python's headers, on the Python that runs the tests."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from installing import ROOT, other_python, run
from opfx import _config


# 3.12 made None immortal, and 3.13 dropped PY_SSIZE_T_CLEAN.
@pytest.mark.parametrize("version", ["3.12", "3.15"])
def test_later_headers(version, tmp_path):
    build = Path(os.environ["OPFX_BUILD_DIR"])
    package = shutil.copytree(build / "python/opfx", tmp_path / "opfx", symlinks=True)
    include = other_python(version).parents[1] / f"include/python{version}"
    run(
        "cc",
        *("-shared", "-fPIC", "-fvisibility=hidden", "-Werror=implicit-function-declaration"),
        *("-D_GNU_SOURCE=", "-DPy_LIMITED_API=0x030B0000", f'-DOPFX_VERSION="{_config.VERSION}"'),
        *(f"-I{include}", f"-I{ROOT}/python/ext", f"-I{ROOT}/capi"),
        *ROOT.glob("python/ext/**/*.c"),
        *("-o", package / "_opfx.abi3.so", *shlex.split(f"{_config.cflags()} {_config.libs()}")),
    )
    environment = {"PYTHONPATH": tmp_path, "OPFX_BUILD_DIR": build}
    where = run(sys.executable, "-c", "from opfx import _opfx; print(_opfx)", **environment)
    assert str(package) in where
    tests = ["python/test_interpreters.py", "python/test_ir.py", "providers/test_providers.py"]
    run(sys.executable, "-m", "pytest", "-q", *tests, cwd=ROOT / "tests", **environment)
