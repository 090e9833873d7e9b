"""Imports opfx and jaxlib, whichever is named first, and uses the MLIR of each."""

import importlib
import runpy
import sys
from pathlib import Path

for name in sys.argv[1:]:
    importlib.import_module(name)

import opfx  # noqa: E402
from jaxlib.mlir import ir as jax_ir  # noqa: E402
from opfx import ir  # noqa: E402

with jax_ir.Context() as context:
    context.allow_unregistered_dialects = True
    theirs = jax_ir.Module.parse('%0 = "my.one"() : () -> i32')

runpy.run_path(str(Path(__file__).with_name("main_job.py")))

try:
    opfx.declare("my.one : pure", context=context)
except TypeError as error:
    assert "another copy of MLIR" in str(error), error
else:
    raise AssertionError("a context of another MLIR was accepted")

with ir.Context():
    opfx.declare("my.one : pure")
    opfx.optimize(theirs)
assert theirs.operation.verify() and "my.one" not in str(theirs)
