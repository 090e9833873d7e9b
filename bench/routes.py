"""Takes a C or Fortran program to LLVM IR by four routes, and runs it.

    input   nothing more
    mlir    MLIR's cse and licm; for Fortran, Flang's mem2reg and licm too
    opfx    opfx opt, with its default pipeline
    llvm    LLVM's memory passes, with the facts that its front end gives it, and no inlining

C reaches opfx in the LLVM dialect, and Fortran as generic FIR. On every route `sroa` then takes
out the plain local variables.

As a program, `routes.py FOLDER FILE...` prints the loads and stores that each route executes, by
function, and leaves the IR in the folder.
"""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import UnavailableError, Word, mlir_tool, output

ROUTES = ("input", "mlir", "opfx", "llvm")
MLIR_PASSES = ("--canonicalize", "--cse", "--loop-invariant-code-motion", "--cse")
LLVM_SWEEP = "early-cse<memssa>,loop-mssa(licm,loop-rotate,licm),gvn,dse,loop-mssa(licm),adce"
LLVM_PASSES = (
    f"cgscc(function-attrs),require<globals-aa>,function(invalidate<aa>,{LLVM_SWEEP},{LLVM_SWEEP})"
)
CLANG_FLAGS = (
    "-O1",
    "-Xclang",
    "-disable-llvm-passes",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
)
FORTRAN_RULES = "builtin.module(func.func(function-attr{set-noalias=true}))"
RUNTIME = Path(__file__).with_name("programs") / "runtime"

# Flang names an external procedure `f_` in the end, and `_QPf` on the route through tco.
DEFINITION = re.compile(r"define [^@]*@(?:_QP)?([^(]+?)_?\(")
ACCESS = re.compile(r"  (%\S+ = load|store) ")
DESCRIPTOR_FIELD = re.compile(r"  (%\S+) = getelementptr [a-z ]*\{ ptr, i64, i32, i8, i8, i8, i8")


def tool(name: str, *words: Word, stdin: str = "") -> str:
    """Runs a program from beside mlir-opt, so that all are of one version."""
    path = mlir_tool("mlir-opt").with_name(name)
    if not path.exists():
        raise UnavailableError(f"{name} is not in {path.parent}")
    return output(path, *words, stdin=stdin)


def opfx(*words: Word, stdin: str) -> str:
    return output(Path(sys.executable).with_name("opfx"), "opt", "-", *words, stdin=stdin)


def passes(pipeline: str, llvm: str) -> str:
    return tool("opt", "-S", f"-passes={pipeline}", stdin=llvm)


def instrument(llvm: str) -> tuple[str, list[str]]:
    """Puts a call before each load and store. Also gives the functions that the calls number.

    The fields of Fortran's descriptors are left out, since FIR does not show their loads.
    """
    lines: list[str] = []
    functions: list[str] = []
    fields: set[str] = set()
    for line in llvm.splitlines():
        if definition := DEFINITION.match(line):
            functions.append(definition[1])
            fields = set()
        elif field := DESCRIPTOR_FIELD.match(line):
            fields.add(field[1])
        elif ACCESS.match(line) and fields.isdisjoint(re.findall(r"ptr (%[\w.]+), align", line)):
            lines.append(f"  call void @count_access(i32 {len(functions) - 1})")
        lines.append(line)
    return "\n".join([*lines, "declare void @count_access(i32)"]), functions


@dataclass(frozen=True)
class Program:
    """A source file, and the folder for what is made of it."""

    source: Path
    folder: Path

    @property
    def is_fortran(self) -> bool:
        return self.source.suffix == ".f90"

    def file(self, suffix: str) -> Path:
        return self.folder / f"{self.source.stem}.{suffix}"

    def translate(self) -> None:
        """Writes NAME.ROUTE.ll for each route, and NAME.ROUTE.mlir for all but `llvm`."""
        routes = self._from_fortran() if self.is_fortran else self._from_c()
        for route, llvm in routes.items():
            self.file(f"{route}.ll").write_text(passes("sroa", llvm))

    def _from_c(self) -> dict[str, str]:
        llvm = tool("clang", *CLANG_FLAGS, "-S", "-emit-llvm", self.source, "-o", "-")
        llvm = passes("sroa", llvm)
        ir = tool("mlir-translate", "--import-llvm", stdin=llvm)
        files = self._keep(
            input=ir, mlir=tool("mlir-opt", *MLIR_PASSES, stdin=ir), opfx=opfx(stdin=ir)
        )
        routes = {
            route: tool("mlir-translate", "--mlir-to-llvmir", f) for route, f in files.items()
        }
        return {**routes, "llvm": passes(LLVM_PASSES, llvm)}

    def _from_fortran(self) -> dict[str, str]:
        flags = ("-module-dir", self.folder, "-mmlir", "--mlir-print-op-generic")
        fir = tool("flang", "-fc1", "-O2", "-emit-fir", *flags, self.source, "-o", "-")
        files = self._keep(
            input=fir,
            mlir=tool("fir-opt", "--mem2reg", "--flang-licm", *MLIR_PASSES, stdin=fir),
            opfx=opfx("-e", "fir", stdin=fir),
        )
        routes = {route: self._lower_fir(file, "-O0") for route, file in files.items()}
        marked = tool("fir-opt", f"--pass-pipeline={FORTRAN_RULES}", stdin=fir)
        llvm = passes("sroa", tool("tco", "-", "-o", "-", stdin=marked))
        return {**routes, "llvm": passes(LLVM_PASSES, llvm)}

    def _keep(self, **texts: str) -> dict[str, Path]:
        files = {route: self.file(f"{route}.mlir") for route in texts}
        for route, file in files.items():
            file.write_text(texts[route])
        return files

    @staticmethod
    def _lower_fir(file: Path, level: str) -> str:
        return tool("flang", "-fc1", level, "-emit-llvm", file, "-o", "-")

    def _link(self, name: str, llvm: str, level: str, *runtime: str) -> Path:
        program, code = self.file(name), self.file(f"{name}.o")
        tool("llc", level, "-relocation-model=pic", "-filetype=obj", "-o", code, stdin=llvm)
        objects = [self.folder / f"{part}.o" for part in runtime]
        for path in objects:
            if not path.exists():
                tool("clang", "-O2", "-c", RUNTIME / f"{path.stem}.c", "-o", path)
        tool("flang" if self.is_fortran else "clang", code, *objects, "-lm", "-o", program)
        return program

    def _same_output(self, printed: dict[str, str]) -> None:
        if len(set(printed.values())) != 1 or not all(printed.values()):
            raise RuntimeError(f"{self.source.name} does not print the same: {printed}")

    def count(self) -> dict[str, Counter[str]]:
        """For each route and function, the loads and stores that it executes."""
        printed, counts = {}, {}
        for route in ROUTES:
            llvm, functions = instrument(self.file(f"{route}.ll").read_text())
            program = self._link(f"{route}.counting", llvm, "-O0", "counter")
            printed[route] = output(program, env={"COUNTS": str(self.file("counts"))})
            numbers = map(int, self.file("counts").read_text().split())
            counts[route] = Counter(dict(zip(functions, numbers, strict=False)))
        self._same_output(printed)
        return counts

    def timers(self, routes: Sequence[str], level: str) -> dict[str, Path]:
        """For each route, an executable that prints the seconds that one run takes.

        At -O0 only the code generator runs, and at -O2 the compiler's whole pipeline.
        """
        timers, printed = {}, {}
        for route in routes:
            llvm = self.file(f"{route}.ll").read_text()
            if level != "-O0" and self.is_fortran:
                llvm = self._lower_fir(self.file(f"{route}.mlir"), level)
            elif level != "-O0":
                llvm = tool("opt", "-S", level, stdin=llvm)
            name = f"{route}{level}"
            printed[route] = output(self._link(name, llvm, level))
            # The timer calls the main program. In Fortran that is not `main`, which ends all I/O.
            llvm = llvm.replace("@main(", "@fortran_main(") if self.is_fortran else llvm
            llvm = re.sub(r"@(main|_QQmain)\(", "@program(", llvm)
            timers[route] = self._link(f"{name}.timing", llvm, level, "timer")
        self._same_output(printed)
        return timers


def main(folder: str, *files: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    print(f"{'':40}" + "".join(f"{route:>12}" for route in ROUTES))
    for file in files:
        program = Program(Path(file), Path(folder))
        program.translate()
        counts = program.count()
        print(f"{Path(file).name:40}" + "".join(f"{counts[r].total():12,}" for r in ROUTES))
        for function, _ in (+counts["input"]).most_common():
            print(f"  {function[-37:]:38}" + "".join(f"{counts[r][function]:12,}" for r in ROUTES))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
