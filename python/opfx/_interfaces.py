"""The built-in interfaces: subclass one to provide it, or call it on an op to ask."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar

from . import _answers, _caching, _native, _opfx
from ._answers import Capture, Load, Speculatability, Store, Sync, View
from ._opfx import MemoryEffectInstance, Unknown

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from ._opfx import ContextLike, OperationLike


def describe(target: object) -> str:
    """How listings and messages name the class or object that provides an interface."""
    named = target if hasattr(target, "__qualname__") else type(target)
    return f"Python class {named.__qualname__}"


class _Interface:
    _kind: ClassVar[Any]
    """The extension's name for it, or its capsule if it is defined at run time."""
    _method: ClassVar[str]
    _native_arity: ClassVar[int] = 4

    def __init__(self, op: OperationLike) -> None:
        """Raises ValueError if neither a provider nor a native model answers for the op."""
        if not _opfx.has_interface(op, self._kind):
            base = next(c for c in type(self).__mro__ if "_kind" in vars(c))
            raise ValueError(f"the operation does not implement {base.__name__}")
        self._op: Any = op

    @property
    def operation(self) -> Any:
        """The op that this asks about."""
        return self._op.operation

    opview = operation

    def __repr__(self) -> str:
        return f"{type(self).__name__}({getattr(self, '_op', '')!r})"

    @classmethod
    def _find_method(cls, target: object) -> Callable[..., object] | _native.Native:
        method = _native.member(target, cls._method)
        if native := _native.find(method, cls._method, cls._native_arity):
            return native
        name = describe(target).removeprefix("Python ")
        if not callable(method) or getattr(method, "__module__", None) == __name__:
            raise TypeError(f"{name} needs a static method {cls._method}(op)")
        if isinstance(target, type) and isinstance(method, FunctionType):
            code = method.__code__
            if code.co_argcount == 2 and code.co_varnames[0] == "self":
                raise TypeError(
                    f"{cls._method} of {name} takes `self`: make it a @staticmethod, or pass an "
                    "instance as `target`"
                )
        return method

    @classmethod
    def attach(
        cls,
        op_name: str,
        *,
        target: object = None,
        context: ContextLike | None = None,
        override: bool = False,
        cache: bool | Iterable[str] = False,
        timeout: float | None = None,
        loop: AbstractEventLoop | None = None,
    ) -> None:
        """Makes this class answer for the ops named `op_name`, replacing an earlier provider.

        `target` holds the method, if this class does not. The method, or `target` itself, may be
        a native function: from ctypes or cffi, or an address. `override` replaces the op's native
        model; without it, such an op is refused. A refusal raises MLIRError.

        With `cache=True` the method is asked once for each signature (name, attributes and types),
        and sees nothing else of the op; `cache=("callee",)` keeps only those attributes. An
        `async def` method is always cached, and runs on `loop` or on a loop of opfx's own. An
        answer that takes longer than `timeout` seconds, by default 30 for an `async def` method,
        is a failure.
        """
        target = cls if target is None else target
        method = cls._find_method(target)
        resolved = _opfx.resolve_context(context)
        source = _native.SOURCE if isinstance(method, _native.Native) else describe(target)
        if plan := _caching.plan(method, cache, timeout, loop):
            _opfx.attach_cached(resolved, op_name, cls._kind, source, override, *plan)
        else:
            _opfx.attach(resolved, op_name, cls._kind, method, source, override)

    @classmethod
    def detach(cls, op_name: str, *, context: ContextLike | None = None) -> None:
        """Removes this interface's provider from the op, which then answers as it did before.

        Raises MLIRError if none is attached.
        """
        _opfx.detach(_opfx.resolve_context(context), op_name, cls._kind)


# A subclass replaces each query method below by a static one that takes the op. The loose
# signatures are what lets a type checker accept that.


class MemoryEffectsOpInterface(_Interface):
    """What an op reads, writes, allocates and frees.

    To provide it, subclass with a static `get_effects(op)` that returns an iterable of
    MemoryEffectInstance, or opfx.UNKNOWN; then call `attach`.
    """

    _kind = "effects"
    _method = "get_effects"

    if TYPE_CHECKING:

        def get_effects(self, *args: Any, **kwargs: Any) -> list[MemoryEffectInstance] | Any: ...
    else:

        def get_effects(self):
            """The op's own effects. Unknown ones are a read, a write and a free with no target."""
            return _opfx.query_effects(self._op)


class ConditionallySpeculatable(_Interface):
    """Whether an op may be run where it would not have run.

    To provide it, subclass with a static `get_speculatability(op)` that returns a
    Speculatability, or opfx.UNKNOWN; then call `attach`.
    """

    _kind = "speculatability"
    _method = "get_speculatability"
    _native_arity = 2

    def getSpeculatability(self) -> Speculatability:
        """The op's speculatability. If that is unknown, it is not speculatable."""
        return Speculatability(_opfx.query_speculatability(self._op))

    if TYPE_CHECKING:

        def get_speculatability(self, *args: Any, **kwargs: Any) -> Speculatability | Any: ...
    else:
        get_speculatability = getSpeculatability


class AccessOpInterface(_Interface):
    """An op that loads or stores exactly one element.

    To provide it, subclass with a static `get_access(op)` that returns a Load, a Store, None if
    this op is no exact access, or opfx.UNKNOWN; then call `attach`.
    """

    _kind = "access"
    _method = "get_access"

    if TYPE_CHECKING:

        def get_access(self, *args: Any, **kwargs: Any) -> Load | Store | Unknown | None | Any: ...
    else:

        def get_access(self):
            """A Load or Store with operands by position, None, or opfx.UNKNOWN."""
            raw = _opfx.query_access(self._op)
            return _answers.decode_access(raw) if isinstance(raw, tuple) else raw


class AliasingOpInterface(_Interface):
    """Which results are views, and which operands an op keeps.

    To provide it, subclass with a static `get_aliases(op)` that returns an iterable of View and
    Capture, or opfx.UNKNOWN; then call `attach`.
    """

    _kind = "aliasing"
    _method = "get_aliases"

    if TYPE_CHECKING:

        def get_aliases(
            self, *args: Any, **kwargs: Any
        ) -> list[View | Capture] | Unknown | Any: ...
    else:

        def get_aliases(self):
            """A list of View and Capture with operands by position, or opfx.UNKNOWN."""
            raw = _opfx.query_aliases(self._op)
            return _answers.decode_aliases(raw) if isinstance(raw, list) else raw


class SyncOpInterface(_Interface):
    """How an op orders memory between threads, and whether it is convergent.

    To provide it, subclass with a static `get_sync(op)` that returns a Sync, None if this op
    does neither, or opfx.UNKNOWN; then call `attach`.
    """

    _kind = "sync"
    _method = "get_sync"

    if TYPE_CHECKING:

        def get_sync(self, *args: Any, **kwargs: Any) -> Sync | Unknown | None | Any: ...
    else:

        def get_sync(self):
            """A Sync, None, or opfx.UNKNOWN."""
            raw = _opfx.query_sync(self._op)
            return _answers.decode_sync(raw) if isinstance(raw, tuple) else raw
