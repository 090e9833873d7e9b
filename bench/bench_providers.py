"""What each kind of provider costs under MLIR's own cse, and how fast `opfx opt` starts."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import perf_counter

import inputs
import opfx
from harness import (
    BUILD,
    ROOT,
    Row,
    Session,
    UnavailableError,
    mlir_tool,
    output,
    program,
    ratio,
    timed,
)
from opfx import ir
from timing import new_context, prepare

# Each described op, after a native one with the same operands and result, and no attributes.
OPS = {
    "pure": (
        "arith.remui {}, %x : index",
        '"my.pure"({}, %x) : (index, index) -> index',
    ),
    "read": (
        f"memref.load %a[{{}}] : {inputs.BUFFER}",
        f'"my.read"(%a, {{}}) : ({inputs.BUFFER}, index) -> index',
    ),
}


class Pure(ir.MemoryEffectsOpInterface):
    @staticmethod
    def get_effects(op: ir.Operation) -> list[ir.MemoryEffectInstance]:
        return []


class Read(ir.MemoryEffectsOpInterface):
    @staticmethod
    def get_effects(op: ir.Operation) -> list[ir.MemoryEffectInstance]:
        return [ir.MemoryEffectInstance(ir.MemoryEffect.Read, op.op_operands[0])]


def attach_python(cache: bool = False) -> None:
    Pure.attach("my.pure", cache=cache)
    Read.attach("my.read", cache=cache)


PROVIDERS: dict[str, Callable[[], object]] = {
    "declaration": lambda: opfx.declare("my.pure : pure\nmy.read(m, i) -> v : read m"),
    "C callback": lambda: opfx.load(program("c_provider.so")),
    "Python, cached": partial(attach_python, cache=True),
    "Python, uncached": attach_python,
}
TARGETS = {
    "declaration": 1.10,
    "C callback": 1.10,
    "Python, cached": 1.15,
    "Python, uncached": 1.35,
}


def described(attach: Callable[[], object], op: str, threads: bool = False) -> ir.Context:
    """A context with the provider, once cse has shown that it heeds it."""
    context = new_context(threads)
    with context:
        attach()
    twice = [f"%v1 = {op.format('%v0')}", f"%v2 = {op.format('%v0')}"]
    text = inputs.function([*twice, "%v3 = arith.subi %v1, %v2 : index", "%v3"])
    with context:
        module = ir.Module.parse(text)
        opfx.passmanager.PassManager.parse("builtin.module(cse)").run(module.operation)
    if str(module).count('"my.') != 1:
        raise RuntimeError(f"cse did not merge the described ops:\n{module}")
    return context


def bench_cse(session: Session) -> Iterator[Row]:
    """A chain of distinct ops. cse asks about a pure op once, and about a read twice."""
    size = session.size(100_000, quick=100)
    for kind, (native, custom) in OPS.items():
        # No two ops are equal, so cse leaves the module as it was for the next round.
        text = inputs.function(inputs.chain(custom, size))
        runs = {
            "native": prepare(new_context(), inputs.function(inputs.chain(native, size)), "cse")
        }
        for name, attach in PROVIDERS.items():
            runs[name] = prepare(described(attach, custom), text, "cse")
        times = session.interleave(21, True, **runs)
        for name, target in TARGETS.items():
            yield ratio(f"{kind} op: {name} / native", times[name], times["native"], at_most=target)


def bench_threads(session: Session) -> Iterator[Row]:
    """What the gate in python/ext/runtime/workers.c is for: without it, the read takes up to 2x."""
    for kind, (_, op) in OPS.items():
        count = session.size(400, quick=4)
        text = "".join(inputs.function(inputs.chain(op, 250), f"f{k}") for k in range(count))
        on, off = (
            prepare(described(attach_python, op, threads), text, "func.func(cse)", perf_counter)
            for threads in (True, False)
        )
        times = session.interleave(15, on=on, off=off)
        name = f"{kind} op: Python, uncached, threads on / off"
        yield ratio(name, times["on"], times["off"], at_most=1.2)


def bench_start(session: Session) -> Iterator[Row]:
    kernels = ROOT / "bench" / "kernels"
    source, declarations = kernels / "stencil.mlir", kernels / "kern.opfx"
    ours = partial(
        output, Path(sys.executable).with_name("opfx"), "opt", source, "-e", declarations
    )
    mlir = partial(output, mlir_tool("mlir-opt"), source, "-allow-unregistered-dialect", "-cse")
    times = session.interleave(21, ours=partial(timed, ours), mlir=partial(timed, mlir))
    yield ratio("small file: opfx opt / mlir-opt", times["ours"], times["mlir"], at_most=1.4)


def install_jaxlib(session: Session) -> Path:
    """The Python of an environment that has the newest jaxlib, or else an earlier run's."""
    home = BUILD.parent / "jaxlib"
    python, installed = home / "bin" / "python", home / "installed"
    if not session.quick:
        print(f"installing the newest jaxlib in {home} ...", end=" ", file=sys.stderr, flush=True)
        try:
            if not installed.exists():
                output(sys.executable, "-m", "venv", home)
            output(python, "-m", "pip", "install", "--upgrade", "--retries=1", "jaxlib")
            installed.touch()
        except RuntimeError as error:
            print(error, file=sys.stderr)
    if not installed.exists():
        raise UnavailableError("jaxlib is not installed")
    return python


def ask(worker: "subprocess.Popen[str]", request: str) -> str:
    assert worker.stdin and worker.stdout
    print(request, file=worker.stdin, flush=True)
    if answer := worker.stdout.readline():
        return answer.strip()
    raise UnavailableError(f"the process that measures it ended with status {worker.wait()}")


def bench_jaxlib(session: Session) -> Iterator[Row]:
    """What a Python callback adds to cse, here and in jaxlib, which has upstream's attach API.

    peer.py runs in a process for each package. The two carry different builds of MLIR, so each
    callback is held against that package's native op.
    """
    script, size = Path(__file__).with_name("peer.py"), str(session.size(100_000, quick=100))
    pythons = {"jaxlib": install_jaxlib(session), "opfx": Path(sys.executable)}
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(
                subprocess.Popen(
                    [python, script, name, size],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for name, python in pythons.items()
        }
        version = ask(workers["jaxlib"], "version")

        def seconds(name: str, request: str) -> float:
            return float(ask(workers[name], request))

        runs = {f"{n} {r}": partial(seconds, n, r) for n in workers for r in ("native", "python")}
        times = session.interleave(21, True, **runs)
    added = {
        name: [p - n for p, n in zip(times[f"{name} python"], times[f"{name} native"], strict=True)]
        for name in workers
    }
    peer = f"jaxlib {version}"
    yield ratio(f"{peer}: Python / native", times["jaxlib python"], times["jaxlib native"])
    yield ratio(
        f"time that Python adds: opfx / {peer}", added["opfx"], added["jaxlib"], at_most=1 / 3
    )
