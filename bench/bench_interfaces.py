"""What each kind of provider costs under opfx-optimize, for the interfaces that MLIR lacks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import opfx
from bench_providers import TARGETS
from harness import Row, Session, program, ratio
from inputs import BUFFER, function
from opfx import ir
from timing import new_context, prepare

# What holds whoever provides the interface.
COMMON = """
my.add : pure
my.br : pure
my.id : pure
my.yield : pure, terminator
my.return : pure, terminator
"""
NATIVE_NAMES = {
    "my.add": "arith.addi",
    "my.for": "scf.for",
    "my.if": "scf.if",
    "my.yield": "scf.yield",
    "my.br": "cf.br",
    "my.call": "func.call",
    "my.func": "func.func",
    "my.return": "func.return",
    "my.global": "memref.global",
    "my.id": "gpu.lane_id",
}
STORE = f"memref.store %x, %a[%v{{}}] : {BUFFER}"
USE = '"other.use"({}) : (index) -> ()'
YIELD = '"my.yield"() : () -> ()'


def in_function(step: Callable[[int], str]) -> Callable[[int], str]:
    return lambda count: function([*map(step, range(count)), "%x"])


def in_module(step: Callable[[int], str]) -> Callable[[int], str]:
    return lambda count: "\n".join(map(step, range(count)))


@dataclass(frozen=True)
class Subject:
    """An op, three ways to describe it, and IR with so many of it that no pass changes."""

    declaration: str
    interface: type
    answer: Callable[[ir.Operation], object]
    generate: Callable[[int], str]
    cache: bool | tuple[str, ...] = True

    def attach(self, cached: bool) -> None:
        method = next(name for name in vars(self.interface) if name.startswith("get_"))
        provider: Any = type("Provider", (self.interface,), {method: staticmethod(self.answer)})
        name = self.declaration.split("(")[0].split()[0]
        provider.attach(name, cache=cached and self.cache)


SUBJECTS = {
    "arithmetic": Subject(
        "my.add(a, b) -> r : computes add(a, b)",
        ir.ArithmeticOpInterface,
        lambda op: ir.Arithmetic(ir.Operator.Add, op.op_operands[:]),
        in_function(
            lambda k: f'%v{k + 1} = "my.add"(%v{k}, %x) : (index, index) -> index\n'
            + STORE.format(k + 1)
        ),
    ),
    "loop": Subject(
        "my.for(lb, ub, step) : loop from lb to ub by step",
        ir.LoopOpInterface,
        lambda op: ir.Loop([ir.Range(*op.op_operands)]),
        in_function(
            lambda _: f'"my.for"(%v0, %x, %x) ({{ ^body(%i: index): {USE.format("%i")} {YIELD} }})'
            " : (index, index, index) -> ()"
        ),
    ),
    "branch": Subject(
        "my.if(c) : branch on c",
        ir.BranchOpInterface,
        lambda _: ir.Branch(condition=0),
        in_function(lambda _: f'"my.if"(%p) ({{ {USE.format("%x")} {YIELD} }}, {{}}) : (i1) -> ()'),
    ),
    "terminator": Subject(
        "my.br(a) : jumps [a]",
        ir.TerminatorOpInterface,
        lambda _: ir.Terminator(successors=[[0]]),
        in_function(lambda k: f'"my.br"(%v{k})[^b{k}] : (index) -> ()\n^b{k}(%v{k + 1}: index):'),
    ),
    "call": Subject(
        "my.call : call .callee",
        ir.CallOpInterface,
        lambda op: ir.Call(op.attributes["callee"], [0]),
        lambda count: "func.func private @g(index) -> index\n"
        + in_function(
            lambda k: f'%v{k + 1} = "my.call"(%v{k}) <{{callee = @g}}> : (index) -> index'
        )(count),
    ),
    "function": Subject(
        "my.func : function",
        ir.FunctionOpInterface,
        lambda _: ir.Function(),
        in_module(
            lambda k: f'"my.func"() <{{sym_name = "f{k}", function_type = () -> ()}}>'
            ' ({ "my.return"() : () -> () }) : () -> ()'
        ),
        cache=("function_type",),
    ),
    "global": Subject(
        "my.global : global",
        ir.GlobalOpInterface,
        lambda _: ir.Global(),
        in_module(
            lambda k: f'"my.global"() <{{sym_name = "g{k}", type = memref<i32>, initial_value}}>'
            " : () -> ()"
        ),
        cache=("type",),
    ),
    "constraints": Subject(
        "my.id : per_thread",
        ir.ConstraintsOpInterface,
        lambda _: ir.Constraints(per_thread=True),
        in_function(
            lambda k: f'%v{k + 1} = "my.id"() {{k = {k}}} : () -> index\n'
            + USE.format(f"%v{k + 1}")
        ),
        cache=("upper_bound",),
    ),
}


def run_once(text: str, describe: Callable[[], object]) -> float:
    """Parses anew, or else one subject would keep the worst part of the heap in every round."""
    with new_context() as context:
        opfx.declare(COMMON)
        describe()
    return prepare(context, text, "opfx-optimize")()


def bench_optimize(session: Session) -> Iterator[Row]:
    for name, subject in SUBJECTS.items():
        native = text = subject.generate(session.size(20_000, quick=20))
        for ours, theirs in NATIVE_NAMES.items():
            native = native.replace(f'"{ours}"', f'"{theirs}"')
        ways = {
            "declaration": partial(opfx.declare, subject.declaration),
            "C callback": partial(opfx.load, program("c_interfaces.so")),
            "Python, cached": partial(subject.attach, cached=True),
            "Python, uncached": partial(subject.attach, cached=False),
        }
        runs = {way: partial(run_once, text, describe) for way, describe in ways.items()}
        times = session.interleave(10, False, native=partial(run_once, native, tuple), **runs)
        for way in ways:
            yield ratio(
                f"{name}: {way} / native", times[way], times["native"], at_most=TARGETS[way]
            )
