"""opfx on a live module of torch-mlir."""

# mypy: disable-error-code="import-not-found"

import opfx
from torch_mlir import ir
from torch_mlir.dialects import torch

context = ir.Context()
torch.register_dialect(context)
module = ir.Module.parse(
    """
    !t = !torch.tensor<[4],f32>
    func.func @f(%x: !t) -> (!t, !torch.float, !torch.float) {
      %a = torch.aten.Float.Tensor %x : !t -> !torch.float
      %unused = torch.constant.int 1
      %b = torch.aten.Float.Tensor %x : !t -> !torch.float
      %y = torch.aten.relu_ %x : !t -> !t
      return %y, %a, %b : !t, !torch.float, !torch.float
    }""",
    context,
)

with opfx.ir.Context():
    opfx.declare("torch.aten.Float.Tensor(x) -> r : read x")
    opfx.optimize(module)
assert str(module).count("aten.Float") == 1 and "constant" not in str(module)
