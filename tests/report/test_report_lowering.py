"""`check` and `effects --template` with a lowering."""

import json
import re
import shlex
import sys
import time

import opfx
import pytest
from helpers import run_opfx
from opfx import ir
from opfx.passmanager import PassManager

TYPES = "!m = memref<8xi32> !p = !llvm.ptr"
SYMBOLS = """
  memref.global @count : !m = dense<0>
  memref.global constant @table : !m = dense<1>
  func.func private @opaque(!m)
  func.func private @divide(%a: i32, %b: i32) -> i32 {
    %q = arith.divsi %a, %b : i32
    return %q : i32
  }
  func.func private @clear(%m: !m, %i: index, %x: i32) {
    memref.store %x, %m[%i] : !m
    return
  }"""
ARGUMENTS = {
    "%m": "!m",
    "%n": "!m",
    "%p": "!p",
    "%q": "!p",
    "%i": "index",
    "%x": "i32",
    "%y": "i32",
}
TO_LLVM = "builtin.module(finalize-memref-to-llvm,convert-func-to-llvm,reconcile-unrealized-casts)"


def use(operands, result="", name="d.op"):
    types = ", ".join(ARGUMENTS[operand] for operand in operands.split())
    call = f'"{name}"({", ".join(operands.split())}) : ({types}) -> ({result})'
    return f"%{name.replace('.', '_')} = {call}" if result else call


def module(declarations, *uses):
    parameters = ", ".join(f"{name}: {type_}" for name, type_ in ARGUMENTS.items())
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        opfx.declare(declarations, source_name="d.opfx")
        lines = [f"{TYPES} func.func @f({parameters}) {{", *uses, "return }"]
        return ir.Module.parse("\n".join(lines), source_name="k.mlir")


def expanding(body, pipeline=None):
    """A lowering that puts `body` for d.op, with `$0` for its first operand and `$r` its result."""

    def expand(op):
        values = {f"${i}": name for i, name in enumerate(op[2].split(", "))} | {"$r": op[1]}
        return re.sub(r"\$\w", lambda value: values[value[0]], body.replace(";", "\n"))

    def lower(text):
        text = re.sub(r'(?:(%\w+) = )?"d\.op"\((.*?)\).*', expand, text)
        text = TYPES + re.sub(r"\(\{(\s*\^bb0:)?", "({" + SYMBOLS, text, count=1)
        if not pipeline:
            return text
        with ir.Context():
            lowered = ir.Module.parse(text)
            PassManager.parse(pipeline).run(lowered.operation)
            return str(lowered)

    return lower


LOAD = "$r = memref.load $0[$1] : !m"
COPY = "%v = memref.load $0[$2] : !m; memref.store %v, $1[$2] : !m"
GLOBAL = "%g = memref.get_global @{} : !m; "
CHASE = "%a = llvm.load $0 : !p -> !p; $r = llvm.load %a : !p -> i32"

# The op, its lowering, the draft, and wrong clauses with what is said of them.
CASES = [
    (use("%m %i", "i32"), LOAD, "read mem", {"none": "reads operand 0", "write mem": "reads"}),
    (use("%m %n %i"), COPY, "read mem, write mem2",
     {"write mem2": "reads operand 0", "read mem, read mem2, write mem": "writes operand 1"}),
    (use("%m"), "memref.dealloc $0 : !m", "free mem", {"write mem": "frees operand 0"}),
    (use("%p %q"), "llvm.store $0, $1 : !p, !p", "write ptr2, captures ptr",
     {"write ptr2, inspects ptr": "keeps a pointer to operand 0"}),
    (use("%x %y", "i32"), "$r = arith.divsi $0, $1 : i32", "none", {"pure": "may trap"}),
    (use("%x %y", "i32"), "$r = func.call @divide($0, $1) : (i32, i32) -> i32", "none",
     {"pure": "may trap"}),
    (use("%x %y", "i32"), "$r = arith.addi $0, $1 : i32", "pure", {}),
    (use("%m %i %x"), "func.call @clear($0, $1, $2) : (!m, index, i32) -> ()", "write mem",
     {"write io": "writes operand 0"}),
    (use("%i %x"), GLOBAL.format("count") + "memref.store $1, %g[$0] : !m", "write",
     {"free io": None, "allocate io": "writes a global"}),
    (use("%i", "i32"), GLOBAL.format("table") + "$r = memref.load %g[$0] : !m", "none", {}),
    (use("%x", "!m"), "$r = memref.alloc() : !m", "allocate mem", {"read io": "a new buffer"}),
    (use("%m", "!m"), "$r = memref.cast $0 : !m to !m", "pure, view mem2 of mem",
     {"allocate mem2, read mem": "returns a view of operand 0"}),
    (use("%m %n", "!m"), "$r = memref.cast $1 : !m to !m", "pure, view mem3 of mem2",
     {"pure, view mem3 of mem": "returns a view of operand 1"}),
    (use("%p", "i32"), CHASE, "read ptr, read", {"write io": "reads operand 0"}),
    (use("%i %x", "i32"),
     "%t = memref.alloca() : !m; memref.store $1, %t[$0] : !m; $r = memref.load %t[$0] : !m",
     "none", {}),
]  # fmt: skip


def drafted(op, lowering):
    template = opfx.effects_template(module("", op), lowering=lowering)
    return re.search(r"^# (.*) : (.*)", template, re.M).groups()


@pytest.mark.parametrize("op, body, clauses, wrongs", CASES)
def test_the_draft_passes_the_check_and_less_does_not(op, body, clauses, wrongs):
    lowering = expanding(body)
    signature, draft = drafted(op, lowering)
    assert draft == clauses
    assert opfx.check(module(f"{signature} : {draft}", op), lowering=lowering) == []
    for wrong, words in wrongs.items():
        findings = opfx.check(module(f"state io\n{signature} : {wrong}", op), lowering=lowering)
        messages = [found.message for found in findings if found.name == "undeclared-effect"]
        assert (words in messages[0]) if words else not messages, wrong


def test_the_lowered_op_is_the_note():
    ops = use("%m %i", "i32"), use("%n %i", "i32").replace("%d_op", "%other")
    [found] = opfx.check(module("\nd.op : none", *ops), lowering=expanding(LOAD))
    assert (found.name, found.op_name, found.place.line) == ("undeclared-effect", "d.op", 2)
    assert found.notes[0].op_name == "memref.load"
    assert "memref.load %arg1[%arg3]" in found.notes[0].message
    assert found.notes[1].place[:2] == ("d.opfx", 2)


@pytest.mark.parametrize(
    "op, then, partial, whole",
    [
        (use("%m %n %i"), "%v = arith.constant 1 : i32; memref.store %v, %s[$2] : !m",
         "d.op(a, b, i) : write a", "d.op(a, b, i) : write a, write b"),
        (use("%m %n %i", "!m"), "$r = memref.cast %s : !m to !m",
         "d.op(a, b, i) -> r : pure, view r of a", "d.op(a, b, i) -> r : read"),
    ],
)  # fmt: skip
def test_a_choice_between_operands_is_not_taken_for_the_described_one(op, then, partial, whole):
    choose = "%c = arith.index_cast $2 : index to i1; %s = arith.select %c, $0, $1 : !m; "
    [found] = opfx.check(module(partial, op), lowering=expanding(choose + then))
    assert found.name == "not-checked" and "other than the one described" in found.message
    assert opfx.check(module(whole, op), lowering=expanding(choose + then)) == []


def test_a_memref_is_followed_into_its_descriptor():
    op, lowering = use("%m %n %i"), expanding(COPY, TO_LLVM)
    assert drafted(op, lowering)[1] == "read mem, write mem2"
    [found] = opfx.check(module("d.op(a, b, i) : read a, write a", op), lowering=lowering)
    assert "writes operand 1" in found.message


def refuse(text):
    if "d.op" in text:
        raise ValueError("<stdin>:3:1: error: no pattern for it\nmore")
    return text


GUARDED = (
    "%one = arith.constant 1 : i32; %d = arith.maxsi $1, %one : i32; $r = arith.divsi $0, %d : i32"
)


@pytest.mark.parametrize(
    "op, clauses, lowering, words",
    [
        (use("%m"), "write a", refuse, "does not lower.*says: no pattern for it\n"),
        (use("%m"), "write a", lambda text: text, "leaves it as it is"),
        (use("%m"), "write a", lambda text: "", "drops or renames"),
        (use("%m"), "write a", expanding("d.custom $0"), "output cannot be read"),
        (use("%m"), "write a", expanding("func.call @opaque($0) : (!m) -> ()"), "unknown.*@opaque"),
        (use("%m"), "write a", expanding('"e.op"($0) : (!m) -> ()'), "unknown effects"),
        (use("%p", "i32"), "read a", expanding(CHASE), "may be a descriptor"),
        (use("%x %y", "i32"), "pure", expanding(GUARDED), "never to trap"),
    ],
)
def test_what_is_in_doubt_is_not_checked(op, clauses, lowering, words):
    described = module(f"d.op(a, ...) : {clauses}", op)
    [remark] = opfx.check(described, lowering=lowering)
    assert remark.name == "not-checked"
    assert re.search(words, str(remark), re.S)
    assert opfx.check(described, lowering=lowering, disable="not-checked") == []


def test_an_op_that_is_not_understood_is_drafted_unknown():
    assert drafted(use("%m"), refuse) == ("d.op(mem)", "unknown")
    assert drafted(use("%m"), expanding("func.call @opaque($0) : (!m) -> ()"))[1] == "unknown"


def test_an_op_that_does_not_lower_hides_no_other():
    runs, names = [], [f"d.op{k}" for k in range(16)]

    def lower(text):
        runs.append(text)
        if '"d.op5"' in text:
            raise RuntimeError
        return re.sub(r'"d\.op\d+"', '"memref.dealloc"', text)

    described = module(
        "\n".join(f"{name}(m) : write m" for name in names), *(use("%m", name=n) for n in names * 3)
    )
    findings = {found.op_name: found.name for found in opfx.check(described, lowering=lower)}
    assert findings == dict.fromkeys(names, "undeclared-effect") | {"d.op5": "not-checked"}
    assert len(runs) < 16 and max(text.count('"d.op') for text in runs) == 16


def test_a_region_is_checked_without_its_ops():
    op = f'"d.scope"(%m) ({{ {use("%n")}\n"d.end"() : () -> () }}) : (!m) -> ()'
    declarations = "d.scope : once\nd.end : pure, terminator\nd.op(m) : free m"

    def lower(text):
        scope = r'(?s)"d\.scope"\((%\w+)\) \(\{\s*"d\.end"\(\) : \(\) -> \(\)\s*\}\)'
        return re.sub(scope, r'"memref.dealloc"(\1)', text).replace("d.op", "memref.dealloc")

    findings = opfx.check(module(declarations, op), lowering=lower)
    assert [(found.op_name, found.name) for found in findings] == [
        ("d.scope", "undeclared-effect"),
        ("d.end", "not-checked"),
    ]


@pytest.mark.parametrize(
    "error, raised", [(ValueError, ir.MLIRError), (TimeoutError,) * 2, (KeyboardInterrupt,) * 2]
)
def test_a_lowering_that_never_works_is_an_error(error, raised):
    def lower(text):
        raise error("broken")

    described = module("d.op(m) : write m", use("%m"))
    with pytest.raises(raised, match="broken"):
        opfx.check(described, lowering=lower)
    with pytest.raises(TypeError, match="lowered module"):
        opfx.check(described, lowering=lambda text: None)
    assert opfx.check(described) == []


KERNEL = 'func.func @f(%m: memref<i32>) {\n"d.op"(%m) : (memref<i32>) -> ()\nreturn }'
FREE = "sed s/d.op/memref.dealloc/"


def test_the_command(write):
    def check(clauses, *flags, status=0):
        source = write("d.opfx", f"d.op(m) : {clauses}")
        return run_opfx("check", "-", "-e", source, *flags, input=KERNEL, status=status).stdout

    assert (
        check("free m", "--lowering", FREE) == "Checked 1 of 1 described op against the lowering.\n"
    )
    assert "[undeclared-effect]" in check("write m", "--lowering", FREE, status=1)
    assert re.search(r"(?s)\[not-checked\].*Checked 0 of 1", check("write m", "--lowering", "cat"))
    [record] = json.loads(check("free m", "--lowering", FREE, "--json"))
    assert (record["name"], record["ops"], record["notes"][0]["line"]) == ("checked", 1, 1)
    draft = run_opfx("effects", "-", "--template", "--lowering", FREE, input=KERNEL).stdout
    assert "# d.op(mem) : free mem\n" in draft


@pytest.mark.parametrize(
    "flags, status, words",
    [
        (["--lowering", "./absent"], 1, "./absent: No such file"),
        (["--lowering", "false"], 1, "even on an empty module: false exited with status 1"),
        (["--lowering", "cat | cat"], 2, "no shell"),
        (["--lowering", "'cat"], 2, "no closing quotation"),
        (["--lowering", " "], 2, "needs a command"),
        (["--lowering", "cat", "--lowering-timeout", "nan"], 2, "positive"),
        (["--lowering-timeout", "1"], 2, "needs --lowering"),
    ],
)
def test_a_bad_command(write, flags, status, words):
    source = write("d.opfx", "d.op(m) : free m")
    assert words in run_opfx("check", "-", "-e", source, *flags, input=KERNEL, status=status).stderr


def test_a_command_that_hangs_ends_with_its_children(write):
    script = write("hang.py", "import subprocess\nsubprocess.run(['sleep', '60'])")
    flags = "--lowering", shlex.join([sys.executable, str(script)]), "--lowering-timeout", "0.3"
    start = time.monotonic()
    done = run_opfx("effects", "-", "--template", *flags, input=KERNEL, status=1)
    assert "ran for more than 0.3 s" in done.stderr
    assert time.monotonic() - start < 30
