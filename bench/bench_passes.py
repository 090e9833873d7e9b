"""opfx-cse beside MLIR's cse, and how opfx-optimize scales."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import hard_inputs
import inputs
import opfx
import timing
from harness import Row, Session, output, ratio


def run_once(text: str, pipeline: str) -> float:
    return timing.prepare(timing.new_context(), text, pipeline)()


def against_cse(session: Session, name: str, text: str, at_least: float, rounds: int) -> Row:
    times = session.interleave(
        rounds,
        False,
        mlir=partial(run_once, text, "cse"),
        ours=partial(run_once, text, "opfx-cse"),
    )
    return ratio(f"cse / opfx-cse: {name}", times["mlir"], times["ours"], at_least=at_least)


def bench_cse(session: Session) -> Iterator[Row]:
    ops, reads = session.size(100_000, quick=300), session.size(20_000, quick=100)
    for name, repeats in (("all distinct", False), ("a third repeated", True)):
        text = inputs.function(inputs.arithmetic(ops, repeats))
        yield against_cse(session, f"{ops:,} arith ops, {name}", text, 2, rounds=7)
    text = inputs.function(inputs.distant_repeats(reads))
    yield against_cse(session, f"{reads:,} reads with distant repeats", text, 100, rounds=3)


def optimize_apart(path: Path, peaks: list[float]) -> float:
    """In a process of its own, so that no earlier run has shaped the heap."""
    seconds, peak = output(sys.executable, timing.__file__, path, "opfx-optimize").split()
    peaks.append(max(float(peak), 1))
    return float(seconds)


def bench_scaling(session: Session) -> Iterator[Row]:
    """Memory is the rise in peak resident memory over that of the parsed module."""
    size = session.size(100_000, quick=400)
    for shape, generate in inputs.SHAPES.items():
        small, large = session.scratch / "small.mlir", session.scratch / "large.mlir"
        small.write_text(inputs.function(generate(size)))
        large.write_text(inputs.function(generate(10 * size)))
        ops = inputs.count_ops(large.read_text())
        small_peaks: list[float] = []
        large_peaks: list[float] = []
        times = session.interleave(
            3,
            False,
            small=partial(optimize_apart, small, small_peaks),
            large=partial(optimize_apart, large, large_peaks),
        )
        yield ratio(f"{shape}: time on 10x the ops", times["large"], times["small"], at_most=12)
        yield ratio(f"{shape}: memory on 10x", large_peaks, small_peaks, at_most=12, unit="B")
        per_op = [peak / ops for peak in large_peaks]
        yield Row(f"{shape}: memory an op", per_op, "B", at_most=300, detail=f"{ops:,} ops")


def bench_interrupt(session: Session) -> Iterator[Row]:
    """Ctrl-C at every fifth of a second of a run on a million ops."""
    size = session.size(1_000_000, quick=400)
    for shape in ("one long block", "many blocks", "many nests"):
        path = session.scratch / "large.mlir"
        path.write_text(inputs.function(inputs.SHAPES[shape](size)))
        printed = output(sys.executable, Path(__file__).with_name("interrupted.py"), path)
        verifying, *waits = map(float, printed.split())
        longest = max(waits, default=0)
        yield Row(f"{shape}: longest wait after Ctrl-C in the passes", [longest], "s", at_most=1)
        yield Row(f"{shape}: wait after Ctrl-C in MLIR's verifier", [verifying], "s", at_most=1)


def optimize_shape(shape: hard_inputs.Shape, size: int) -> float:
    context = timing.new_context()
    opfx.declare(shape.declarations(size), context=context)
    return timing.prepare(context, "\n".join(shape.generate(size)), shape.pipeline)()


def bench_shapes(session: Session) -> Iterator[Row]:
    size = session.size(2_000, quick=40)
    for name, shape in hard_inputs.SHAPES.items():
        times = session.interleave(
            5,
            False,
            small=partial(optimize_shape, shape, size),
            large=partial(optimize_shape, shape, 10 * size),
        )
        yield ratio(f"{name}: time on 10x the ops", times["large"], times["small"], at_most=12)
