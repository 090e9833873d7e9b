"""MLIR's own passes obey providers of every kind, and keep the meaning of random programs."""

import re

import described
import helpers
import opfx
import pytest
from described import DESCRIPTION
from helpers import count_ops, find_op
from modelling import (
    ALL_PASSES,
    ALLOCA,
    LICM,
    LOAD,
    NUMBERS,
    SQUARE,
    STORE,
    TWO,
    call,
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

# Providers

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
