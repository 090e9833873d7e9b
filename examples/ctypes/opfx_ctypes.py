"""opfx through ctypes alone: Python functions as providers, with no compiled extension."""

import contextlib
import ctypes
import enum
import itertools
import os
from collections.abc import Callable, Iterable
from ctypes import CFUNCTYPE, POINTER, c_bool, c_int, c_int8, c_size_t, c_ssize_t, c_void_p
from typing import Any, NamedTuple, Self


class Handle(ctypes.Structure):
    """Any of the C API's one-pointer structs."""

    _fields_ = [("ptr", c_void_p)]


class _String(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("length", c_size_t)]

    @classmethod
    def of(cls, text: str) -> Self:
        data = text.encode(errors="backslashreplace")
        buffer = ctypes.create_string_buffer(data, len(data) + 1)
        string = cls(ctypes.addressof(buffer), len(data))
        string.buffer = buffer  # The struct keeps its bytes alive.
        return string


class _Result(ctypes.Structure):
    _fields_ = [("value", c_int8)]


class _Provider(ctypes.Structure):
    _fields_ = [(name, c_void_p) for name in ("construct", "destruct", "method", "user_data")]


class _Branch(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t),
        ("isExhaustive", c_bool),
        ("hasCondition", c_bool),
        ("condition", c_ssize_t),
        ("yields", c_bool),
        ("isVariadic", c_bool),
    ]


_Write = CFUNCTYPE(None, _String, c_void_p)
_Diagnose = CFUNCTYPE(c_int8, Handle, c_void_p)  # ctypes cannot return the one-byte struct.
_Report = CFUNCTYPE(None, c_ssize_t, POINTER(Handle), c_void_p)
_ReportBranch = CFUNCTYPE(None, POINTER(_Branch), c_void_p)
_TAIL = [Handle, c_int, c_bool, Handle]

# The result, then the parameters.
_FUNCTIONS: dict[str, list[Any]] = {
    "mlirContextAttachDiagnosticHandler": [ctypes.c_uint64, Handle, _Diagnose, c_void_p, c_void_p],
    "mlirContextCreateWithRegistry": [Handle, Handle, c_bool],
    "mlirContextDestroy": [None, Handle],
    "mlirContextSetAllowUnregisteredDialects": [None, Handle, c_bool],
    "mlirDiagnosticGetSeverity": [c_int, Handle],
    "mlirDiagnosticPrint": [None, Handle, _Write, c_void_p],
    "mlirDialectRegistryCreate": [Handle],
    "mlirDialectRegistryDestroy": [None, Handle],
    "mlirMemoryEffectInstanceCreate": [Handle, Handle, *_TAIL],
    "mlirMemoryEffectInstanceCreateForOpOperand": [Handle, Handle, Handle, *_TAIL],
    "mlirMemoryEffectInstanceDestroy": [None, Handle],
    "mlirMemoryEffectsAllocateGet": [Handle],
    "mlirMemoryEffectsFreeGet": [Handle],
    "mlirMemoryEffectsReadGet": [Handle],
    "mlirMemoryEffectsWriteGet": [Handle],
    "mlirModuleCreateParse": [Handle, Handle, _String],
    "mlirModuleDestroy": [None, Handle],
    "mlirModuleGetOperation": [Handle, Handle],
    "mlirOperationGetNumOperands": [c_ssize_t, Handle],
    "mlirOperationGetOpOperand": [Handle, Handle, c_ssize_t],
    "mlirOperationPrint": [None, Handle, _Write, c_void_p],
    "mlirParsePassPipeline": [_Result, Handle, _String, _Write, c_void_p],
    "mlirPassManagerCreate": [Handle, Handle],
    "mlirPassManagerDestroy": [None, Handle],
    "mlirPassManagerGetAsOpPassManager": [Handle, Handle],
    "mlirRegisterAllDialects": [None, Handle],
    "mlirRegisterAllPasses": [None],
    "mlirSideEffectsDefaultResourceGet": [Handle],
    "opfxAnswerFail": [None, _String],
    "opfxAnswerUnknown": [None],
    "opfxAttach": [_Result, Handle, _String, Handle, POINTER(_Provider), c_void_p],
    "opfxBranchInterfaceGet": [Handle],
    "opfxMemoryEffectsInterfaceGet": [Handle],
    "opfxPassManagerRunOnOp": [_Result, Handle, Handle, c_bool],
    "opfxRegisterPasses": [None],
    "opfxSpeculatabilityInterfaceGet": [Handle],
}

# CDLL lets go of the GIL during a call. With PyDLL, MLIR's threads could never call back.
lib = ctypes.CDLL(os.path.join(os.environ.get("OPFX_LIB_DIR", ""), "libopfx.so"))
for _name, (_result, *_parameters) in _FUNCTIONS.items():
    getattr(lib, _name).restype = _result
    getattr(lib, _name).argtypes = _parameters
lib.mlirRegisterAllPasses()
lib.opfxRegisterPasses()


class Error(Exception):
    """The errors that MLIR reported, one a line."""


class Kind(enum.Enum):
    ALLOCATE = lib.mlirMemoryEffectsAllocateGet().ptr
    FREE = lib.mlirMemoryEffectsFreeGet().ptr
    READ = lib.mlirMemoryEffectsReadGet().ptr
    WRITE = lib.mlirMemoryEffectsWriteGet().ptr


class Effect(NamedTuple):
    kind: Kind
    operand: int | None = None
    """The position of the operand whose memory it concerns; None for any memory."""


class Speculatability(enum.Enum):
    NOT_SPECULATABLE = 0
    SPECULATABLE = 1
    RECURSIVELY_SPECULATABLE = 2


class Branch(NamedTuple):
    """The op runs at most one of its regions, once."""

    condition: int | None = None
    """The position of an i1 that chooses the first region if it is true."""
    yields: bool = False
    """The op's results are the operands of the region's terminator."""


# A provider's user data is its key here. The C functions below serve all providers and are never
# freed, so `destruct` does not free the code that is running it.
_providers: dict[int, Callable[[Handle], Any]] = {}
_keys = itertools.count(1)


def _instance(op: Handle, effect: Effect) -> Any:
    kind = Handle(effect.kind.value)
    tail = Handle(), 0, False, lib.mlirSideEffectsDefaultResourceGet()
    if effect.operand is None:
        return lib.mlirMemoryEffectInstanceCreate(kind, *tail)
    if not 0 <= effect.operand < lib.mlirOperationGetNumOperands(op):
        raise IndexError(f"the op has no operand {effect.operand}")
    operand = lib.mlirOperationGetOpOperand(op, effect.operand)
    return lib.mlirMemoryEffectInstanceCreateForOpOperand(kind, operand, *tail)


def _get_effects(op: Handle, report: Callable[..., None], data: int, key: int) -> None:
    # ctypes would print an exception and return, which opfx would read as "no effects".
    try:
        effects = _providers[key](op)
        if effects is None:
            lib.opfxAnswerUnknown()
            return
        for effect in effects:
            instance = _instance(op, effect)
            report(1, instance, data)
            lib.mlirMemoryEffectInstanceDestroy(instance)
    except BaseException as error:
        lib.opfxAnswerFail(_String.of(repr(error)))


def _get_speculatability(op: Handle, key: int) -> int:
    try:
        return Speculatability(_providers[key](op)).value
    except BaseException as error:
        lib.opfxAnswerFail(_String.of(repr(error)))
        return Speculatability.NOT_SPECULATABLE.value


def _get_branch(op: Handle, report: Callable[..., None], data: int, key: int) -> None:
    try:
        branch = _providers[key](op)
        if branch is None:
            lib.opfxAnswerUnknown()
            return
        raw = _Branch(size=ctypes.sizeof(_Branch), yields=branch.yields)
        if branch.condition is not None:
            raw.hasCondition, raw.condition = True, branch.condition
        report(raw, data)
    except BaseException as error:
        lib.opfxAnswerFail(_String.of(repr(error)))


_GET_BRANCH = CFUNCTYPE(None, Handle, _ReportBranch, c_void_p, c_void_p)(_get_branch)
_GET_EFFECTS = CFUNCTYPE(None, Handle, _Report, c_void_p, c_void_p)(_get_effects)
_GET_SPECULATABILITY = CFUNCTYPE(c_int, Handle, c_void_p)(_get_speculatability)
_DESTRUCT = CFUNCTYPE(None, c_void_p)(_providers.pop)


def _writer(text: bytearray) -> Any:
    return _Write(lambda more, _: text.extend(ctypes.string_at(more.data, more.length)))


class Context:
    """Has all of MLIR's dialects, accepts unknown ones, and uses threads. Use it in a `with`.

    A provider gets the op's handle, which lasts until it returns, and is released when it is
    replaced or the context ends. If it raises, the op answers unknown and the run fails.
    """

    def __init__(self) -> None:
        dialects = lib.mlirDialectRegistryCreate()
        lib.mlirRegisterAllDialects(dialects)
        self._raw = lib.mlirContextCreateWithRegistry(dialects, True)
        lib.mlirDialectRegistryDestroy(dialects)
        lib.mlirContextSetAllowUnregisteredDialects(self._raw, True)
        self._log = bytearray()
        self._handler = _Diagnose(self._record)
        lib.mlirContextAttachDiagnosticHandler(self._raw, self._handler, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        lib.mlirContextDestroy(self._raw)
        del self._raw  # Any later use raises.

    def attach_effects(
        self, op_name: str, provider: Callable[[Handle], Iterable[Effect] | None]
    ) -> None:
        """`provider` returns an empty list for no effects, and None for unknown."""
        self._attach(op_name, lib.opfxMemoryEffectsInterfaceGet(), _GET_EFFECTS, provider)

    def attach_speculatability(
        self, op_name: str, provider: Callable[[Handle], Speculatability]
    ) -> None:
        interface = lib.opfxSpeculatabilityInterfaceGet()
        self._attach(op_name, interface, _GET_SPECULATABILITY, provider)

    def attach_branch(self, op_name: str, provider: Callable[[Handle], Branch | None]) -> None:
        """`provider` returns None for unknown."""
        self._attach(op_name, lib.opfxBranchInterfaceGet(), _GET_BRANCH, provider)

    def run(self, text: str, pipeline: str) -> str:
        """Returns `text` after a pipeline such as `builtin.module(cse,opfx-optimize)`."""
        with contextlib.ExitStack() as cleanup:
            module = lib.mlirModuleCreateParse(self._raw, _String.of(text))
            self._check(module.ptr)
            cleanup.callback(lib.mlirModuleDestroy, module)
            passes = lib.mlirPassManagerCreate(self._raw)
            cleanup.callback(lib.mlirPassManagerDestroy, passes)
            root, log = lib.mlirPassManagerGetAsOpPassManager(passes), _writer(self._log)
            self._check(lib.mlirParsePassPipeline(root, _String.of(pipeline), log, None).value)
            op = lib.mlirModuleGetOperation(module)
            self._check(lib.opfxPassManagerRunOnOp(passes, op, True).value)
            printed = bytearray()
            lib.mlirOperationPrint(op, _writer(printed), None)
            return printed.decode()

    def _attach(
        self, op_name: str, interface: Handle, method: Any, provider: Callable[[Handle], Any]
    ) -> None:
        key = next(_keys)
        _providers[key] = provider
        raw = _Provider(None, ctypes.cast(_DESTRUCT, c_void_p), ctypes.cast(method, c_void_p), key)
        attached = lib.opfxAttach(self._raw, _String.of(op_name), interface, raw, None).value
        if not attached:
            del _providers[key]  # A refusal does not run `destruct`.
        self._check(attached)

    def _record(self, diagnostic: Handle, _: object) -> bool:
        is_error: bool = lib.mlirDiagnosticGetSeverity(diagnostic) == 0
        if is_error:
            lib.mlirDiagnosticPrint(diagnostic, _writer(self._log), None)
            self._log.extend(b"\n")
        return is_error

    def _check(self, succeeded: object) -> None:
        message = self._log.decode(errors="replace").strip()
        self._log.clear()
        if not succeeded:
            raise Error(message)
