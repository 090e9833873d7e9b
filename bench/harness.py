"""What a benchmark needs: interleaved rounds, ratios with targets, and the tools' paths.

A file bench/bench_TOPIC.py holds functions named bench_NAME. Each takes a Session and yields rows:

    def bench_tasks(session: Session) -> Iterator[Row]:
        count = str(session.size(1_000_000, quick=1000))
        times = session.interleave(
            ours=lambda: figure(program("tasks"), OURS, count),
            mlir=lambda: figure(program("tasks"), THEIRS, count),
        )
        yield ratio("task: MLIR's runtime / ours", times["mlir"], times["ours"], at_least=5)
"""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("OPFX_BUILD_DIR", ROOT / "build" / "dev"))

Word = str | int | Path


class UnavailableError(Exception):
    """An optional peer or tool is missing. The benchmark is listed as skipped."""


@dataclass(frozen=True)
class Row:
    """One line of the table: a figure for each round, and what their median should be."""

    name: str
    figures: Sequence[float]
    unit: str = "x"
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.figures)

    @property
    def met(self) -> bool | None:
        """None if the row has no target."""
        if self.at_most is not None:
            return self.median <= self.at_most
        if self.at_least is not None:
            return self.median >= self.at_least
        return None


@dataclass(frozen=True)
class Session:
    """One run of the benchmarks. A quick one only shows that they work."""

    quick: bool
    scratch: Path

    def size(self, full: int, *, quick: int) -> int:
        return quick if self.quick else full

    def interleave(
        self, rounds: int = 7, warm_up: bool = True, /, **subjects: Callable[[], float]
    ) -> dict[str, list[float]]:
        """Calls every subject once a round, and returns the figures that each gave.

        Each round starts with another subject, so that none always follows the same one.
        """
        names = list(subjects)
        figures: dict[str, list[float]] = {name: [] for name in names}
        if warm_up and not self.quick:
            for subject in subjects.values():
                subject()
        for index in range(self.size(rounds, quick=1)):
            first = index % len(names)
            for name in names[first:] + names[:first]:
                figures[name].append(subjects[name]())
        return figures


def ratio(
    name: str,
    above: Sequence[float],
    below: Sequence[float],
    *,
    at_most: float | None = None,
    at_least: float | None = None,
    unit: str = "s",
) -> Row:
    """The quotient of two series, round by round. `unit` is that of the series."""
    detail = " / ".join(quantity(statistics.median(series), unit) for series in (above, below))
    quotients = [a / b for a, b in zip(above, below, strict=True)]
    return Row(name, quotients, "x", at_most, at_least, detail)


def number(value: float) -> str:
    """At least three significant digits, and no exponent."""
    return f"{value:,.{2 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}"


def quantity(value: float, unit: str) -> str:
    prefixes = {
        "s": [(1.0, "s"), (1e-3, "ms"), (1e-6, "us"), (1e-9, "ns")],
        "B": [(2.0**30, "GiB"), (2.0**20, "MiB"), (2.0**10, "KiB"), (1.0, "B")],
    }.get(unit, [(1.0, unit)])
    scale, name = next((p for p in prefixes if abs(value) >= p[0]), prefixes[-1])
    return f"{number(value / scale)}{'' if name == 'x' else ' '}{name}".rstrip()


def timed(action: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    """The seconds that `action` takes."""
    start = clock()
    action()
    return clock() - start


def output(*command: Word, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """What a command prints. `env` adds to the environment."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        input=stdin,
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)}: exit {done.returncode}\n{done.stderr[-2000:]}")
    return done.stdout


def figure(*command: Word) -> float:
    """The number that a command prints last, for programs that time themselves."""
    return float(output(*command).split()[-1])


def program(name: str) -> Path:
    """What CMake built from bench/NAME.c. For a file with no `main`, ask for NAME.so."""
    path = BUILD / (f"lib/libbench_{name}" if name.endswith(".so") else f"bin/bench_{name}")
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not built; run ./dev bench")
    return path


def mlir_tool(name: str) -> Path:
    """A program of the MLIR that opfx was built on, such as mlir-opt or mlir-runner."""
    for spelling in (name, name.replace("mlir-runner", "mlir-cpu-runner")):
        if found := shutil.which(spelling):
            return Path(found).resolve()
    raise UnavailableError(f"{name} is not on the PATH")


def mlir_library(name: str) -> Path:
    """A shared library of that MLIR, such as mlir_async_runtime."""
    folder = mlir_tool("mlir-opt").parent.parent / "lib"
    for path in sorted(folder.glob(f"lib{name}.so*")):
        return path
    raise UnavailableError(f"lib{name}.so is not in {folder}")
