"""opfx as a pass in a host's own pipeline, here that of xtc-mlir-python-bindings."""

# mypy: disable-error-code="import-not-found"

import opfx
from mlir import ir
from mlir.passmanager import PassManager

with ir.Context(), opfx.ir.Context():
    module = ir.Module.parse("""
        func.func @f(%m: memref<f32>, %x: f32) -> f32 {
          memref.store %x, %m[] : memref<f32>
          %v = memref.load %m[] : memref<f32>
          return %v : f32
        }""")
    passes = PassManager("builtin.module")
    passes.add(opfx.host_pass())
    passes.add("canonicalize")
    passes.run(module.operation)
assert "memref.load" not in str(module)
