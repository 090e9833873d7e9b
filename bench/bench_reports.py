"""Each report beside `opfx opt` on the same file, as whole commands."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import inputs
from harness import Row, Session, ratio, timed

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


def run(command: str, path: Path, declarations: Path) -> float:
    words = [sys.executable, "-m", "opfx", *command.split(), str(path), "-e", str(declarations)]
    quiet = subprocess.DEVNULL
    return timed(lambda: subprocess.run(words, stdout=quiet, stderr=quiet, check=True))


def bench_reports(session: Session) -> Iterator[Row]:
    path, declarations = session.scratch / "reported.mlir", session.scratch / "reported.opfx"
    declarations.write_text(DECLARATIONS)
    for shape, text in files(session.size(100_000, quick=500)).items():
        path.write_text(text)
        commands = {name: partial(run, name, path, declarations) for name in ("opt", *REPORTS)}
        times = session.interleave(7, False, **commands)
        for name in REPORTS:
            yield ratio(f"opfx {name} / opfx opt: {shape}", times[name], times["opt"], at_most=1.5)
