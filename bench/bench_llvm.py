"""The time of opfx-optimize beside that of LLVM's memory passes, on large C programs."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import routes
import timing
from harness import Row, Session, UnavailableError, mlir_tool, ratio

STB = Path("/usr/include/stb")
LIBRARIES = {
    "stb_image.h": "STB_IMAGE_IMPLEMENTATION",
    "stb_truetype.h": "STB_TRUETYPE_IMPLEMENTATION",
    "stb_vorbis.h": "STB_VORBIS_IMPLEMENTATION",
}
# Of the first nine: one of middling size, and all that give over 20,000 values.
CSMITH_SEEDS = (1, 2, 4, 7, 8)
CSMITH_FLAGS = ("--max-funcs", "40", "--max-block-size", "5")


def to_llvm(source: str) -> str:
    flags = (*routes.CLANG_FLAGS, "-w", "-I/usr/include/csmith", "-S", "-emit-llvm")
    return routes.passes("sroa", routes.tool("clang", *flags, "-xc", "-", "-o", "-", stdin=source))


def time_llvm(llvm: str) -> float:
    """The CPU time of the passes and their analyses, as `opt` reports it."""
    command = [str(mlir_tool("mlir-opt").with_name("opt")), f"-passes={routes.LLVM_PASSES}"]
    flags = ["-time-passes", "-disable-output", "-disable-verify"]
    report = subprocess.run(
        [*command, *flags], input=llvm, capture_output=True, text=True, check=True
    ).stderr
    titled = r"(?:Pass|Analysis) execution timing report\s+=.*\s+Total Execution Time: ([\d.]+)"
    return sum(map(float, re.findall(titled, report)))


def time_opfx(text: str) -> float:
    return timing.prepare(timing.new_context(), text, "opfx-optimize")()


def sources(session: Session) -> Iterator[tuple[str, str]]:
    if not STB.is_dir() or not shutil.which("csmith"):
        raise UnavailableError("needs Debian's libstb-dev and csmith")
    for header, macro in LIBRARIES.items():
        yield header, f'#define {macro}\n#include "{STB / header}"'
    for seed in CSMITH_SEEDS:
        command = ["csmith", "-s", str(seed), *CSMITH_FLAGS]
        done = subprocess.run(
            command, cwd=session.scratch, capture_output=True, text=True, check=True
        )
        yield f"csmith {seed}", done.stdout


def bench_time(session: Session) -> Iterator[Row]:
    for name, source in sources(session):
        llvm = to_llvm(source)
        text = routes.tool("mlir-translate", "--import-llvm", stdin=llvm)
        times = session.interleave(5, ours=partial(time_opfx, text), llvm=partial(time_llvm, llvm))
        title = f"{name}, {text.count(' = llvm.'):,} values: time, opfx-optimize / LLVM"
        yield ratio(title, times["ours"], times["llvm"], at_most=0.5)
        if session.quick:
            return
