"""Taking a Fortran program to IR with Flang, and the IR to its output."""

import re
from pathlib import Path

from helpers import run

HERE = Path(__file__).parent
DEBUG = "--mlir-print-debuginfo"


def flags_of(program):
    """What its `! flags:` line asks for."""
    return " ".join(re.findall(r"(?m)^! flags: (.*)", program.read_text())).split()


def emit(program, folder, *flags, form="fir", level="-O2"):
    printing = [part for flag in ("--mlir-print-op-generic", *flags) for part in ("-mmlir", flag)]
    command = ["flang", "-fc1", level, f"-emit-{form}", "-module-dir", folder, *printing]
    return run(*command, *flags_of(program), program, "-o", "-").stdout


def execute(fir, folder, *flags, level="-O0"):
    (folder / "p.fir").write_text(fir)
    run("flang", "-fc1", level, *flags, "-emit-llvm", folder / "p.fir", "-o", folder / "p.ll")
    run("flang", *flags, folder / "p.ll", "-o", folder / "p")
    return run(folder / "p").stdout
