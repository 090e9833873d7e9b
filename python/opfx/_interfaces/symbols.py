"""Functions, calls and globals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Flag

from .._opfx import Attribute, Operation, Type, Unknown
from . import _WithParts, query
from .parts import (
    Fields,
    OperandRange,
    Part,
    decode_operands,
    encode_member,
    encode_operands,
    expected,
)


class Promise(Flag):
    """What a call is certain not to do, whatever the body. Combine them with `|`.

    Argument memory is what its arguments point into, other memory is the rest of what a value may
    point into, and state is what none does.
    """

    NoArgumentReads = 1
    NoArgumentWrites = 2
    NoOtherReads = 4
    NoOtherWrites = 8
    NoStateReads = 16
    NoStateWrites = 32
    Returns = 64
    """It does not run for ever, throw, or end the program."""
    ReturnsNew = 128
    """Its one result is null, or memory that nothing else refers to."""


_NO_PROMISES = Promise(0)
_PARAMETER_LISTS = ("noalias", "readonly", "nocapture")


@dataclass(frozen=True, kw_only=True, repr=False)
class Function(Part):
    """The op is a symbol whose first region runs when it is called.

    Attributes:
        noalias: The parameters whose memory, if it changes during a call, is reached in no other
            way.
        weak: The linker may replace its body.
        private: Nothing outside its symbol table calls it.
        returns_twice: A call may return again later, as one of `setjmp` does.
        readonly: The parameters that it does not write through.
        nocapture: The parameters that it neither keeps past its end nor returns.
    """

    noalias: Sequence[int] = ()
    weak: bool = False
    private: bool = False
    promises: Promise = _NO_PROMISES
    returns_twice: bool = False
    readonly: Sequence[int] = ()
    nocapture: Sequence[int] = ()

    def _encode(self, op: Operation) -> Fields:
        lists = {name: tuple(getattr(self, name)) for name in _PARAMETER_LISTS}
        for name, parameters in lists.items():
            for parameter in parameters:
                if isinstance(parameter, bool) or not isinstance(parameter, int):
                    raise expected(f"`{name}` to hold the positions of parameters", parameter)
        return {
            **lists,
            "isWeak": self.weak,
            "isPrivate": self.private,
            "promises": encode_member(self.promises, Promise),
            "returnsTwice": self.returns_twice,
        }


def _decode_function(fields: Fields) -> Function:
    return Function(
        noalias=tuple(sorted(set(fields["noalias"]))),
        weak=fields["isWeak"],
        private=fields["isPrivate"],
        promises=Promise(fields["promises"]),
        returns_twice=fields["returnsTwice"],
        readonly=tuple(sorted(set(fields["readonly"]))),
        nocapture=tuple(sorted(set(fields["nocapture"]))),
    )


class FunctionOpInterface(_WithParts):
    """A function, named by its `sym_name`. With no block it is a declaration.

    To provide it, subclass with a static `get_function(op)` that returns a Function, None or
    opfx.UNKNOWN; then call `attach`.
    """

    _name = "Function"
    _method = "get_function"
    _parts = (Function,)

    @query
    def get_function(self) -> Function | Unknown | None:
        """With what `sym_visibility` and LLVM's attributes add. None if the op is no function."""
        return self._ask(_decode_function)


@dataclass(frozen=True, repr=False)
class Call(Part):
    """The op runs a function, and its results are that function's.

    Attributes:
        callee: A symbol reference; None if the callee is not known.
        promises: Besides those of the callee.
        returns_twice: It may return again later. So it may if the callee says so.
    """

    callee: Attribute | None
    arguments: OperandRange
    _: KW_ONLY
    promises: Promise = _NO_PROMISES
    returns_twice: bool = False

    def _encode(self, op: Operation) -> Fields:
        return {
            "callee": self.callee,
            "arguments": encode_operands(op, self.arguments),
            "promises": encode_member(self.promises, Promise),
            "returnsTwice": self.returns_twice,
        }


def _decode_call(fields: Fields) -> Call:
    arguments = decode_operands(fields["arguments"])
    return Call(
        fields["callee"],
        arguments,
        promises=Promise(fields["promises"]),
        returns_twice=fields["returnsTwice"],
    )


class CallOpInterface(_WithParts):
    """A call. Unless a provider of effects says otherwise, it does what its callee does.

    To provide it, subclass with a static `get_call(op)` that returns a Call, None or
    opfx.UNKNOWN; then call `attach`.
    """

    _name = "Call"
    _method = "get_call"
    _parts = (Call,)

    @query
    def get_call(self) -> Call | Unknown | None:
        """With what LLVM's attributes add. None if the op is no call."""
        return self._ask(_decode_call)


@dataclass(frozen=True, repr=False)
class Global(Part):
    """The op is a symbol that defines memory.

    Attributes:
        type: The type of its contents.
        constant: Nothing writes it.
        external: It is defined elsewhere, so it may be another global under another name.
        private: Nothing outside its symbol table refers to it.
    """

    type: Type | None = None
    _: KW_ONLY
    constant: bool = False
    external: bool = False
    private: bool = False

    def _encode(self, op: Operation) -> Fields:
        return {
            "type": self.type,
            "isConstant": self.constant,
            "isExternal": self.external,
            "isPrivate": self.private,
        }


def _decode_global(fields: Fields) -> Global:
    return Global(
        fields["type"],
        constant=fields["isConstant"],
        external=fields["isExternal"],
        private=fields["isPrivate"],
    )


class GlobalOpInterface(_WithParts):
    """A global, named by its `sym_name`. An op gives out its address by being a View of it.

    To provide it, subclass with a static `get_global(op)` that returns a Global, None or
    opfx.UNKNOWN; then call `attach`.
    """

    _name = "Global"
    _method = "get_global"
    _parts = (Global,)

    @query
    def get_global(self) -> Global | Unknown | None:
        """None if the op is no global."""
        return self._ask(_decode_global)
