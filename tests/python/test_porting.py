"""What a script that was written for upstream's bindings uses: constructors and traits."""

import opfx
import pytest
from helpers import count_ops, find_op, run_passes
from opfx import ir


def i(width):
    return ir.IntegerType.get_signless(width)


@pytest.mark.parametrize(
    "make, text",
    [
        (lambda: ir.UnitAttr.get(), "unit"),
        (lambda: ir.BoolAttr.get(value=False), "false"),
        (lambda: ir.IntegerAttr.get(type=i(32), value=-5), "-5 : i32"),
        (lambda: ir.IntegerAttr.get(i(1), True), "true"),
        (lambda: ir.IntegerAttr.get(i(128), 2**100), f"{2**100} : i128"),
        (lambda: ir.IntegerAttr.get(ir.IntegerType.get_unsigned(8), 255), "255 : ui8"),
        (lambda: ir.IntegerAttr.get(ir.IntegerType.get_signed(width=8), -1), "-1 : si8"),
        (lambda: ir.IntegerAttr.get(ir.IndexType.get(), 3), "3 : index"),
        (lambda: ir.FloatAttr.get(ir.F16Type.get(), 0.5), "0.5 : f16"),
        (lambda: ir.FloatAttr.get(ir.BF16Type.get(), 2, loc=ir.Location.unknown()), "2.0 : bf16"),
        (lambda: ir.FloatAttr.get_f32(1.5), "1.5 : f32"),
        (lambda: ir.FloatAttr.get_f64(value=1.5), "1.5 : f64"),
        (lambda: ir.StringAttr.get("café"), r'"caf\C3\A9"'),
        (lambda: ir.StringAttr.get(value=b"\xff\0"), r'"\FF\00"'),
        (lambda: ir.StringAttr.get_typed(ir.F32Type.get(), "a"), '"a" : f32'),
        (lambda: ir.TypeAttr.get(ir.F64Type.get()), "f64"),
        (lambda: ir.FlatSymbolRefAttr.get(value="a"), "@a"),
        (lambda: ir.SymbolRefAttr.get(symbols=["a", "b"]), "@a::@b"),
        (lambda: ir.ArrayAttr.get([]), "[]"),
        (lambda: ir.ArrayAttr.get(attributes=(ir.BoolAttr.get(True),) * 2), "[true, true]"),
        (lambda: ir.DictAttr.get(), "{}"),
        (lambda: ir.DictAttr.get({"b": ir.UnitAttr.get(), "a": ir.UnitAttr.get()}), "{a, b}"),
        (lambda: ir.DenseBoolArrayAttr.get([True, False]), "array<i1: true, false>"),
        (lambda: ir.DenseI8ArrayAttr.get(values=[-128, 127]), "array<i8: -128, 127>"),
        (lambda: ir.DenseI16ArrayAttr.get([1, -2]), "array<i16: 1, -2>"),
        (lambda: ir.DenseI32ArrayAttr.get([]), "array<i32>"),
        (lambda: ir.DenseI64ArrayAttr.get([1, 2**40]), f"array<i64: 1, {2**40}>"),
        (lambda: ir.DenseF32ArrayAttr.get([1, 2.5]), "array<f32: 1.0, 2.5>"),
        (lambda: ir.DenseF64ArrayAttr.get([1, 2.5]), "array<f64: 1.0, 2.5>"),
        (lambda: splat("vector<2xf32>", "1.0 : f32"), "dense<1.0> : vector<2xf32>"),
    ],
)
def test_constructors(context, make, text):
    made, parsed = make(), ir.Attribute.parse(text)
    assert made == parsed and type(made) is type(parsed)


def splat(type, element):
    return ir.DenseElementsAttr.get_splat(ir.Type.parse(type), ir.Attribute.parse(element))


@pytest.mark.parametrize(
    "make, error, why",
    [
        (lambda: i(-1), ValueError, "a width is from 0"),
        (lambda: ir.IntegerAttr.get(i(8), 256), ir.MLIRError, "out of range"),
        (lambda: ir.IntegerAttr.get(i(8), "1"), TypeError, "integer"),
        (lambda: ir.IntegerAttr.get(ir.F32Type.get(), 1), ValueError, "f32 is no integer"),
        (lambda: ir.FloatAttr.get(i(8), 1), ValueError, "i8 is no floating-point type"),
        (lambda: ir.FloatAttr.get(ir.F32Type.get(), "1"), TypeError, "number"),
        (lambda: ir.TypeAttr.get("i8"), TypeError, "expected a Type"),
        (lambda: ir.StringAttr.get(1), TypeError, "expected a str"),
        (lambda: ir.SymbolRefAttr.get([]), ValueError, "needs a name"),
        (lambda: ir.ArrayAttr.get([1]), TypeError, "expected an Attribute"),
        (lambda: ir.ArrayAttr.get([ir.UnitAttr.get(ir.Context())]), ValueError, "another context"),
        (lambda: ir.DictAttr.get({"": ir.UnitAttr.get()}), ValueError, "needs a name"),
        (lambda: ir.DenseI8ArrayAttr.get([128]), OverflowError, "signed byte"),
        (lambda: ir.DenseI32ArrayAttr.get([2**31]), OverflowError, "maximum"),
        (lambda: splat("tensor<?xi8>", "1 : i8"), ValueError, "static shape"),
        (lambda: splat("tensor<2xi8>", "1 : i16"), ValueError, "is no element"),
    ],
)
def test_what_mlir_would_assert_on_raises(context, make, error, why):
    with pytest.raises(error, match=why):
        make()


def test_a_constructor_takes_its_context():
    context = ir.Context()
    assert ir.StringAttr.get("a", context=context).context is context
    assert ir.IntegerAttr.get(ir.IndexType.get(context), 1).context is context
    assert isinstance(ir.F32Type.get(context), ir.FloatType)
    with pytest.raises(RuntimeError, match="no current context"):
        ir.StringAttr.get("a")


SCOPE = """func.func @f(%x: i32) {
  "my.scope"() ({ %a = arith.addi %x, %x : i32 }) : () -> ()
  return
}"""


def test_traits(context):
    module = ir.Module.parse(SCOPE)
    scope = find_op(module, "my.scope")
    assert find_op(module, "func.return").has_trait(ir.IsTerminatorTrait)
    assert find_op(module, "func.func").has_trait(trait_cls=ir.IsIsolatedFromAboveTrait)
    assert module.operation.has_trait(ir.NoTerminatorTrait)
    for trait in (ir.NoTerminatorTrait, ir.RecursiveMemoryEffectsTrait):
        assert not scope.has_trait(trait)
        assert trait.attach("my.scope", context=context) is True
        assert trait.attach("my.scope") is False
        assert scope.has_trait(trait)
    assert opfx.get_traits("my.scope") == {"no_terminator", "recursive"}
    assert count_ops(run_passes(module, "cse"), "my.scope") == 0
    with pytest.raises(ir.MLIRError, match="defined in C"):
        ir.IsTerminatorTrait.attach("arith.addi")


def test_a_trait_of_the_user_s_own_is_refused(context):
    class Mine(ir.DynamicOpTrait):
        pass

    with pytest.raises(TypeError, match="expected one of opfx.ir's traits .IsTerminatorTrait"):
        Mine.attach("my.scope")
    with pytest.raises(TypeError, match="expected one of"):
        ir.Module.parse(SCOPE).operation.has_trait("terminator")


def test_an_op_s_class_stands_for_its_name_and_a_query_takes_a_context(context):
    class ScopeOp:
        OPERATION_NAME = "my.scope"

    class Pure(ir.MemoryEffectsOpInterface):
        get_effects = staticmethod(lambda op: [])

    Pure.attach(ScopeOp)
    assert ir.NoTerminatorTrait.attach(ScopeOp)
    scope = find_op(ir.Module.parse(SCOPE), "my.scope")
    assert ir.MemoryEffectsOpInterface(scope, context=context).get_effects() == []
    Pure.detach(ScopeOp)
    assert opfx.providers() == []
