"""How an op orders memory between threads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from .._opfx import Operation, Unknown
from . import _WithParts, query
from .parts import Fields, Part, encode_names, expected


class SyncScope(IntEnum):
    """A set of threads. Scopes compare by value, from narrow to wide."""

    Thread = 10
    Subgroup = 20
    Workgroup = 30
    Cluster = 40
    Device = 50
    System = 60


@dataclass(frozen=True, kw_only=True, repr=False)
class Sync(Part):
    """How an op orders memory between threads, and whether it is convergent.

    It orders memory in `min_scope` for certain, by default in one thread, and possibly up to
    `max_scope`; with no `max_scope` it orders nothing. A `barrier` is a whole barrier, whose
    scopes are equal, and may be removed when redundant.

    Attributes:
        memory_spaces: In place of `barrier`: a barrier of `max_scope` for these spaces, as MLIR
            prints them.
    """

    min_scope: SyncScope | None = None
    max_scope: SyncScope | None = None
    barrier: bool = False
    convergent: bool = False
    memory_spaces: Sequence[str] = ()

    def __post_init__(self) -> None:
        for scope in (self.min_scope, self.max_scope):
            if scope is not None and not isinstance(scope, SyncScope):
                raise expected("a SyncScope or None", scope)
        if self.max_scope and not self.min_scope:
            least = self.max_scope if self.barrier else SyncScope.Thread
            object.__setattr__(self, "min_scope", least)

    def _encode(self, op: Operation) -> Fields:
        return {
            "minScope": self.min_scope or 0,
            "maxScope": self.max_scope or 0,
            "barrier": self.barrier,
            "convergent": self.convergent,
            "memorySpaces": encode_names(self.memory_spaces, "memory_spaces"),
        }


def _decode(fields: Fields) -> Sync | None:
    least, most = fields["minScope"], fields["maxScope"]
    if not most and not fields["convergent"]:
        return None
    return Sync(
        min_scope=SyncScope(least) if least else None,
        max_scope=SyncScope(most) if most else None,
        barrier=fields["barrier"],
        convergent=fields["convergent"],
        memory_spaces=fields["memorySpaces"],
    )


class SyncOpInterface(_WithParts):
    """How an op orders memory between threads, and whether it is convergent.

    To provide it, subclass with a static `get_sync(op)` that returns a Sync, None if this op
    does neither, or opfx.UNKNOWN; then call `attach`.
    """

    _name = "Sync"
    _method = "get_sync"
    _parts = (Sync,)

    @query
    def get_sync(self) -> Sync | Unknown | None:
        """None if the op neither synchronises nor is convergent."""
        return self._ask(_decode)
