"""MLIR's own passes obey described loops, calls, symbols, allocations and branches."""

import re

import described
import helpers
import opfx
import pytest
import test_plugin
from described import CELL, DESCRIPTION
from helpers import count_ops, find_op, find_ops
from opfx import ir

pytestmark = pytest.mark.usefixtures("context")

LICM = "loop-invariant-code-motion"
YIELD = '"my.yield"() : () -> ()'


def op(name, *operands, results="", middle=""):
    """%c is an i1, %p and %q are cells, and the other values are i32."""
    kinds = {"%c": "i1", "%p": CELL, "%q": CELL}
    types = ", ".join(kinds.get(value, "i32") for value in operands)
    head = f'"my.{name}"({", ".join(operands)}) {middle} : ({types})'
    return f"{results} = {head} -> {kinds.get(results, 'i32')}\n" if results else f"{head} -> ()\n"


def function(body, name="f", visibility="public", attributes="", op_name="my.func"):
    """Takes %x, %y and %c, and returns an i32."""
    return f""""{op_name}"() <{{function_type = (i32, i32, i1) -> i32, sym_name = "{name}",
      sym_visibility = "{visibility}"}}> ({{ ^entry(%x: i32, %y: i32, %c: i1): {body} }})
      {attributes} : () -> ()\n"""


def returning(value, *lines):
    return "\n".join(lines) + op("return", value)


def loop(body, name="loop", counter="%i"):
    return op(name, "%y", middle=f"({{ ^body({counter}: i32): {body} {YIELD} }})")


def when(*bodies, results="", attributes=""):
    regions = ", ".join(f"{{ {body} }}" for body in bodies)
    return op("if", "%c", results=results, middle=f"({regions}) {attributes}")


def returned(module):
    """What defines the value that the last function returns: an integer, or a name."""
    value = find_ops(module, "my.return")[-1].operands[0]
    if isinstance(value, ir.BlockArgument):
        return (
            "xyc"[value.arg_number]
            if value.owner == value.owner.owner.regions[0].blocks[0]
            else "phi"
        )
    owner = value.owner
    return owner.attributes["value"].value if owner.name == "arith.constant" else owner.name


def with_opfx(passes, text, more=""):
    opfx.declare(DESCRIPTION)
    opfx.declare(more)
    return helpers.run_passes(ir.Module.parse(text), passes)


@pytest.fixture(params=["opfx", "plugin"])
def after(request, write):
    """after(passes, text, more declarations) gives the module."""

    def with_plugin(passes, text, more=""):
        attach = f"opfx-attach{{file={write('my.opfx', DESCRIPTION)},{write('more.opfx', more)}}}"
        done = helpers.run(*test_plugin.command(f"{attach},{passes}"), input=text)
        return with_opfx("", done.stdout, more)

    return with_opfx if request.param == "opfx" else with_plugin


# Loops

SQUARE = op("square", "%x", results="%v") + op("print", "%v")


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


# Calls

ADD = "%s = arith.addi %x, %y : i32\n"
NATIVE_CALL = "%r = func.call @g(%x, %y, %c) : (i32, i32, i1) -> i32\n"
FORK = op("cond_br", "%c", middle="[^a, ^b] <{operandSegmentSizes = array<i32: 1, 0, 0>}>")
TWO_WAYS = f"""{FORK}
  ^a: {op("print", "%x")} {op("return", "%x")}
  ^b: {op("return", "%y")}"""


def call(attributes="", name="call"):
    return op(name, "%x", "%y", "%c", results="%r", middle=f"<{{callee = @g}}> {attributes}")


def calling(body, site=None, **callee):
    return function(body, "g", "private", **callee) + function(returning("%r", site or call()))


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


PLAIN = returning("%s", ADD)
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


# Allocations

ALLOCA = op("alloca", results="%p")
STORE = op("store", "%x", "%p")
LOAD = op("load", "%p", results="%v")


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

NUMBERS = "%one = arith.constant 1 : i32\n%two = arith.constant 2 : i32\n"
ONE, TWO = op("yield", "%one"), op("yield", "%two")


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


# Providers

ALL_PASSES = f"inline,symbol-dce,mem2reg,sccp,{LICM}"
WHOLE = function(returning("%v", ALLOCA, STORE, LOAD), "g", "private") + function(
    returning(
        "%k",
        NUMBERS,
        call(),
        loop(op("square", "%r", results="%s") + op("print", "%s")),
        when(TWO, TWO, results="%k"),
    )
)
PROVIDERS = {
    "my.func": (ir.FunctionOpInterface, lambda op: ir.Function()),
    "my.call": (ir.CallOpInterface, lambda op: ir.Call(op.attributes["callee"], range(3))),
    "my.loop": (ir.LoopOpInterface, lambda op: ir.Loop()),
    "my.if": (ir.BranchOpInterface, lambda op: ir.Branch(condition=0, yields=True)),
    "my.return": (
        ir.TerminatorOpInterface,
        lambda op: ir.Terminator(ir.Destination.Caller),
    ),
    "my.load": (ir.AccessOpInterface, lambda op: ir.Load(0)),
}


def declare_the_rest():
    opfx.declare(
        "\n".join(
            line for line in DESCRIPTION.splitlines() if re.split("[ (]", line)[0] not in PROVIDERS
        )
    )


def achievements(module):
    return {
        "inlined": count_ops(module, "my.call") == 0,
        "promoted": count_ops(module, "my.load") == 0,
        "hoisted": count_ops(module, "my.square", inside="my.loop") == 0,
        "propagated": returned(module) == 2,
    }


@pytest.mark.parametrize("cache", [False, True])
def test_python_providers_are_obeyed(cache):
    declare_the_rest()
    for name, (interface, answer) in PROVIDERS.items():
        helpers.provide(interface, name, answer, cache=cache)
    assert all(achievements(helpers.run_passes(ir.Module.parse(WHOLE), ALL_PASSES)).values())


@pytest.mark.parametrize("mishap", ["none", "unknown", "detached"])
@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("my.func", "inlined"),
        ("my.call", "inlined"),
        ("my.loop", "hoisted"),
        ("my.if", "propagated"),
        ("my.load", "promoted"),
    ],
)
def test_without_an_answer_nothing_is_assumed(name, lost, mishap):
    declare_the_rest()
    for other, (interface, answer) in PROVIDERS.items():
        helpers.provide(interface, other, answer)
    interface = PROVIDERS[name][0]
    if mishap == "detached":
        interface.detach(name)
    else:
        helpers.provide(interface, name, lambda op: opfx.UNKNOWN if mishap == "unknown" else None)
    assert not achievements(helpers.run_passes(ir.Module.parse(WHOLE), ALL_PASSES))[lost]


def test_a_provider_may_fail_at_any_question():
    left = 0

    def failing(answer):
        def method(op):
            nonlocal left
            left -= 1
            return answer(op) if left else 1 / 0

        return method

    declare_the_rest()
    for name, (interface, answer) in PROVIDERS.items():
        helpers.provide(interface, name, failing(answer))
    text = WHOLE.replace('"f"', '"main"')
    expected = described.Interpreter(ir.Module.parse(text))
    result = expected.call("main", [3, 2, 0])
    ir.Context.current.enable_multithreading(False)
    for count in range(1, 1000):
        module, left = ir.Module.parse(text), count
        try:
            helpers.run_passes(module, ALL_PASSES)
            break
        except ZeroDivisionError:
            module.operation.verify()
        got = described.Interpreter(module)
        assert (got.call("main", [3, 2, 0]), got.output) == (result, expected.output)
    assert left > 0
    assert count > 10


C_PROVIDERS = """
#include <mlir-c/Opfx/Loop.h>
static void loop(MlirOperation op, OpfxLoopCallback answer, void *to, void *unused) {
  answer(&(OpfxLoop){.size = sizeof(OpfxLoop)}, to);
}
MlirLogicalResult opfxInit(MlirContext context) {
  return opfxLoopAttach(context, mlirStringRefCreateFromCString("my.repeat"),
                        (OpfxLoopCallbacks){.getLoop = loop}, NULL);
}
"""


def test_a_c_provider_is_obeyed(write, tmp_path):
    opfx.load(
        helpers.compile_c(write("loop.c", C_PROVIDERS), tmp_path / "loop.so", "-shared", "-fPIC")
    )
    module = with_opfx(LICM, function(returning("%x", loop(SQUARE, "repeat"))))
    assert find_op(module, "my.square").parent.name == "my.func"


def test_irdl_ops_are_obeyed():
    definitions = (
        "irdl.operation @call { %t = irdl.any\n irdl.operands(a: %t)\n irdl.results(r: %t) }"
    )
    if helpers.MLIR_MAJOR < 20:
        definitions = re.sub(r"\w: ", "", definitions)
    opfx.load_irdl(ir.Module.parse(helpers.IRDL.replace("{", "{ " + definitions, 1)))
    text = """func.func private @g(%x: i32) -> i32 {
      %r = "calc.neg"(%x) : (i32) -> i32
      return %r : i32
    }""" + function(returning("%r", '%r = "calc.call"(%x) : (i32) -> i32\n'))
    module = with_opfx("inline", text, "calc.neg : pure\ncalc.call : call @g")
    assert returned(module) == "calc.neg"
    assert ir.Module.parse(module.operation.get_asm(binary=True)).operation.verify()


def test_a_native_model_stays():
    text = (
        f"func.func @f(%x: i32) {{ scf.for %i = %x to %x step %x : i32 {{ {SQUARE} }}\n return }}"
    )
    for line in ["scf.for when .other : loop, override", "scf.for : recursive"]:
        assert find_op(with_opfx(LICM, text, line), "my.square").parent.name == "func.func"


def test_a_native_op_gains_a_model_that_it_lacks():
    text = f"func.func @f(%x: i32) {{ scf.execute_region {{ {SQUARE} scf.yield }}\n return }}"
    module = with_opfx(LICM, text, "dialect scf\nscf.execute_region : loop")
    assert find_op(module, "my.square").parent.name == "func.func"


@pytest.mark.parametrize(
    "text",
    [
        'func.func @f() { "my.op"() : () -> () }',
        'func.func @f() { "my.op"()[^next] : () -> ()\n ^next: return }',
        '"my.op"() ({ func.func @f() { return } }) : () -> ()',
        '"my.op"() ({ %a = "my.a"(%b) : (i1) -> i1\n %b = "my.a"(%a) : (i1) -> i1 }) : () -> ()',
    ],
)
def test_an_interface_of_ones_own_changes_nothing(text):
    class Cost(opfx.Interface, name="models.Cost"):
        @staticmethod
        def cost(op) -> int: ...

    before = ir.Module.parse(text)
    Cost.attach("my.op", target={"cost": lambda op: 3})
    for module in (before, ir.Module.parse(text)):
        helpers.run_passes(module, "opfx-optimize,canonicalize")
        assert Cost.cost(find_op(module, "my.op")) == 3


# Random programs

PIPELINES = [
    "canonicalize",
    "cse",
    "sccp",
    "inline",
    "symbol-dce",
    "mem2reg",
    LICM,
    "control-flow-sink",
    "remove-dead-values",
    f"{ALL_PASSES},canonicalize,cse,sroa",
]


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 120), marks=pytest.mark.slow)])
@pytest.mark.parametrize("passes", PIPELINES)
def test_a_program_behaves_as_before(passes, seeds):
    opfx.declare(DESCRIPTION)
    for seed in seeds:
        module = ir.Module.parse(described.program(seed))
        before = described.behaviour(module)
        assert described.behaviour(helpers.run_passes(module, passes)) == before, seed
