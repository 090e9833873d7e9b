"""opfx inside torch-mlir, whose bindings cannot list an op's effects."""

import opfx
from hosting import AnyHost, ops_in, run_example
from torch_mlir import ir
from torch_mlir.dialects import torch
from torch_mlir.passmanager import PassManager


class TestAsAnyHost(AnyHost):
    ir, PassManager = ir, PassManager


def test_the_example(tmp_path):
    run_example("with_torch.py", tmp_path)


def test_only_what_the_host_would_merge_counts_as_pure():
    context = ir.Context()
    torch.register_dialect(context)
    text = """
        !t = !torch.tensor<[4],f32>
        func.func @f(%x: !t) -> (!torch.float, !torch.float, !torch.int, !torch.int) {
          %one = torch.constant.int 1
          %again = torch.constant.int 1
          %a = torch.aten.Float.Tensor %x : !t -> !torch.float
          %y = torch.aten.relu_ %x : !t -> !t loc("model.py":5:1)
          %z = torch.aten.relu_ %x : !t -> !t
          %b = torch.aten.Float.Tensor %x : !t -> !torch.float
          return %a, %b, %one, %again : !torch.float, !torch.float, !torch.int, !torch.int
        }"""
    module = ir.Module.parse(text, context)
    with opfx.ir.Context():
        opfx.declare("torch.aten.Float.Tensor(x) -> r : read x")
        assert any("'torch.aten.relu_'" in remark.message for remark in opfx.explain(module))
        opfx.optimize(module)
    assert module.operation.verify()
    names = "torch.constant.int", "torch.aten.Float.Tensor", "torch.aten.relu_"
    assert [len(ops_in(module, name)) for name in names] == [1, 2, 2]
