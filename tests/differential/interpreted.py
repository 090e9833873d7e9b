"""Runs random modules on the machine before and after passes, and says where they differ."""

import functools
import random

from opfx import ir
from opfx.passmanager import PassManager

from . import machine, modules
from .passes import OPTIMIZE, PASSES, Fault, described_context

CALLS, SETS_OF_CALLS = 16, 61


@functools.cache
def set_of_calls(number):
    return machine.Calls([modules.arguments(CALLS * number + call) for call in range(CALLS)])


def pipelines_for(seed):
    """opfx-optimize, and two passes, of which the first meets the module as it was made."""
    choose = random.Random(seed).choice
    return [OPTIMIZE, f"{choose(PASSES)},{choose([*PASSES, OPTIMIZE])}"]


class Checker:
    """A pipeline is a list of passes with commas between. The module is run after each."""

    def __init__(self, tally, declarations=modules.DECLARATIONS):
        self.tally, self.context = tally, described_context(declarations)
        self.managers = {}

    def apply(self, name, module):
        if name not in self.managers:
            self.managers[name] = PassManager.parse(f"builtin.module({name})", self.context)
        self.managers[name].run(module.operation)

    def parse(self, text):
        return ir.Module.parse(text, self.context)

    def follow(self, module, pipeline, calls, before, fingerprint):
        """The passes up to one that goes wrong, and how it does. None if none does."""
        names = pipeline.split(",")
        for count, name in enumerate(names, 1):
            try:
                what, fingerprint = self.step(module, name, calls, before, fingerprint)
            except (ir.MLIRError, machine.UnsupportedError) as error:
                what = f"fails: {error}"
            if what:
                return ",".join(names[:count]), what
        return None

    def step(self, module, name, calls, before, old):
        self.apply(name, module)
        new = machine.load(module)
        if new == old:
            return None, new
        self.tally.changed[name] += 1
        if found := machine.difference(before, machine.run(calls, before)):
            return f"{found[1]}, in the call {modules.describe(calls.calls[found[0]])}", new
        if name == OPTIMIZE:
            self.apply(name, module)
            if machine.load(module) != new:
                return "changes in a second run", new
        return None, new

    def faults(self, seed, text, pipelines):
        """Raises MLIRError or UnsupportedError if the text itself is wrong."""
        module, calls = self.parse(text), set_of_calls(seed % SETS_OF_CALLS)
        fingerprint, before = machine.load(module), machine.run(calls)
        self.tally.totals.update([f"runs that {machine.ENDS[run.status]}" for run in before])
        for number, pipeline in enumerate(pipelines):
            module = self.parse(text) if number else module
            if found := self.follow(module, pipeline, calls, before, fingerprint):
                yield Fault(seed, *found)


def check(seeds, tally, pipelines=None, flavour=None, declarations=modules.DECLARATIONS):
    """Adds the outcome for the modules of these seeds to `tally`."""
    checker = Checker(tally, declarations)
    for seed in seeds:
        module = modules.Module(seed, flavour)
        text = module.text()
        tally.totals["functions"] += len(module.finished)
        try:
            tally.faults += checker.faults(seed, text, pipelines or pipelines_for(seed))
        except (ir.MLIRError, machine.UnsupportedError) as error:
            tally.faults.append(Fault(seed, "", f"the generator is wrong: {error}"))
    tally.count_work(checker.context)
