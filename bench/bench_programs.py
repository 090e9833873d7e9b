"""What opfx does for whole C and Fortran programs, beside LLVM. routes.py has the method."""

import statistics
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from harness import ROOT, Row, Session, figure, ratio
from routes import ROUTES, Program

FOLDER = ROOT / "bench" / "programs"
FORTRAN_KERNELS = ROOT / "tests" / "compilers" / "flang" / "programs"
# For each set: its name, its target as a multiple of LLVM's accesses, and its programs.
SETS = (
    ("kernels", 1.05, sorted(FOLDER.glob("kernels/*")) + sorted(FORTRAN_KERNELS.glob("*.f90"))),
    ("applications", 1.15, sorted(FOLDER.glob("applications/*"))),
)


def translated(session: Session, sources: Sequence[Path]) -> Iterator[Program]:
    for source in sources[: session.size(len(sources), quick=1)]:
        program = Program(source, session.scratch)
        program.translate()
        yield program


def bench_accesses(session: Session) -> Iterator[Row]:
    for name, target, sources in SETS:
        multiples: dict[str, list[float]] = {route: [] for route in ROUTES}
        for program in translated(session, sources):
            totals = {route: counts.total() for route, counts in program.count().items()}
            for route, total in totals.items():
                multiples[route].append(total / totals["llvm"])
            yield Row(
                f"{program.source.name}: loads and stores, opfx / llvm",
                multiples["opfx"][-1:],
                detail=", ".join(f"{route} {total:,}" for route, total in totals.items()),
            )
        means = {route: statistics.geometric_mean(multiples[route]) for route in ROUTES}
        yield Row(
            f"{name}: loads and stores, opfx / llvm, geometric mean",
            [means["opfx"]],
            at_most=target,
            detail=f"input {means['input']:.2f}x, mlir {means['mlir']:.2f}x",
        )


def time_row(session: Session, program: Program, level: str) -> Row:
    timers = program.timers(("input", "opfx"), level)
    times = session.interleave(**{route: partial(figure, path) for route, path in timers.items()})
    name = f"{program.source.name}: time at {level}, opfx / input"
    return ratio(name, times["opfx"], times["input"])


def bench_times(session: Session) -> Iterator[Row]:
    """The fastest run in 20 ms: after the code generator alone, and after the whole pipeline."""
    for name, _, sources in SETS:
        programs = list(translated(session, sources))
        for level in ("-O0", "-O2"):
            rows = [time_row(session, program, level) for program in programs]
            yield from rows
            rounds = zip(*(row.figures for row in rows), strict=True)
            yield Row(
                f"{name}: time at {level}, opfx / input, geometric mean",
                [statistics.geometric_mean(figures) for figures in rounds],
            )
