"""What descriptions and opfx-optimize do for five kernels in a custom dialect.

The kernels are written as a simple front end would emit them. Each goes through three settings: no
descriptions and MLIR's passes; descriptions and those passes; descriptions and opfx-optimize. The
ratio is the second over the third.

Each result is lowered to plain loads and stores and run by mlir-runner, and a hash of all buffers
must be equal across the settings. A separate build counts the accesses, before LLVM optimises it.
LLVM gets the same `llvm.noalias` marks as opfx, so a ratio near 1 at -O3 means that LLVM closes the
gap by itself. -O0 turns off LLVM's IR passes, but mlir-runner's code generator still optimises.
"""

import itertools
import math
import re
import statistics
from collections.abc import Iterator
from pathlib import Path

import opfx
from harness import Row, Session, mlir_library, mlir_tool, output, quantity
from opfx import ir
from opfx.passmanager import PassManager
from timing import new_context

FOLDER = Path(__file__).with_name("kernels")
KERNELS = ("stencil", "matmul", "histogram", "reduction", "walk")
STOCK = "canonicalize,cse,loop-invariant-code-motion,cse,canonicalize"
# For each setting, whether the ops are described, and the pipeline.
SETTINGS = {"undescribed": (False, STOCK), "stock": (True, STOCK), "opfx": (True, "opfx-optimize")}
# No pass here moves or merges memory operations. Bare pointers carry llvm.noalias on to LLVM.
LOWERING = (
    "builtin.module(convert-scf-to-cf,finalize-memref-to-llvm,"
    "convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-arith-to-llvm,convert-cf-to-llvm,"
    "reconcile-unrealized-casts)"
)
RENAMED = {
    "load": "memref.load",
    "param": "memref.load",
    "store": "memref.store",
    "free": "memref.dealloc",
    "div": "arith.divf",
}


def optimize(source: str, described: bool, pipeline: str) -> str:
    with new_context():
        if described:
            opfx.load(FOLDER / "kern.opfx")
        module = ir.Module.parse(source)
        PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
        return str(module.body.operations[0])


def lower(text: str, counting: bool) -> str:
    """The kernel in upstream dialects. With `counting`, each load and store counts itself."""
    temporaries = itertools.count()

    def read_add_write(op: re.Match[str]) -> str:
        weight, bins, index, kind = op.groups()
        old, new = f"%t{next(temporaries)}", f"%t{next(temporaries)}"
        return (
            f"{old} = memref.load {bins}[{index}] : {kind}\n"
            f"{new} = arith.addf {old}, {weight} : f32\n"
            f"memref.store {new}, {bins}[{index}] : {kind}"
        )

    text = re.sub(r'"kern.count"\((\S+), (\S+), (\S+)\) : \(f32, (\S+),.*', read_add_write, text)
    text = text.replace('"kern.alloc"() : () ->', "memref.alloc() :")
    text = text.replace('"kern.rand"', "func.call @kern_rand")
    text = re.sub(r'"kern\.(\w+)"', lambda op: f'"{RENAMED[op[1]]}"', text)
    if counting:
        text = re.sub(
            r".*memref\.(load|store).*", r"\g<0>\nfunc.call @count_access() : () -> ()", text
        )
    return text


def driver(types: list[str], rounds: int) -> str:
    """@main, which runs each setting's kernel in turn on the same pseudo-random data."""
    lines = ["func.func @main() {", "%hash0 = arith.constant 0 : i64"]
    for k, kind in enumerate(types):
        lines += [
            f"%m{k} = memref.alloc() : {kind}",
            f"%n{k} = arith.constant {math.prod(map(int, re.findall(r'([0-9]+)x', kind)))} : i64",
            f"%at{k} = memref.extract_aligned_pointer_as_index %m{k} : {kind} -> index",
            f"%address{k} = arith.index_cast %at{k} : index to i64",
            f"%p{k} = llvm.inttoptr %address{k} : i64 to !llvm.ptr",
        ]
    each = range(len(types))
    signature = f"({', '.join(types)}) -> ()"
    lines += [f"%{name} = func.constant @{name} : {signature}" for name in SETTINGS]
    lines += [f"%c{k} = arith.constant {k} : index" for k in range(4)]
    lines += [
        f"%runs = arith.constant {rounds * len(SETTINGS)} : index",
        "scf.for %run = %c0 to %runs step %c1 {",
        "%turn = arith.remui %run, %c3 : index",
        "%first = arith.cmpi eq, %turn, %c0 : index",
        "%second = arith.cmpi eq, %turn, %c1 : index",
        f"%later = arith.select %second, %stock, %opfx : {signature}",
        f"%kernel = arith.select %first, %undescribed, %later : {signature}",
        "func.call @reset() : () -> ()",
        *(f"func.call @fill(%p{k}, %n{k}) : (!llvm.ptr, i64) -> ()" for k in each),
        "%start = func.call @rtclock() : () -> f64",
        f"func.call_indirect %kernel({', '.join(f'%m{k}' for k in each)}) : {signature}",
        "%end = func.call @rtclock() : () -> f64",
        *(
            f"%hash{k + 1} = func.call @hash(%hash{k}, %p{k}, %n{k}) : (i64, !llvm.ptr, i64) -> i64"
            for k in each
        ),
        f"func.call @report(%start, %end, %hash{len(types)}) : (f64, f64, i64) -> ()",
    ]
    return "\n".join([*lines, "}", "return", "}"])


def execute(versions: dict[str, str], level: str, rounds: int) -> dict[str, list[float]]:
    """For each setting and round, the seconds at `level`, or for "count" the accesses.

    The kernels are called through a pointer, so LLVM knows only what their signatures say.
    """
    counting = level == "count"
    kernels = [lower(text, counting).replace("@kernel", f"@{n}") for n, text in versions.items()]
    types = re.findall(r"memref<.*?>", kernels[0].partition("\n")[0])
    text = "\n".join([(FOLDER / "runtime.mlir").read_text(), *kernels, driver(types, rounds)])
    lowered = output(mlir_tool("mlir-opt"), f"--pass-pipeline={LOWERING}", stdin=text)
    printed = output(
        mlir_tool("mlir-runner"),
        "-O0" if counting else level,
        "--entry-point-result=void",
        f"--shared-libs={mlir_library('mlir_c_runner_utils')}",
        stdin=lowered,
    ).split()
    if len(set(printed[2::3])) != 1:
        raise RuntimeError(f"the outputs differ: {printed[2::3]}")
    figures = (
        [float(n) for n in printed[1::3]] if counting else [int(n) / 1e9 for n in printed[::3]]
    )
    return {name: figures[k :: len(versions)] for k, name in enumerate(versions)}


def row(name: str, figures: dict[str, list[float]], unit: str) -> Row:
    gains = [stock / ours for stock, ours in zip(figures["stock"], figures["opfx"], strict=True)]
    detail = " / ".join(quantity(statistics.median(series), unit) for series in figures.values())
    return Row(f"{name}, MLIR's passes / opfx-optimize", gains, detail=detail)


def bench_kernels(session: Session) -> Iterator[Row]:
    for kernel in KERNELS:
        source = (FOLDER / f"{kernel}.mlir").read_text()
        versions = {name: optimize(source, *setting) for name, setting in SETTINGS.items()}
        yield row(f"{kernel}: loads and stores", execute(versions, "count", 1), "")
        for level in ("-O0", "-O3"):
            times = execute(versions, level, session.size(31, quick=1))
            yield row(f"{kernel}: time at {level}", times, "s")
