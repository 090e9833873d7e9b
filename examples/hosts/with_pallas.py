"""A Pallas kernel for the TPU needs one line. jaxlib itself says that tpu.matmul is pure."""

# mypy: disable-error-code="import-not-found"

from pathlib import Path

import opfx
from jax.experimental.mosaic.dialects import tpu
from jax.interpreters import mlir
from jaxlib.mlir import ir

context = mlir.make_ir_context()
tpu.register_dialect(context)
module = ir.Module.parse(
    """
    !ref = memref<8x128xf32, #tpu.memory_space<vmem>>
    !tile = vector<8x128xf32>
    func.func @kernel(%x: !ref {llvm.noalias}, %sum: !ref {llvm.noalias}) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      scf.for %i = %c0 to %c4 step %c1 {
        %a = vector.load %x[%c0, %c0] : !ref, !tile
        %b = vector.load %sum[%c0, %c0] : !ref, !tile
        %c = arith.addf %a, %b : !tile
        "tpu.vector_store"(%c, %sum, %c0, %c0)
          <{operandSegmentSizes = array<i32: 1, 1, 2, 0>, strides = array<i32>}>
          : (!tile, !ref, index, index) -> ()
      }
      return
    }""",
    context,
)

with opfx.ir.Context():
    print(opfx.explain(module))
    opfx.load(Path(__file__).with_name("tpu.opfx"))
    opfx.optimize(module)
assert "iter_args" in str(module)  # the sum stays in a value
