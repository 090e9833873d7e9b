"""MLIR's own passes obey described calls and symbols."""

import re

import helpers
import opfx
import pytest
from helpers import count_ops, find_ops
from modelling import (
    ADD,
    NATIVE_CALL,
    PLAIN,
    SQUARE,
    YIELD,
    call,
    calling,
    function,
    loop,
    op,
    returned,
    returning,
    when,
    with_opfx,
)
from opfx import ir

pytestmark = pytest.mark.usefixtures("context")

# Calls

FORK = op("cond_br", "%c", middle="[^a, ^b] <{operandSegmentSizes = array<i32: 1, 0, 0>}>")
TWO_WAYS = f"""{FORK}
  ^a: {op("print", "%x")} {op("return", "%x")}
  ^b: {op("return", "%y")}"""


@pytest.mark.parametrize("op_name", ["my.func", "func.func"])
def test_a_call_is_inlined(after, op_name):
    module = after("inline", calling(returning("%s", ADD), op_name=op_name))
    assert returned(module) == "arith.addi"
    assert len(module.body.operations) == 1


def test_a_native_call_of_described_ops_is_inlined(after):
    body = loop(when(op("break")) + SQUARE) + "func.return %y : i32"
    text = function(body, "g", "private", op_name="func.func")
    module = after("inline", text + function(returning("%r", NATIVE_CALL), op_name="func.func"))
    assert (returned(module), count_ops(module, "my.break")) == ("y", 1)


def test_returns_become_jumps(after):
    module = after("inline", calling(TWO_WAYS))
    assert [str(jump.operands[0].arg_number) for jump in find_ops(module, "my.br")] == ["0", "1"]
    assert returned(module) == "phi"


def test_returns_stay_where_no_jump_is_named():
    opfx.declare("my.func : function\nmy.call : call .callee\nmy.return : pure, exits function")
    opfx.declare("my.cond_br : pure, jumps\nmy.print : write")
    assert returned(helpers.run_passes(ir.Module.parse(calling(TWO_WAYS)), "inline")) == "my.call"


@pytest.mark.parametrize(("body", "left"), [(returning("%s", ADD), 0), (TWO_WAYS, 1)])
def test_a_loop_keeps_its_one_block(body, left):
    site = loop(call() + op("print", "%r"))
    text = function(body, "g", "private") + function(returning("%x", site))
    assert count_ops(with_opfx("inline", text), "my.call") == left


NOT_INLINED = {
    "undescribed op": calling(op("other") + PLAIN),
    "unknown op": calling(op("anything") + PLAIN),
    "op that no line holds for": calling(when(YIELD, attributes="{odd}") + PLAIN),
    "nested return": calling(when(op("return", "%y")) + PLAIN),
    "break with no loop": calling(when(op("break")) + PLAIN),
    "terminator with effects": calling(op("throw", "%x")),
    "no terminator": calling(ADD + op("print", "%s")),
    "other results": calling(op("return", "%x", "%y")),
    "noalias": calling(op("restrict", results="%p") + op("store", "%x", "%p") + PLAIN),
    "weak": calling(PLAIN, attributes="{weak}"),
    "weak native": calling(
        PLAIN, op_name="func.func", attributes="{llvm.linkage = #llvm.linkage<weak>}"
    ),
    "kernel": calling(PLAIN, attributes="{gpu.kernel}"),
    "byval": calling(PLAIN, attributes="{arg_attrs = [{llvm.byval = i32}, {}, {}]}"),
    "no_inline": calling(PLAIN, attributes="{no_inline}"),
    "noinline": calling(PLAIN, attributes="{noinline = true}"),
    "passthrough": calling(PLAIN, attributes='{passthrough = ["noinline"]}'),
    "inline never": calling(PLAIN, attributes="{inline_kind = #my.inline<never>}"),
    "marked call": calling(PLAIN, call("{inline_attr = #my.inline_attrs<no_inline>}")),
    "no call": calling(PLAIN, call("{odd}")),
    "call that does more": calling(PLAIN, call(name="logged_call")),
}
MORE = """
my.anything : unknown
my.throw : write, terminator
my.restrict -> p : allocate, noalias p
my.logged_call : call .callee, write
"""


@pytest.mark.parametrize("case", NOT_INLINED)
def test_a_call_stays(case):
    module = with_opfx("inline", NOT_INLINED[case], MORE)
    assert returned(module).endswith("call")
    assert len(module.body.operations) == 2


def test_a_false_mark_forbids_nothing():
    module = with_opfx("inline", calling(PLAIN, attributes="{noinline = false}"))
    assert returned(module) == "arith.addi"


def test_an_undescribed_op_may_hold_another_callee():
    inner = op("module", middle=f"({{ {calling(returning('%y'))} }})")
    module = with_opfx("inline", function(returning("%x"), "g") + inner)
    assert returned(module) == "my.call"


def test_the_inliner_does_not_crash_on_a_region_of_an_unknown_dialect(after):
    scope = '"their.scope"() ({ "their.end"() : () -> () }) : () -> ()\n'
    assert returned(after("inline", calling(PLAIN, scope + call()))) == "my.call"


@pytest.mark.parametrize("marks", [("{twice}", ""), ("", "{returns_twice}")])
def test_a_caller_of_setjmp_keeps_its_frame(marks, capsys):
    setjmp = op("func", middle=f'<{{sym_name = "setjmp"}}> ({{}}) {marks[0]}')
    body = op("call", middle=f"<{{callee = @setjmp}}> {marks[1]}") + PLAIN
    more = "my.func : function, returns_twice if .twice"
    assert returned(with_opfx("inline", setjmp + calling(body), more)) == "my.call"
    assert "may return twice" in capsys.readouterr().err


# Symbols


def symbol(name, visibility="private", kind="global"):
    return op(kind, middle=f'<{{sym_name = "{name}", sym_visibility = "{visibility}"}}>')


def symbols(module):
    return re.findall(r'sym_name = "(.*?)"', module.operation.get_asm(print_generic_op_form=True))


def test_unused_private_symbols_go(after):
    address = op("address", results="%p", middle="<{symbol = @h}>")
    table = symbol("i") + symbol("j", "public")
    text = (
        function(address + PLAIN, "g", "private")
        + symbol("h")
        + symbol("kept", "public")
        + op("table", middle=f'<{{sym_name = "t"}}> ({{ {table} }})')
    )
    module = after("symbol-dce", text, "my.table : symbol, symbol_table, isolated")
    assert symbols(module) == ["kept", "t", "j"]


USES = {
    "property": op("use", middle="<{of = @g}>"),
    "attribute": op("use", middle="{of = [{deep = @g}]}"),
    "property that an attribute hides": op("use", middle="<{of = @g}> {of = 1}"),
    "properties that are no dictionary": op("use", middle="<@g>"),
    "property of an undescribed op": op("other", middle="<{of = @g}>"),
    "property of another dialect's op": '"their.op"() <{of = @g}> : () -> ()\n',
    "foreign attribute": op("use", middle="{of = #my.list<1, @g>}"),
    "quoted in a foreign attribute": op("use", middle='{of = #my.list<@"\\67">}'),
    "foreign type": '%t = "my.use"() : () -> !my.instance<@g>\n',
    "description": op("touch"),
}


@pytest.mark.parametrize("passes", ["symbol-dce", "inline"])
@pytest.mark.parametrize("op_name", ["my.func", "func.func"])
@pytest.mark.parametrize("use", USES)
def test_a_used_symbol_stays(use, op_name, passes):
    text = "".join(function(PLAIN, name, "private", op_name=op_name) for name in "gh")
    module = with_opfx(
        passes, text + function(USES[use] + PLAIN), "my.use : write\nmy.touch : write @g"
    )
    assert symbols(module) == ["g", "f"]
    assert "opfx" not in str(module)


def test_a_symbol_in_a_table_is_used_from_outside():
    table = op(
        "table",
        middle=f'<{{sym_name = "t"}}> ({{ {symbol("i", "nested") + symbol("j", "nested")} }})',
    )
    text = table + op("other", middle="<{of = @t::@i}>")
    assert symbols(with_opfx("symbol-dce", text, "my.table : symbol, symbol_table")) == ["t", "i"]


def test_a_description_says_what_is_private():
    text = "".join(
        op("data", middle=f'<{{sym_name = "{name}", {name}}}>')
        for name in ["internal", "common", "odd"]
    )
    more = "my.data when not .odd : global, private if .internal"
    assert symbols(with_opfx("symbol-dce", text, more)) == ["common", "odd"]


def test_symbols_are_privatized():
    text = symbol("g", "public") + symbol("h", "public")
    assert symbols(with_opfx("symbol-privatize{exclude=h},symbol-dce", text)) == ["h"]
