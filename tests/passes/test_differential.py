"""The passes keep the meaning of random programs. tests/differential/ runs longer sets."""

import contextlib
import re
import sys
from collections import Counter
from pathlib import Path

import opfx
import pytest
from helpers import provide
from opfx import ir
from opfx.passmanager import PassManager

sys.path.insert(0, str(Path(__file__).parent.parent))
from differential import barriers, check, interpreted, machine, modules, programs, runner, shrink
from differential.passes import OPTIMIZE, PASSES, Tally

ADDING = ["opfx-promote", "opfx-guard"]


def expect_no_faults(tally, kind):
    hint = f"reduce with: python -m differential 1 --kind {kind} --seed SEED"
    assert not tally.faults, hint


@pytest.mark.parametrize(
    "seeds", [range(250), pytest.param(range(250, 3000), marks=pytest.mark.slow)], ids=str
)
def test_modules_mean_the_same_on_the_machine(seeds):
    tally = Tally()
    interpreted.check(seeds, tally)
    expect_no_faults(tally, "machine")
    assert set(tally.changed) >= set(PASSES) - {"opfx-barriers"}
    runs = {end: tally.totals[f"runs that {end}"] for end in machine.ENDS}
    assert runs["return"] > 0.8 * sum(runs.values())
    assert runs["exit"] and runs["spin"]


def test_described_control_flow_calls_and_globals_are_run():
    """Each op of the description is in a module that is defined, and that the passes change."""
    missing = set(re.findall(r"(?m)^my\.\w+", modules.DECLARATIONS))
    for seed in range(300):
        if used := set(re.findall(r'"(my\.\w+)"', modules.Module(seed).text())) & missing:
            interpreted.check([seed], tally := Tally())
            if tally.changed and tally.totals["runs that return"]:
                missing -= used
    assert not missing


def census(module):
    """How many ops there are of each name, and how many locations are unknown."""
    options = {"print_generic_op_form": True, "enable_debug_info": True, "use_local_scope": True}
    text = module.operation.get_asm(**options)
    return Counter(re.findall(r'"([\w.]+)"\(', text)), text.count("loc(unknown)")


@pytest.mark.parametrize("name", [*PASSES, OPTIMIZE])
def test_what_a_pass_may_add(name):
    """Few ops, of the module's own dialects or arith, with the locations of old ones."""
    checker = interpreted.Checker(Tally())
    for seed in range(60):
        module = checker.parse(modules.Module(seed).text())
        before, unknown_before = census(module)
        checker.apply(name, module)
        after, unknown_after = census(module)
        added = after - before
        assert not added or name in [*ADDING, OPTIMIZE], seed
        assert added.total() <= before.total() // 2, seed
        dialects = {op.split(".")[0] for op in before}
        allowed = dialects if "llvm.func" in before else {"arith", *dialects}
        assert {op.split(".")[0] for op in added} <= allowed, seed
        assert unknown_after <= unknown_before, seed


def test_no_pass_has_work_left_after_optimize():
    checker = interpreted.Checker(Tally())
    for seed in range(60):
        checker.apply(OPTIMIZE, module := checker.parse(modules.Module(seed).text()))
        optimised = str(module)
        for name in PASSES:
            checker.apply(name, module)
        assert str(module) == optimised, seed


def test_guards_are_added_for_a_gain():
    checker, guarded, in_vain = interpreted.Checker(Tally()), 0, []
    others = ",".join(name for name in PASSES if name != "opfx-guard")

    def changes(pipeline, module):
        before = str(module)
        checker.apply(pipeline, module)
        return str(module) != before

    for seed in range(100):
        module = checker.parse(modules.Module(seed).text())
        while changes(others, module):
            pass
        if changes("opfx-guard", module):
            guarded += 1
            in_vain += [seed] * (not changes("opfx-licm,opfx-promote", module))
    assert guarded > 15 and not in_vain


def test_optimizing_a_nested_op_keeps_the_meaning():
    """The passes then see nothing of what is around it."""
    checker, changed = interpreted.Checker(Tally()), 0
    for seed in range(100):
        module, calls = checker.parse(modules.Module(seed).text()), interpreted.set_of_calls(0)
        fingerprint, before, owners = machine.load(module), machine.run(calls), []
        module.operation.walk(lambda op, found=owners: found.append(op) if op.regions else None)
        opfx.optimize(owners[seed % len(owners)])
        assert module.operation.verify()
        changed += machine.load(module) != fingerprint
        assert not machine.difference(before, machine.run(calls, before)), seed
    assert changed > 20


def test_a_fault_is_reduced():
    wrong, tally = modules.DECLARATIONS.replace("copy p to q for n", "read p"), Tally()
    interpreted.check(range(20), tally, ["opfx-dce"], "described", wrong)
    before, after = shrink.reduce(tally.faults[0], "described", wrong).split("// After")
    assert before.count("my.move") == 1 and "my.move" not in after
    assert before.count("\n") < 25


@pytest.mark.parametrize(
    "seeds", [range(50), pytest.param(range(50, 300), marks=pytest.mark.slow)], ids=str
)
def test_outputs_are_equal_before_and_after_every_pass(seeds):
    tally = Tally()
    check.check(seeds, tally)
    expect_no_faults(tally, "run")
    for name in PASSES:
        work = [n for (p, c), n in tally.counters.items() if p == name]
        assert any(work), f"{name} did nothing"
        assert tally.changed[name] >= len(seeds) // 25, f"{name} did too little"


def test_ir_that_cannot_run_stays_valid():
    tally = Tally()
    check.check(range(60), tally, runnable=False)
    expect_no_faults(tally, "valid")
    assert set(tally.changed) == set(check.PIPELINES)


def test_a_wrong_declaration_is_caught():
    """The check can fail: a copy that hides its write must change some output."""
    wrong = check.DECLARATIONS.replace("read src, write dst", "read src")
    seeds = [s for s in range(200) if '"my.copy"' in programs.function(s)][:5]
    tally = Tally()
    check.check(seeds, tally, declarations=wrong)
    assert any("became" in fault.what for fault in tally.faults)


def test_barriers_that_order_a_conflict_stay():
    tally = Tally()
    check.check_barriers(range(400), tally)
    expect_no_faults(tally, "barriers")
    assert tally.changed["opfx-barriers"] > 200


def test_the_model_objects_when_all_barriers_go():
    models = [barriers.Program(seed) for seed in range(100)]
    assert sum(bool(model.judge("")[1]) for model in models) > 70
    assert not any(model.judge(model.text)[0] for model in models)


@pytest.mark.slow
@pytest.mark.parametrize("pipeline", ["opfx-optimize", "cse,opfx-dse,opfx-licm"])
@pytest.mark.parametrize("raises", [True, False], ids=["raises", "unknown"])
def test_a_failure_at_any_callback_keeps_the_result(pipeline, raises):
    described = {
        "my.sum": [ir.MemoryEffect.Read],
        "my.fill": [ir.MemoryEffect.Write],
        "my.smear": [ir.MemoryEffect.Write],
        "my.swap": [ir.MemoryEffect.Read, ir.MemoryEffect.Write],
    }
    countdown = 0

    class Effects(ir.MemoryEffectsOpInterface):
        @staticmethod
        def get_effects(op):
            nonlocal countdown
            countdown -= 1
            if countdown == 0 and raises:
                raise OSError("injected")
            if countdown == 0:
                return opfx.UNKNOWN
            target = op.op_operands[len(op.operands) - 1]
            return [ir.MemoryEffectInstance(effect, target) for effect in described[op.name]]

    def uses(source):
        return sum(source.count(f'"{name}"') for name in described)

    context = check.described_context(check.DECLARATIONS)
    for name in described:
        Effects.attach(name, context=context)
    pairs = []
    for source in sorted(map(programs.function, range(60)), key=uses)[-4:]:
        text, nth, countdown = programs.module([source]), 0, 0
        [before] = runner.split(check.transform(context, text, ""))
        while countdown <= 0:
            with context:
                module, failed = ir.Module.parse(text), False
                countdown = nth = nth + 1
                try:
                    PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
                except OSError:
                    failed = True
                assert failed == (raises and countdown <= 0)
                left, countdown = countdown, 0
                assert module.operation.verify()
                pairs += [(before, after) for after in runner.split(str(module))]
                countdown = left
        assert nth > uses(source)
    output = check.outputs([text for pair in pairs for text in pair])
    assert all(output[old].isdigit() and output[old] == output[new] for old, new in pairs)


class Unreliable:
    """Providers of sums and jumps, which the passes also ask while they plan. One call fails."""

    def __init__(self, context):
        self.countdown = 0
        provide(ir.ArithmeticOpInterface, "my.plus", self.get_arithmetic, context=context)
        provide(ir.TerminatorOpInterface, "my.cond_br", self.get_terminator, context=context)

    def count(self):
        self.countdown -= 1
        if self.countdown == 0:
            raise OSError("injected")

    def get_arithmetic(self, op):
        self.count()
        return ir.Arithmetic(ir.Operator.Add, list(op.op_operands))

    def get_terminator(self, op):
        self.count()
        yes, no = (len(block.arguments) for block in op.successors)
        passed = [
            ir.Operands(1, yes, variadic=True, segment=1),
            ir.Operands(1 + yes, no, variadic=True, segment=2),
        ]
        return ir.Terminator(successors=passed, condition=0, jump="my.br")


def test_a_failed_callback_leaves_the_meaning_on_the_machine():
    checker, calls, failures = interpreted.Checker(Tally()), interpreted.set_of_calls(0), 0
    providers = Unreliable(checker.context)
    for seed in range(40):
        text, providers.countdown = modules.Module(seed, "described").text(), 0
        machine.load(module := checker.parse(text))
        before = machine.run(calls)
        checker.apply(OPTIMIZE, module)
        asked = -providers.countdown
        for nth in range(1, asked + 1, 1 + asked // 6):
            module, providers.countdown = checker.parse(text), nth
            with pytest.raises(OSError, match="injected"):
                checker.apply(OPTIMIZE, module)
            assert module.operation.verify()
            machine.load(module)
            assert not machine.difference(before, machine.run(calls, before)), (seed, nth)
            failures += 1
    assert failures > 50


def test_a_plan_that_a_failure_cuts_short_is_not_applied():
    """The load of %a is planned for before that of %b asks how to split an edge."""
    text = """func.func @f(%a: memref<i32>, %b: memref<i32>, %c: i1, %x: i32) -> (i32, i32) {
      cf.cond_br %c, ^store_a, ^load_a
    ^store_a:
      memref.store %x, %a[] : memref<i32>
      cf.br ^load_a
    ^load_a:
      %v = memref.load %a[] : memref<i32>
      "my.cond_br"(%c)[^store_b, ^load_b] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
    ^store_b:
      memref.store %x, %b[] : memref<i32>
      cf.br ^load_b
    ^load_b:
      %w = memref.load %b[] : memref<i32>
      return %v, %w : i32, i32
    }"""
    checker, results = interpreted.Checker(Tally()), []
    providers = Unreliable(checker.context)
    while providers.countdown <= 0:
        module, providers.countdown = checker.parse(text), len(results) + 1
        with contextlib.suppress(OSError):
            checker.apply("opfx-promote", module)
        results.append(str(module))
    assert set(results) == {str(checker.parse(text)), results[-1]}
    assert results[-1].count("i32):") == 2
