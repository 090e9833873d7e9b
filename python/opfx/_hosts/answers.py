"""What a host says of the ops that nothing else describes.

A description belongs to a name, for good, while a host answers op by op. So in the copy such an op
gets a name that stands for its answer, such as `opfx_host.3.stablehlo.add`, and that name is
declared. What the context says of the real name stays as it was.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any, NamedTuple

from .. import _opfx
from .._host import SHADOW_DIALECT
from .._interfaces.upstream import (
    ConditionallySpeculatable,
    MemoryEffectsOpInterface,
    Speculatability,
)
from .api import Host
from .text import blank_op, tag_of

_SHADOW = re.compile(rf"{SHADOW_DIALECT}\.\d+\.")
_OP_NAME = re.compile(r"[A-Za-z_][\w$]*\.[\w$.-]+", re.ASCII)
_KINDS = ("Read", "Write", "Allocate", "Free")

# Dialects whose ops often say less than they do: `gpu.ballot` is called pure, and an asynchronous
# copy a plain write. dialects/upstream corrects those that opfx's MLIR has; newer ones are unknown.
UNDERSTATED_DIALECTS = frozenset(
    "acc amdgpu gpu llvm nvgpu nvvm omp pdl pdl_interp rocdl spirv transform xegpu xevm".split()
)

# A user who describes only these has said nothing of an op's effects.
_SILENT_ON_EFFECTS = {"Speculatability", "Aliasing", "Arithmetic", "Constraints"}


class Effect(NamedTuple):
    kind: str
    operand: int | None = None
    result: int | None = None
    symbol: str | None = None

    def instance(self, op: _opfx.Operation) -> _opfx.MemoryEffectInstance:
        target: Any = self.symbol and _opfx.Attribute.parse(self.symbol, op.context)
        if self.operand is not None:
            target = op.op_operands[self.operand]
        elif self.result is not None:
            target = op.results[self.result]
        return _opfx.MemoryEffectInstance(getattr(_opfx.MemoryEffect, self.kind), target)


class Answer(NamedTuple):
    effects: tuple[Effect, ...]
    is_speculatable: bool
    traits: tuple[str, ...] = ()

    def line(self) -> str:
        """A declaration, without the op's name."""
        clauses, operands, results = [], 0, 0
        for kind, operand, result, symbol in self.effects:
            target = symbol or ""
            if operand is not None:
                target, operands = f"x{operand}", max(operands, operand + 1)
            elif result is not None:
                target, results = f"y{result}", max(results, result + 1)
            clauses.append(f"{kind.lower()} {target}")
        if not clauses and "recursive" not in self.traits:
            clauses.append("none")
        clauses += [*self.traits, *["speculatable"] * self.is_speculatable]
        return f"({_labels('x', operands)}) -> ({_labels('y', results)}) : {', '.join(clauses)}"


def _labels(letter: str, number: int) -> str:
    return ", ".join([*(f"{letter}{i}" for i in range(number)), "..."])


def real_names(text: str) -> str:
    return _SHADOW.sub("", text)


class _Asker:
    """Asks through whichever of upstream's interfaces and traits the host's bindings have."""

    def __init__(self, host: Host, ops: list[Any]) -> None:
        self.host, self.ir = host, host.ir
        self.has_effects = hasattr(getattr(self.ir, "MemoryEffectsOpInterface", 0), "get_effects")
        self._refusals: set[tuple[str, str]] = set()
        self._last = {
            block.operations[-1].operation
            for op in ops
            if len(op.regions) and op.name != "builtin.module"
            for region in op.regions
            for block in region.blocks
            if len(block.operations)
        }

    def _interface(self, op: Any, name: str) -> Any:
        if hasattr(self.ir, name) and (op.name, name) not in self._refusals:
            try:
                return getattr(self.ir, name)(op, self.host.context)
            except ValueError:
                self._refusals.add((op.name, name))
        return None

    def _has(self, op: Any, trait: str) -> bool:
        return hasattr(self.ir, trait) and bool(op.has_trait(getattr(self.ir, trait)))

    def _effect(self, op: Any, instance: Any) -> Effect:
        kind = next(k for k in _KINDS if instance.effect == getattr(self.ir.MemoryEffect, k))
        # The bindings cannot compare resources, so each counts as the one that holds all others.
        if instance.value is not None:
            value = self.host.value(instance.value)
            for field, values in ("operand", op.operands), ("result", op.results):
                for position, other in enumerate(values):
                    if self.host.value(other) == value:
                        return Effect(kind, **{field: position})  # type: ignore[arg-type]
        elif re.fullmatch(r"@[\w$.]+", symbol := str(instance.symbol_ref), re.ASCII):
            return Effect(kind, symbol=symbol)
        return Effect(kind)

    def _is_speculatable(self, op: Any) -> bool:
        model = self._interface(op, "ConditionallySpeculatable")
        return (
            hasattr(model, "getSpeculatability")
            and model.getSpeculatability() != self.ir.Speculatability.NotSpeculatable
        )

    def _region_traits(self, op: Any) -> tuple[str, ...] | None:
        """A host does not say how regions run, so they count as graphs, which have no order."""
        if not self._has(op, "RecursiveMemoryEffectsTrait") or any(
            len(region.blocks) > 1
            or any("sym_name" in inner.attributes for block in region for inner in block)
            for region in op.regions
        ):
            return None
        isolated = ("isolated",) * self._has(op, "IsIsolatedFromAboveTrait")
        return ("recursive", "graph", "no_terminator", *isolated)

    def _traits(self, op: Any) -> tuple[str, ...] | None:
        """None for an op that must stay unknown."""
        ends_block = self._has(op, "IsTerminatorTrait")
        if (op in self._last and not ends_block) or "sym_name" in op.attributes:
            return None
        traits = self._region_traits(op) if len(op.regions) else ()
        return None if traits is None else traits + ("terminator",) * ends_block

    def _without_effects(self, ops: dict[int, Any]) -> list[int]:
        """Those that the host's `cse` merges with a twin across a call, as it does no other op."""
        if not ops or not self.host.defines("func.call"):
            return []
        with self.host.scratch() as scratch:

            def use_of_copy(op: Any) -> None:
                result = op.clone(ip=scratch.point).operation.results[0]
                self.host.create("func.call", operands=[result], ip=scratch.point)

            for op in ops.values():
                use_of_copy(op)
                use_of_copy(op)
            self.host.run_unverified("builtin.module(cse)", scratch.module)
            calls = [op for op in self.host.ops_in(scratch.module) if op.name == "func.call"]
            used = [self.host.value(call.operands[0]) for call in calls]
            return [i for i, a, b in zip(ops, used[::2], used[1::2], strict=True) if a == b]

    def answers(self, ops: dict[int, Any]) -> dict[int, Answer]:
        traits = {i: found for i, op in ops.items() if (found := self._traits(op)) is not None}
        effects: dict[int, tuple[Effect, ...]] = {}
        if self.has_effects:
            for i in traits:
                if model := self._interface(ops[i], "MemoryEffectsOpInterface"):
                    found_effects = [self._effect(ops[i], one) for one in model.get_effects()]
                    effects[i] = tuple(dict.fromkeys(found_effects))
                elif "recursive" in traits[i]:
                    effects[i] = ()
        else:
            simple = {i: ops[i] for i in traits if not traits[i] and len(ops[i].results)}
            effects = dict.fromkeys(self._without_effects(simple), ())
        answers = {}
        for i, own in effects.items():
            is_speculatable = not own and self._is_speculatable(ops[i])
            ends = ("finite",) * (is_speculatable and "recursive" in traits[i])
            answers[i] = Answer(own, is_speculatable, traits[i] + ends)
        return answers


class HostAnswers:
    """The host's answers for `ops`, made known to `context`."""

    def __init__(self, host: Host, ops: list[Any], context: _opfx.Context) -> None:
        self._context, self._source = context, host.name
        built_in = set(_opfx.builtin_interface_names())
        self._described: dict[str, set[str]] = {}
        for name, interface, _, _ in _opfx.providers(context):
            if interface in built_in:
                self._described.setdefault(name, set()).add(interface)

        self._names = [op.name for op in ops]
        wanted = {
            name
            for name in set(self._names)
            if _OP_NAME.fullmatch(name)
            and name.partition(".")[0] not in UNDERSTATED_DIALECTS
            and self._is_open(name)
            and host.defines(name)
        }
        asked = {i: ops[i] for i, name in enumerate(self._names) if name in wanted}
        answers = _Asker(host, ops).answers(asked) if asked else {}
        self._partial = {i: a for i, a in answers.items() if self._names[i] in self._described}
        self.shadows = self._declare({i: a for i, a in answers.items() if i not in self._partial})
        """The name that each op has in the copy, if not its own, by its position."""

    def __bool__(self) -> bool:
        return bool(self.shadows or self._partial)

    def _is_open(self, name: str) -> bool:
        """Whether neither the user nor opfx's MLIR says what the op's effects are."""
        blank = blank_op(name, self._context)
        if blank is None:
            return False
        if name not in self._described:
            return not _opfx.is_defined(blank)
        return self._described[name] <= _SILENT_ON_EFFECTS and not _opfx.has_interface(
            blank, MemoryEffectsOpInterface._kind
        )

    def _declare(self, answers: dict[int, Answer]) -> dict[int, str]:
        shadows: dict[tuple[str, Answer], str] = {}
        for i, answer in answers.items():
            if (key := (self._names[i], answer)) not in shadows:
                shadows[key] = f"{SHADOW_DIALECT}.{_number(self._source, answer)}.{key[0]}"
        if lines := [
            f'"{shadow}"{answer.line()}'
            for (_, answer), shadow in shadows.items()
            if shadow not in self._described
        ]:
            source = os.fsencode(f"{SHADOW_DIALECT}.0.{self._source}")
            _opfx.declare(self._context, "\n".join(lines).encode(), source)
        return {i: shadows[self._names[i], answer] for i, answer in answers.items()}

    def _effects_of(self, op: _opfx.Operation) -> object:
        answer = self._partial.get(tag_of(op.location))
        if answer is None or "recursive" in answer.traits:
            return _opfx.UNKNOWN
        return [effect.instance(op) for effect in answer.effects]

    def _speculatability_of(self, op: _opfx.Operation) -> object:
        answer = self._partial.get(tag_of(op.location))
        return Speculatability(bool(answer and answer.is_speculatable and not answer.traits))

    @contextmanager
    def completing(self) -> Iterator[None]:
        """Meanwhile the host answers for the ops whose descriptions leave their effects out."""
        methods = {
            "MemoryEffects": (MemoryEffectsOpInterface._kind, self._effects_of),
            "Speculatability": (ConditionallySpeculatable._kind, self._speculatability_of),
        }
        with ExitStack() as attached:
            for name in {self._names[i] for i in self._partial}:
                for interface, (kind, method) in methods.items():
                    if interface not in self._described[name]:
                        _opfx.attach(self._context, name, kind, method, self._source, False)
                        attached.callback(_opfx.detach, self._context, name, kind)
            yield


_numbers: dict[tuple[str, Answer], int] = {}
_next_number = count(1)


def _number(source: str, answer: Answer) -> int:
    """The same in every context, so that a name is declared once in each."""
    return _numbers.setdefault((source, answer), next(_next_number))
