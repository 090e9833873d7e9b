"""Interfaces defined at run time, and native functions as providers."""

import ctypes
import gc
import math
import os
import subprocess
import sys
import weakref
from pathlib import Path

import cffi
import opfx
import pytest
from opfx import ir
from opfx.interface import Float32, Int32, Interface, Pointer, UInt32, UInt64, default
from opfx.passmanager import PassManager

LIBRARIES = Path(os.environ["OPFX_BUILD_DIR"]) / "lib"
NATIVE_PATH = str(LIBRARIES / "libtest_native_methods.so")
NATIVE = ctypes.CDLL(NATIVE_PATH)
TEXT = """
%0 = "my.a"() {k = 1} : () -> i32
%1 = "my.a"() {k = 1} : () -> i32
"my.b"(%0, %1) : (i32, i32) -> ()
"""
FLT_MAX = (2 - 2**-23) * 2.0**127
# The annotation, values that must cross unchanged, and values that must be refused.
SCALARS = {
    "Bool": (bool, [False, True], [2, 0, None]),
    "Int32": (Int32, [-(2**31), -1, 2**31 - 1], [-(2**31) - 1, 2**31, 2**32, 1.0]),
    "UInt32": (UInt32, [0, 2**32 - 1], [-1, 2**32]),
    "Int64": (int, [-(2**63), -1, 2**63 - 1], [-(2**63) - 1, 2**63, 10**5000, 1.5, "1", None]),
    "UInt64": (UInt64, [0, 2**64 - 1], [-1, 2**64]),
    "Float": (
        Float32,
        [-FLT_MAX, FLT_MAX, 2.0**-149, -0.0, math.inf, math.nan],
        [2.0**128, -1e300, 1e-60, 2**24 + 1, "1"],
    ),
    "Double": (
        float,
        [-sys.float_info.max, sys.float_info.max, 5e-324, -0.0, -math.inf, math.nan],
        [2**1024, 2**53 + 1, None, 1j],
    ),
    "Pointer": (Pointer, [0, 2**64 - 1], [-1, 2**64]),
    "String": (str, ["", "a\0b", "\U0010ffff", "\udcff", "x" * 2**20], [b"x", None, "\ud800"]),
}
HANDLES = {
    "Operation": (ir.Operation, lambda op: op.parent),
    "Value": (ir.Value | None, lambda op: op.result),
    "Type": (ir.Type, lambda op: op.result.type),
    "Attribute": (ir.Attribute, lambda op: op.attributes["k"]),
}


class Cost(Interface, name="py.Cost"):
    @staticmethod
    @default(7)
    def cycles(op, lanes: Int32 = 1) -> int:
        """How long the op takes."""

    @default("any")
    @staticmethod
    def unit(op) -> str: ...


class Doubling(Cost):
    @staticmethod
    def cycles(op, lanes):
        return 2 * lanes if lanes else opfx.UNKNOWN

    @staticmethod
    def unit(op):
        return op.name


@pytest.fixture
def module():
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        yield ir.Module.parse(TEXT)


@pytest.fixture
def op(module):
    return module.body.operations[0]


def define(name, annotation):
    class Echo(Interface, name=name):
        @staticmethod
        def echo(op, value: annotation) -> annotation: ...

    return Echo


def routes(name, annotation):
    """Yields calls that send a value there and back: to C, to Python, and to Python through C."""
    echo, relay = define(f"py.Echo{name}", annotation), define(f"py.Relay{name}", annotation)
    relay.attach("my.a", target=NATIVE[f"relay_{name}"])
    for target in NATIVE[f"echo_{name}"], {"echo": lambda op, value: value}:
        echo.attach("my.a", target=target)
        yield echo.echo
        yield relay.echo


@pytest.mark.parametrize("name", SCALARS)
def test_extreme_values_cross_both_ways(op, name):
    annotation, values, _ = SCALARS[name]
    for call in routes(name, annotation):
        assert [repr(call(op, value)) for value in values] == [repr(value) for value in values]


@pytest.mark.parametrize("name", HANDLES)
def test_handles_cross_both_ways(op, name):
    annotation, pick = HANDLES[name]
    for call in routes(name, annotation):
        assert call(op, pick(op)) == pick(op)
        assert call(op, None) is None
        with pytest.raises(TypeError, match="argument 1"):
            call(op, 3)


@pytest.mark.parametrize("name", SCALARS)
def test_what_does_not_fit_is_an_error(op, name):
    annotation, fitting, unfit = SCALARS[name]
    echo, relay = define(f"py.Echo{name}", annotation), define(f"py.Relay{name}", annotation)
    relay.attach("my.a", target=NATIVE[f"relay_{name}"])
    errors = TypeError, OverflowError, UnicodeError
    for value in unfit:
        echo.attach("my.a", target={"echo": lambda op, _, value=value: value})
        for call in echo.echo, relay.echo:
            with pytest.raises(errors, match=f"the result of py.Echo{name}.echo|surrogates"):
                call(op, fitting[0])
            with pytest.raises(errors, match="argument 1 of|surrogates"):
                call(op, value)


def test_void_methods(op):
    class Visitor(Interface, name="py.Visitor"):
        def visit(self, depth: Int32, label: str, weight: Float32) -> None: ...

    seen = []
    Visitor.attach("my.a", target={"visit": lambda op, *rest: seen.append((op.name, *rest))})
    assert Visitor(op).visit(1, weight=0.5, label="x") is None
    assert seen == [("my.a", 1, "x", 0.5)]
    Visitor.attach("my.a", target={"visit": lambda *_: 0})
    with pytest.raises(TypeError, match="the result of py.Visitor.visit: expected None, got int"):
        Visitor.visit(op, 1, "", 0)


def test_defaults_and_the_rules_of_the_registry(module, op):
    assert (Cost.cycles(op, 4), Cost.unit(op)) == (7, "any")
    with pytest.raises(ValueError, match="does not implement Cost"):
        Cost(op)
    Doubling.attach("my.a")
    assert (Cost(op).cycles(4), Cost(op).cycles(), Cost(op).unit()) == (8, 2, "my.a")
    assert Cost.cycles(op, 0) == Cost.cycles(module, 4) == 7
    assert [(p.op_name, p.source) for p in opfx.providers()] == [("my.a", "Python class Doubling")]
    with pytest.raises(ir.MLIRError, match="did you mean 'arith.addi'"):
        Doubling.attach("arith.addii")
    Cost.detach("my.a")
    assert Cost.cycles(op, 4) == 7
    with pytest.raises(ir.MLIRError, match="no py.Cost provider is attached"):
        Cost.detach("my.a")


def test_failures_reach_the_caller(op):
    class Broken(Cost):
        cycles = staticmethod(lambda op, lanes: 1 // lanes)
        unit = staticmethod(lambda op: Cost.unit(op))

    Broken.attach("my.a")
    with pytest.raises(ZeroDivisionError):
        Cost.cycles(op, 0)
    with pytest.raises(ir.MLIRError, match="the op that it was answering for"):
        Cost.unit(op)
    assert Cost.cycles(op, 1) == 1


def test_an_effects_provider_may_ask_during_a_pass(module):
    class PureIfCheap(ir.MemoryEffectsOpInterface):
        get_effects = staticmethod(lambda op: [] if Cost.cycles(op, 1) == 2 else opfx.UNKNOWN)

    PureIfCheap.attach("my.a")
    Doubling.attach("my.a")
    PassManager.parse("builtin.module(cse)").run(module.operation)
    assert str(module).count("my.a") == 1


def test_ir_from_elsewhere_is_kept_alive_or_refused(op):
    echo = define("py.EchoOperation", ir.Operation)
    echo.attach("my.a", target={"echo": lambda op, value: value})
    returned = echo.echo(op, ir.Module.parse(TEXT).body.operations[2])
    gc.collect()
    assert returned.name == "my.b"
    echo.attach("my.a", target={"echo": lambda op, value: returned})
    with pytest.raises(ValueError, match="in another module"):
        echo.echo(op, None)
    with pytest.raises(ValueError, match="another context"):
        echo.echo(op, ir.Module.parse("", context=ir.Context()))


def test_one_name_has_one_signature(op):
    define("py.Twice", Int32).attach("my.a", target={"echo": lambda op, value: value + 1})
    assert define("py.Twice", Int32).echo(op, 1) == 2
    with pytest.raises(ValueError, match=r"`int32_t echo\(int32_t\)`, not `int64_t echo"):
        define("py.Twice", int)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("def m(op, x) -> int: ...", "`x` of Bad.m has no annotation"),
        ("def m(op): ...", "the result of Bad.m has no annotation"),
        ("def m(op) -> list[int]: ...", "cannot be list"),
        ("def m(op) -> int | None: ...", "cannot be int"),
        ("def m(op, x: None) -> int: ...", "parameter 0 of 'm' is void"),
        ("def m() -> int: ...", "must be the op"),
        ("def m(self, op: int) -> int: ...", "must be the op"),
        ("def m(op, *x: int) -> int: ...", "must be positional"),
        ("def m(op) -> int: return 1", "has a body"),
        ("def attach(op) -> int: ...", "reserved name"),
        ("@default(2**63)\n def m(op) -> int: ...", "the default of Bad.m: 9.* does not fit"),
        (f"def m(op, {', '.join(f'x{i}: int' for i in range(33))}) -> int: ...", "33 parameters"),
    ],
)
def test_bad_definitions(method, message):
    with pytest.raises((TypeError, ValueError, OverflowError), match=message):
        exec(f"class Bad(Interface):\n {method}")


def test_bad_providers(op):
    for target, message in [
        (None, r"Cost needs a static method cycles\(op, lanes\)"),
        ({"cycles": lambda self, op, lanes: 0}, "with no `self`"),
        ({"cycles": NATIVE.echo_Int64, "unit": lambda op: ""}, "all native or all Python"),
        (NATIVE.echo_Int64, "has 2 methods"),
    ]:
        with pytest.raises(TypeError, match=message):
            Cost.attach("my.a", target=target)
    with pytest.raises(ValueError, match="for the built-in interfaces only"):
        Doubling.attach("my.a", cache=True)
    assert not opfx.providers()


def test_functions_go_with_their_provider():
    echo = define("py.EchoInt64", int)
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p)
    for make in lambda: lambda op, x: x, lambda: prototype(lambda op, x, _: x):
        context, references = ir.Context(), []
        for op_name in "my.replaced", "my.replaced", "my.detached":
            function = make()
            references.append(weakref.ref(function))
            echo.attach(op_name, target={"echo": function}, context=context)
        del function
        echo.detach("my.detached", context=context)
        assert [reference() is not None for reference in references] == [False, True, False]
        del context
        gc.collect()
        assert references[1]() is None


def from_cffi(name, declaration):
    ffi = cffi.FFI()
    ffi.cdef(declaration)
    return getattr(ffi.dlopen(NATIVE_PATH), name)


@pytest.mark.parametrize(
    "get",
    [
        lambda name, _: NATIVE[name],
        lambda name, _: ctypes.cast(NATIVE[name], ctypes.c_void_p),
        lambda name, _: ctypes.cast(NATIVE[name], ctypes.c_void_p).value,
        from_cffi,
    ],
    ids=["ctypes", "c_void_p", "address", "cffi"],
)
def test_native_functions_run_without_the_gil(module, op, get):
    class Gil(Interface, name="py.Gil"):
        @default(True)
        def is_held(op) -> bool: ...

    Gil.attach("my.a", target=get("holds_gil", "bool holds_gil(void *, void *);"))
    assert Gil(op).is_held() is False

    class Speculatable(ir.ConditionallySpeculatable):
        get_speculatability = get("speculatable", "int speculatable(void *, void *);")

    Speculatable.attach("my.a")
    assert ir.ConditionallySpeculatable(op).getSpeculatability() == ir.Speculatability.Speculatable
    no_effects = get("no_effects", "void no_effects(void *, void *, void *, void *);")
    ir.MemoryEffectsOpInterface.attach("my.a", target=no_effects)
    PassManager.parse("builtin.module(cse)").run(module.operation)
    assert str(module).count("my.a") == 1


def test_every_built_in_attach_takes_a_native_function(op):
    for interface, method in [
        (ir.MemoryEffectsOpInterface, "get_effects"),
        (ir.AccessOpInterface, "get_access"),
        (ir.AliasingOpInterface, "get_aliases"),
        (ir.SyncOpInterface, "get_sync"),
    ]:
        interface.attach("my.a", target=NATIVE.gives_up)
        with pytest.raises(ir.MLIRError, match=r"\(native function\) failed: no table"):
            getattr(interface(op), method)()
        interface.detach("my.a")
    for cache in False, True:
        ir.SyncOpInterface.attach("my.a", target=NATIVE.convergent, cache=cache)
        assert ir.SyncOpInterface(op).get_sync().convergent


def test_what_is_no_such_function_is_refused(op):
    attach = ir.MemoryEffectsOpInterface.attach
    for address in 0, 5, -1, 2**70, id([]), ctypes.CFUNCTYPE(None)():
        with pytest.raises(ValueError, match="not the address of a function"):
            attach("my.a", target=address)
    with pytest.raises(TypeError, match="takes 4 parameters.*this one takes 2"):
        attach("my.a", target=from_cffi("speculatable", "int speculatable(void *, void *);"))
    with pytest.raises(TypeError, match=r"must be a function pointer, not int \*"):
        attach("my.a", target=cffi.FFI().new("int *"))


def test_a_library_outlives_its_cffi_handle():
    script = f"""
import cffi, opfx
from opfx import ir
ffi = cffi.FFI()
ffi.cdef("int speculatable(void *, void *);")
with ir.Context():
    library = ffi.dlopen({NATIVE_PATH!r})
    ir.ConditionallySpeculatable.attach("my.a", target=library.speculatable)
    ffi.dlclose(library)
    op = ir.Module.parse('"my.a"() : () -> ()').body.operations[0]
    assert ir.ConditionallySpeculatable(op).getSpeculatability() == ir.Speculatability.Speculatable
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_cost_example_has_equal_totals():
    example = Path(__file__).parents[2] / "examples" / "cost.py"
    command = [sys.executable, example, LIBRARIES / "libexample_cost.so"]
    # The reduction, two products, and a default each for the module, function and return.
    total = 8 * 16 // 4 + 3 * 4 * (2 + 3) + 3
    printed = subprocess.check_output(command, text=True)
    assert printed == f"from Python: {total}\nfrom the pass in C: {total}\n"
