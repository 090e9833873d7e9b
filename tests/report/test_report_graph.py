"""The graph of dependences, and its picture."""

import itertools
import os
import random
import re
import shutil
from xml.etree import ElementTree

import opfx
import pytest
from helpers import ROOT, run_python
from opfx import ir
from reporting import function, parse

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
SHORT = {"read-after-write": "RAW", "write-after-read": "WAR", "write-after-write": "WAW"}
HEAD = "cf.br ^head(%c0 : index); ^head(%k: index):; cf.cond_br %c,"
LATCH = "%next = arith.addi %k, %c1 : index cf.br ^head(%next : index)"


def edges(body):
    """Each as `line>line kind label`, with `>>` if it is carried."""
    graph = opfx.graph(parse(function(body)))
    lines = [node.place.line for node in graph.nodes]
    return sorted(
        f"{lines[e.source]}{'>' * (1 + e.carried)}{lines[e.target]} "
        f"{SHORT.get(e.kind, e.kind)} {e.label}".strip()
        for e in graph.edges
    )


@pytest.mark.parametrize(
    "body, expected",
    [
        ("fill %m; %a = sum %m; fill %m; fill %m", ["2>3 RAW %m", "3>4 WAR %m", "4>5 WAW %m"]),
        ("%a = sum %m; %b = sum %m; fill %z", []),
        ("fill %m; %a = sum %n", ["2>3 RAW %m ~ %n"]),
        ("store %m[%c0]; store %m[%c1]; %a = load %m[%c0]", ["2>4 RAW %m"]),
        ("print %x; fill %m; print %x", ["2>4 WAW io"]),
        ("fill %m; barrier; %a = sum %m", ["2>3 barrier %m", "3>4 barrier %m"]),
        ("%t = alloc; %v = view %t; fill %v; log; free %t", ["2>4 WAW %t", "4>6 WAW %t"]),
        ("if {; fill %m; } else {; fill %m; }; %a = sum %m", ["3>7 RAW %m", "5>7 RAW %m"]),
        ("cf.cond_br %c, ^a, ^b; ^a:; fill %m; cf.br ^d; ^b:; fill %m; cf.br ^d; ^d:; %a = sum %m",
         ["4>10 RAW %m", "7>10 RAW %m"]),
        ("loop {; %a = sum %m; fill %m; }", ["3>4 WAR %m", "4>>3 RAW %m"]),
        ("loop {; scf.for %l = %c0 to %j step %c1 {; %a = sum %m; fill %m; }; }",
         ["4>5 WAR %m", "5>>4 RAW %m"]),
        ("loop {; %t = alloc; fill %t; %a = sum %t; }", ["3>4 WAW %t", "4>5 RAW %t"]),
        ("cf.br ^a; ^a:; %a = sum %m; fill %m; cf.cond_br %c, ^a, ^b; ^b:; %b = sum %m",
         ["4>5 WAR %m", "5>8 RAW %m", "5>>4 RAW %m"]),
        ("loop {; %l = arith.addi %k, %c1 : index; %a = load %m[%k]; store %m[%l]; }",
         ["4>>5 WAR %m", "5>>4 RAW %m"]),
        ("loop {; %a = load %m[%c0]; store %m[%c1]; }", []),
        (f"{HEAD} ^body, ^end; ^body:; fill %m; {LATCH}; ^end:; %a = sum %m", ["6>9 RAW %m"]),
        (f"{HEAD} ^end, ^body; ^body:; fill %m; {LATCH}; ^end:; %a = sum %m", ["6>9 RAW %m"]),
        (f"{HEAD} ^body, ^end; ^body:; store %m[%k]; {LATCH}; ^end:; "
         "%l = arith.subi %k, %c1 : index; %a = load %m[%l]", ["6>10 RAW %m"]),
        (f"cf.br ^top; ^top:; %a = sum %m; {HEAD} ^body, ^end; ^body:; fill %m; {LATCH}; ^end:; "
         "cf.cond_br %c, ^top, ^out; ^out:", ["4>9 WAR %m", "9>>4 RAW %m"]),
        ("loop {; scf.for %l = %c0 to %j step %c1 {; fill %m; fill %z; fill %z; }; barrier; }",
         ["4>8 barrier %m", "5>6 WAW %z", "6>8 barrier %z", "6>>5 WAW %z", "8>>4 barrier %m",
          "8>>5 barrier %z"]),
        ("loop {; %t = alloc; scf.for %l = %c0 to %j step %c1 {; %a = sum %t; fill %t; }; }",
         ["3>5 RAW %t", "5>6 WAR %t", "6>>5 RAW %t"]),
        ("loop {; log; %t = alloc; pass %t; fill %t; }",
         ["3>5 RAW", "4>6 WAW %t", "5>6 WAW %t", "6>>3 RAW %t"]),
        ("%s = arith.select %c, %m, %z : !m; fill %z; fill %s; %a = sum %n",
         ["3>4 WAW %z ~ %s", "4>5 RAW %s ~ %n"]),
        ("cf.cond_br %c, ^a, ^b; ^a:; fill %m; cf.br ^b; ^b:; %a = sum %m; "
         "cf.cond_br %c, ^a, ^end; ^end:; fill %n",
         ["4>10 WAW %m ~ %n", "4>>7 RAW %m", "7>4 WAR %m"]),
        ('"my.netlist"() ({; fill %m; fill %m; }) : () -> ()', []),
    ],
)  # fmt: skip
def test_edges(body, expected):
    assert edges(body) == expected


def conflict(a, b):
    (verb, buffer), (other_verb, other) = a, b
    overlap = buffer == other or {buffer, other} == {"%m", "%n"}
    return "barrier" in (verb, other_verb) or (overlap and "fill" in (verb, other_verb))


@pytest.mark.parametrize("seed", range(8))
def test_the_edges_are_the_fewest_that_imply_every_conflict(seed):
    rng = random.Random(seed)
    choices = [*itertools.product(["fill", "sum", "sum"], ["%m", "%n", "%z"])] * 6
    ops = rng.choices([*choices, ("barrier", "")], k=150)
    after, expected = [], set()
    for j, op in enumerate(ops):
        after.append(set())
        for i in reversed(range(j)):
            if i not in after[j] and conflict(ops[i], op):
                expected.add((i, j))
                after[j] |= after[i] | {i}
    body = "; ".join(f"%r{k} = " * (v == "sum") + f"{v} {b}" for k, (v, b) in enumerate(ops))
    assert {edge[:2] for edge in opfx.graph(parse(function(body))).edges} == expected


def test_nodes_regions_and_limits():
    text = function("fill %m; loop {; if {; } else {; log; }; barrier; }")
    module = parse(text + '\nfunc.func @g() { "other.log"() : () -> () return }')
    graph = opfx.graph(module, function="@f")
    assert [region[1:] for region in graph.regions] == [
        ("func.func @f", None),
        ("scf.for", 0),
        ("scf.if, else", 1),
    ]
    assert [node[1:] for node in graph.nodes] == [
        ("my.fill", "write %m", False, False, 0),
        ("other.log", "unknown", True, False, 2),
        ("my.barrier", "barrier workgroup", False, True, 1),
    ]
    whole = opfx.graph(module)
    assert (len(whole.nodes), whole.edges) == (4, graph.edges)
    assert opfx.graph(module, max_nodes=3).omitted == 1
    with pytest.raises(ir.MLIRError, match="no function called 'ff'; the nearest is 'f'"):
        opfx.graph(module, function="ff")


def texts_in(svg):
    return [text.text.strip() for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@needs_graphviz
def test_names_stay_text():
    name = r"d.\22]<b>&amp;\\N\0A\01\FFé"
    module = parse(f'func.func @"{name}"() {{ "{name}"() : () -> () return }}')
    shown = 'd."]<b>&amp;\\N\\0A\\01\\FFé'
    texts = texts_in(opfx.graph(module).to_svg())
    assert shown in texts
    assert f"func.func @{shown}" in texts


@needs_graphviz
def test_the_picture_in_the_manual_is_current():
    """Set OPFX_REDRAW to draw it again. Only its text is compared: layouts vary with Graphviz."""
    page = (ROOT / "docs" / "tutorial.md").read_text()
    files = dict(re.findall(r"```\w+ file=(\S+)\n(.*?)```", page, re.S))
    kernel = files["smooth.mlir"].replace("%out: !image", "%out: !image {llvm.noalias}")
    declarations = files["px.opfx"] + "state px.log\npx.trace(idx) : write px.log\n"
    drawn = opfx.graph(parse(kernel, declarations)).to_svg()
    picture = ROOT / "docs" / "images" / "smooth.svg"
    if os.environ.get("OPFX_REDRAW"):
        picture.write_text(drawn)
    assert sorted(texts_in(picture.read_text())) == sorted(texts_in(drawn))


def test_a_subscript_is_another_in_the_next_iteration():
    text = """func.func @f(%m: memref<?xi32>, %x: i32) {
      affine.for %i = 0 to 8 {
        affine.store %x, %m[%i + 1] : memref<?xi32>
        %v = affine.load %m[%i] : memref<?xi32>
      }
      return
    }"""
    found = [(edge.kind, edge.carried) for edge in opfx.graph(parse(text)).edges]
    assert ("read-after-write", True) in found
    assert all(carried for _, carried in found)


def test_a_call_conflicts_with_a_buffer_only_once_that_has_escaped():
    body = "%t = alloc; fill %t; log; memref.store %t, %cell[] : memref<!m>; log"
    text = function(body).replace("%y: i32", "%y: i32, %cell: memref<!m>")
    assert [edge[:2] for edge in opfx.graph(parse(text)).edges if edge.source == 1] == [(1, 4)]


def reached(successors, start):
    found, pending = set(), [start]
    while pending:
        fresh = set(successors[pending.pop()]) - found
        found |= fresh
        pending += fresh
    return found


def graph_of_blocks(statements, jumps):
    """The edges between blocks that each have one access, as lists of successors."""
    ends = ["return", "cf.br ^b{}", "cf.cond_br %c, ^b{}, ^b{}"]
    body = "cf.br ^b0; "
    for k, (text, to) in enumerate(zip(statements, jumps, strict=True)):
        result = f"%r{k} = " if text.startswith(("sum", "load")) else ""
        body += f"^b{k}: {result}{text} {ends[len(to)].format(*to)}; "
    graph = opfx.graph(parse(function(body + "^last:")), max_nodes=None)
    block_of = [node.place.line - 3 for node in graph.nodes]
    drawn = [[] for _ in jumps]
    for edge in graph.edges:
        drawn[block_of[edge.source]].append(block_of[edge.target])
    return drawn


# Each with whether it writes, and the cells that it may access.
ACCESSES = {
    "fill %m": (True, {"m0", "m1", "n"}),
    "sum %m": (False, {"m0", "m1", "n"}),
    "store %m[%c0]": (True, {"m0"}),
    "store %m[%c1]": (True, {"m1"}),
    "load %m[%c0]": (False, {"m0"}),
    "load %n[%i]": (False, {"m0", "m1", "n"}),
    "fill %z": (True, {"z"}),
    "sum %z": (False, {"z"}),
}


@pytest.mark.parametrize("count, rounds, reach", [(7, 300, 7), (30, 60, 4), (700, 2, 40)])
def test_in_any_graph_of_blocks_the_edges_are_true_and_imply_every_conflict(count, rounds, reach):
    rng = random.Random(count)
    for _ in range(rounds):
        near = [range(max(k - reach // 2, 0), min(k + reach, count)) for k in range(count)]
        jumps = [rng.choices(blocks, k=rng.choice([0, 1, 1, 2, 2, 2, 2])) for blocks in near]
        jumps[0] = [1, rng.randrange(count)]
        statements = rng.choices(list(ACCESSES), k=count)
        drawn = graph_of_blocks(statements, jumps)
        for a in reached(jumps, 0) | {0}:
            writes, cells = ACCESSES[statements[a]]
            conflicts = {
                b
                for b in reached(jumps, a) - {a}
                if (writes or ACCESSES[statements[b]][0]) and cells & ACCESSES[statements[b]][1]
            }
            assert set(drawn[a]) <= conflicts <= reached(drawn, a), (a, statements, jumps)


@pytest.mark.parametrize("entries", [[1, 1], [1, 2999]], ids=["nested", "irreducible"])
def test_thousands_of_cycles_take_two_edges_a_block(entries):
    jumps = [entries, *([k + 1, max(k - 1, 1)] for k in range(1, 2999)), [2998]]
    drawn = graph_of_blocks(["fill %m"] * 3000, jumps)
    assert reached(drawn, 1500) == set(range(1, 3000))
    assert sum(map(len, drawn)) <= 2 * 3000


# Every load may follow every store: 100 million edges, which would not be drawn in time.
INTERRUPTED = """
import os, signal, threading, opfx
from opfx import ir
stores = (f"affine.store %x, %m[{k}] : memref<?xi32>" for k in range(10_000))
loads = (f"%v{k} = memref.load %m[%i] : memref<?xi32>" for k in range(10_000))
start = "func.func @f(%m: memref<?xi32>, %i: index, %x: i32) {"
with ir.Context():
    module = ir.Module.parse(" ".join([start, *stores, *loads, "return }"]))
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    opfx.graph(module, max_nodes=None)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_stops_a_graph_with_very_many_edges():
    assert run_python(INTERRUPTED, timeout=60).stdout == "interrupted\n"
