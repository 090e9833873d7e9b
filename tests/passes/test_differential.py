"""The passes keep the meaning of random programs. tests/differential/ runs longer sets."""

import re
import sys
from pathlib import Path

import opfx
import pytest
from opfx import ir
from opfx.passmanager import PassManager

sys.path.insert(0, str(Path(__file__).parent.parent))
from differential import barriers, check, interpreted, machine, modules, programs, runner, shrink
from differential.passes import PASSES, Tally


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
