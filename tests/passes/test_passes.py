"""opfx's passes: the cases in tests/cases, and what holds for any input."""

import re

import cases
import opfx
import pytest
from helpers import count_ops, find_op, provide, run_passes
from opfx import _config, ir

PASSES = ["cse", "forward", "licm", "dse", "dce", "barriers", "promote", "guard", "optimize"]
FILES = sorted(
    path.name for kind in ("memory", "passes") for path in cases.DIRECTORY.glob(f"{kind}-*.mlir")
)
M = "memref<8xi32>"


@pytest.fixture
def my(context):
    opfx.load(cases.DECLARATIONS)
    opfx.load(cases.DIRECTORY / "more.opfx")
    return context


def supported(name):
    """The cases of a file, but those whose `// since: N` or `// until: N` excludes this MLIR."""
    major = int(re.match(r"\d+", str(_config.MLIR_VERSION))[0])
    return [
        c
        for c in cases.load(name)
        if all(int(v) <= major for v in c.comments("since"))
        and all(int(v) >= major for v in c.comments("until"))
    ]


def generic(module):
    return module.operation.get_asm(print_generic_op_form=True)


def function(lines, arguments=f"%m: {M}, %x: i32, %i: index, %c: i1", name="f"):
    return "\n".join([f"func.func @{name}({arguments}) {{", *lines, "return", "}"])


def optimized(text, pipeline="opfx-optimize"):
    return run_passes(ir.Module.parse(text), pipeline)


@pytest.mark.parametrize("name", FILES)
def test_cases(my, name):
    results = [(case, optimized(case.text, case.passes)) for case in supported(name)]
    assert [fault for case, module in results for fault in case.faults(generic(module))] == []


@pytest.mark.parametrize("name", FILES)
def test_each_pass_leaves_valid_ir_and_optimize_is_final(my, name):
    for case in supported(name):
        for one in PASSES:
            assert optimized(case.text, f"opfx-{one}").operation.verify(), case.name
        module = optimized(case.text)
        once = generic(module)
        assert generic(run_passes(module, "opfx-optimize")) == once, case.name


def test_anchors_and_threads_give_the_same_ir(my):
    # A pass on one function cannot read the bodies of the others.
    texts = [case.text for name in FILES for case in supported(name)]
    texts = [text for text in texts if not re.search(r"gpu\.mod|llvm\.func|call @", text)]
    text = "\n".join(
        f"module {{\n{re.sub(r'(?m)^#.*', '', t)}\n}}" for t in texts if "#id" not in t
    )
    whole = generic(optimized(text))
    nested = "builtin.module(func.func(opfx-optimize))"
    assert generic(optimized(text, nested)) == whole
    my.enable_multithreading(False)
    assert generic(optimized(text, nested)) == whole


def test_optimize_stays_inside_an_op_that_is_not_isolated(my):
    module = ir.Module.parse(
        function(
            [
                f"%before = memref.load %m[%i] : {M}",
                "scf.for %k = %i to %i step %i {",
                "%s = arith.addi %x, %x : i32",
                f"memref.store %s, %m[%i] : {M}",
                f"%a = memref.load %m[%i] : {M}",
                '"my.print"(%a) : (i32) -> ()',
                "}",
            ]
        )
    )
    opfx.optimize(find_op(module, "scf.for"))
    assert count_ops(module, "memref.load") == 1
    assert count_ops(module, "arith.addi", inside="scf.for") == 1
    assert count_ops(module, "memref.store") == 1


TWICE = function(
    [
        f'%a = "ask.read"(%m) : ({M}) -> i32',
        f'%b = "ask.read"(%m) : ({M}) -> i32',
        '"my.print"(%a, %b) : (i32, i32) -> ()',
    ]
)


@pytest.mark.parametrize("name", PASSES[:-1])
def test_a_pass_asks_about_each_op_once(my, name):
    asked = []

    def effects(op):
        asked.append(op.name)
        return [ir.MemoryEffectInstance(ir.MemoryEffect.Read, op.op_operands[0])]

    provide(ir.MemoryEffectsOpInterface, "ask.read", effects)
    module = optimized(TWICE, f"opfx-{name}")
    assert len(asked) == 2
    assert count_ops(module, "ask.read") == (1 if name == "cse" else 2)


@pytest.mark.parametrize("name", PASSES)
def test_a_failed_provider_fails_the_pass_and_changes_nothing(my, name):
    provide(ir.MemoryEffectsOpInterface, "ask.read", lambda op: 1 / 0)
    module = ir.Module.parse(TWICE)
    before = generic(module)
    with pytest.raises(ZeroDivisionError):
        run_passes(module, f"opfx-{name}")
    assert generic(module) == before


def test_statistics_credit_each_pass(my):
    optimized(
        function(
            [
                "%unused = arith.muli %x, %x : i32",
                f"memref.store %x, %m[%i] : {M}",
                f"%a = memref.load %m[%i] : {M}",
                f"memref.store %a, %m[%i] : {M}",
                "gpu.barrier",
                "gpu.barrier",
                "scf.for %k = %i to %i step %i {",
                "%s = arith.addi %x, %a : i32",
                "%t = arith.addi %a, %x : i32",
                '"my.print"(%s, %t) : (i32, i32) -> ()',
                "}",
            ]
        )
    )
    counters = opfx.statistics()
    untimed = [name for name in PASSES if not counters[f"opfx-{name}"].pop("nanoseconds")]
    assert untimed == ["forward", "dce"]
    assert {name: counters[f"opfx-{name}"] for name in PASSES[:-1]} == {
        "cse": {"merged": 1},
        "forward": {"forwarded": 1},
        "licm": {"hoisted": 1},
        "dse": {"removed": 1},
        "dce": {"removed": 1},
        "barriers": {"removed": 1},
        "promote": {"promoted": 0},
        "guard": {"guarded": 0},
    }


N = 3000


def numbered(*templates):
    """The templates for each k, where {n} is k + 1."""
    return [line.format(k=k, n=k + 1, M=M) for k in range(N) for line in templates]


DIAMONDS = [
    "cf.br ^b0",
    *numbered("^b{k}:", "cf.cond_br %c, ^s{k}, ^b{n}", "^s{k}:", "cf.br ^b{n}"),
    f"^b{N}:",
]
SHOW = '"my.print"(%v) : (i32) -> ()'
LOAD = f"%v = memref.load %m[%i] : {M}"
STORE = f"memref.store %x, %m[%i] : {M}"

# Each needs thousands of steps that depend on each other, or looks across thousands of ops.
FAR = {
    "stores and loads that feed each other's addresses": (
        [
            "%i0 = arith.addi %i, %i : index",
            *numbered(
                "%a{k} = arith.addi %i{k}, %i : index",
                "%b{k} = arith.addi %i, %i{k} : index",
                "memref.store %a{k}, %table[%a{k}] : memref<?xindex>",
                "%i{n} = memref.load %table[%b{k}] : memref<?xindex>",
            ),
        ],
        {"memref.load": 0},
    ),
    "dead stores that keep each other's loads": (
        [
            *numbered("%v{k} = memref.load %m[%j] : {M}", "memref.store %v{k}, %m[%i] : {M}"),
            STORE,
        ],
        {"memref.load": 0, "memref.store": 1},
    ),
    "buffers that feed each other": (
        [
            f"%t0 = memref.alloc() : {M}",
            *numbered(
                "%t{n} = memref.alloc() : {M}",
                "%v{k} = memref.load %t{k}[%j] : {M}",
                "memref.store %v{k}, %t{n}[%i] : {M}",
            ),
        ],
        {"memref.alloc": 0},
    ),
    "a load behind stores to other elements": (
        [
            "affine.store %i, %table[0] : memref<?xindex>",
            *numbered("affine.store %j, %table[{n}] : memref<?xindex>"),
            "%v = affine.load %table[0] : memref<?xindex>",
            '"my.print"(%v) : (index) -> ()',
        ],
        {"affine.load": 0},
    ),
    "a load behind many blocks": ([STORE, *DIAMONDS, LOAD, SHOW], {"memref.load": 0}),
    "many variables, each set in one of many blocks": (
        [
            *numbered(
                "%t{k} = memref.alloca() : memref<i32>", "memref.store %x, %t{k}[] : memref<i32>"
            ),
            "cf.br ^b0",
            *numbered(
                "^b{k}:",
                "cf.cond_br %c, ^set{k}, ^b{n}",
                "^set{k}:",
                "%y{k} = arith.constant {k} : i32",
                "memref.store %y{k}, %t{k}[] : memref<i32>",
                "cf.br ^b{n}",
            ),
            f"^b{N}:",
            *numbered(
                "%v{k} = memref.load %t{k}[] : memref<i32>", '"my.print"(%v{k}) : (i32) -> ()'
            ),
        ],
        {"memref.load": 0, "memref.alloca": 0},
    ),
    "a store before many blocks": ([STORE, *DIAMONDS, STORE], {"memref.store": 1}),
    "many stores under conditions": (
        [*numbered("scf.if %c {{", "memref.store %x, %m[%i] : {M}", "}}"), STORE],
        {"memref.store": 1},
    ),
    "many stores in blocks that may be skipped": (
        [*(STORE + "\n" + line if line.startswith("cf.br") else line for line in DIAMONDS), STORE],
        {"memref.store": 1},
    ),
    "a write among many blocks": (
        [STORE, *DIAMONDS[:N], f"memref.store %x, %m[%j] : {M}", *DIAMONDS[N:], LOAD, SHOW],
        {"memref.load": 1},
    ),
    "many blocks with one exit": (
        [
            STORE,
            "cf.br ^b0",
            *numbered("^b{k}:", "cf.cond_br %c, ^exit, ^b{n}"),
            f"^b{N}:",
            "cf.br ^exit",
            "^exit:",
            LOAD,
            SHOW,
        ],
        {"memref.load": 0},
    ),
    "barriers between reads": (
        [
            STORE,
            *numbered("gpu.barrier", '%v{k} = "my.sum"(%m) {{k = {k}}} : ({M}) -> i32'),
            "gpu.barrier",
            *numbered('"my.print"(%v{k}) : (i32) -> ()'),
        ],
        {"gpu.barrier": 2},
    ),
    "a chain of copies": (
        [
            *numbered("%t{k} = memref.alloc() : {M}"),
            f"%t{N} = memref.alloc() : {M}",
            f"memref.copy %m, %t0 : {M} to {M}",
            *numbered("memref.copy %t{k}, %t{n} : {M} to {M}"),
            f"%v = memref.load %t{N}[%i] : {M}",
            SHOW,
        ],
        {"memref.copy": 0, "memref.alloc": 0},
    ),
    "a chain of pointers": (
        [
            *numbered("%p{k} = llvm.alloca %x x i64 : (i32) -> !llvm.ptr"),
            f"%p{N} = llvm.alloca %x x i64 : (i32) -> !llvm.ptr",
            *numbered("llvm.store %p{n}, %p{k} : !llvm.ptr, !llvm.ptr"),
            f"llvm.store %x, %p{N} : i32, !llvm.ptr",
            "%q0 = llvm.getelementptr %p0[0] : (!llvm.ptr) -> !llvm.ptr, i8",
            *numbered("%q{n} = llvm.load %q{k} : !llvm.ptr -> !llvm.ptr"),
            f"%v = llvm.load %q{N} : !llvm.ptr -> i32",
            SHOW,
        ],
        {"llvm.load": 0, "llvm.alloca": 0},
    ),
    "a deep nest": (
        [
            STORE,
            *(f"affine.for %k{k} = 0 to 2 {{" for k in range(300)),
            f'%v = "my.sum"(%m) : ({M}) -> i32',
            f"%w = memref.load %m[%i] : {M}",
            '"my.print"(%v, %w) : (i32, i32) -> ()',
            *"}" * 300,
        ],
        {"memref.load": 0, "my.sum in affine.for": 0},
    ),
}


@pytest.mark.parametrize("name", FAR)
def test_distance_costs_neither_precision_nor_rounds(my, name):
    lines, expected = FAR[name]
    arguments = f"%m: {M}, %table: memref<?xindex>, %x: i32, %i: index, %j: index, %c: i1"
    module = optimized(function(lines, arguments))
    assert {key: count_ops(module, *key.split(" in ")) for key in expected} == expected
    assert opfx.statistics()["opfx-optimize"]["rounds"] <= 3


def test_no_value_is_carried_through_all_of_a_very_deep_nest(my):
    depth = 60
    lines = [
        STORE,
        *(f"affine.for %k{k} = 0 to 2 {{" for k in range(depth)),
        LOAD,
        "%w = arith.addi %v, %x : i32",
        f"memref.store %w, %m[%i] : {M}",
        *"}" * depth,
    ]
    module = optimized(function(lines, f"%m: {M}, %x: i32, %i: index"))
    assert str(module).count("iter_args") == 33


def test_a_guard_may_be_of_a_dialect_that_the_input_does_not_use(context):
    opfx.declare("""
        dialect toy : guard scf.if with scf.yield
        toy.for(lo, hi) : loop from lo to hi by 1
        toy.end : terminator, pure
    """)
    loop = [
        '"toy.for"(%i, %n) ({ ^bb0(%k: index):',
        f"%v = memref.load %a[%i] : {M}",
        f"memref.store %v, %m[%k] : {M}",
        '"toy.end"() : () -> () }) : (index, index) -> ()',
    ]
    module = optimized(function(loop, f"%m: {M}, %a: {M} {{llvm.noalias}}, %i: index, %n: index"))
    assert count_ops(module, "scf.if") == 1
    assert count_ops(module, "memref.load", "toy.for") == 0


def test_rounds_are_limited_and_the_next_run_goes_on(my):
    """Each link is private only once the last has gone, and only then can be forwarded."""
    links = range(24)
    lines = [f"%p{k} = llvm.alloca %x x i64 : (i32) -> !llvm.ptr" for k in range(25)]
    lines += [f"llvm.store %p{k + 1}, %p{k} : !llvm.ptr, !llvm.ptr" for k in links]
    lines.append("%q0 = llvm.getelementptr %p0[0] : (!llvm.ptr) -> !llvm.ptr, i8")
    for k in links:
        lines += [
            '"other.op"() : () -> ()',
            f"%q{k + 1} = llvm.load %q{k} : !llvm.ptr -> !llvm.ptr",
        ]
    module = optimized(function([*lines, '"other.op"(%q24) : (!llvm.ptr) -> ()']))
    assert opfx.statistics()["opfx-optimize"]["rounds"] == 32
    assert 0 < count_ops(module, "llvm.load") < 24
    opfx.optimize(module)
    assert count_ops(module, "llvm.load") == 0


def test_a_state_with_many_parts_is_changed_by_each_and_by_no_other(context):
    parts = range(40)
    opfx.declare(
        "state parts.all\nstate parts.other\nmy.get : read parts.all\nmy.set : write parts.other\n"
        + "".join(f"state parts.s{k} in parts.all\nmy.set{k} : write parts.s{k}\n" for k in parts)
    )
    lines = []
    for k in parts:
        lines += [f'%a{k} = "my.get"() : () -> i32', f'"my.set"(%a{k}) : (i32) -> ()']
        lines += [f'%b{k} = "my.get"() : () -> i32', f'"my.set{k}"(%b{k}) : (i32) -> ()']
    assert count_ops(optimized(function(lines)), "my.get") == len(parts)
