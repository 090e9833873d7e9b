"""Interfaces of your own, which providers and callers in any language share.

class Cost(opfx.Interface):
    @staticmethod
    @opfx.interface.default(1)
    def cycles(op, lanes: opfx.interface.Int32) -> int: ...
"""

from __future__ import annotations

import dis
import enum
import functools
import inspect
import typing
from collections.abc import Callable
from types import FunctionType, MethodType, NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

from . import _native, _opfx
from ._interfaces import _Interface, op_name_of, source_name_of

if TYPE_CHECKING:
    from ._opfx import ContextLike, OperationLike

__all__ = ["Float32", "Int32", "Interface", "Pointer", "UInt32", "UInt64", "default"]


class _CType(enum.IntEnum):
    """OpfxCType."""

    VOID, BOOL, INT32, UINT32, INT64, UINT64, FLOAT, DOUBLE = range(8)
    POINTER, STRING, OPERATION, VALUE, TYPE, ATTRIBUTE = range(8, 14)


Int32 = Annotated[int, _CType.INT32]
UInt32 = Annotated[int, _CType.UINT32]
UInt64 = Annotated[int, _CType.UINT64]
Float32 = Annotated[float, _CType.FLOAT]
Pointer = Annotated[int, _CType.POINTER]

_HANDLES: dict[object, _CType] = {
    _opfx.Operation: _CType.OPERATION,
    _opfx.Value: _CType.VALUE,
    _opfx.Type: _CType.TYPE,
    _opfx.Attribute: _CType.ATTRIBUTE,
}
_PLAIN: dict[object, _CType] = {
    NoneType: _CType.VOID,
    bool: _CType.BOOL,
    int: _CType.INT64,
    float: _CType.DOUBLE,
    str: _CType.STRING,
    **_HANDLES,
}

_Function = TypeVar("_Function")


def default(value: object) -> Callable[[_Function], _Function]:
    """Decorates a method of an interface with its result for ops that do not answer.

    Without it, that is zero, False, "" or None.
    """

    def decorate(function: _Function) -> _Function:
        vars(getattr(function, "__func__", function))["_opfx_default"] = (value,)
        return function

    return decorate


def _c_type(annotation: Any, place: str) -> _CType:
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return next((p for p in parts if isinstance(p, _CType)), None) or _c_type(parts[0], place)
    if origin in (typing.Union, UnionType):
        for handle, c_type in _HANDLES.items():
            if set(parts) == {handle, NoneType}:
                return c_type
    elif isinstance(annotation, type) and annotation in _PLAIN:
        return _PLAIN[annotation]
    problem = "has no annotation" if annotation is ... else f"cannot be {annotation!r}"
    raise TypeError(
        f"{place} {problem}: use None, bool, int, float or str; Int32, UInt32, UInt64, Float32 "
        "or Pointer of opfx.interface; or Operation, Value, Type or Attribute of opfx.ir"
    )


def _has_body(function: FunctionType) -> bool:
    """Whether it does more than a docstring, `...`, `pass` or `raise NotImplementedError`."""
    steps = dis.get_instructions(function)
    loads = any(s.argval is not None for s in steps if "LOAD" in s.opname or "CONST" in s.opname)
    return loads and function.__code__.co_names != ("NotImplementedError",)


class _Method:
    """Takes the place of a declared method, and asks the op's provider."""

    def __init__(self, owner: type[Interface], name: str, position: int, function: FunctionType):
        self.name = name
        self.signature = inspect.signature(function)
        self._label = f"{owner.__name__}.{name}"
        self._check_shape(function)
        hints = typing.get_type_hints(function, include_extras=True)
        parameters = bytes(
            _c_type(hints.get(p, ...), f"the parameter `{p}` of {self._label}")
            for p in list(self.signature.parameters)[1:]
        )
        result = _c_type(hints.get("return", ...), f"the result of {self._label}")
        self.row = (name, result, parameters, *getattr(function, "_opfx_default", ()))
        """What the extension needs to define it."""

        @functools.wraps(function)
        def call(op: OperationLike, /, *args: object, **kwargs: object) -> object:
            if kwargs or len(args) != len(parameters):
                bound = self.signature.bind(op, *args, **kwargs)
                bound.apply_defaults()
                args = bound.args[1:]
            return _opfx.call_method(owner._kind, position, op, args)

        self.call = call

    def _check_shape(self, function: FunctionType) -> None:
        parameters = self.signature.parameters
        if not parameters or list(parameters)[:2] == ["self", "op"]:
            raise TypeError(f"the first parameter of {self._label} must be the op")
        for p in parameters.values():
            if p.kind not in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD):
                raise TypeError(f"the parameter `{p.name}` of {self._label} must be positional")
        if _has_body(function):
            raise TypeError(
                f"{self._label} has a body, which would never run: state a default with "
                "@opfx.interface.default, and implement the method in a subclass"
            )

    def __get__(self, instance: Interface | None, owner: type) -> Callable[..., object]:
        return self.call if instance is None else MethodType(self.call, instance._op)

    def find_in(self, target: object) -> object:
        """The provider's function for this method: a Python callable, or a Native."""
        arity = len(self.signature.parameters)
        function = _native.member(target, self.name)
        if native := _native.find(function, self._label, arity + 1):
            return native
        holder = source_name_of(target).removeprefix("Python ")
        wanted = f"{self.name}({', '.join(self.signature.parameters)})"
        if function is self.call or not callable(function):
            raise TypeError(f"{holder} needs a static method {wanted}")
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"{self.name} of {holder} is async, which only a built-in may be")
        try:
            inspect.signature(function).bind(*range(arity))
        except TypeError as error:
            raise TypeError(
                f"{self.name} of {holder} must be callable as {wanted}, with no `self`: {error}"
            ) from None
        except ValueError:
            pass  # Some built-in callables have no signature.
        return function


class Interface(_Interface):
    """The base of interfaces that are defined at run time.

    A direct subclass defines one, named like the class unless it is given `name=`. Each of its
    public methods takes the op first, and annotates its other parameters and its result.

    To provide it, subclass that class with static methods, then call `attach`. To ask, call
    `Cost.cycles(op, ...)`, which gives the default for an op with no provider, or
    `Cost(op).cycles(...)`, which raises ValueError for one. A provider may return opfx.UNKNOWN for
    the default. If it raises, a Python caller gets the exception, and a C caller a failure.

    An annotation is bool, int (64 bits), float, str, one of this module's sized types, or
    Operation, Value, Type or Attribute of opfx.ir; a result may be None. A value that does not fit
    raises OverflowError or TypeError. A float is rounded to Float32 unless that would make it zero
    or infinite, and an int that is given for a float must be exact. Strings are UTF-8, with other
    bytes as surrogates, and the context keeps those that providers return. A null handle is None.
    Handles must be of the op's context, and a returned op or value must be in the module of the op
    or of an argument.
    """

    _methods: ClassVar[list[_Method]]

    def __init_subclass__(cls, name: str | None = None, **kwargs: object) -> None:
        super().__init_subclass__(**kwargs)
        defined = [base.__name__ for base in cls.__mro__[1:] if "_methods" in vars(base)]
        if len(defined) > 1:
            raise TypeError(f"{cls.__name__} cannot provide both {defined[0]} and {defined[1]}")
        if defined:
            if name is not None:
                raise TypeError(f"{cls.__name__} provides {defined[0]}, so it takes no `name`")
            return
        cls._methods = []
        for key, member in list(vars(cls).items()):
            function = getattr(member, "__func__", member)
            if key.startswith("_") or not isinstance(function, FunctionType):
                continue
            if hasattr(Interface, key) or isinstance(member, classmethod):
                why = "has a reserved name" if hasattr(Interface, key) else "is a classmethod"
                raise TypeError(f"{cls.__name__}.{key} cannot be declared: it {why}")
            cls._methods.append(_Method(cls, key, len(cls._methods), function))
            setattr(cls, key, cls._methods[-1])
        rows = tuple(method.row for method in cls._methods)
        cls._kind = _opfx.define_interface(cls.__name__ if name is None else name, rows)

    @classmethod
    def attach(
        cls,
        op_name: str | type,
        *,
        target: object = None,
        context: ContextLike | None = None,
        override: bool = False,
        cache: object = False,
        timeout: float | None = None,
        loop: object = None,
    ) -> None:
        """Makes this class answer for the ops named `op_name`, replacing an earlier provider.

        `target` holds the methods, as attributes or as a dict, if this class does not. They
        are all Python callables, or all native functions; for an interface of one method,
        `target` may be the native function itself. No op has a native model of such an
        interface, so `override` changes nothing. `cache`, `timeout` and `loop` are for the
        built-in interfaces only. A refusal raises MLIRError.
        """
        if cls is Interface:
            raise TypeError("subclass Interface to define an interface, and attach that")
        if cache is not False or timeout is not None or loop is not None:
            raise ValueError("`cache`, `timeout` and `loop` are for the built-in interfaces only")
        target = cls if target is None else target
        if len(cls._methods) != 1 and _native.is_native(target):
            raise TypeError(f"{cls.__name__} has {len(cls._methods)} methods: give a dict of them")
        functions = tuple(method.find_in(target) for method in cls._methods)
        kinds = {isinstance(function, _native.Native) for function in functions}
        if len(kinds) > 1:
            raise TypeError("the methods of one provider must be all native or all Python")
        native = True in kinds
        source = _native.SOURCE if native else source_name_of(target)
        resolved = _opfx.resolve_context(context)
        _opfx.attach_methods(resolved, op_name_of(op_name), cls._kind, functions, native, source)
