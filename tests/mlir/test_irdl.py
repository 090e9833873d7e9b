"""IRDL that MLIR's own loader crashes on, or leaves half loaded; and what IRDL verifies."""

import re

import helpers
import opfx
import pytest
from opfx import ir

pytestmark = pytest.mark.usefixtures("context")


def load(constraint="irdl.is i32", dialect="calc"):
    text = helpers.IRDL.replace("irdl.is i32", constraint).replace("@calc", f"@{dialect}")
    opfx.load_irdl(ir.Module.parse(text))


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ('irdl.c_pred "true"', "cannot check 'irdl.c_pred' at run time"),
        ('"my.constraint"() : () -> !irdl.attribute', "cannot check 'my.constraint'"),
        ('irdl.base "!no.such"', "type or attribute '!no.such'"),
        ('irdl.base "#builtin.none"', "type or attribute '#builtin.none'"),
    ],
)
def test_a_refused_dialect_can_be_loaded_once_mended(constraint, message):
    with pytest.raises(ir.MLIRError, match=message):
        load(constraint)
    load()
    opfx.declare("calc.neg(x) -> r : pure")


def test_an_op_that_ends_a_block_is_told_how_to_become_a_terminator():
    load()
    text = 'func.func @f(%x: i32) { "calc.neg"(%x) : (i32) -> i32 }'
    with pytest.raises(ir.MLIRError, match="declare `calc.neg : terminator`"):
        opfx.effects(ir.Module.parse(text, verify=False))


def test_a_base_may_be_of_a_dialect_that_is_not_loaded_yet():
    load('irdl.base "!llvm.ptr"')
    text = 'func.func @f(%x: T) { "calc.neg"(%x) : (T) -> T\n return }'
    ir.Module.parse(text.replace("T", "!llvm.ptr"))
    with pytest.raises(ir.MLIRError, match="llvm.ptr"):
        ir.Module.parse(text.replace("T", "i32"))


def test_a_file_that_defines_no_dialect():
    with pytest.raises(ir.MLIRError, match="k.mlir:.*has no 'irdl.dialect'"):
        opfx.load_irdl(ir.Module.parse("func.func private @f()", source_name="k.mlir"))


def test_a_dialect_can_be_loaded_after_its_attributes_were_kept():
    text = '"t.op"() : () -> memref<4x!calc.bit, #calc.space>'
    before = ir.Module.parse(text)
    load()
    assert "memref<4x!calc.bit, #calc.space>" in str(before)
    for unknown in (text, '"calc.newer"() : () -> ()'):
        with pytest.raises(ir.MLIRError):
            ir.Module.parse(unknown)


def test_the_name_of_opfx_own_dialect_is_taken():
    with pytest.raises(ir.MLIRError, match="'opfx_anchor' already"):
        load(dialect="opfx_anchor")


CONTROL = """
irdl.dialect @t {
  irdl.operation @yield { %a = irdl.any  irdl.operands(v: variadic %a) }
  irdl.operation @br { %a = irdl.any  irdl.operands(v: variadic %a) }
  irdl.operation @forever {
    %a = irdl.any
    %r = irdl.region
    irdl.operands(init: variadic %a)
    irdl.results(last: variadic %a)
    irdl.regions(body: %r)
  }
}"""


def update(cell, type):
    return f"""
        %old_{cell} = memref.load %{cell}[] : memref<{type}>
        %new_{cell} = arith.muli %old_{cell}, %old_{cell} : {type}
        memref.store %new_{cell}, %{cell}[] : memref<{type}>"""


def optimize_control(body, second):
    text = CONTROL if helpers.MLIR_MAJOR >= 20 else re.sub(r"\(\w+: ", "(", CONTROL)
    opfx.load_irdl(ir.Module.parse(text))
    opfx.declare("""
        t.yield : pure, terminator
        t.br(args...) : pure, jumps [args]
        t.forever(init...) -> last... : loop, carries init, finite
    """)
    module = ir.Module.parse(f"""
        func.func @f(%x: i32, %y: {second}, %c: i1) -> (i32, {second}) {{
          %a = memref.alloca() : memref<i32>
          %b = memref.alloca() : memref<{second}>
          memref.store %x, %a[] : memref<i32>
          memref.store %y, %b[] : memref<{second}>
          {body}
          %u = memref.load %a[] : memref<i32>
          %v = memref.load %b[] : memref<{second}>
          return %u, %v : i32, {second}
        }}""")
    opfx.optimize(module)
    assert module.operation.verify()
    return helpers.count_ops(module, "memref.alloca")


@pytest.mark.parametrize(("second", "buffers_left"), [("i32", 0), ("i64", 1)])
@pytest.mark.parametrize(
    "around",
    [
        '"t.forever"() ({{ {} "t.yield"() : () -> () }}) : () -> ()',
        'cf.cond_br %c, ^then, ^join ^then: {} "t.br"()[^join] : () -> () ^join:',
    ],
    ids=["loop", "jump"],
)
def test_a_variadic_group_is_given_values_of_one_type(around, second, buffers_left):
    body = around.format(update("a", "i32") + update("b", second) + "\n")
    assert optimize_control(body, second) == buffers_left
