"""Runs the passes on random functions, and says where they go wrong."""

import re
from pathlib import Path

from opfx import ir
from opfx.passmanager import PassManager

from . import barriers, programs, runner
from .builder import NEEDED
from .passes import PASSES, Fault, described_context

DECLARATIONS = (Path(__file__).parent / "my.opfx").read_text()
PER_FUNCTION = "func.func(opfx-optimize)"
PIPELINES = [*PASSES, "opfx-optimize", PER_FUNCTION]

# Lines that are part of a statement, and cannot go without it.
STRUCTURE = re.compile(r" *(\}|\^|case|default|cf\.|scf\.condition|\S+\.(yield|return|jump))")


def transform(context, text, pipeline):
    """The module after the pipeline, which verifies it. Raises MLIRError."""
    with context:
        module = ir.Module.parse(text)
        if pipeline:
            PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
        return str(module)


def transform_each(context, functions, pipeline):
    """Each function after the pipeline, or the MLIRError that it ends in."""
    try:
        return runner.split(transform(context, programs.module(functions), pipeline))
    except ir.MLIRError as error:
        if len(functions) == 1:
            return [error]
    half = len(functions) // 2
    parts = functions[:half], functions[half:]
    return [text for part in parts for text in transform_each(context, part, pipeline)]


def check(seeds, tally, runnable=True, declarations=DECLARATIONS):
    """Adds the outcome for the functions of these seeds to `tally`."""
    context = described_context(declarations)
    sources = [programs.function(seed, runnable) for seed in seeds]
    before = runner.split(transform(context, programs.module(sources), ""))
    after = {pipeline: transform_each(context, sources, pipeline) for pipeline in PASSES}
    tally.count_work(context)
    for pipeline in ("opfx-optimize", PER_FUNCTION):
        after[pipeline] = transform_each(context, sources, pipeline)

    valid = []
    for pipeline, texts in after.items():
        for seed, old, new in zip(seeds, before, texts, strict=True):
            if isinstance(new, ir.MLIRError):
                tally.faults.append(Fault(seed, pipeline, f"failed: {new}"))
            elif new != old:
                tally.changed[pipeline] += 1
                valid.append((seed, pipeline, old, new))

    def expect_same(pipeline, texts, what):
        for seed, one, other in zip(seeds, after[pipeline], texts, strict=True):
            if isinstance(one, str) and one != other:
                tally.faults.append(Fault(seed, pipeline, what))

    threaded = described_context(declarations, threads=True)
    expect_same(PER_FUNCTION, transform_each(threaded, sources, PER_FUNCTION), "threads matter")
    once = [f"{text}\n" for text in after["opfx-optimize"] if isinstance(text, str)]
    if len(once) == len(sources):
        twice = transform_each(context, once, "opfx-optimize")
        expect_same("opfx-optimize", twice, "a second run changes it")

    if runnable:
        output = outputs([*before, *(new for *_, new in valid)])
        tally.totals["versions run"] += len(output)
        for seed, text in zip(seeds, before, strict=True):
            if not output[text].isdigit():
                tally.faults.append(Fault(seed, "", f"the generator is wrong: {output[text]}"))
        for seed, pipeline, old, new in valid:
            if output[old] != output[new]:
                tally.faults.append(Fault(seed, pipeline, f"{output[old]} became {output[new]}"))


def outputs(functions):
    """The output of each function, by its text, so that equal ones run once."""
    distinct = list(dict.fromkeys(functions))
    return dict(zip(distinct, runner.execute(distinct), strict=True))


def misbehaves(context, source, pipeline, runnable):
    """Whether `source` is a sound program on which the pipeline goes wrong."""
    [old] = transform_each(context, [source], "")
    if isinstance(old, ir.MLIRError):
        return False
    [new] = transform_each(context, [source], pipeline)
    if isinstance(new, ir.MLIRError):
        return True
    if "optimize" in pipeline and transform_each(context, [f"{new}\n"], pipeline) != [new]:
        return True
    if new == old or not runnable:
        return False
    wanted, got = runner.execute([old, new])
    return wanted.isdigit() and wanted != got


def statement_end(lines, start):
    """The line after the statement that begins at `start`, its regions included."""
    indent = re.match(" *", lines[start])[0]
    end = start + 1
    while re.match(rf"{indent}( |\}}|\^bb0|case|default)", lines[end]):
        end += 1
    return end


def reduce(fault, runnable=True, declarations=DECLARATIONS):
    """The function of a fault, without the statements that the fault does not need."""
    context = described_context(declarations)
    lines = programs.function(fault.seed, runnable).splitlines(keepends=True)
    for _ in range(2):
        for start in range(len(lines) - 3, 0, -1):
            if NEEDED in lines[start] or STRUCTURE.match(lines[start]):
                continue
            shorter = lines[:start] + lines[statement_end(lines, start) :]
            if misbehaves(context, "".join(shorter), fault.pipeline, runnable):
                lines = shorter
    return "".join(lines)


def check_barriers(seeds, tally):
    """Adds the outcome of the model check to `tally`, and counts the barriers removed."""
    models = [barriers.Program(seed) for seed in seeds]
    text = barriers.GLOBALS + "".join(model.text for model in models)
    context = described_context(barriers.DECLARATIONS)
    after = runner.split(transform(context, text, "opfx-barriers"))
    for seed, model, new in zip(seeds, models, after, strict=True):
        gone, needed = model.judge(new)
        tally.changed["opfx-barriers"] += bool(gone)
        tally.counters["opfx-barriers", "removed"] += len(gone)
        if needed:
            what = f"events {needed} were needed, of {gone} removed from\n{model.text}"
            tally.faults.append(Fault(seed, "opfx-barriers", what))
