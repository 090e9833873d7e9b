"""What a host says of the ops that nothing else describes.

A description belongs to a name, for good, while a host answers op by op. So in the copy such an op
gets a *shadow* name that stands for its answer, such as `opfx_host.3.stablehlo.add`, and that name
is declared. What the context says of the real name stays as it was.

An op that the user has described in part, say as a view, must keep its name. The host's answers for
those come from providers that are attached only while the copy is in use.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import Any

from .. import _opfx
from .._interfaces.upstream import (
    ConditionallySpeculatable,
    MemoryEffectsOpInterface,
    Speculatability,
)
from . import SHADOW_DIALECT
from .api import Host
from .asking import Answer, Asker
from .generic import blank_op
from .text import position_in

_SHADOW = re.compile(rf"{SHADOW_DIALECT}\.\d+\.")
_OP_NAME = re.compile(r"[A-Za-z_][\w$]*\.[\w$.-]+", re.ASCII)

# Dialects whose ops often say less than they do: `gpu.ballot` is called pure, and an asynchronous
# copy a plain write. dialects/upstream corrects those that opfx's MLIR has; newer ones are unknown.
UNDERSTATED_DIALECTS = frozenset(
    "acc amdgpu gpu llvm nvgpu nvvm omp pdl pdl_interp rocdl spirv transform xegpu xevm".split()
)

# A user who describes only these has said nothing of an op's effects.
_SILENT_ON_EFFECTS = {"Speculatability", "Aliasing", "Arithmetic", "Constraints"}


_numbers: dict[tuple[str, Answer], int] = {}
_next_number = count(1)


def _number_of(source: str, answer: Answer) -> int:
    """The same in every context, so that a shadow name is declared once in each."""
    return _numbers.setdefault((source, answer), next(_next_number))


def real_names(text: str) -> str:
    return _SHADOW.sub("", text)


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
            and self._lacks_effects(name)
            and host.defines(name)
        }
        asked = {i: ops[i] for i, name in enumerate(self._names) if name in wanted}
        answers = Asker(host, ops).answers(asked) if asked else {}
        self._for_described = {
            i: a for i, a in answers.items() if self._names[i] in self._described
        }
        self.shadows = self._declare(
            {i: a for i, a in answers.items() if i not in self._for_described}
        )
        """The name that each op has in the copy, if not its own, by its position."""

    def __bool__(self) -> bool:
        return bool(self.shadows or self._for_described)

    def _lacks_effects(self, name: str) -> bool:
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
                shadows[key] = f"{SHADOW_DIALECT}.{_number_of(self._source, answer)}.{key[0]}"
        if lines := [
            f'"{shadow}"{answer.declaration()}'
            for (_, answer), shadow in shadows.items()
            if shadow not in self._described
        ]:
            # reports.py shows this source as the host's name, and with no line.
            source = os.fsencode(f"{SHADOW_DIALECT}.0.{self._source}")
            _opfx.declare(self._context, "\n".join(lines).encode(), source)
        return {i: shadows[self._names[i], answer] for i, answer in answers.items()}

    def _effects_of(self, op: _opfx.Operation) -> object:
        answer = self._for_described.get(position_in(op.location))
        if answer is None or "recursive" in answer.traits:
            return _opfx.UNKNOWN
        return [effect.instance(op) for effect in answer.effects]

    def _speculatability_of(self, op: _opfx.Operation) -> object:
        answer = self._for_described.get(position_in(op.location))
        return Speculatability(bool(answer and answer.is_speculatable and not answer.traits))

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Within this, the host answers for the ops whose descriptions leave their effects out."""
        methods = {
            "MemoryEffects": (MemoryEffectsOpInterface._kind, self._effects_of),
            "Speculatability": (ConditionallySpeculatable._kind, self._speculatability_of),
        }
        with ExitStack() as at_exit:
            for name in {self._names[i] for i in self._for_described}:
                for interface, (kind, method) in methods.items():
                    if interface not in self._described[name]:
                        _opfx.attach(self._context, name, kind, method, self._source, False)
                        at_exit.callback(_opfx.detach, self._context, name, kind)
            yield
