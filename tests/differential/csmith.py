"""Compares the checksums of csmith's programs before and after opfx.

Needs csmith, and clang, opt, lli and mlir-translate of the LLVM that opfx is built on.
"""

import argparse
import concurrent.futures
import functools
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from opfx import ir
from opfx.passmanager import PassManager

from .isolate import CrashError, isolated
from .passes import OPTIMIZE, Fault, Tally, described_context

# Smaller than by default, since csmith takes longer than all else.
OPTIONS = "--max-funcs 4 --max-array-dim 2 --max-array-len-per-dim 8 --max-expr-complexity 6"
# Each seed has one of each in turn.
HABITS = ["", "--no-volatiles", "--no-volatiles --no-unions", "--no-bitfields", ""]
PREPARATIONS = [
    "sroa",
    "sroa",
    "verify",
    "function(sroa),cgscc(inline,function-attrs),"
    "function(instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate))",
]
CLANG = "-w -O1 -Xclang -disable-llvm-passes -fno-strict-aliasing -I/usr/include/csmith"
# Many programs never end. The clock starts after lli has compiled.
TIMER = """#include <stdlib.h>
#include <sys/time.h>
static void start_timer(void) {
  struct itimerval limit = {.it_value.tv_usec = 1000 * atoi(getenv("MILLISECONDS"))};
  setitimer(ITIMER_VIRTUAL, &limit, 0);
}
"""
BEFORE_MS, AFTER_MS = 40, 900


def tool(*command, data=b"", **options):
    done = subprocess.run(command, input=data, capture_output=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} fails: {done.stderr.decode()[:500]}")
    return done.stdout


def generate(seed, options):
    flags = [*shlex.split(options), *HABITS[seed % len(HABITS)].split()]
    # csmith leaves a file in its working directory.
    with tempfile.TemporaryDirectory() as folder:
        text = tool("csmith", "-s", str(seed), "--no-hash-value-printf", *flags, cwd=folder)
    return TIMER.encode() + text.replace(b"platform_main_begin();", b"start_timer();")


def to_llvm(source, seed):
    bitcode = tool("clang", *CLANG.split(), "-xc", "-c", "-emit-llvm", "-", "-o", "-", data=source)
    return tool("opt", f"-passes={PREPARATIONS[seed % len(PREPARATIONS)]}", data=bitcode)


def execute(llvm, milliseconds):
    """What the program prints, or how it dies."""
    limits = {"MILLISECONDS": str(milliseconds), "LLVM_DISABLE_SYMBOLIZATION": "1"}
    done = subprocess.run(
        ["lli", "-O0"], input=llvm, capture_output=True, env=os.environ | limits, check=False
    )
    if done.returncode == -signal.SIGVTALRM:
        return "no end"
    return f"status {done.returncode}" if done.returncode else done.stdout.decode().strip()


def execute_mlir(text):
    return execute(tool("mlir-translate", "--mlir-to-llvmir", data=text), AFTER_MS)


def optimize(text, pipeline, declarations):
    """The text after the pipeline, what is wrong with the pipeline if anything, and a tally."""
    tally = Tally()
    with described_context(declarations) as context:
        module, passes = ir.Module.parse(text), PassManager.parse(f"builtin.module({pipeline})")
        try:
            passes.run(module.operation)
            tally.count_work(context)
            once = str(module)
            if pipeline == OPTIMIZE:
                passes.run(module.operation)
                if str(module) != once:
                    return once, "changes in a second run", tally
        except ir.MLIRError as error:
            return "", f"fails: {error}", tally
    return once, None, tally


def check(seed, pipeline=OPTIMIZE, options=OPTIONS, keep=None, declarations=""):
    """The tally of one program. The files of a fault go into the folder `keep`."""
    source = generate(seed, options)
    llvm = to_llvm(source, seed)
    tally, wanted = Tally(), execute(llvm, BEFORE_MS)
    if not wanted.startswith("checksum"):
        tally.totals[f"left out ({wanted})"] += 1
        return tally
    before, after = tool("mlir-translate", "--import-llvm", data=llvm), ""
    try:
        after, what, tally = isolated(lambda: optimize(before, pipeline, declarations), 120)
        if not what and (got := execute_mlir(after.encode())) != wanted:
            what = f"{wanted} became {got}"
            if execute_mlir(before) != wanted:
                tally.totals["left out (mlir-translate changes it)"] += 1
                return tally
    except (CrashError, RuntimeError) as error:
        what = str(error)
    tally.totals["compared"] += 1
    if what:
        tally.faults.append(Fault(seed, pipeline, what))
    if what and keep:
        keep.mkdir(parents=True, exist_ok=True)
        for suffix, data in ((".c", source), (".mlir", before), (".after.mlir", after.encode())):
            (keep / f"{seed}{suffix}").write_bytes(data)
    return tally


def check_until(count, first, check_one, jobs=1):
    """Yields the tallies of seeds from `first` on, until `count` programs have been compared."""
    with concurrent.futures.ProcessPoolExecutor(jobs) as pool:
        while count > 0:
            seeds = range(first, first + count)
            first = seeds.stop
            for tally in pool.map(check_one, seeds):
                count -= tally.totals["compared"]
                yield tally


def main():
    parser = argparse.ArgumentParser(prog="python -m differential.csmith", description=__doc__)
    parser.add_argument("count", type=int, help="how many programs to compare")
    parser.add_argument("--seed", type=int, default=1, help="of the first program")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("-p", "--pipeline", default=OPTIMIZE)
    parser.add_argument("--options", default=OPTIONS, help="for csmith; by default %(default)s")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the files of each fault")
    args = parser.parse_args()

    total = Tally()
    one = functools.partial(check, pipeline=args.pipeline, options=args.options, keep=args.keep)
    for done, tally in enumerate(check_until(args.count, args.seed, one, args.jobs), 1):
        total.add(tally)
        for fault in tally.faults:
            print(f"seed {fault.seed}, {fault.pipeline}: {fault.what}", flush=True)
        if done % 200 == 0:
            print(f"{total.totals['compared']} compared", file=sys.stderr)
    print(*(f"{name} {counter} {n}" for (name, counter), n in total.counters.items()), sep="; ")
    print(*(f"{n} {what}" for what, n in total.totals.most_common()), sep="; ")
    print(f"{len(total.faults)} faults in {sum(os.times()[:4]):.0f} s of processor time")
    return bool(total.faults)


if __name__ == "__main__":
    sys.exit(main())
