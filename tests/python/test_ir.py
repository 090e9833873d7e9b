"""The views of opfx.ir: what they show, and that they raise once their IR may be gone."""

import gc
import io
import pickle
import threading
from collections.abc import Mapping

import opfx
import pytest
from helpers import count_ops, find_op, run_passes
from opfx import ir
from opfx.passmanager import PassManager

TEXT = """\
func.func @f(%m: memref<4x?xf32, 3>, %t: tensor<2xi8>) -> i32 {
  %c = arith.constant 7 : i32
  %r:2 = "my.op"(%m, %c, %c) <{k = 1}> ({
  ^bb0(%i: index):
    "my.branch"()[^bb1] : () -> ()
  ^bb1:
    "my.end"() : () -> ()
  }) {tag = "x"} : (memref<4x?xf32, 3>, i32, i32) -> (i32, f16)
  return %r#0 : i32
}
func.func @g() {
  %unused = arith.constant 1 : i32
  return
}
"""


@pytest.fixture
def module(context):
    return ir.Module.parse(TEXT)


def test_contexts_nest_and_belong_to_a_thread():
    assert ir.Context.current is None
    with ir.Context() as outer:
        with ir.Context() as inner:
            assert ir.Context.current is inner
            seen = []
            thread = threading.Thread(target=lambda: seen.append(ir.Context.current))
            thread.start()
            thread.join()
            assert seen == [None]
            with pytest.raises(RuntimeError, match="entered last"):
                outer.__exit__(None, None, None)
        assert ir.Context.current is outer
    with pytest.raises(RuntimeError, match="no current context"):
        ir.Module.parse("")


def test_upstreams_usual_preamble():
    with ir.Context(), ir.Location.unknown() as location:
        assert str(location) == "loc(unknown)"
        assert isinstance(ir.Module.parse("").operation, ir.OpView)


def test_unknown_dialects_need_permission():
    context = ir.Context()
    assert not context.allow_unregistered_dialects
    with pytest.raises(ir.MLIRError, match="unregistered dialect"):
        ir.Module.parse('"my.op"() : () -> ()', context)


def test_an_op_shows_its_parts(module, context):
    op = find_op(module, "my.op")
    assert op.context is module.context is context
    assert op.parent.name == "func.func" and module.operation.parent is None
    assert str(op.location) == 'loc("-":3:10)'
    assert repr(op) == '<opfx.ir.Operation my.op at loc("-":3:10)>'
    assert op.operation == op.opview == find_op(module, "my.op")
    assert len({op, find_op(module, "my.op")}) == 1

    assert [str(t) for t in op.results.types] == ["i32", "f16"]
    assert op.operands[-1] == op.operands[1] != op.operands[0]
    assert op.operands[1:] == [op.operands[1]] * 2
    assert [use.operand_number for use in op.op_operands] == [0, 1, 2]
    assert op.op_operands[2].value == op.operands[2] and op.op_operands[2].owner == op
    for index in (3, -4):
        with pytest.raises(IndexError):
            op.op_operands[index]
    with pytest.raises(ValueError, match="has 2 results"):
        _ = op.result

    [region] = op.regions
    first, second = region.blocks
    assert list(region) == [first, second] and region.owner == first.owner == op
    assert first.operations[0].successors == [second]
    assert first.arguments[0].owner == first and first.arguments[0].arg_number == 0


def test_values_know_their_owner_and_uses(module):
    op = find_op(module, "my.op")
    buffer, constant, _ = op.operands
    assert isinstance(buffer, ir.BlockArgument) and not ir.OpResult.isinstance(buffer)
    assert ir.OpResult(constant).owner.name == "arith.constant"
    assert sorted(use.operand_number for use in constant.uses) == [1, 2]
    assert op.results[1].uses == [] and op.results[1].result_number == 1
    assert str(constant) == "Value(%c7_i32 = arith.constant 7 : i32)"
    with pytest.raises(ValueError, match="Cannot cast"):
        ir.OpResult(buffer)


def test_attributes_are_a_mapping_with_properties(module):
    attributes = find_op(module, "my.op").attributes
    assert isinstance(attributes, Mapping)
    assert {name: a.value for name, a in attributes.items()} == {"k": 1, "tag": "x"}
    assert "k" in attributes and "other" not in attributes and len(attributes) == 2
    assert attributes.get("other", 5) == 5
    with pytest.raises(KeyError):
        attributes["other"]
    assert find_op(module, "func.func").attributes["sym_name"].value == "f"


@pytest.mark.parametrize(
    "text, kind, value",
    [
        ("-3 : i8", ir.IntegerAttr, -3),
        ("-3 : si8", ir.IntegerAttr, -3),
        ("18446744073709551615 : ui64", ir.IntegerAttr, 2**64 - 1),
        (f"-{2**100} : i128", ir.IntegerAttr, -(2**100)),
        ("5 : index", ir.IntegerAttr, 5),
        ("true", ir.BoolAttr, True),
        ("0.5 : f16", ir.FloatAttr, 0.5),
        (r'"caf\C3\A9"', ir.StringAttr, "café"),
        ('""', ir.StringAttr, ""),
        ("@a", ir.FlatSymbolRefAttr, "a"),
        ("@a::@b", ir.SymbolRefAttr, ["a", "b"]),
    ],
)
def test_attribute_values(context, text, kind, value):
    attribute = ir.Attribute.parse(text)
    assert type(attribute) is kind and kind.isinstance(attribute)
    assert attribute.value == kind(attribute).value == value
    assert attribute == ir.Attribute.parse(text) != ir.Attribute.parse("unit")


def test_attribute_containers_and_casts(context):
    parse = ir.Attribute.parse
    assert [a.value for a in parse('[1, "a"]')] == [1, "a"]
    assert list(parse("array<i32: 1, 0, 2>")) == [1, 0, 2] and parse("array<i8: 4, 5>")[-1] == 5
    assert list(parse("array<f32: 1.5>")) == [1.5] and list(parse("array<i1: true>")) == [True]
    assert {name: a.value for name, a in dict(parse("{a = 1}")).items()} == {"a": 1}
    assert parse("dense<3> : tensor<2xi8>").get_splat_value().value == 3
    assert parse("i32").value == ir.Type.parse("i32")
    assert not parse("false") and ir.IntegerAttr(parse("true")).value == 1
    assert ir.SymbolRefAttr.get(["a", "b"]) == parse("@a::@b")
    assert ir.SymbolRefAttr(ir.FlatSymbolRefAttr.get("a")).value == ["a"]
    with pytest.raises(ValueError, match="Cannot cast"):
        ir.StringAttr(parse("1"))
    with pytest.raises(ir.MLIRError):
        parse("[1,")
    with pytest.raises(ValueError, match="nested more than 1000 deep"):
        parse("[" * 50_000)
    assert parse('"' + "[" * 2000 + '"').value == "[" * 2000


def test_shaped_types(module):
    buffer, tensor = find_op(module, "func.func").regions[0].blocks[0].arguments.types
    assert ir.MemRefType.isinstance(buffer) and isinstance(buffer, ir.ShapedType)
    assert not ir.RankedTensorType.isinstance(buffer)
    assert ir.MemRefType(buffer).shape == [4, ir.ShapedType.get_dynamic_size()]
    assert buffer.is_dynamic_dim(1) and buffer.memory_space.value == 3
    assert str(buffer.element_type) == "f32" and repr(buffer) == "MemRefType(memref<4x?xf32, 3>)"
    assert tensor.shape == [2] and tensor.element_type.width == 8 and tensor.memory_space is None
    with pytest.raises(ValueError, match="no rank"):
        _ = ir.Type.parse("memref<*xf32>").shape


def test_walk_orders_skips_and_stops(module):
    def names(result_at, *order):
        seen = []
        module.operation.walk(lambda op: seen.append(op.name) or result_at.get(op.name), *order)
        return seen

    assert names({})[:4] == ["arith.constant", "my.branch", "my.end", "my.op"]
    skip = {"func.func": ir.WalkResult.SKIP}
    assert names(skip, ir.WalkOrder.PRE_ORDER) == ["builtin.module", "func.func", "func.func"]
    assert names({"my.branch": ir.WalkResult.INTERRUPT}) == ["arith.constant", "my.branch"]


def test_printing(module, capsys):
    op = module.operation
    assert str(module) == op.get_asm() == op.get_asm(binary=True).decode()
    assert '"func.func"' in op.get_asm(print_generic_op_form=True)
    assert 'loc("-":3:10)' in op.get_asm(enable_debug_info=True)
    op.print()
    assert capsys.readouterr().out == str(module)
    file = io.BytesIO()
    op.write_bytecode(file)
    assert str(ir.Module.parse(file.getvalue())) == str(module)
    with pytest.raises(ir.MLIRError, match="Only an isolated op"):
        find_op(module, "my.op").write_bytecode(file)


def test_an_error_carries_its_diagnostics(context):
    with pytest.raises(ir.MLIRError) as caught:
        ir.Module.parse("%a = arith.constant 1 : i32\n\t%a = arith.constant 2 : i32")
    [error] = caught.value.error_diagnostics
    assert error.severity is ir.DiagnosticSeverity.ERROR
    assert error.notes[0].message == "previously defined here"
    assert str(caught.value).splitlines()[:4] == [
        "Unable to parse module assembly:",
        "-:2:2: error: redefinition of SSA value '%a'",
        "        %a = arith.constant 2 : i32",
        "        ^",
    ]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_verification_can_wait(context):
    text = "func.func @f() -> i32 { return }"
    with pytest.raises(ir.MLIRError, match="has 0 operands"):
        ir.Module.parse(text)
    module = ir.Module.parse(text, verify=False)
    for check in (module.operation.verify, lambda: run_passes(module, "cse")):
        with pytest.raises(ir.MLIRError, match="has 0 operands"):
            check()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_in_any_usual_encoding(module, encoding):
    assert str(ir.Module.parse(TEXT.replace("\n", "\r\n").encode(encoding))) == str(module)


def test_a_run_ends_the_views_inside_its_op(module):
    op = find_op(module, "my.op")
    root, body, kind = module.operation, module.body, op.operands[0].type
    value, use, attributes, results = op.operands[0], op.op_operands[0], op.attributes, op.results
    region, block = op.regions[0], op.regions[0].blocks[0]
    instance = ir.MemoryEffectInstance(ir.MemoryEffect.Read, use)
    run_passes(module, "cse")
    for look in [
        lambda: op.name,
        lambda: str(op),
        lambda: op.verify(),
        lambda: op.walk(print),
        lambda: value.type,
        lambda: use.owner,
        lambda: "k" in attributes,
        lambda: results[0],
        lambda: region.blocks,
        lambda: block.operations,
        lambda: body.operations,
        lambda: instance.value,
        lambda: ir.MemoryEffectsOpInterface(op),
        lambda: opfx.optimize(op),
    ]:
        with pytest.raises(RuntimeError, match="invalidated by a pass run"):
            look()
    assert repr(op) == "<opfx.ir.Operation, not valid now>"
    assert root.name == "builtin.module" and kind.shape[0] == 4


def test_a_run_on_one_function_spares_the_others(module):
    kept = find_op(module, "my.op")
    g = module.body.operations[1]
    unused = g.regions[0].blocks[0].operations[0]
    PassManager.parse("func.func(cse)").run(g)
    assert kept.name == "my.op" and count_ops(g, "arith.constant") == 0
    with pytest.raises(RuntimeError):
        _ = unused.name


def test_a_walk_that_runs_passes_raises(module):
    with pytest.raises(RuntimeError, match="invalidated"):
        module.operation.walk(lambda op: run_passes(module, "cse"))


def test_a_view_keeps_its_module_and_context():
    value = find_op(ir.Module.parse("%a = arith.constant 1 : i8", ir.Context()), "arith.constant")
    value = value.result
    gc.collect()
    assert value.owner.parent.name == "builtin.module" and str(value.type) == "i8"


def test_pass_managers(module):
    passes = PassManager("builtin.module")
    passes.add("func.func(cse)")
    assert str(passes).startswith("builtin.module(func.func(cse")
    passes.run(module)
    assert count_ops(module, "arith.constant") == 1
    with pytest.raises(ValueError, match="'cs' does not refer to a registered pass"):
        PassManager.parse("builtin.module(cs)")
    with pytest.raises(ir.MLIRError, match="can't run 'func.func' pass manager"):
        PassManager.parse("func.func(cse)").run(module.operation)
    with pytest.raises(ValueError, match="different contexts"):
        PassManager.parse("builtin.module(cse)", ir.Context()).run(module)
    with pytest.raises(TypeError, match="expected an Operation or a Module, got str"):
        passes.run("module {}")


def test_optimize_counts_what_it_did(module):
    opfx.optimize(module)
    assert count_ops(module, "arith.constant") == 1
    counters = opfx.statistics(reset=True)
    assert any(n == 1 for group in counters.values() for n in group.values())
    assert any(group.get("nanoseconds") for group in counters.values())
    assert not any(n for group in opfx.statistics().values() for n in group.values())


def test_an_object_of_another_mlir_is_refused(context):
    class Foreign:
        __module__ = "jaxlib.mlir._mlir_libs._mlir.ir"
        _CAPIPtr = property(lambda self: pytest.fail("its handle must not be touched"))

    for use in (opfx.optimize, lambda other: opfx.declare("my.a : pure", context=other)):
        with pytest.raises(TypeError, match="another copy of MLIR.*Pass the IR as text"):
            use(Foreign())


def test_public_names_are_documented():
    for package in (opfx, ir, opfx.passmanager):
        for name in package.__all__:
            assert getattr(package, name).__doc__, name


def test_the_error_of_an_unknown_dialect_gives_the_cure_in_python():
    with ir.Context(), pytest.raises(ir.MLIRError, match="context.allow_unregistered_dialects"):
        ir.Module.parse('"my.op"() : () -> ()')


def test_a_path_that_is_given_as_text_is_pointed_out(write):
    path = str(write("my.txt", ""))
    with ir.Context():
        with pytest.raises(ir.MLIRError, match="name of a file; Module.parseFile reads one"):
            ir.Module.parse(path)
        with pytest.raises(ir.MLIRError) as raised:
            opfx.declare(path)
    assert raised.value.__notes__ == ["This text is the name of a file; opfx.load reads one."]
