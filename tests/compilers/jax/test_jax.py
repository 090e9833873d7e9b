"""opfx inside jaxlib, whose bindings tell effects and traits."""

import re

import jax
import jax.numpy as jnp
import numpy as np
import opfx
import pytest
from hosting import ROOT, AnyHost, examples, generic, ops_in, run_example
from jax.experimental.mosaic.dialects import tpu
from jax.interpreters import mlir
from jaxlib.mlir import ir
from jaxlib.mlir.passmanager import PassManager
from opfx import analysis

ACCESSES = ("vector.load", "memref.load", "tpu.vector_store")


def new_context():
    context = mlir.make_ir_context()
    tpu.register_dialect(context)
    return context


def parse(text):
    return ir.Module.parse(text, new_context())


class TestAsAnyHost(AnyHost):
    ir, PassManager, new_context = ir, PassManager, staticmethod(new_context)


@pytest.mark.parametrize("name", ["with_jax.py", "with_pallas.py"])
def test_the_example(name, tmp_path):
    run_example(name, tmp_path)


def pallas_kernel(add="false"):
    text = (ROOT / "tests/cases/foreign/pallas-tpu.mlir").read_text()
    module = parse(text.replace("add = false", f"add = {add}"))
    with module.context:
        noalias = ir.DictAttr.get({"llvm.noalias": ir.UnitAttr.get()})
        module.body.operations[0].attributes["arg_attrs"] = ir.ArrayAttr.get([noalias] * 4)
    return module


def accesses_in_loop(module):
    [loop] = ops_in(module, "scf.for")
    return [op.name for op in ops_in(loop) if op.name in ACCESSES]


def test_no_access_is_left_in_the_loop_of_a_pallas_kernel():
    module, adding = pallas_kernel(), pallas_kernel("true")
    assert len(accesses_in_loop(module)) == 10
    with opfx.ir.Context():
        assert any("'tpu.vector_store'" in remark.message for remark in opfx.explain(module))
        opfx.declare(examples()["tpu.opfx"])
        opfx.optimize(module)
        opfx.optimize(adding)
    assert module.operation.verify() and accesses_in_loop(module) == []
    assert "tpu.vector_store" in accesses_in_loop(adding)
    # The host calls it pure, and nothing else describes it.
    assert ops_in(module, "tpu.matmul")[0].parent.name == "func.func"


def model(x, w):
    def step(carry, row):
        hidden = jnp.tanh(row @ w + carry)
        return hidden * jnp.tanh(row @ w + carry), jnp.sum(hidden) + jnp.sum(hidden)

    last, sums = jax.lax.scan(step, x[0], x)
    picked = jax.lax.cond(sums[0] > 0, jnp.sort, jnp.cumsum, last)
    noise = jax.random.normal(jax.random.key(0), (4,))
    jax.debug.callback(calls.append, sums[0], ordered=True)
    return jax.nn.softmax(picked) + noise, jnp.argmax(sums)


calls = []


@pytest.mark.parametrize("differentiate", [False, True])
def test_results_are_equal(differentiate):
    function = jax.grad(lambda x, w: model(x, w)[0][0]) if differentiate else model
    inputs = jnp.linspace(-1, 1, 20).reshape(5, 4), jnp.linspace(2, -1, 16).reshape(4, 4)
    calls.clear()
    wanted = jax.block_until_ready(jax.jit(function)(*inputs))
    jax.clear_caches()

    lowered = jax.jit(function).lower(*inputs)
    module = lowered.compiler_ir()
    before = len(ops_in(module))
    assert all(remark.place.file.endswith(".py") for remark in opfx.explain(module))
    opfx.optimize(module)
    assert module.operation.verify() and len(ops_in(lowered.compiler_ir())) < 0.95 * before
    jax.tree.map(np.testing.assert_array_equal, lowered.compile()(*inputs), wanted)
    jax.effects_barrier()
    assert len(calls) == 2


def test_jax_compiles_the_module_that_was_edited():
    """A wrong declaration deletes the callback."""
    seen = []
    lowered = jax.jit(lambda x: (jax.debug.callback(seen.append, x), x + 1)[1]).lower(1.0)
    with opfx.ir.Context():
        opfx.declare("stablehlo.custom_call : pure")
        opfx.optimize(lowered.compiler_ir())
    assert lowered.compile()(1.0) == 2
    jax.effects_barrier()
    assert seen == []


CALLS = """
func.func @f(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %a = stablehlo.custom_call @calm(%x) : (tensor<f32>) -> tensor<f32>
  %b = stablehlo.custom_call @calm(%x) : (tensor<f32>) -> tensor<f32>
  %c = stablehlo.custom_call @loud(%x) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>
  %d = stablehlo.custom_call @loud(%x) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>
  %unused = stablehlo.sine %a : tensor<f32>
  return %a, %b, %c, %d : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}"""


def targets(module):
    return re.findall(r"custom_call @(\w+)", str(module))


def test_the_host_answers_op_by_op():
    module = parse(CALLS)
    rows = {row.op_name: row for row in opfx.effects(module)}
    row = rows["stablehlo.custom_call"]
    assert (row.count, row.effects["none"], row.sources) == (4, 2, {"jaxlib.mlir": 4})
    reports = rows, opfx.explain(module), opfx.graph(module), opfx.effects_template(module)
    assert "opfx_host" not in repr(reports)
    assert analysis.is_dead(ops_in(module, "stablehlo.sine")[0])
    opfx.optimize(module)
    assert targets(module) == ["calm", "loud", "loud"] and not ops_in(module, "stablehlo.sine")


def test_a_description_comes_before_the_host():
    module = parse(CALLS)
    with opfx.ir.Context():
        opfx.optimize(parse(CALLS))
        opfx.declare("stablehlo.custom_call : unknown")
        opfx.optimize(module)
    assert targets(module) == ["calm", "calm", "loud", "loud"]


def test_the_host_completes_a_description_that_has_no_effects():
    module = parse(CALLS)
    with opfx.ir.Context():
        opfx.declare("stablehlo.custom_call(x) -> r : inspects x")
        described = opfx.providers()
        opfx.optimize(module)
        assert opfx.providers() == described
    assert targets(module) == ["calm", "loud", "loud"]


def test_its_answers_are_not_left_in_the_context():
    with opfx.ir.Context() as context:
        opfx.optimize(parse(CALLS))
        assert opfx.providers() == []
        context.allow_unregistered_dialects = True
        text = opfx.ir.Module.parse(generic(parse(CALLS)))
        opfx.optimize(text)
        assert "stablehlo.sine" in str(text)


def test_a_provider_sees_the_real_names_of_other_ops():
    seen = set()

    class Sine(opfx.ir.MemoryEffectsOpInterface):
        @staticmethod
        def get_effects(op):
            seen.add(op.operands[0].owner.name)
            assert "opfx_host" not in repr((op.operands[0].owner, op.operands[0].uses))
            return []

    with opfx.ir.Context():
        Sine.attach("stablehlo.sine")
        opfx.optimize(parse(CALLS))
    assert seen == {"stablehlo.custom_call"}


def test_check_sees_a_misspelling_of_an_op_that_the_host_answers_for():
    with opfx.ir.Context():
        opfx.declare("stablehlo.sien : pure")
        assert [finding.name for finding in opfx.check(parse(CALLS))] == ["misspelt-name"]
