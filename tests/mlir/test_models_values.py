"""MLIR's own passes obey described allocations and branches."""

import pytest
from described import CELL
from helpers import count_ops, find_op, find_ops
from modelling import (
    ALLOCA,
    LOAD,
    NATIVE_CALL,
    NUMBERS,
    ONE,
    STORE,
    TWO,
    YIELD,
    calling,
    function,
    op,
    returned,
    returning,
    when,
    with_opfx,
)
from opfx import ir

pytestmark = pytest.mark.usefixtures("context")

# Allocations


@pytest.mark.parametrize("allocation", [ALLOCA, f"%p = memref.alloca() : {CELL}\n"])
def test_a_cell_is_promoted(after, allocation):
    body = returning("%v", allocation, STORE, op("store", "%y", "%p"), LOAD)
    module = after("mem2reg", function(body, op_name="func.func"))
    assert returned(module) == "y"
    assert len(find_op(module, "func.func").regions[0].blocks[0].operations) == 1


def test_a_cell_is_promoted_across_a_join(after):
    body = f"""{ALLOCA} cf.cond_br %c, ^a, ^b
      ^a: {STORE} cf.br ^join
      ^b: {op("store", "%y", "%p")} cf.br ^join
      ^join: {LOAD}"""
    module = after("mem2reg", function(returning("%v", body)))
    assert [jump.operands[0].arg_number for jump in find_ops(module, "cf.br")] == [0, 1]
    assert (returned(module), count_ops(module, "arith.constant")) == ("phi", 0)


def test_a_cell_is_promoted_through_its_only_view():
    view = op("alloca", results="%q") + op("declare", "%q", results="%p")
    more = "my.declare(p) -> r : allocate, view r of p[]"
    assert returned(with_opfx("mem2reg", function(returning("%v", view, STORE, LOAD)), more)) == "x"


def test_a_block_that_never_runs_is_left_no_placeholder():
    load = f'"my.load"(%p) : ({CELL}) -> !my.ptr'
    text = f"""func.func @f(%x: !my.ptr) -> !my.ptr {{
      {ALLOCA} "my.store"(%x, %p) : (!my.ptr, {CELL}) -> ()
      %v = {load}
      return %v : !my.ptr
    DEAD }}"""
    assert count_ops(with_opfx("mem2reg", text.replace("DEAD", "")), "my.load") == 0
    dead = f"^dead: %w = {load}\n return %w : !my.ptr"
    assert "unrealized" not in str(with_opfx("mem2reg", text.replace("DEAD", dead)))


NOT_PROMOTED = {
    "not stored": ALLOCA + LOAD,
    "not stored on one path": f"{ALLOCA} cf.cond_br %c, ^a, ^b\n ^a: {STORE} cf.br ^b\n ^b: {LOAD}",
    "escapes": ALLOCA + STORE + op("other", "%p") + LOAD,
    "stored in a region": ALLOCA + STORE + when(op("store", "%y", "%p") + YIELD) + LOAD,
    "no line holds": ALLOCA + op("store", "%x", "%p", middle="{odd}") + LOAD,
    "barrier": ALLOCA + STORE + op("barrier") + LOAD,
    "barrier in a region": ALLOCA + STORE + when(op("barrier") + YIELD) + LOAD,
    "native barrier": ALLOCA + STORE + "gpu.barrier\n" + LOAD,
    "memory space": (ALLOCA + STORE + LOAD).replace(CELL, "memref<i32, 3>"),
    "attribute": ALLOCA + STORE + op("store", "%y", "%p", middle="{offset = 4}") + LOAD,
    "index": ALLOCA + STORE + op("store_at", "%y", "%p", "%y") + LOAD,
    "other type": ALLOCA + STORE + op("store", "%c", "%p") + LOAD,
    "other resource": ALLOCA + STORE + op("tag", "%y", "%p") + LOAD,
    "other effect": ALLOCA + op("store_and_log", "%y", "%p") + LOAD,
    "allocation that does more": op("alloca_and_log", results="%p") + STORE + LOAD,
    "view with another name": op("alloca", results="%q")
    + op("declare", "%q", results="%p")
    + STORE
    + op("store", "%y", "%q")
    + LOAD,
}
ACCESSES = """
resource tags
my.barrier : barrier workgroup
my.store_at(v, p, i) : store p[i] = v
my.tag(v, p) : store p[] = v in tags
my.store_and_log(v, p) : store p[] = v, write
my.alloca_and_log -> p : allocate p, write
my.declare(p) -> r : allocate, view r of p[]
"""


@pytest.mark.parametrize("case", NOT_PROMOTED)
def test_a_cell_stays(case):
    text = function(returning("%v", NOT_PROMOTED[case]))
    assert returned(with_opfx("mem2reg", text, ACCESSES)) == "my.load"


# Constants


def propagated(after, condition, body):
    constant = f"%k = arith.constant {condition}\n" if condition else ""
    text = function(NUMBERS + constant + "@").replace("@", body + op("return", "%r"))
    return returned(after("sccp", text.replace('"(%c', '"(%k') if condition else text))


@pytest.mark.parametrize(
    ("condition", "first", "second", "result"),
    [
        ("true", ONE, TWO, 1),
        ("false", ONE, TWO, 2),
        ("", TWO, TWO, 2),
        ("", ONE, TWO, "my.if"),
        ("", op("return", "%x", "%y"), TWO, 2),
        ("", ONE, op("other", "%two"), "my.if"),
        ("", ONE, op("yield", "%one", middle="{odd}"), "my.if"),
    ],
)
def test_a_constant_passes_through_a_branch(after, condition, first, second, result):
    assert propagated(after, condition, when(first, second, results="%r")) == result


def test_a_branch_that_no_line_holds_for_hides_its_result():
    assert (
        propagated(with_opfx, "true", when(ONE, ONE, results="%r", attributes="{odd}")) == "my.if"
    )


@pytest.mark.parametrize(
    ("condition", "odd", "result"),
    [("true", "", 1), ("false", "", 2), ("", "", "phi"), ("true", "{odd}", "phi")],
)
def test_a_constant_passes_through_a_jump(after, condition, odd, result):
    targets = f"[^a, ^b] <{{operandSegmentSizes = array<i32: 1, 1, 1>}}> {odd}"
    body = f"""{op("cond_br", "%c", "%one", "%two", middle=targets)}
      ^a(%a: i32): {op("br", "%a", middle="[^join]")}
      ^b(%b: i32): {op("br", "%b", middle="[^join]")}
      ^join(%r: i32):"""
    assert propagated(after, condition, body) == result


@pytest.mark.parametrize("name", ["sccp", "int-range-optimizations", "remove-dead-values"])
def test_an_early_return_from_a_native_function_counts(name, capsys):
    body = NUMBERS + when(op("return", "%one")) + "func.return %two : i32"
    assert returned(with_opfx(name, calling(body, NATIVE_CALL, op_name="func.func"))) == "func.call"
    assert f"{name} is skipped on the enclosing 'builtin.module'" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["sccp", "int-range-optimizations"])
def test_a_caller_that_only_a_description_names_counts(after, name):
    text = f"""
    func.func private @g(%x: i32) {{ {op("print", "%x")} return }}
    func.func @f(%x: i32) {{ {NUMBERS} call @g(%one) : (i32) -> ()
      {op("hook", "%x")} return }}"""
    module = after(name, text, "my.hook(x) : call @g")
    assert isinstance(find_op(module, "my.print").operands[0], ir.BlockArgument)
    assert "opfx." not in str(module)
