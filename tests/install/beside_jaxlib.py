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

for call in [lambda: opfx.optimize(theirs), lambda: opfx.declare("my.one : pure", context=context)]:
    try:
        call()
    except TypeError as error:
        assert "as text" in str(error), error
    else:
        raise AssertionError("an object of another MLIR was accepted")

with ir.Context() as ours:
    ours.allow_unregistered_dialects = True
    opfx.declare("my.one : pure")
    module = ir.Module.parse(str(theirs))
    opfx.optimize(module)
    assert "my.one" not in str(jax_ir.Module.parse(str(module), context))
assert theirs.operation.verify() and "my.one" in str(theirs)
