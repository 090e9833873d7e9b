"""What providers answer with, and its conversion to and from the extension's plain tuples."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import IntEnum

from ._opfx import (
    Attribute,
    DictAttr,
    MemoryEffectInstance,
    Operation,
    OpOperand,
    OpResult,
    SideEffectResource,
)

_LOAD, _STORE = 1, 2
_VIEW, _CAPTURE = 1, 2


class Speculatability(IntEnum):
    """Whether an op may be run where it would not have run."""

    NotSpeculatable = 0
    Speculatable = 1
    RecursivelySpeculatable = 2
    """Yes, provided that every op in its regions is speculatable."""


class SyncScope(IntEnum):
    """A set of threads. Scopes compare by value, from narrow to wide."""

    Thread = 10
    Subgroup = 20
    Workgroup = 30
    Cluster = 40
    Device = 50
    System = 60


@dataclass(frozen=True)
class _Access:
    memory: int | OpOperand
    indices: Sequence[int | OpOperand] = ()
    _: KW_ONLY
    ignore: Sequence[str] = ()
    """The attributes that are no part of the address. All others are."""
    resource: SideEffectResource = SideEffectResource.Default
    addressing_attributes: DictAttr | None = field(default=None, compare=False, repr=False)
    """In the answer to a query, the attributes that are part of the address."""


@dataclass(frozen=True)
class Load(_Access):
    """The op's one result is exactly `memory[indices]`. Operands are positions or OpOperands."""


@dataclass(frozen=True)
class Store(_Access):
    """The op overwrites exactly `memory[indices]` with the operand `value`."""

    _: KW_ONLY
    value: int | OpOperand


@dataclass(frozen=True)
class View:
    """`result` refers to the memory of an operand or a symbol, at an unknown offset."""

    result: int | OpResult
    of: int | OpOperand | Attribute


@dataclass(frozen=True)
class Capture:
    """The op keeps `operand` past its own end, as an asynchronous copy does."""

    operand: int | OpOperand


@dataclass(frozen=True, kw_only=True)
class Sync:
    """How an op orders memory between threads, and whether it is convergent.

    It orders memory in `min_scope` for certain, by default in one thread, and possibly up to
    `max_scope`; with no `max_scope` it orders nothing. A `barrier` is a whole barrier, whose
    scopes are equal, and may be removed when redundant.
    """

    min_scope: SyncScope | None = None
    max_scope: SyncScope | None = None
    barrier: bool = False
    convergent: bool = False

    def __post_init__(self) -> None:
        for scope in (self.min_scope, self.max_scope):
            if scope is not None and not isinstance(scope, SyncScope):
                raise _expected("a SyncScope or None", scope)
        if self.max_scope and not self.min_scope:
            least = self.max_scope if self.barrier else SyncScope.Thread
            object.__setattr__(self, "min_scope", least)


def speculatability() -> type[Speculatability]:
    """For the extension, which checks answers against it."""
    return Speculatability


def describe_effect(instance: MemoryEffectInstance, target: object) -> str:
    parts = [repr(instance.effect)] + ([] if target is None else [repr(target)])
    defaults = MemoryEffectInstance(instance.effect)
    for name in ("parameters", "stage", "effect_on_full_region", "resource"):
        if getattr(instance, name) != getattr(defaults, name):
            parts.append(f"{name}={getattr(instance, name)!r}")
    return f"MemoryEffectInstance({', '.join(parts)})"


def _expected(wanted: str, got: object) -> TypeError:
    return TypeError(f"expected {wanted}, got {'None' if got is None else type(got).__name__}")


def _position(op: Operation, thing: object, kind: type[OpOperand] | type[OpResult]) -> int:
    if isinstance(thing, int) and not isinstance(thing, bool):
        return thing
    if type(thing) is not kind or not isinstance(thing, OpOperand | OpResult):
        source = "op.op_operands[i]" if kind is OpOperand else "op.results[i]"
        raise _expected(f"a position or {source}", thing)
    if thing.owner != op:
        raise ValueError(f"{thing!r} belongs to another op than {op!r}")
    return thing.operand_number if isinstance(thing, OpOperand) else thing.result_number


def encode_access(answer: object, op: Operation) -> object:
    if answer is None:
        return None
    if not isinstance(answer, Load | Store):
        raise _expected("get_access to return a Load, a Store, None or opfx.UNKNOWN", answer)
    if isinstance(answer.ignore, str):
        raise _expected("`ignore` to be a sequence of names", answer.ignore)
    return (
        _STORE if isinstance(answer, Store) else _LOAD,
        _position(op, answer.memory, OpOperand),
        _position(op, answer.value, OpOperand) if isinstance(answer, Store) else -1,
        tuple(_position(op, index, OpOperand) for index in answer.indices),
        tuple(answer.ignore),
        answer.resource,
    )


def decode_access(
    raw: tuple[int, int, int, bytes, str, SideEffectResource | None, DictAttr],
) -> Load | Store:
    kind, memory, value, packed, names, resource, address = raw
    indices, ignore = tuple(array("l", packed)), tuple(names.split("\0")[:-1])
    resource = resource or SideEffectResource.Default
    if kind == _LOAD:
        return Load(
            memory, indices, ignore=ignore, resource=resource, addressing_attributes=address
        )
    return Store(
        memory,
        indices,
        value=value,
        ignore=ignore,
        resource=resource,
        addressing_attributes=address,
    )


def _encode_alias(alias: object, op: Operation) -> tuple[int, int, int, object]:
    if isinstance(alias, Capture):
        return _CAPTURE, -1, _position(op, alias.operand, OpOperand), None
    if not isinstance(alias, View):
        raise _expected("each alias to be a View or a Capture", alias)
    result = _position(op, alias.result, OpResult)
    if isinstance(alias.of, Attribute):
        return _VIEW, result, -1, alias.of
    return _VIEW, result, _position(op, alias.of, OpOperand), None


def encode_aliases(answer: object, op: Operation) -> object:
    if not isinstance(answer, Iterable) or isinstance(answer, str | bytes | dict):
        wanted = "get_aliases to return an iterable of View and Capture, or opfx.UNKNOWN"
        raise _expected(wanted, answer)
    return tuple(_encode_alias(alias, op) for alias in answer)


def decode_aliases(raw: list[tuple[int, int, int, Attribute | None]]) -> list[View | Capture]:
    return [
        View(result, operand if symbol is None else symbol) if kind == _VIEW else Capture(operand)
        for kind, result, operand, symbol in raw
    ]


def encode_sync(answer: object, op: Operation) -> object:
    if answer is None:
        return None
    if not isinstance(answer, Sync):
        raise _expected("get_sync to return a Sync, None or opfx.UNKNOWN", answer)
    return answer.min_scope or 0, answer.max_scope or 0, answer.barrier, answer.convergent


def decode_sync(raw: tuple[int, int, int, int]) -> Sync:
    least, most, barrier, convergent = raw
    return Sync(
        min_scope=SyncScope(least) if least else None,
        max_scope=SyncScope(most) if most else None,
        barrier=bool(barrier),
        convergent=bool(convergent),
    )
