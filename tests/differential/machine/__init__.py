"""Runs modules on the interpreter in this folder. See machine.h."""

import ctypes
import functools
from pathlib import Path

import opfx

RETURNED, LEFT, SPINS, UNDEFINED, TOO_LONG, UNSUPPORTED = range(6)
STATUSES = "returns", "exits", "spins", "is undefined", "takes too long", "is not supported"
ENDS = "return", "exit", "spin", "are undefined", "take too long"
OBJECTS = (
    "null",
    "first",
    "second",
    "apart",
    "big",
    "g0",
    "g1",
    "read_only",
    "hidden",
    "table",
    "cell",
)
NULL, FIRST, SECOND, APART, BIG, G0, G1, READ_ONLY, HIDDEN, TABLE, CELL = range(11)
VISIBLE_BYTES = 3072
# The ops that a run may take. One of an optimised module may take several times as many.
FUEL, GROWTH = 6000, 8


class Outcome(ctypes.Structure):
    _fields_ = [
        ("trace", ctypes.c_uint64),
        ("memory", ctypes.c_uint64),
        ("status", ctypes.c_int32),
        ("accesses", ctypes.c_int32),
        ("why", ctypes.c_char * 120),
        ("written", ctypes.c_uint8 * (VISIBLE_BYTES // 8)),
    ]


class UnsupportedError(Exception):
    """The module has something that the machine gives no meaning to."""


@functools.cache
def _library():
    """The build keeps the package in python/opfx, beside lib. A wheel has no such library."""
    return ctypes.PyDLL(Path(opfx.__file__).parents[2] / "lib/libdifferential_machine.so")


_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)


class Calls:
    """The arguments of several calls, each a list of pairs of an object and a number."""

    def __init__(self, calls):
        self.calls = calls
        numbers = [number for call in calls for pair in call for number in pair]
        self.array = (ctypes.c_int64 * len(numbers))(*numbers)


def load(module):
    """Readies @f of a module, and returns a number that changes if the module does."""
    capsule, outcome = module.operation._CAPIPtr, Outcome()
    pointer = ctypes.c_void_p(_pointer_of(capsule, _name_of(capsule)))
    _library().machine_load(pointer, ctypes.byref(outcome))
    if outcome.status:
        raise UnsupportedError(outcome.why.decode())
    return outcome.trace


def run(calls, before=None):
    """An outcome for each call of the loaded function, but those that failed in `before`."""
    count = len(calls.calls)
    outcomes, fuel = (Outcome * count)(), FUEL * (GROWTH if before else 1)
    _library().machine_run(calls.array, len(calls.calls[0]), count, fuel, before, outcomes)
    return outcomes


def difference(before, after):
    """The number of the first call that goes wrong after a change, and how. None if none does."""
    at = _library().machine_compare(before, after, len(before))
    if at < 0:
        return None
    old, new = before[at], after[at]
    if old.status != new.status:
        why = f" ({new.why.decode()})" * (new.status >= UNDEFINED)
        return at, f"{STATUSES[old.status]} before, and {STATUSES[new.status]} after{why}"
    if old.trace != new.trace:
        return at, "has another output"
    return at, "leaves other memory" if old.memory != new.memory else "stores where it did not"
