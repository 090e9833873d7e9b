"""IRDL that MLIR's own loader crashes on, or leaves half loaded."""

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
