"""The passes under test, and the record of what they did."""

from collections import Counter
from dataclasses import dataclass, field

import opfx
from opfx import ir

OPTIMIZE = "opfx-optimize"


def find_passes():
    """Those that opfx-optimize is made of."""
    with ir.Context():
        opfx.optimize(ir.Module.parse(""))
        return [name for name in opfx.statistics() if name != OPTIMIZE]


PASSES = find_passes()


@dataclass(frozen=True)
class Fault:
    seed: int
    pipeline: str
    what: str


@dataclass
class Tally:
    faults: list = field(default_factory=list)
    # For each pipeline, the programs that it changed. For each pass and counter, the sum.
    changed: Counter = field(default_factory=Counter)
    counters: Counter = field(default_factory=Counter)
    # The functions that were made, and the runs by how they ended.
    totals: Counter = field(default_factory=Counter)

    def add(self, other):
        for name in ("changed", "counters", "totals"):
            getattr(self, name).update(getattr(other, name))
        self.faults += other.faults

    def count_work(self, context):
        for name, counters in opfx.statistics(context).items():
            work = {(name, c): n for c, n in counters.items() if c != "nanoseconds"}
            self.counters.update(work)


def described_context(declarations, threads=False):
    context = ir.Context()
    context.allow_unregistered_dialects = True
    context.enable_multithreading(threads)
    with context:
        opfx.declare(declarations)
    return context
