"""Each report beside `opfx opt` on the same file, as whole commands; and how `graph` scales."""

import random
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import inputs
from harness import Row, Session, output, ratio

REPORTS = ("effects", "effects --template", "explain", "explain --json", "check", "graph")

DECLARATIONS = """
my.load(mem, idx...) -> v  : load mem[idx]
my.store(val, mem, idx...) : store mem[idx] = val
"""


def blocked_loop() -> Iterator[str]:
    """Nine ops, two of which earn a remark."""
    yield "affine.for %i = 0 to 8 {"
    yield f'%r = "my.load"(%a, %x) : ({inputs.BUFFER}, index) -> index'
    yield '%s = "my.scale"(%v0) : (index) -> index'
    yield "%t = arith.addi %r, %s : index"
    yield f'"my.store"(%t, %z, %i) : (index, {inputs.BUFFER}, index) -> ()'
    yield '"my.log"(%t) : (index) -> ()'
    yield "}"
    yield "%v0"


def files(size: int) -> dict[str, str]:
    functions = (inputs.function(blocked_loop(), f"f{k}") for k in range(size // 9))
    return {
        "one long block": inputs.function(inputs.long_block(size)),
        "many small functions": "".join(functions),
    }


# A child's peak memory starts at its parent's, so a small process stands between.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def run(*words: str | Path, peaks: list[float] | None = None) -> float:
    """The seconds that the command takes. Its peak memory goes into `peaks`."""
    command = sys.executable, "-m", "opfx", *words
    seconds, peak = map(float, output(sys.executable, "-c", MEASURE, *command).split())
    if peaks is not None:
        peaks.append(peak)
    return seconds


def bench_reports(session: Session) -> Iterator[Row]:
    path, declarations = session.scratch / "reported.mlir", session.scratch / "reported.opfx"
    declarations.write_text(DECLARATIONS)
    for shape, text in files(session.size(100_000, quick=500)).items():
        path.write_text(text)
        commands = {
            name: partial(run, *name.split(), path, "-e", declarations)
            for name in ("opt", *REPORTS)
        }
        times = session.interleave(7, False, **commands)
        for name in REPORTS:
            yield ratio(f"opfx {name} / opfx opt: {shape}", times[name], times["opt"], at_most=1.5)


def blocks(size: int, successors: Callable[[int, int], Sequence[int]]) -> Iterator[str]:
    """Entered at both ends. Each block updates one of two buffers, and may leave for the last."""
    count = size // 3
    yield f"cf.cond_br %p, ^b0, ^b{count - 1}"
    for k in range(count):
        cell = f"{'%z' if k % 3 else '%a'}[%x] : {inputs.BUFFER}"
        yield from (f"^b{k}:", f"%r{k} = memref.load {cell}", f"memref.store %r{k}, {cell}")
        yield "cf.cond_br %p, ^b{}, ^b{}".format(*successors(k, count))
    yield from (f"^b{count}:", "%x")


def random_jumps(size: int) -> Iterator[str]:
    rng = random.Random(0)
    return blocks(size, lambda k, count: (k + 1, rng.randrange(count)))


def only_random_jumps(size: int) -> Iterator[str]:
    rng = random.Random(0)
    return blocks(size, lambda _, count: (rng.randrange(count + 1), rng.randrange(count)))


GRAPH_SHAPES: dict[str, Callable[[int], Iterator[str]]] = {
    "irreducible, with random jumps": random_jumps,
    "irreducible, with jumps both ways": lambda size: blocks(
        size, lambda k, _: (k + 1, abs(k - 1))
    ),
    "irreducible, with only random jumps": only_random_jumps,
    "one long block": inputs.long_block,
    "many blocks": inputs.many_blocks,
}


def bench_graph(session: Session) -> Iterator[Row]:
    size = session.size(30_000, quick=60)
    small, large = session.scratch / "small.mlir", session.scratch / "large.mlir"
    for shape, generate in GRAPH_SHAPES.items():
        small.write_text(inputs.function(generate(size)))
        large.write_text(inputs.function(generate(10 * size)))
        small_peaks: list[float] = []
        large_peaks: list[float] = []
        times = session.interleave(
            3,
            False,
            small=partial(run, "graph", "--all", small, peaks=small_peaks),
            large=partial(run, "graph", "--all", large, peaks=large_peaks),
        )
        name = f"opfx graph --all: {shape}"
        yield ratio(f"{name}: time on 10x the ops", times["large"], times["small"], at_most=12)
        yield ratio(f"{name}: memory on 10x", large_peaks, small_peaks, at_most=12, unit="B")
