"""Asking a host for the effects of its ops, through whatever its bindings offer."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from .. import _opfx
from .api import Host

_KINDS = ("Read", "Write", "Allocate", "Free")


class Effect(NamedTuple):
    """At most one target is set: the position of an operand or a result, or a symbol."""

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

    def declaration(self) -> str:
        """Without the op's name."""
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


class Asker:
    """`ops` are all the ops of the IR, and not only those that will be asked about."""

    def __init__(self, host: Host, ops: list[Any]) -> None:
        self.host, self.ir = host, host.ir
        self._lists_effects = hasattr(
            getattr(self.ir, "MemoryEffectsOpInterface", 0), "get_effects"
        )
        self._lacks_interface: set[tuple[str, str]] = set()
        self._block_ends = {
            block.operations[-1].operation
            for op in ops
            if len(op.regions) and op.name != "builtin.module"
            for region in op.regions
            for block in region.blocks
            if len(block.operations)
        }

    def _interface(self, op: Any, name: str) -> Any:
        if hasattr(self.ir, name) and (op.name, name) not in self._lacks_interface:
            try:
                return getattr(self.ir, name)(op, self.host.context)
            except ValueError:
                self._lacks_interface.add((op.name, name))
        return None

    def _has_trait(self, op: Any, trait: str) -> bool:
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
        if not self._has_trait(op, "RecursiveMemoryEffectsTrait") or any(
            len(region.blocks) > 1
            or any("sym_name" in inner.attributes for block in region for inner in block)
            for region in op.regions
        ):
            return None
        isolated = ("isolated",) * self._has_trait(op, "IsIsolatedFromAboveTrait")
        return ("recursive", "graph", "no_terminator", *isolated)

    def _may_exit_early(self, terminator: Any) -> bool:
        """A host does not say where a terminator goes, and may call a `break` pure.

        Not so under a parent with recursive effects: the host's own passes would delete the parent.
        """
        parent = terminator.parent
        return not (
            len(terminator.successors)
            or "sym_name" in parent.attributes
            or self._has_trait(parent, "RecursiveMemoryEffectsTrait")
        )

    def _traits(self, op: Any) -> tuple[str, ...] | None:
        """None for an op that must stay unknown."""
        ends_block = self._has_trait(op, "IsTerminatorTrait")
        if (op in self._block_ends and not ends_block) or "sym_name" in op.attributes:
            return None
        if op in self._block_ends and self._may_exit_early(op):
            return None
        traits = self._region_traits(op) if len(op.regions) else ()
        return None if traits is None else traits + ("terminator",) * ends_block

    def _without_effects(self, ops: dict[int, Any]) -> list[int]:
        """For bindings that list no effects. A call may write anything, so the host's `cse` merges
        the two copies below only if the op has no effects:

            %a = copy of op;  func.call(%a);  %b = copy of op;  func.call(%b)
        """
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
        if self._lists_effects:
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
            finite = ("finite",) * (is_speculatable and "recursive" in traits[i])
            answers[i] = Answer(own, is_speculatable, traits[i] + finite)
        return answers
