"""What the installed MLIR says of its ops, and how tests/dialects/ops.txt classifies them."""

import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from helpers import ROOT, run
from opfx.cli import _ods

CLASSIFICATION = ROOT / "tests" / "dialects" / "ops.txt"


@dataclass(frozen=True)
class Op:
    """An op's ODS record. A variadic group of operands or results counts as one."""

    name: str
    cpp_class: str
    operands: int
    results: int
    regions: int
    traits: frozenset[str]
    has_effects: bool

    @property
    def can_move(self) -> bool:
        """Whether MLIR says anything that lets a pass merge, move or erase it."""
        claims = {"effects", "MemoryEffectOpInterface", "HasRecursiveMemoryEffects"}
        pinned = {"IsTerminator", "SymbolOpInterface"}
        return (self.has_effects or bool(self.traits & claims)) and not self.traits & pinned

    @property
    def is_speculatable(self) -> bool:
        return "AlwaysSpeculatableImplTrait" in self.traits

    @property
    def is_pure(self) -> bool:
        return self.is_speculatable and not self.has_effects

    @property
    def answers_in_cpp(self) -> bool:
        """Whether code that ODS did not generate answers for it, which may assume a valid op."""
        return "MemoryEffectOpInterface" in self.traits or (
            "ConditionallySpeculatable" in self.traits and not self.is_speculatable
        )


def summarise(op: _ods.Op) -> Op:
    return Op(
        name=op.name,
        cpp_class=op.cpp_class,
        operands=len(op.operands),
        results=len(op.results),
        regions=op.regions,
        traits=op.traits | ({"effects"} if op.effects is not None else set()),
        has_effects=bool(op.effects) or any(part.effects for part in op.parts),
    )


def generated_ops(header: Path) -> list[str]:
    """The names of the ops that a header from mlir-tblgen declares."""
    named = r'getOperationName\(\) \{\s*return ::llvm::StringLiteral\("(.*?)"'
    return re.findall(named, header.read_text("utf-8"))


def read_ops(tblgen: str, include: Path) -> list[Op]:
    """Every op that has a generated class under `include`."""
    headers = {header: generated_ops(header) for header in include.glob("mlir/**/*.h.inc")}

    def read_file(header):
        source = header.with_suffix("").with_suffix(".td")
        return map(summarise, _ods.read(source.read_bytes(), str(source), [include], tblgen).ops)

    with ThreadPoolExecutor(2) as pool:
        files = pool.map(read_file, [header for header, names in headers.items() if names])
        ops = {op.name: op for found in files for op in found}
    assert set(ops) == {name for names in headers.values() for name in names}
    return list(ops.values())


def verifiers_of_definitions(archives: list[Path]) -> set[str]:
    """The C++ classes whose verifier may ask which op defines a value.

    ODS does not say so. But each function of MLIR's archives has a section of its own, whose
    relocations name what it calls.
    """
    callers = defaultdict(set)
    for archive in archives:
        for section in run("objdump", "-r", archive).stdout.split("RELOCATION RECORDS FOR "):
            if caller := re.match(r"\[\.text\.(?:unlikely\.)?(\w+)", section):
                for callee in re.findall(r" (?:\.text\.)?(_Z\w+)", section):
                    callers[callee].add(caller[1])
    # Through the tables of a dialect or an op name, everything reaches everything.
    unrelated = re.compile(r"4fold|5print|5parse|5Model|RegisteredOperationName|10initialize")
    verifier = re.compile(r"_ZN4mlir\w+Op(6verify|13verifyRegions)Ev")
    reached = {"_ZNK4mlir5Value13getDefiningOpEv"}
    pending = list(reached)
    while pending:
        for caller in callers[pending.pop()] - reached:
            if not unrelated.search(caller):
                reached.add(caller)
                if not verifier.fullmatch(caller):
                    pending.append(caller)
    names = run("c++filt", input="\n".join(filter(verifier.fullmatch, reached))).stdout
    return {name.rpartition("::")[0] for name in names.split()}


def read_classification() -> dict[str, list[str]]:
    """For each section of the file, its op names and patterns."""
    sections = {}
    for line in CLASSIFICATION.read_text("utf-8").splitlines():
        if line.startswith("["):
            entries = sections[line.strip("[]")] = []
            continue
        for word in line.partition("#")[0].split():
            if word.endswith(":"):
                dialect = word[:-1]
            else:
                entries.append(f"{dialect}.{word}")
    return sections


def classify(name: str, sections: dict[str, list[str]]) -> tuple[str, str] | None:
    """The section and the entry that fit best: the name itself, or else the longest pattern."""
    fitting = [
        (section, entry)
        for section, entries in sections.items()
        for entry in entries
        if entry == name or ("*" in entry and fnmatchcase(name, entry))
    ]
    return max(fitting, key=lambda fit: (fit[1] == name, len(fit[1])), default=None)
