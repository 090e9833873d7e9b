"""Short ways to run opfx and MLIR's tools, and to look at IR."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from opfx import _config, ir
from opfx.passmanager import PassManager

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
MLIR_MAJOR = int(str(_config.MLIR_VERSION).split(".")[0])

# A dialect with one op, calc.neg. Before MLIR 20, IRDL's operands and results have no names.
IRDL = """irdl.dialect @calc {
  irdl.operation @neg {
    %i32 = irdl.is i32
    irdl.operands(x: %i32)
    irdl.results(r: %i32)
  }
}"""
if MLIR_MAJOR < 20:
    IRDL = re.sub(r"\w: ", "", IRDL)


def run(*command, input=None, status=0, text=True, timeout=120, **options):
    """Runs a program and checks its exit status, unless `status` is None."""
    result = subprocess.run(
        [os.fspath(part) for part in command],
        input=input,
        stdin=subprocess.DEVNULL if input is None else None,
        capture_output=True,
        text=text,
        timeout=timeout,
        **options,
    )
    assert status in (None, result.returncode), f"status {result.returncode}:\n{result.stderr}"
    return result


def run_opfx(*arguments, **options):
    """Runs the command line, with the options of `run`."""
    return run(sys.executable, "-m", "opfx", *arguments, **options)


def run_python(code, **options):
    """Runs code in an interpreter of its own, with the options of `run`."""
    return run(sys.executable, "-c", textwrap.dedent(code), **options)


def mlir_tool(*names):
    """The first of these programs of the MLIR that opfx was built on. Skips the test if none."""
    includes = [flag[2:] for flag in shlex.split(_config.cflags()) if flag.startswith("-I")]
    folders = [str(Path(folder).parent / "bin") for folder in includes]
    for name in names:
        for folder in [*folders, None]:
            path = shutil.which(name, path=folder)
            if path and re.search(rf"version {MLIR_MAJOR}\.", run(path, "--version").stdout):
                return path
    pytest.skip(f"MLIR {MLIR_MAJOR} has no {names[0]} here")


def compile_c(source, output, *flags):
    """Builds a C file with what `opfx config --cflags --libs` prints."""
    config = shlex.split(f"{_config.cflags()} {_config.libs()}")
    run(os.environ.get("CC", "cc"), source, "-o", output, *flags, *config)
    return output


def find_ops(root, name):
    """The ops called `name` in a module or op, outermost first."""
    found = []
    root.operation.walk(lambda op: op.name == name and found.append(op), ir.WalkOrder.PRE_ORDER)
    return found


def find_op(root, name):
    return find_ops(root, name)[0]


def count_ops(root, name, inside=None):
    """How many ops are called `name`; with `inside`, only those nested in an op of that name."""

    def is_inside(op):
        while (op := op.parent) is not None:
            if op.name == inside:
                return True
        return False

    return sum(inside is None or is_inside(op) for op in find_ops(root, name))


def run_passes(module, pipeline):
    """Runs `pipeline`, which has no outer builtin.module(...). Returns the module."""
    PassManager.parse(f"builtin.module({pipeline})", module.context).run(module.operation)
    return module


def provide(interface, op_name, function, **options):
    """Attaches a function of the op as the method of `interface`."""
    methods = {interface._method: staticmethod(function)}
    type("Provider", (interface,), methods).attach(op_name, **options)


def described_ops(bundled):
    """The names of the ops that have a line in a bundled description."""
    text = (ROOT / "dialects" / f"{bundled}.opfx").read_text("utf-8")
    return set(re.findall(r"(?m)^\w+\.[\w.]+", text))
