"""Each finding of `check`, with near misses, and correct IR that has none."""

import itertools
import sys
from pathlib import Path

import cases
import opfx
import pytest
from helpers import CASES, ROOT
from opfx import ir
from opfx.reports import FINDINGS
from reporting import function, parse

sys.path.insert(0, str(ROOT / "tests"))
from differential import modules, programs
from differential.check import DECLARATIONS as OF_PROGRAMS
from differential.passes import described_context

MAKE = '%t = "d.op"(%m) : (!m) -> !m'
USE = '"d.op"(%m) : (!m) -> ()'
HANDLE = '%h = "d.op"({}) : ({}) -> !d.h; "my.poke"(%h, %x) : (!d.h, i32) -> ()'
REGION = '%r = "d.op"(%m) ({{; {}; "my.yield"() : () -> (); }}) : (!m) -> i32'

# The finding, the IR, a declaration that earns it, and those that do not.
DECLARATIONS = [
    ("pure-returns-buffer", MAKE, "pure", ["pure, view r of a", "allocate r", "unknown"]),
    ("pure-returns-buffer", MAKE, "none", ["read a"]),
    ("pure-returns-buffer", HANDLE.format("%x", "i32"), "pure", ["allocate r"]),
    ("allocate-without-target", MAKE, "allocate", ["allocate r"]),
    ("always-dead", USE, "pure", ["write a", "free a", "sync workgroup"]),
    ("always-dead", USE, "read a", ["read a, write io"]),
    ("hidden-region-effects", REGION.format("fill %m"), "read a", ["recursive", "write a"]),
    ("hidden-region-effects", REGION.format("fill %n"), "write a", ["write"]),
    ("hidden-region-effects", REGION.format("log"), "pure", ["read, write"]),
    ("hidden-region-effects", REGION.format("barrier"), "read, write", ["sync workgroup"]),
    ("speculatable-write", USE, "write a, speculatable", ["write a"]),
    ("speculatable-write", MAKE, "free a, speculatable", ["read a, speculatable"]),
]  # fmt: skip


def check(body, declarations="", **options):
    findings = opfx.check(parse(function(body), declarations), **options)
    return [(finding.name, finding.place.line) for finding in findings]


def declare(body, clauses):
    return f"state io\nd.op(a){' -> r' if body.startswith('%') else ''} : {clauses}"


@pytest.mark.parametrize("finding, body, wrong, rights", DECLARATIONS)
def test_a_wrong_declaration(finding, body, wrong, rights):
    [found] = opfx.check(parse(function(body), declare(body, wrong)))
    assert (found.name, found.op_name, found.place.line) == (finding, "d.op", 2)
    assert found.notes[-1].place[:2] == ("more.opfx", 2)
    assert check(body, declare(body, wrong), disable=[finding]) == []
    for right in rights:
        assert check(body, declare(body, right)) == [], right


def test_what_only_looks_like_a_wrong_declaration():
    assert check(HANDLE.format("%m", "!m"), "d.op : pure") == []
    assert check(REGION.format("%t = alloc; fill %t; %a = sum %t; free %t"), "d.op : pure") == []
    assert (
        check('"my.scope"() ({; "d.end"() : () -> (); }) : () -> ()', "d.end : pure, terminator")
        == []
    )


def test_a_view_of_an_attribute_that_is_no_symbol():
    body = '%t = "d.op"() {name = "g"} : () -> !m'
    [found] = opfx.check(parse(function(body), "d.op -> r : pure, view r of .name"))
    assert found.name == "pure-returns-buffer"
    assert "must be a symbol" in found.notes[-1].message


def twice(between, result="i32"):
    op = f'"d.op"(%m) : (!m) -> {result}'
    return f"%a = {op}; {between}; %b = {op}"


def test_a_pure_op_that_is_repeated_after_a_write():
    [found] = opfx.check(parse(function(twice("fill %m")), "d.op(a) -> r : pure"))
    assert (found.name, found.place.line, found.notes[0].place.line) == ("pure-reads-buffer", 4, 3)
    for body in twice("%v = view %m; loop {; fill %v; }"), twice("fill %m", "tensor<8xi32>"):
        assert [name for name, _ in check(body, "d.op : none")] == ["pure-reads-buffer"]


@pytest.mark.parametrize(
    "body, clauses",
    [
        (twice("fill %m"), "read a"),
        (twice("fill %m"), "pure, inspects a"),
        (twice("fill %m", "!m"), "pure, view r of a"),
        (twice("fill %m", "index"), "pure"),
        (twice("fill %m", "i64"), "pure"),
        (twice("fill %n; log"), "pure"),
        ("fill %m; " + twice("print %x"), "pure"),
        (twice("if {; fill %m; } else {") + "; }", "pure"),
    ],
)
def test_a_repeated_op_that_is_fine(body, clauses):
    assert check(body, f"d.op(a) -> r : {clauses}") == []


@pytest.mark.parametrize(
    "body, line, wrong, right",
    [
        ("%a = memref.load %m[%i] : !m", "memref.load(m, i...)", "pure", "read m"),
        ("memref.copy %m, %n : !m to !m", "memref.copy(a, b)", "read a, write a", "read, write b"),
        ("memref.dealloc %m : !m", "memref.dealloc(m)", "write m", "free"),
        ("%a = arith.divsi %x, %y : i32", "arith.divsi", "pure", "none"),
        ('cf.assert %c, "no"', "cf.assert", "allocate", "write io"),
    ],
)
def test_an_override_that_claims_less_than_the_native_model(body, line, wrong, right):
    assert ("less-than-native", 2) in check(body, f"{line} : {wrong}, override")
    assert check(body, f"{line} : {right}, override") == []


def test_a_loop_that_is_only_recursive():
    counted = '"d.op"(%i, %j) ({; ^b(%k: index):; fill %m; }) : (index, index) -> ()'
    carried = '%r = "d.op"(%i, %x) ({; ^b(%v: i32):; "my.yield"(%v) : (i32) -> (); }) : '
    for body in counted, carried + "(index, i32) -> i32":
        assert check(body, "d.op : recursive") == [("undescribed-loop", 2)]
        for right in "loop", "once", "recursive, finite", "unknown":
            assert check(body, f"d.op : {right}") == []
    assert check(counted.replace("%k: index", ""), "d.op : recursive") == []


def test_an_early_exit_that_is_only_a_terminator():
    def exits(name, clauses):
        end = f'"{name}"() : () -> ()'
        text = f"""func.func @f(%c: i1) {{
          "d.if"(%c) ({{ {end} }}, {{ "my.yield"() : () -> () }}) : (i1) -> ()
          "d.return"() : () -> () }}"""
        described = f"d.if(c) : recursive\nd.return : pure, {clauses}\nd.break : pure, {clauses}"
        return [(found.name, found.place.line) for found in opfx.check(parse(text, described))]

    assert exits("d.return", "terminator") == [("undescribed-exit", 2)]
    assert exits("d.break", "terminator") == [("undescribed-exit", 2)]
    assert exits("d.return", "exits function") == []
    assert exits("my.yield", "terminator") == []


def test_one_mistake_is_reported_once():
    assert check(f"{USE}; {USE}", "d.op : pure") == [("always-dead", 2)]


def test_a_misspelt_name():
    op = '"d.gather"(%m) : (!m) -> ()'
    [found] = opfx.check(parse(function(op), "d.gahter(a) : write a"))
    assert found.name == "misspelt-name"
    assert "'d.gather'" in found.message and "'d.gahter'" in found.message
    assert check(op, "d.scatter(a) : write a") == []
    assert check(op, "d.gahter(a) : write a\nd.gather(a) : write a") == []
    assert check(f"{op}; {op.replace('gather', 'gathers')}", "d.gathers(a) : write a") == []
    assert check('"my.log"() : () -> ()') == []


@pytest.mark.parametrize(
    "attribute, line, wrong, right",
    [
        ("is_volatile", "d.op(a) when .{} : unknown\nd.op(a) : write a", "volatile", "is_volatile"),
        ("weak", "d.op(a) when .{} : unknown\nd.op(a) : write a", "waek", "atomic"),
        ("callee = @f", "d.op(a) : call .{}", "name", "callee"),
    ],
)
def test_a_misspelt_attribute(attribute, line, wrong, right):
    op = f'"d.op"(%m) {{{attribute}}} : (!m) -> ()'
    [found] = opfx.check(parse(function(op), "\n" + line.format(wrong)))
    assert (found.name, found.place.line, found.notes[0].place.line) == ("misspelt-name", 2, 2)
    assert f"'{wrong}'" in found.message and f"'{attribute.split()[0]}'" in found.message
    assert check(op, line.format(right)) == []


@pytest.mark.parametrize("wrong", ["scf.iff", "d.iff"])
def test_a_misspelt_guard(wrong):
    loop = '"d.loop"() ({; fill %m; "my.yield"() : () -> (); }) : () -> ()'
    lines = "dialect d : guard {} with scf.yield\nd.loop : loop\nd.if(c) : branch on c"
    [found] = opfx.check(parse(function(loop), lines.format(wrong)))
    assert found.name == "misspelt-name" and f"'{wrong}'" in found.message
    assert check(loop, lines.format(wrong[:-1])) == []


def test_signatures_that_do_not_fit_do_not_hide_other_findings():
    body = '%a = "my.sum"(%m, %n) : (!m, !m) -> i32; print %a; '
    body += '"my.free"() : () -> (); free %m; fill %m'
    assert check(body) == [
        ("signature-mismatch", 2),
        ("signature-mismatch", 4),
        ("use-after-free", 6),
    ]
    assert check("%a = sum %m") == []
    assert check(REGION.format("log"), "d.op(a, b) : recursive") == [("signature-mismatch", 2)]
    assert check('cf.assert %c, "no"', "cf.assert(a, b) : write, override") == [
        ("signature-mismatch", 2)
    ]
    with pytest.raises(ir.MLIRError, match="arith.addi"):
        check('"my.free"() : () -> (); "arith.addi"() : () -> ()')


@pytest.mark.parametrize(
    "answers, found",
    [
        (itertools.cycle(["Read", "Write"]), True),
        (itertools.chain(["Read"], itertools.repeat("Write")), True),
        (itertools.chain(["Write"] * 4, itertools.repeat("Free")), True),
        (itertools.repeat("Write"), False),
    ],
)
def test_a_callback_that_changes_its_mind(context, answers, found):
    order = itertools.cycle([1, -1])

    class Moody(ir.MemoryEffectsOpInterface):
        @staticmethod
        def get_effects(op):
            effects = [getattr(ir.MemoryEffect, next(answers)), ir.MemoryEffect.Write]
            return [ir.MemoryEffectInstance(effect) for effect in effects[:: next(order)]]

    Moody.attach("other.log")
    findings = opfx.check(ir.Module.parse(function("log; log")))
    assert [(f.name, "Moody" in f.message) for f in findings] == [("unstable-answer", True)] * found


DIAMOND = "cf.cond_br %c, ^a, ^b; ^a:; {}; cf.br ^d; ^b:; {}; cf.br ^d; ^d:; fill %m"
WHILE = "scf.while : () -> () {{; {}; scf.condition(%c); }} do {{; {}; scf.yield; }}"

LIFETIMES = [
    ("free %m; fill %m", [("use-after-free", 3)]),
    ("fill %m; free %m", []),
    ("free %m; fill %n", []),
    ("free %m; free %m", [("double-free", 3)]),
    ("free %m; free %n", []),
    ("%v = view %m; free %m; %a = sum %v", [("use-after-free", 4)]),
    ("free %m; %v = view %m; pass %m", []),
    ("free %m; if {; fill %m; }", [("use-after-free", 4)]),
    ("if {; free %m; }; fill %m", []),
    ("if {; free %m; } else {; free %m; }; fill %m", [("use-after-free", 7)]),
    ("if {; free %m; } else {; fill %m; free %m; }", []),
    (DIAMOND.format("free %m", "free %m"), [("use-after-free", 10)]),
    (DIAMOND.format("free %m", "fill %m"), []),
    ("loop {; free %m; }", [("double-free", 3)]),
    ("scf.for %k = %c0 to %c1 step %c1 {; free %m; }; fill %m", [("use-after-free", 5)]),
    ("maybe_loop {; free %m; }; fill %m", []),
    ("loop {; if {; free %m; }; }", []),
    ("loop {; %t = alloc; fill %t; free %t; }", []),
    ("cf.br ^a; ^a:; %t = alloc; fill %t; free %t; cf.cond_br %c, ^a, ^b; ^b:", []),
    (WHILE.format("free %m", "fill %m"), [("use-after-free", 6)]),
    (WHILE.format("fill %m", "free %m") + "; fill %m", []),
    ('"other.task"() ({; free %m; }) : () -> (); fill %m', []),
    ("memref.dealloc %m : !m; %a = memref.load %m[%i] : !m", [("use-after-free", 3)]),
    ("%r = memref.realloc %m : !m to memref<9xi32>; memref.dealloc %r : memref<9xi32>", []),
    ('free %m; "d.renew"(%m) : (!m) -> (); fill %m; free %m', []),
]


@pytest.mark.parametrize("body, findings", LIFETIMES)
def test_lifetimes(body, findings):
    assert check(body, "d.renew(a) : allocate a") == findings


UPSTREAM = """
#id = affine_map<(d0) -> (d0)>
func.func private @use(memref<8xf32>)
func.func @f(%t: tensor<8xf32>, %x: f32, %c: i1, %i: index, %p: !llvm.ptr) -> tensor<8xf32> {
  %a = memref.alloc() : memref<8xf32>
  %b = memref.alloca() : memref<8xf32>
  %s = arith.select %c, %a, %b : memref<8xf32>
  %u = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<8xf32>
  linalg.fill ins(%x : f32) outs(%a : memref<8xf32>)
  linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%a : memref<8xf32>) outs(%b : memref<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %e = math.exp %in : f32
    linalg.yield %e : f32
  }
  affine.for %k = 0 to 8 {
    %v = affine.load %s[%k] : memref<8xf32>
    affine.store %v, %u[%k] : memref<8xf32>
  }
  scf.forall (%k) in (8) {
    memref.store %x, %a[%k] : memref<8xf32>
  }
  %w = vector.load %a[%i] : memref<8xf32>, vector<4xf32>
  vector.print %w : vector<4xf32>
  %token = async.execute {
    func.call @use(%a) : (memref<8xf32>) -> ()
    async.yield
  }
  async.await %token : !async.token
  %g = gpu.alloc() : memref<8xf32>
  gpu.memcpy %g, %a : memref<8xf32>, memref<8xf32>
  gpu.barrier
  gpu.dealloc %g : memref<8xf32>
  omp.parallel {
    llvm.store %x, %p : f32, !llvm.ptr
    omp.terminator
  }
  %d = bufferization.clone %a : memref<8xf32> to memref<8xf32>
  bufferization.dealloc (%d : memref<8xf32>) if (%c)
  %not = arith.cmpf olt, %x, %x : f32
  bufferization.dealloc (%d : memref<8xf32>) if (%not)
  cf.assert %c, "no"
  memref.dealloc %a : memref<8xf32>
  %r = tensor.insert %x into %t[%i] : tensor<8xf32>
  return %r : tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !transform.any_op {transform.consumed}) {
    transform.loop.unroll %h {factor = 2} : !transform.any_op
    transform.yield
  }
}
"""


def test_correct_ir_has_no_findings():
    texts = [UPSTREAM]
    for name in "memory-wins.mlir", "memory-traps.mlir", "stock-passes.mlir":
        texts += [case.text for case in cases.load(CASES / name)]
    assert [str(finding) for text in texts for finding in opfx.check(parse(text))] == []


def test_the_programs_of_the_differential_test_have_no_findings():
    context = described_context(modules.DECLARATIONS)
    texts = [modules.Module(seed).text() for seed in range(60)]
    assert [str(f) for text in texts for f in opfx.check(ir.Module.parse(text, context))] == []
    text = programs.module([programs.function(seed, True) for seed in range(100)])
    findings = opfx.check(ir.Module.parse(text, described_context(OF_PROGRAMS)))
    # That description withholds on purpose which buffer this op returns.
    assert [str(found) for found in findings if found.op_name != "my.either"] == []


def test_every_finding_is_tested_and_documented():
    named = {row[0] for row in DECLARATIONS} | {name for _, row in LIFETIMES for name, _ in row}
    others = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    assert [name for name in set(FINDINGS) - named if f'"{name}"' not in others] == []
    page = (ROOT / "docs" / "reports.md").read_text()
    assert [name for name in FINDINGS if f"| `{name}` |" not in page] == []
    with pytest.raises(ValueError, match="no finding is called 'typo'"):
        check("log", disable=["typo"])
