"""Runs each client in examples/: its own tests, then its program."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from opfx import _config

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
BUILD = Path(os.environ["OPFX_BUILD_DIR"])
KERNEL = str(EXAMPLES / "client.mlir")
ENVIRONMENT = {
    "CARGO_TARGET_DIR": str(ROOT / "build" / "cargo"),
    **os.environ,
    "OPFX_LIB_DIR": str(BUILD / "lib"),
    "CGO_ENABLED": "1",
    "CGO_CFLAGS": _config.cflags(),
    "CGO_LDFLAGS": _config.libs(),
}


def run(client, *command):
    done = subprocess.run(
        command, cwd=EXAMPLES / client, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def assert_optimised(text):
    assert re.findall("peek|poke|add|for", text) == "peek add for poke peek".split() * 2, text


def test_ctypes():
    # -S leaves opfx's package out of reach.
    errors = run("ctypes", sys.executable, "-S", "-m", "unittest").stderr
    assert re.search(r"Ran [1-9]", errors)
    assert "Exception ignored" not in errors  # As when `destruct` runs twice.
    assert_optimised(run("ctypes", sys.executable, "-S", "optimize_ctypes.py", KERNEL).stdout)


def test_go():
    # Go's cache of results does not know that libopfx may have changed.
    assert "--- PASS" in run("go", "go", "test", "-count=1", "-v", "./opfx").stdout
    assert_optimised(run("go", "go", "run", ".", KERNEL).stdout)


@pytest.mark.skipif(
    not _config.MLIR_VERSION.startswith("22.") or _config.HOST_BINDINGS,
    reason="this release of melior is for the shared MLIR 22",
)
def test_rust():
    assert re.search(r"ok\. [1-9]", run("rust", "cargo", "test", "--locked", "--tests").stdout)
    assert_optimised(run("rust", "cargo", "run", "--locked", "--", KERNEL).stdout)
