"""Each reason of `explain`, with a near miss that gets no such remark."""

import cases
import opfx
import pytest
from helpers import CASES, ROOT, find_op
from opfx import ir
from reporting import function, parse

KERNEL = "attributes {gpu.kernel}"
SHUFFLE = '"my.shuffle"(%x) : (i32) -> i32'
DIVIDE = '"my.div"(%x, %x) : (i32, i32) -> i32'
TWICE = "%a = sum %m; {}; %b = sum %m; print %a; print %b"
IN_REGION = '%a = sum %m; print %a; "{}"() ({{; %b = sum %m; print %b; }}) : () -> ()'
CYCLE = 'cf.br ^head; ^head:; %go = "my.coin"() : () -> i1; cf.cond_br %go, ^body, ^end; ^body:'
TWO_WAYS_IN = (
    'print %x; print %y; "other.fork"()[^head, ^head] : () -> (); ^head:; '
    "%a = arith.addi %x, %y : i32; print %a; cf.cond_br %c, ^head, ^end; ^end:"
)
REPEAT = (
    '"my.counted"() ({; %b = sum %z; %a = arith.index_cast %b : i32 to index; store %m[%i]; '
    'fill %z; "my.yield"() : () -> (); }) : () -> (); print %x'
)
GET = '"my.get"(%m, %i) : (!m, index) -> i32'
SET = '"my.set"(%x, %m, %i) : (i32, !m, index) -> ()'
BREAK = (
    '"my.forever"() ({; store %m[%i]; "my.maybe"() ({; "my.leave"() : () -> (); }) : () -> (); '
    'put %m[%i]; "my.yield"() : () -> (); }) : () -> ()'
)
MORE = """
my.forever : loop
my.counted : loop, finite
my.coin() -> v : allocate v
my.get(m, i) -> v : read m
my.set(v, m, i) : write m
my.tile(n) : write io, dynamic n
my.maybe : branch
my.leave : pure, exits loop
my.mask : recursive, sealed
"""
SPIN = " func.func @spin() { cf.br ^again ^again: cf.br ^again }"

# The reason; the IR, with the lines of the remark and of its first note; the near miss.
REASONS = [
    ("unknown-effects", "loop {; %a = sum %m; print %a; log; }", 3, 5, ("log", "print %x")),
    ("unknown-effects", TWICE.format("log"), 4, 3, ("log", "print %x")),
    ("unknown-effects", "store %m[%i]; log; store %m[%i]", 2, 3, ("log", "print %x")),
    ("unknown-effects", "store %m[%i]; barrier; log", 3, 4, ("log", "%a = sum %z")),
    ("may-alias", TWICE.format("fill %n"), 4, 3, ("%n", "%z")),
    ("untargeted-effect", TWICE.format("flush"), 4, 3, ("flush", "print %x")),
    ("written", TWICE.format("fill %m"), 4, 3, ("fill %m", "fill %z")),
    ("written", "store %m[%c0]; store %m[%j]; %a = load %m[%c0]; print %a", 4, 3, ("%j", "%c1")),
    ("read", "store %m[%i]; %a = sum %m; print %a; put %m[%i]", 2, 3, ("sum %m", "sum %z")),
    ("freed", TWICE.format("free %m"), 4, 3, ("free %m", "free %z")),
    ("sync", TWICE.format("fill %z; barrier; fill %z"), 6, 4, ("barrier", "print %x")),
    ("not-sequential", IN_REGION.format("other.task"), 5, 4, ("other.task", "my.scope")),
    ("graph-region", IN_REGION.format("my.netlist"), 5, 4, ("my.netlist", "my.scope")),
    ("convergent", f"loop {{; %a = {SHUFFLE}; print %a; }}", 3, 3, (SHUFFLE, DIVIDE)),
    ("loop-may-not-run", f"{CYCLE}; %a = sum %m; print %a; cf.br ^head; ^end:", 7, 5,
     ('"my.coin"() : () -> i1', "arith.cmpi slt, %i, %j : index")),
    ("no-preheader", TWO_WAYS_IN, 6, 6, ('"other.fork"()[^head, ^head] : () -> ()', "cf.br ^head")),
    ("may-not-return", "store %m[%i]; func.call @spin() : () -> (); put %m[%i]", 2, 3,
     ("func.call @spin() : () -> ()", "print %x")),
    ("not-always-stored", "loop {; if {; store %m[%i]; }; }", 4, 2, ("%m[%i]", "%m[%k]")),
    ("cannot-carry", REPEAT, 5, 2, ("%m[%i]", "%m[%a]")),
    ("may-not-end", "scf.while : () -> () {; store %m[%i]; scf.condition(%c) } do { scf.yield }",
     3, 2, ("store %m[%i]", "print %x")),
    ("exits", "cf.br ^head; ^head:; store %m[%i]; cf.br ^head; ^end:", 4, 4,
     ("cf.br ^head; ^end", "cf.cond_br %c, ^head, ^end; ^end")),
    ("may-not-be-reached", f"loop {{; print %x; %a = {DIVIDE}; print %a; }}", 4, 3,
     ("print %x", "fill %m")),
    ("may-not-be-reached", f"loop {{; if {{; %a = {DIVIDE}; print %a; }}; }}", 4, 3,
     ("if {", "scf.for %l = %c0 to %c8 step %c1 {")),
    ("not-directly-in-loop",
     f'loop {{; "my.scope"() ({{; %a = {DIVIDE}; print %a; }}) : () -> (); }}',
     4, 3, (DIVIDE, "arith.index_cast %k : index to i32")),
    ("visible-outside", "store %m[%i]; if {; put %m[%i]; }", 2, 1,
     ("}", "} else {; put %m[%i]; }")),
    ("may-be-loop", f'"my.scope"() ({{; %a = {DIVIDE}; print %a; }}) : () -> ()', 3, 2,
     ("my.scope", "my.forever")),
    ("may-be-loop", '"other.task"() ({; if {; %a = sum %m; print %a; }; }) : () -> ()', 4, 2,
     ("print %a", "print %a; fill %m")),
    ("inexact-access", f"store %m[%i]; %a = {GET}; print %a", 3, 3,
     ("store %m[%i]", "store %m[%j]")),
    ("inexact-access", f"{SET}; %a = load %m[%i]; print %a", 3, 2, ("my.set", "my.store")),
    ("pinned", f'%v = arith.constant 3 : i32; {SET.replace("set", "store").replace("%x", "%v")}; '
     '%a = load %m[%i]; "my.tile"(%a) : (i32) -> ()', 4, 5, ("my.tile", "my.print")),
    ("early-exit", BREAK, 3, 5, ("my.leave", "my.yield")),
    ("escapes", "%t = alloc; fill %t; pass %t", 2, 4, ("pass %t", "pass %m")),
    ("orders-accesses", "fill %m; barrier; %a = sum %m; print %a", 3, 2, ("sum %m", "sum %z")),
]  # fmt: skip


def explain(body, **options):
    return opfx.explain(parse(function(body, KERNEL) + SPIN, MORE), **options)


def summary(remarks):
    return [(remark.name, remark.place.line) for remark in remarks]


@pytest.mark.parametrize("reason, body, line, blocker, change", REASONS)
def test_reason(reason, body, line, blocker, change):
    [remark] = [remark for remark in explain(body) if remark.name == reason]
    assert (remark.place.line, remark.notes[0].place.line) == (line, blocker)
    assert reason not in [remark.name for remark in explain(body.replace(*change))]


def test_a_loop_with_no_bounds_is_told_what_a_guard_needs():
    body = f'"my.counted"() ({{; %a = {DIVIDE}; print %a; "my.yield"() : () -> (); }}) : () -> ()'
    [remark] = explain(body)
    assert remark.name == "loop-may-not-run"
    assert "needs bounds and a `guard` op" in remark.notes[0].message


def test_an_operand_that_would_leave_too_does_not_hide_a_possible_loop():
    constant = "%k = arith.constant 3 : index"
    body = f'"other.task"() ({{; {constant}; %a = load %m[%k]; print %a; }}) : () -> ()'
    assert ("may-be-loop", 4) in summary(explain(body))


def test_an_attribute_that_keeps_two_fields_together_is_named():
    field = '%{0} = "d.field"(%m) {{name = "{0}", index = {1}}} : (!m) -> !m'
    fields = f"{field.format('p', 0)}; {field.format('q', 1)}"
    text = function(f"{fields}; store %p[%i]; put %q[%i]; %a = load %p[%i]; print %a")
    line = "d.field(p) -> q : pure, view q of p[.index]"
    [remark] = opfx.explain(parse(text, line))
    assert "`ignore .name`" in remark.notes[0].message
    assert opfx.explain(parse(text, line + ", ignore .name")) == []


@pytest.mark.parametrize(
    "mark", ["<{{sym_name = 'k', {}}}> {}", "<{{sym_name = 'k'}}> {1} {{{0}}}"]
)
def test_a_described_function_is_a_kernel_by_a_property_or_an_attribute(mark):
    def remarks(name):
        body = '({ "my.barrier"() : () -> () "d.return"() : () -> () })'
        text = f'"d.func"() {mark.format(name, body)} : () -> ()'.replace("'", '"')
        return opfx.explain(parse(text, "d.func : function\nd.return : pure, exits function"))

    assert [remark.name for remark in remarks("other")] == ["orders-accesses"]
    assert remarks("gpu.kernel") == []


def test_a_search_that_is_cut_short_says_so():
    def remarks(count):
        operands, types = ", ".join(["%m"] * count), ", ".join(["!m"] * count)
        read = f'"wide.sum"({operands}) : ({types}) -> i32'
        text = function(f"%a = {read}; fill %z; %b = {read}; print %a; print %b")
        return summary(opfx.explain(parse(text, "wide.sum(mem...) -> v : read mem")))

    assert remarks(300) == [("too-complex", 4)]
    assert remarks(3) == []


def test_the_manual_lists_every_reason():
    page = (ROOT / "docs" / "reports.md").read_text()
    assert [row[0] for row in REASONS if f"`{row[0]}`" not in page] == []


@pytest.mark.parametrize(
    "body",
    [
        "%t = alloc; store %t[%i]; %a = sum %t; print %a; free %t",
        "loop {; %a = load %m[%k]; print %a; log; }",
        "loop {; log; fill %m; }",
        "if {; store %m[%i]; log; } else {; store %m[%i]; }",
        "cf.cond_br %c, ^a, ^b; ^a:; store %m[%i]; return; ^b:; store %m[%i]",
        "loop {; if {; %a = arith.constant 7 : i32; print %a; }; }",
        "%a = load %m[%i]; log; %b = load %m[%j]; print %a; print %b",
        'loop {; %a = "my.peek"(%m) <{volatile}> : (!m) -> i32; }',
        'loop {; %a = "my.rand"() : () -> i32; print %a; }',
    ],
)
def test_what_could_not_go_gets_no_remark(body):
    assert explain(body) == []


def test_a_returned_buffer_gets_no_remark():
    text = """func.func @f(%x: i32) -> memref<i32> {
      %t = memref.alloc() : memref<i32>
      memref.store %x, %t[] : memref<i32>
      return %t : memref<i32>
    }"""
    assert opfx.explain(parse(text)) == []


def test_an_undescribed_op_that_is_unused_repeated_or_invariant():
    op = '"other.f"(%x) : (i32) -> i32'
    assert "nothing uses it" in explain(f"%a = {op}")[0].message
    assert "not merged" in explain(f"%a = {op}; %b = {op}; print %a; print %b")[0].message
    assert "stays in the loop" in explain(f"loop {{; %a = {op}; print %a; }}")[0].message
    assert explain(f"if {{; %a = {op}; print %a; }}; %b = {op}; print %b") == []


def test_remarks_use_the_names_in_the_source_and_give_the_fix():
    [remark] = explain(TWICE.format("fill %n"))
    assert remark.message.endswith("'my.fill' at line 3 writes %n, which may alias %m")
    assert "mark %n with {llvm.noalias}" in remark.notes[0].message
    three = '%p, %q:2 = "other.three"() : () -> (!m, !m, !m)'
    for name in "%p", "%q#0", "%q#1":
        fill = f'"my.fill"(%x, {name}) : (i32, !m) -> ()'
        [remark] = explain(f"{three}; " + TWICE.format(fill))
        assert f"writes {name}," in remark.message
        assert "give 'other.three' an `allocate` or a `view`" in remark.notes[0].message


def test_an_escape_is_pointed_out():
    remarks = explain("%t = alloc; pass %t; " + TWICE.format("log").replace("%m", "%t"))
    assert [note.place.line for note in remarks[0].notes] == [5, 3]


def test_without_a_source_values_are_described():
    text = function(TWICE.format("fill %n")).replace("%n: !m", "%n: !m loc(unknown)")
    assert "writes argument 1," in opfx.explain(parse(text))[0].message


def test_a_line_gets_an_answer_whatever_became_of_its_op():
    body = "loop {; %a = sum %m; %b = sum %m; %d = load %m[%k]; print %a; print %b; print %d; }"
    names = [[remark.name for remark in explain(body, line=line)] for line in range(2, 7)]
    assert names == [["needed"], ["hoisted"], ["removed"], ["not-invariant"], ["needed"]]
    assert explain(body, line=99) == []
    with pytest.raises(ValueError, match="at least 1"):
        explain(body, line=0)


def test_a_line_is_needed_only_if_no_description_could_change_that():
    def names(body, line):
        return [remark.name for remark in explain(body, line=line)]

    assert names("log", 2) == ["unknown-effects"]
    assert names(f"store %m[%i]; %a = {GET}; print %a", 3) == ["inexact-access"]
    assert names('"my.mask"() ({; %a = sum %m; fill %m; }) : () -> ()', 3) == ["pinned"]


LOCATED = """func.func @f(%m: memref<i32> loc("k.py":1:1)) -> (i32, i32) {
  %a = memref.load %m[] : memref<i32> loc(#first)
  "other.log"(%a) {at = loc("k.py":9:9), text = "loc("} : (i32) -> () loc("lib/log.py":2:3)
  %b = memref.load %m[] : memref<i32> loc(callsite("src/k.py":3:3 at
    "main.py":7:1))
  return %a, %b : i32, i32
}
#first = loc("src/k.py":4:3)"""


@pytest.mark.parametrize(
    "file, line, expected",
    [
        (None, 4, ["k.mlir:4:8 unknown-effects", "src/k.py:4:3 needed"]),
        ("k.mlir", 4, ["k.mlir:4:8 unknown-effects"]),
        ("k.py", 4, ["src/k.py:4:3 needed"]),
        ("./src/k.py", 3, ["src/k.py:3:3 unknown-effects"]),
        ("c/k.py", 4, []),
        (None, 6, ["k.mlir:6:3 needed"]),
    ],
)
def test_a_line_of_the_input_or_of_a_location(file, line, expected):
    remarks = opfx.explain(parse(LOCATED), line=line, file=file)
    assert [f"{remark.place} {remark.name}" for remark in remarks] == expected


def test_a_line_in_another_file_is_named_with_its_file():
    assert "'other.log' at lib/log.py:2 has" in opfx.explain(parse(LOCATED))[0].message


def test_ir_that_has_changed_is_not_taken_for_its_text():
    module = parse(LOCATED.replace('  "other.log"', '  // "other.log"'))
    opfx.optimize(module)
    assert opfx.explain(module, line=4, file="k.mlir") == []


CALLEES = """
func.func private @absent()
func.func @logs() { "other.log"() : () -> ()
  return }
func.func @waits() { "my.barrier"() : () -> ()
  return }
func.func @fills(%m: !m, %x: i32) { "my.fill"(%x, %m) : (i32, !m) -> ()
  return }"""


@pytest.mark.parametrize(
    "between, reason, words",
    [
        ("func.call @absent() : () -> ()", "unknown-effects", "`when .callee = @absent`"),
        ("func.call @logs() : () -> ()", "unknown-effects", "@logs has 'other.log' at line 9,"),
        ("func.call @waits() : () -> ()", "unknown-effects", "which synchronises"),
        ("func.call @fills(%m, %x) : (!m, i32) -> ()", "written", "its callee may write"),
        ("%s = arith.select %c, %m, %z : !m fill %s", "may-alias", "%s may be %m or %z"),
    ],
)
def test_the_note_says_what_is_in_the_way(between, reason, words):
    [remark] = opfx.explain(parse(function(TWICE.format(between)) + CALLEES))[:1]
    assert remark.name == reason
    assert words in remark.notes[0].message


def test_the_ir_its_views_and_the_statistics_are_left_alone():
    module = parse(function(TWICE.format("fill %z")))
    before, view = str(module), find_op(module, "my.sum")
    for report in opfx.explain, opfx.effects, opfx.effects_template, opfx.check, opfx.graph:
        report(module)
    assert (str(module), view.name) == (before, "my.sum")
    assert "opfx-optimize" not in opfx.statistics(module.context)


def test_a_function_is_explained_with_the_globals_around_it():
    body = "%p = memref.get_global @p : !m; %q = memref.get_global @q : !m; "
    text = function(body + TWICE.format("fill %q").replace("%m", "%p"))
    text += "\nmemref.global @p : !m = dense<0>\n"
    defined = parse(text + "memref.global @q : !m = dense<0>")
    declared = parse(text + "memref.global @q : !m")
    assert opfx.explain(find_op(defined, "func.func")) == []
    assert summary(opfx.explain(find_op(declared, "func.func"))) == [("may-alias", 6)]


def test_remarks_are_about_ops_that_the_passes_leave():
    for name in "memory-wins.mlir", "memory-traps.mlir":
        for case in cases.load(CASES / name):
            module, left = parse(case.text), set()
            remarks = opfx.explain(module)
            opfx.optimize(module)
            module.operation.walk(lambda op, left=left: left.add(str(op.location)) and None)
            places = {f'loc("k.mlir":{r.place.line}:{r.place.column})' for r in remarks}
            assert places <= left, case.name


@pytest.mark.parametrize("report", ["effects", "effects_template", "explain", "check", "graph"])
def test_failures_are_raised(context, report):
    class Broken(ir.MemoryEffectsOpInterface):
        @staticmethod
        def get_effects(op):
            raise KeyError("lost")

    invalid = ir.Module.parse('"arith.addi"() : () -> ()', verify=False)
    with pytest.raises(ir.MLIRError, match="arith.addi"):
        getattr(opfx, report)(invalid)
    module = ir.Module.parse(function("log"))
    Broken.attach("other.log")
    with pytest.raises(KeyError, match="lost"):
        getattr(opfx, report)(module)
