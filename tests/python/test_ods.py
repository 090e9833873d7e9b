"""`opfx ods`: what a draft says, that it loads, and that it never says less than MLIR does."""

import os
import re
from pathlib import Path

import opfx
import pytest
import upstream
from helpers import find_op, mlir_tool, run_opfx
from opfx import ir
from opfx.cli import _draft, _ods, main
from test_upstream import Maker

PRELUDE = """
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/RegionKindInterface.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/LoopLikeInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def My : Dialect { let name = "my"; }
def Ptr : TypeDef<My, "Ptr"> { let mnemonic = "ptr"; }
def Shared : Resource<"::my::Shared">;
def OtherEffects : EffectOpInterfaceBase<"OtherOpInterface", "::my::Other">;
class Make<string name, dag takes, dag gives = (outs), list<Trait> traits = [], int count = 0>
    : Op<My, name, traits> {
  let arguments = takes;
  let results = gives;
  let regions = !dag(region, !listsplat(AnyRegion, count), ?);
}
"""

# The arguments of Make; the line; and what the comment above it must say, cut at `~`.
OPS = [
    ('"add", (ins I32:$a, I32:$b), (outs I32), [Pure, Commutative]',
     "my.add(a, b) -> result : pure, commutative", ""),
    ('"div", (ins I32:$a, BoolAttr:$exact, I32), (outs I32:$r), [NoMemoryEffect]',
     "my.div(a, operand) -> r : none", ""),
    ('"get", (ins Arg<Ptr, "", [MemRead<Shared>]>:$p, Variadic<I32>:$at), (outs I32:$v)',
     "my.get(p, at...) -> v : read p in Shared", "`load p[at]`"),
    ('"put", (ins I32:$v, Arg<Ptr, "", [MemWrite]>:$p, UnitAttr:$is_volatile)',
     "my.put(v, p) -> () : write p", "`store p[] = v` ~ `when .is_volatile : unknown`"),
    ('"fill", (ins Arg<Ptr, "", [MemWriteAt<0, FullEffect>]>:$p)',
     "my.fill(p) -> () : write p", "`overwrite p`"),
    ('"stack", (ins), (outs Res<Ptr, "", [MemAlloc<AutomaticAllocationScopeResource>]>:$p)',
     "my.stack() -> p : allocate p", ""),
    ('"bump", (ins Arg<FlatSymbolRefAttr, "", [MemRead, MemWrite]>:$name)',
     "my.bump() -> () : read .name, write .name", ""),
    ('"log", (ins Ptr:$p), (outs), [MemoryEffects<[MemRead]>, MemoryEffects<[MemWrite<Shared>]>]',
     "my.log(p) -> () : read, write Shared", "`read p` ~ `state`"),
    ('"step", (ins Ptr:$p, I32:$n), (outs Ptr:$q), [Pure]',
     "my.step(p, n) -> q : pure", "`view q of p` ~ `view q of p + n elements`"),
    ('"size", (ins Ptr:$p), (outs I32:$n), [Pure]',
     "my.size(p) -> n : pure", "`inspects p`"),
    ('"address", (ins FlatSymbolRefAttr:$name), (outs Ptr:$p), [Pure]',
     "my.address() -> p : pure", "`view p of .name`"),
    ('"silent", (ins Ptr:$p)',
     "my.silent(p) -> () : unknown", "no effects, so MLIR ~ `read p`"),
    ('"coded", (ins Arg<Ptr, "", [MemRead]>:$p), (outs), [MemoryEffectsOpInterface]',
     "my.coded(p) -> () : unknown", "::getEffects"),
    ('"other", (ins), (outs I32:$r), [SideEffectsTraitBase<OtherEffects, []>]',
     "my.other() -> r : unknown", "no effects, so MLIR ~ `write STATE` ~ `pure` only if"),
    ('"for", (ins I32:$a, I32:$b, I32:$c, Variadic<I32>:$init), (outs Variadic<I32>:$r), '
     "[LoopLikeOpInterface, RecursiveMemoryEffects], 1",
     "my.for(a, b, c, init...) -> r... : unknown", "`loop from a to b by c, carries init`"),
    ('"while", (ins Variadic<I32>:$init), (outs Variadic<I32>:$r), [LoopLikeOpInterface], 2',
     "my.while(init...) -> r... : unknown", "`loop while, carries init`"),
    ('"when", (ins I1:$c), (outs Variadic<I32>:$r), '
     "[RecursiveMemoryEffects, MemoryEffects<[MemAlloc]>], 2",
     "my.when(c) -> r... : unknown", "`branch on c, yields r` ~ it has `allocate`"),
    ('"switch", (ins Index:$n), (outs Variadic<I32>:$r), [RecursiveMemoryEffects], 2',
     "my.switch(n) -> r... : unknown", "`once, yields r` ~ `branch`"),
    ('"func", (ins), (outs), [FunctionOpInterface, IsolatedFromAbove], 1',
     "my.func() -> () : function, isolated", "`weak`"),
    ('"call", (ins FlatSymbolRefAttr:$callee, Variadic<I32>:$x), (outs), [CallOpInterface]',
     "my.call(x...) -> () : unknown", "`call .callee(x)`"),
    ('"leave", (ins), (outs), [Terminator, Pure]',
     "my.leave() -> () : pure, terminator", "`exits loop`"),
    ('"net", (ins), (outs), GraphRegionNoTerminator.traits, 1',
     "my.net() -> () : unknown, graph, no_terminator", "`recursive`"),
    # Only operandSegmentSizes says where a second group starts.
    ('"sized", (ins Optional<I32>:$a, Arg<Variadic<Ptr>, "", [MemFree]>:$p), (outs), '
     "[AttrSizedOperandSegments]",
     "my.sized(a?, p...) -> () : free p", ""),
    ('"pairs", (ins I32:$n, Variadic<I32>:$a, Arg<Variadic<Ptr>, "", [MemFree]>:$p), (outs), '
     "[SameVariadicOperandSize]",
     "my.pairs(n, ...) -> () : free", "Name what it frees"),
    ('"odd-\\"name", (ins I32:$Shared, I32:$_), (outs I32:$operand), [Pure]',
     '"my.odd-\\22name"(Shared2, _2) -> operand : pure', ""),
]  # fmt: skip
TEXT = PRELUDE + "".join(f"def Op{i} : Make<{op[0]}>;\n" for i, op in enumerate(OPS))


@pytest.fixture(scope="module")
def tblgen():
    return mlir_tool("llvm-tblgen")


@pytest.fixture(scope="module")
def drafted(tblgen):
    return run_opfx("ods", "-", input=TEXT).stdout


@pytest.mark.parametrize(("line", "advice"), [op[1:] for op in OPS])
def test_each_op_has_its_line_and_advice(drafted, line, advice):
    found = re.search(rf"(?m)^((?:#.*\n)*){re.escape(line)}$", drafted)
    assert found, drafted
    comment = found[1].replace("\n#", "")
    assert bool(comment) == bool(advice)
    assert [words for words in advice.split(" ~ ") if words not in comment] == []


def test_the_draft_loads_and_so_does_its_advice(context, drafted):
    assert "\nresource Shared\n" in drafted and "\n# type my.ptr : plain\n" in drafted
    opfx.declare(drafted)
    for _, line, advice in OPS:
        signature = line.partition(" : ")[0]
        for clause in re.findall("`(.*?)`", advice):
            if clause.startswith("when"):
                opfx.declare(f"{signature} {clause}")
            elif clause != "state":
                needed = "function, " * (clause == "weak")
                opfx.declare(f"state STATE\n{signature} : {needed}{clause}")


def test_files_as_people_save_them(drafted, write, tmp_path):
    (tmp_path / "my includes").mkdir()
    write("my includes/Base.td", PRELUDE)
    write("Beside.td", "")
    text = 'include "Base.td"\ninclude "Beside.td"\n// déjà vu\n' + TEXT.removeprefix(PRELUDE)
    source = write("Ops.td", text.replace("\n", "\r\n").encode("utf-8-sig"))
    run_opfx("ods", source, "-I", tmp_path / "my includes", "-o", tmp_path / "my.opfx")
    assert (tmp_path / "my.opfx").read_text() == drafted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Ops.td defines no ops"),
        (PRELUDE, "Ops.td defines no ops"),
        ("\ndef A : Missing;", "llvm-tblgen cannot read .*\n.*Ops.td:2:9: error: .*'Missing'"),
        ("def A : Missing;", "hint: .* only a part of a dialect"),
        ("class C<int a>; def A : C<1, 2>;", "hint: if the dialect is not for MLIR"),
        ('include "Gone.td"', "Gone.td(.|\n)*hint: .* with -I"),
        (PRELUDE + 'def A : Op<My, "x">; def B : Op<My, "x">;', "defines 'my.x' 2 times"),
        ("class Op { int opDialect = 1; } def A : Op;", "is not MLIR's ODS"),
    ],
    ids=["empty", "no ops", "syntax", "part", "version", "include", "twice", "other TableGen"],
)
def test_bad_input(tblgen, write, text, message):
    kept = write("my.opfx", "mine")
    assert re.search(message, run_opfx("ods", write("Ops.td", text), "-o", kept, status=1).stderr)
    assert kept.read_text() == "mine"


def test_a_missing_tblgen_is_named(write, tmp_path, monkeypatch, capsys):
    source = os.fspath(write("Ops.td", TEXT))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(_ods, "mlir_include_dirs", list)
    assert main(["ods", source]) == 1
    assert "llvm-tblgen was not found; it is in Debian's llvm-" in capsys.readouterr().err
    assert main(["ods", source, "--tblgen", "tblgen-99"]) == 1
    assert "cannot run tblgen-99: there is no such program" in capsys.readouterr().err
    assert main(["ods", source, "--tblgen", "/bin/false"]) == 1
    assert "/bin/false ended with status 1, and said nothing" in capsys.readouterr().err


def effects_of(op):
    """By kind, and by the position of the target."""
    values = [*op.operands, *op.results]
    return {
        (effect.effect, None if effect.value is None else values.index(effect.value))
        for effect in ir.MemoryEffectsOpInterface(op).get_effects()
    }


def is_speculatable(op):
    return ir.ConditionallySpeculatable(op).get_speculatability() == ir.Speculatability.Speculatable


def compare_with_native(source, tblgen):
    """How many ops the draft gives effects, and those of which it claims less than MLIR does."""
    definitions = _ods.read(source.read_bytes(), str(source), [], tblgen)
    unknown = {(kind, None) for kind in (ir.MemoryEffect.Read, ir.MemoryEffect.Write)}
    parameters = ", ".join(f"%a{i}: i32" for i in range(32))

    def make(op, maker, context):
        module = ir.Module.parse(f"func.func @f({parameters}) {{ return }}", context)
        block = find_op(module, "func.func").regions[0].blocks[0]
        maker.insert(op, block.arguments[0], block.operations[0], others=block.arguments)
        return block.operations[0]

    worlds = [(Maker(context), context) for context in (ir.Context(), ir.Context())]
    opfx.declare(_draft.draft(definitions), context=worlds[0][1])
    compared, less = 0, []
    for op in map(upstream.summarise, definitions.ops):
        described, native = (make(op, *world) for world in worlds)
        # The ops are not valid, so MLIR is asked only where the draft claims something.
        if "FunctionOpInterface" in op.traits or unknown <= (claimed := effects_of(described)):
            continue
        compared += 1
        hidden = [e for e in effects_of(native) if e not in claimed and (e[0], None) not in claimed]
        if hidden or (is_speculatable(described) and not is_speculatable(native)):
            less.append(op.name)
    # MLIR 19 calls this one pure. The read in the answer is opfx's own correction.
    return compared, [name for name in less if name != "memref.reshape"]


@pytest.fixture(scope="module")
def include(tblgen):
    return Path(tblgen).resolve().parents[1] / "include"


@pytest.mark.parametrize("path", ["MemRef/IR/MemRefOps", "GPU/IR/GPUOps", "Vector/IR/VectorOps"])
def test_a_draft_never_claims_less_than_mlir(tblgen, include, path):
    compared, less = compare_with_native(include / f"mlir/Dialect/{path}.td", tblgen)
    assert compared > 15 and less == []


def test_a_draft_that_claims_less_is_caught(tblgen, include, monkeypatch):
    draft = _draft.draft
    monkeypatch.setattr(_draft, "draft", lambda d: draft(d).replace("write target", "write source"))
    source = include / "mlir/Dialect/MemRef/IR/MemRefOps.td"
    assert compare_with_native(source, tblgen)[1] == ["memref.copy"]


SWITCHES = """func.func @f(%n: index, %k: i32, %c: i1) -> i32 {
  %a = scf.index_switch %n -> i32 case 0 { scf.yield %k : i32 } default { scf.yield %k : i32 }
  %b = scf.execute_region -> i32 { scf.yield %a : i32 }
  %r = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }
  cf.switch %k : i32, [default: ^end(%r : i32), 1: ^end(%a : i32), 2: ^next]
^next:
  cf.cond_br %c, ^end(%b : i32), ^end(%r : i32)
^end(%v: i32):
  return %v : i32
}"""


def test_the_advice_on_control_flow_fits_real_ops(include, write):
    lines = []
    for path in "SCF/IR/SCFOps", "ControlFlow/IR/ControlFlowOps":
        text = run_opfx("ods", include / f"mlir/Dialect/{path}.td").stdout
        advised = r"(?m)`((?:once|branch|jumps)[^`]*)`.*\n(?:#.*\n)*(.*) : (.*)"
        lines += [
            f"{signature} : {clauses.replace('unknown', 'none')}, {advice}, override"
            for advice, signature, clauses in re.findall(advised, text)
            if signature.partition("(")[0] + " " in SWITCHES
        ]
    names = {line.partition("(")[0] for line in lines}
    assert names == {"scf.index_switch", "scf.execute_region", "scf.if", "cf.cond_br"}
    done = run_opfx("opt", "-", "-e", write("my.opfx", "\n".join(lines)), input=SWITCHES)
    assert not done.stderr


@pytest.mark.slow
def test_the_draft_of_every_upstream_dialect_loads(tblgen, include):
    headers = [h for h in include.glob("mlir/Dialect/**/*.h.inc") if upstream.generated_ops(h)]
    assert len(headers) > 40
    for header in headers:
        source = header.with_suffix("").with_suffix(".td")
        with ir.Context():
            opfx.declare(_draft.draft(_ods.read(source.read_bytes(), str(source), [], tblgen)))
