"""Reads and runs the optimisation cases in tests/cases.

A file holds cases separated by `// -----`, each with these comments:

    // case: what it shows
    // passes: PIPELINE            opfx-optimize if left out
    // declarations: NAME          a bundled description; my.opfx if left out
    // expect: OP = N              N ops of that name remain
    // expect: OP in PARENT = N    N of them remain at any depth inside a PARENT
"""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

DIRECTORY = Path(__file__).resolve().parents[1] / "cases"
DECLARATIONS = DIRECTORY / "my.opfx"
SEPARATOR = "\n// -----\n"


def ancestries(generic_ir: str) -> Iterator[list[str]]:
    """Yields, for each op, the names from the outermost op down to its own."""
    path: list[str] = []
    for line in generic_ir.splitlines():
        if op := re.match(r'( *)(?:%[^"=]*= )?"([^"]+)"\(', line):
            path = [*path[: len(op[1]) // 2], op[2]]
            yield path


def count(generic_ir: str, name: str, parent: str = "") -> int:
    return sum(p[-1] == name and (not parent or parent in p[:-1]) for p in ancestries(generic_ir))


@dataclass(frozen=True)
class Case:
    text: str

    def comments(self, key: str) -> list[str]:
        return re.findall(rf"^// {key}: (.*)$", self.text, re.MULTILINE)

    @property
    def name(self) -> str:
        return self.comments("case")[0]

    @property
    def passes(self) -> str:
        return next(iter(self.comments("passes")), "opfx-optimize")

    @property
    def declarations(self) -> Path | str:
        return next(iter(self.comments("declarations")), DECLARATIONS)

    def faults(self, generic_ir: str) -> list[str]:
        """The expectations that the optimised IR does not meet."""
        expectations = self.comments("expect")
        assert expectations, f"{self.name}: expects nothing"
        assert count(generic_ir, "builtin.module"), f"{self.name}: the IR is not in generic form"
        found = []
        for expectation in expectations:
            subject, wanted = expectation.split(" = ")
            got = count(generic_ir, *subject.split(" in "))
            if got != int(wanted):
                found.append(f"{self.name}: {subject} = {got}, expected {wanted}")
        return found


def load(path: Path | str) -> list[Case]:
    """The cases of a file; a relative path starts at tests/cases."""
    return [Case(text) for text in (DIRECTORY / path).read_text("utf-8").split(SEPARATOR)]


def opfx_opt(passes: str, declarations: Path | str = DECLARATIONS) -> list[str]:
    options = ["-e", str(declarations), "-p", passes, "--generic", "--split-input-file"]
    return [sys.executable, "-m", "opfx", "opt", "-", *options]


def run(cases: list[Case], command: Callable[[str], list[str]] | None = None) -> list[str]:
    """Returns the faults of all cases, starting one process for each pipeline.

    `command(passes)` reads split input on standard input and prints it in generic form. By
    default it is `opfx opt`, with each case's declarations.
    """
    faults = []
    for passes, declarations in dict.fromkeys((case.passes, case.declarations) for case in cases):
        batch = [c for c in cases if (c.passes, c.declarations) == (passes, declarations)]
        done = subprocess.run(
            command(passes) if command else opfx_opt(passes, declarations),
            input=SEPARATOR.join(case.text for case in batch),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        for case, output in zip(batch, done.stdout.split(SEPARATOR), strict=True):
            faults += case.faults(output)
    return faults
