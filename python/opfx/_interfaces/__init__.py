"""What all interfaces share: subclass one to provide it, or call it on an op to ask.

Each built-in interface has its class, and the classes of its answers, in a module here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from .. import _caching, _native, _opfx
from .._opfx import Operation, Unknown
from .parts import Fields, Part, expected

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

    from .._opfx import ContextLike, OperationLike

_Result = TypeVar("_Result")


def query(method: Callable[..., _Result]) -> Callable[..., _Result | Any]:
    """Marks a method that asks. A type checker then lets a provider's static one replace it."""
    return method


def op_name_of(op: str | type) -> str:
    """As upstream, the class of an op may stand for its name."""
    name: Any = getattr(op, "OPERATION_NAME", op)
    if not isinstance(name, str):
        raise expected("a str", name)
    return name


def source_name_of(target: object) -> str:
    """How listings and messages name the class or object that provides an interface."""
    named = target if hasattr(target, "__qualname__") else type(target)
    return f"Python class {named.__qualname__}"


class _Interface:
    _kind: ClassVar[Any]
    """What the extension knows it by."""
    _method: ClassVar[str]
    _native_arity: ClassVar[int] = 4

    def __init__(self, op: OperationLike, context: ContextLike | None = None) -> None:
        """Raises ValueError if neither a provider nor a native model answers for the op.

        As upstream, an op is asked in its own context, whatever `context` is.
        """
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
        name = source_name_of(target).removeprefix("Python ")
        if not callable(method) or str(getattr(method, "__module__", "")).startswith(__name__):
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
        op_name: str | type,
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

        A native function must have the C type of the method, which opfx cannot check, and must
        ignore `userData`. The provider keeps the object that it was given; code behind a bare
        address is yours to keep alive. Do not wrap a Python function in CFUNCTYPE: ctypes swallows
        its exceptions, and a callback that reports nothing says "no effects".
        """
        op_name, target = op_name_of(op_name), cls if target is None else target
        method = cls._find_method(target)
        resolved = _opfx.resolve_context(context)
        source = _native.SOURCE if isinstance(method, _native.Native) else source_name_of(target)
        if options := _caching.options_for(method, cache, timeout, loop):
            _opfx.attach_cached(resolved, op_name, cls._kind, source, override, *options)
        else:
            _opfx.attach(resolved, op_name, cls._kind, method, source, override)

    @classmethod
    def detach(cls, op_name: str | type, *, context: ContextLike | None = None) -> None:
        """Removes this interface's provider from the op, which then answers as it did before.

        Raises MLIRError if none is attached.
        """
        _opfx.detach(_opfx.resolve_context(context), op_name_of(op_name), cls._kind)


class _WithParts(_Interface):
    """A built-in interface whose answers are C structs, which the extension converts as dicts."""

    _name: ClassVar[str]
    """As in C."""
    _parts: ClassVar[tuple[type[Part], ...]]
    _has_many_parts: ClassVar[bool] = False

    def __init_subclass__(cls, **kwargs: object) -> None:
        super().__init_subclass__(**kwargs)
        if _WithParts in cls.__bases__:
            cls._kind = _opfx.builtin_interface(cls._name, cls._encode)

    @classmethod
    def _encode(cls, answer: Any, op: Operation) -> tuple[Fields, ...]:
        if not cls._has_many_parts:
            if answer is None or isinstance(answer, cls._parts):
                return () if answer is None else (answer._encode(op),)
            wanted = f"{cls._method} to return {', '.join(cls._part_names())}, None or opfx.UNKNOWN"
            raise expected(wanted, answer)
        if not isinstance(answer, Iterable) or isinstance(answer, str | bytes | dict):
            raise expected(f"{cls._method} to return an iterable, or opfx.UNKNOWN", answer)
        parts = tuple(answer)
        for part in parts:
            if not isinstance(part, cls._parts):
                raise expected(f"each item to be {' or '.join(cls._part_names())}", part)
        return tuple(part._encode(op) for part in parts)

    @classmethod
    def _part_names(cls) -> list[str]:
        names = [part.__name__ for part in cls._parts]
        return [f"{'an' if name[0] in 'AEIOU' else 'a'} {name}" for name in names]

    def _ask_all(self, decode: Callable[[Fields], _Result | None]) -> list[_Result] | Unknown:
        """Leaves out the parts for which `decode` gives None."""
        parts = _opfx.query_parts(self._op, self._kind)
        if isinstance(parts, Unknown):
            return parts
        return [part for part in map(decode, parts) if part is not None]

    def _ask(self, decode: Callable[[Fields], _Result | None]) -> _Result | Unknown | None:
        parts = self._ask_all(decode)
        return parts if isinstance(parts, Unknown) else next(iter(parts), None)
