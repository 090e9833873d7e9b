"""Reading op definitions from MLIR's ODS, through `llvm-tblgen --dump-json`."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .._config import MLIR_VERSION, mlir_include_dirs
from ._errors import CommandError

Record = dict[str, Any]

_MLIR_MAJOR = MLIR_VERSION.partition(".")[0]
_MEMORY_EFFECT = "MemoryEffects::Effect"
# To opfx these two are not memory of their own: an effect in them may overlap any other.
_ANY_RESOURCE = ("DefaultResource", "AutomaticAllocationScopeResource")


@dataclass(frozen=True)
class Effect:
    kind: str
    """read, write, allocate or free."""
    resource: str
    """The name of its C++ class; empty for MLIR's own."""
    is_full: bool


@dataclass(frozen=True)
class Part:
    """An operand, a result or an attribute. A variadic group is one."""

    name: str
    """Empty if ODS gives none."""
    arity: str
    """As in a signature: nothing, `?` or `...`."""
    constraint: str
    """ODS's words for what it must be."""
    effects: tuple[Effect, ...]


@dataclass(frozen=True)
class Op:
    dialect: str
    name: str
    cpp_class: str
    operands: tuple[Part, ...]
    results: tuple[Part, ...]
    attributes: tuple[Part, ...]
    regions: int
    successors: int
    successors_vary: bool
    traits: frozenset[str]
    """The C++ names of its traits and interfaces, with no namespace."""
    effects: tuple[Effect, ...] | None
    """Those that have no target. None if no trait lists any, not even an empty list."""

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.operands + self.results + self.attributes


@dataclass(frozen=True)
class Definitions:
    ops: list[Op]
    types: list[str]
    """The names of the types that have a mnemonic, as in `my.ptr`."""


class _Reader:
    def __init__(self, records: dict[str, Any]) -> None:
        self.records = records

    def resolve(self, reference: Record) -> Record:
        record: Record = self.records[reference["def"]]
        return record

    def instances(self, base: str, field: str) -> list[Record]:
        found = (self.records[name] for name in self.records["!instanceof"].get(base, []))
        return [record for record in found if record.get(field)]

    def traits(self, references: list[Record]) -> Iterator[Record]:
        for trait in map(self.resolve, references):
            if "TraitList" in trait["!superclasses"]:
                yield from self.traits(trait["traits"])
            else:
                yield trait
                yield from self.traits(trait.get("baseInterfaces", []))

    def effects(self, references: list[Record]) -> tuple[Effect, ...]:
        def read(effect: Record) -> Effect:
            kind, resource = (effect[key].rpartition("::")[2] for key in ("effect", "resource"))
            resource = "" if resource in _ANY_RESOURCE else resource
            return Effect(kind.lower(), resource, bool(effect["effectOnFullRegion"]))

        return tuple(map(read, filter(_is_about_memory, map(self.resolve, references))))

    def parts(self, dag: Record, *, values: bool) -> Iterator[Part]:
        for reference, name in dag["args"]:
            part = self.resolve(reference)
            constraint = self.resolve(part["constraint"]) if "decorators" in part else part
            bases = constraint["!superclasses"]
            if ("TypeConstraint" in bases) == values:
                yield Part(
                    name or "",
                    "..." if "Variadic" in bases else "?" if "Optional" in bases else "",
                    f"{constraint['!name']} {constraint.get('summary') or ''}",
                    self.effects(part.get("decorators", [])),
                )

    def op(self, record: Record) -> Op:
        dialect = self.resolve(record["opDialect"])["name"]
        traits = list(self.traits(record["traits"]))
        lists = [trait for trait in traits if "effects" in trait and _is_about_memory(trait)]
        names = (trait.get("trait") or "" for trait in traits if "effects" not in trait)
        successors = [self.resolve(reference) for reference, _ in record["successors"]["args"]]
        return Op(
            dialect=dialect,
            name=f"{dialect}.{record['opName']}",
            cpp_class=f"{record['cppNamespace']}::{record['!name'].split('_', 1)[-1]}".lstrip(":"),
            operands=tuple(self.parts(record["arguments"], values=True)),
            results=tuple(self.parts(record["results"], values=True)),
            attributes=tuple(self.parts(record["arguments"], values=False)),
            regions=len(record["regions"]["args"]),
            successors=len(successors),
            successors_vary=any("VariadicSuccessor" in s["!superclasses"] for s in successors),
            traits=frozenset(name.removesuffix("::Trait").rpartition("::")[2] for name in names),
            effects=self.effects([e for t in lists for e in t["effects"]]) if lists else None,
        )

    def definitions(self) -> Definitions:
        ops = sorted(map(self.op, self.instances("Op", "opDialect")), key=lambda op: op.name)
        types = [
            f"{self.resolve(record['dialect'])['name']}.{record['mnemonic']}"
            for record in self.instances("TypeDef", "mnemonic")
        ]
        return Definitions(ops, sorted(types))


def _is_about_memory(record: Record) -> bool:
    """A dialect may define effects of other kinds."""
    return str(record.get("baseEffectName")).endswith(_MEMORY_EFFECT)


def find_tblgen(wanted: str | None = None) -> str:
    """The program that was asked for; or else that of opfx's own MLIR, or any on the path."""
    own = [os.path.join(folder, os.pardir, "bin", "llvm-tblgen") for folder in mlir_include_dirs()]
    for name in [wanted] if wanted else [*own, f"llvm-tblgen-{_MLIR_MAJOR}", "llvm-tblgen"]:
        if found := shutil.which(name):
            return found
    raise CommandError(
        f"cannot run {wanted}: there is no such program"
        if wanted
        else f"llvm-tblgen was not found; it is in Debian's llvm-{_MLIR_MAJOR} and conda-forge's "
        "llvm-tools, and --tblgen names one that is not on the path"
    )


def read(text: bytes, name: str, folders: Sequence[str], tblgen: str) -> Definitions:
    """What the ODS `text`, of the file `name`, defines or includes.

    Includes are looked for in `folders`, beside the file, and then among MLIR's own.
    """
    installed = os.path.join(os.path.dirname(os.path.realpath(tblgen)), os.pardir, "include")
    searched = [*folders, os.path.dirname(name) or os.curdir, installed, *mlir_include_dirs()]
    command = [tblgen, "--dump-json", *(f"-I={folder}" for folder in searched)]
    done = subprocess.run(command, input=text, capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").replace("<stdin>:", f"{name}:").rstrip()
        if "could not find include file" in said.lower():
            said += "\nhint: give the folder that the include is relative to with -I"
            if not any(os.path.exists(os.path.join(f, "mlir/IR/OpBase.td")) for f in searched):
                said += (
                    "\nhint: MLIR's own .td files were not found; they are in Debian's "
                    f"libmlir-{_MLIR_MAJOR}-dev and conda-forge's mlir"
                )
        elif "Couldn't find class" in said:
            said += (
                "\nhint: if this file is only a part of a dialect, give the one that includes it"
            )
        elif "template argument" in said:
            said += (
                f"\nhint: if the dialect is not for MLIR {MLIR_VERSION}, give the include folder "
                "of its own MLIR with -I"
            )
        said = said or f"{tblgen} ended with status {done.returncode}, and said nothing"
        raise CommandError(f"llvm-tblgen cannot read {name}:\n{said}")
    try:
        return _Reader(json.loads(done.stdout)).definitions()
    except (ValueError, KeyError, TypeError) as error:
        raise CommandError(
            f"what {tblgen} makes of {name} is not MLIR's ODS: {type(error).__name__}: {error}"
        ) from None
