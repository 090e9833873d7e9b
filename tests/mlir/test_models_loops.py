"""MLIR's own passes obey described loops."""

import pytest
from described import CELL
from helpers import count_ops, find_op, find_ops
from modelling import LICM, SQUARE, YIELD, function, loop, op, returning, when, with_opfx

pytestmark = pytest.mark.usefixtures("context")


def test_a_pure_op_leaves_a_loop(after):
    body = SQUARE + op("square", "%i", results="%w") + op("print", "%w")
    module = after(LICM, function(returning("%x", loop(loop(SQUARE, counter="%j")), loop(body))))
    assert count_ops(module, "my.square") == 3
    (left,) = (one for one in find_ops(module, "my.square") if one.parent.name == "my.loop")
    assert left.operands[0].owner.owner == left.parent


@pytest.mark.parametrize(
    "line",
    [
        "my.repeat : loop, sealed",
        "my.repeat : loop, kernel",
        "my.repeat : recursive",
        "my.repeat when .other : loop",
    ],
)
def test_nothing_leaves(line):
    body = "%v = arith.addi %x, %x : i32\n" + op("print", "%v")
    module = with_opfx(LICM, function(returning("%x", loop(body, "repeat"))), line)
    assert count_ops(module, "arith.addi", inside="my.repeat") == 1


@pytest.mark.parametrize("passes", [LICM, "canonicalize", "sccp"])
@pytest.mark.parametrize("clause", ["isolated", "sealed"])
def test_a_constant_stays_in_a_closed_loop(clause, passes):
    body = "%v = arith.constant 4 : i32\n" + op("print", "%v")
    text = function(returning("%x", loop(body, "repeat")))
    module = with_opfx(passes, text, f"my.repeat : loop, {clause}")
    assert count_ops(module, "arith.constant", inside="my.repeat") == 1


def test_an_op_in_a_sealed_region_is_not_merged_with_one_outside():
    inner = op("square", "%x", results="%w") + op("print", "%w")
    text = function(returning("%x", SQUARE, loop(inner, "repeat")))
    module = with_opfx("cse", text, "my.repeat : loop, sealed")
    assert count_ops(module, "my.square", inside="my.repeat") == 1


ID = op("thread_id", results="%t") + op("print", "%t")
PARALLEL = {
    "my.threads": op("threads", middle="({{ {} " + YIELD + " }})"),
    "scf.forall": "scf.forall (%k) in (4) {{ {} }}\n",
    "my.launch": op("launch", middle="({{ {} " + YIELD + " }})"),
}


@pytest.mark.parametrize("passes", [LICM, "cse"])
@pytest.mark.parametrize("name", PARALLEL)
def test_a_per_thread_op_stays_among_its_threads(name, passes):
    outside = op("thread_id", results="%u") + op("print", "%u")
    text = function(returning("%x", outside, PARALLEL[name].format(loop(ID))))
    module = with_opfx(passes, text, "my.launch : recursive, kernel")
    assert count_ops(module, "my.thread_id", inside=name) == 1


def test_a_per_thread_op_leaves_a_sequential_loop():
    module = with_opfx(LICM, function(returning("%x", loop(ID))))
    assert find_op(module, "my.thread_id").parent.name == "my.func"


def test_a_native_per_thread_op_stays_in_a_parallel_loop():
    body = '%t = gpu.thread_id x\n "my.print"(%t) : (index) -> ()\n' + SQUARE
    module = with_opfx(LICM, function(returning("%x", PARALLEL["my.threads"].format(body))))
    assert find_op(module, "gpu.thread_id").parent.name == "my.threads"
    assert find_op(module, "my.square").parent.name == "my.func"


@pytest.mark.parametrize("passes", ["canonicalize", "cse", LICM, "sccp", "control-flow-sink"])
@pytest.mark.parametrize("way", [op("break"), op("continue"), op("return", "%y")])
def test_an_op_that_holds_an_exit_stays(way, passes):
    text = function(returning("%x", loop(when(way) + when(when(way) + YIELD) + SQUARE)))
    assert count_ops(with_opfx(passes, text), "my.if", inside="my.loop") == 3


def test_a_loop_that_only_ends_itself_goes():
    text = function(returning("%x", op("loop", "%y", middle=f"({{ ^b(%i: i32): {op('break')} }})")))
    assert count_ops(with_opfx("canonicalize", text), "my.loop") == 0


def test_a_store_before_an_exit_is_not_dead():
    store = "affine.store %x, %m[0] : memref<4xi32>\n"
    text = f"""func.func @f(%m: memref<4xi32>, %x: i32, %c: i1) {{
      {store} {when(op("return"))} {store} return }}"""
    assert count_ops(with_opfx("func.func(affine-scalrep)", text), "affine.store") == 2


def test_threads_do_not_come_to_share_a_buffer(capsys):
    body = f"%p = memref.alloc() : {CELL}\n" + op("store", "%x", "%p")
    text = f"func.func @f(%x: i32) {{ {PARALLEL['my.threads'].format(body)} return }}"
    module = with_opfx("func.func(buffer-loop-hoisting)", text)
    assert find_op(module, "memref.alloc").parent.name == "my.threads"
    assert "buffer-loop-hoisting is skipped" in capsys.readouterr().err
