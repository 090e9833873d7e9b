"""The machine tells a wrong change of a function from a right one."""

import pytest
from opfx import ir

from . import machine

CALLS = machine.Calls(
    [
        [(machine.FIRST, 0), (machine.FIRST, 4), (0, 1), (0, 3)],
        [(machine.FIRST, 0), (machine.NULL, 0), (0, 0), (0, 0)],
    ]
)
FRAME = """
llvm.func @exit()
llvm.func @f(%a: !llvm.ptr, %o: !llvm.ptr, %p: i1, %d: i32) -> i32 {{
  %one = arith.constant 1 : i32
  {}
  llvm.return %one : i32
}}"""
LOAD, STORE = "%v = llvm.load %{} : !llvm.ptr -> i32\n", "llvm.store %{}, %{} : i32, !llvm.ptr\n"
DIVIDE, EXIT = "%q = arith.divui %one, %d : i32\n", "llvm.call @exit() : () -> ()\n"
SLOT = "%slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr\n"


def when(body):
    return f"scf.if %p {{ {body} }}\n"


def difference(before, after):
    with ir.Context():
        modules = [ir.Module.parse(FRAME.format(body)) for body in (before, after)]
        machine.load(modules[0])
        outcomes = machine.run(CALLS)
        machine.load(modules[1])
        return machine.difference(outcomes, machine.run(CALLS, outcomes))


@pytest.mark.parametrize(
    ("before", "after", "call", "words"),
    [
        (when(LOAD.format("o")), LOAD.format("o"), 1, "accesses null"),
        (when(DIVIDE), DIVIDE, 1, "divides by zero"),
        ("", LOAD.format("a") + STORE.format("v", "a"), 0, "stores where it did not"),
        (STORE.format("one", "a") + EXIT, EXIT + STORE.format("one", "a"), 0, "other memory"),
        (when(EXIT), "", 0, "exits before, and returns after"),
        ("%v = llvm.load volatile %a : !llvm.ptr -> i32", LOAD.format("a"), 0, "another output"),
        (
            SLOT + STORE.format("one", "slot") + LOAD.format("slot") + STORE.format("v", "a"),
            SLOT + LOAD.format("slot") + STORE.format("v", "a"),
            0,
            "poison",
        ),
    ],
    ids=["null", "division", "added store", "late store", "exit", "volatile", "poison"],
)
def test_a_wrong_change_is_noticed(before, after, call, words):
    found, what = difference(before, after)
    assert found == call
    assert words in what


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (when(LOAD.format("a")), LOAD.format("a")),
        (STORE.format("d", "a") + STORE.format("one", "a"), STORE.format("one", "a")),
        (SLOT, SLOT + STORE.format("one", "slot")),
        (LOAD.format("o"), when(LOAD.format("o"))),
    ],
    ids=["safe load", "dead store", "private store", "fewer traps"],
)
def test_a_right_change_passes(before, after):
    assert difference(before, after) is None


def test_an_op_with_no_meaning_is_refused():
    with pytest.raises(machine.UnsupportedError, match="math.absi"):
        difference("", "%v = math.absi %one : i32")
