"""Check the passes on random programs, and print each fault with a reduced program."""

import argparse
import os
import sys

from . import check, interpreted, modules, shrink
from .isolate import CrashError, isolated
from .passes import Fault, Tally

BATCH = 100
KINDS = {
    "machine": "interpret modules with calls, globals and all kinds of control flow",
    "run": "compile and run functions",
    "valid": "check validity only, on IR that cannot run",
    "barriers": "model-check opfx-barriers",
}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m differential", description=__doc__)
    parser.add_argument("count", type=int, help="how many programs")
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--reduce", type=int, default=3, metavar="N", help="reduce N faults")
    kinds = "; ".join(f"{name}: {what}" for name, what in KINDS.items())
    parser.add_argument("--kind", choices=KINDS, default="machine", help=kinds)
    group = parser.add_argument_group("for the kind `machine`")
    group.add_argument("--flavour", choices=modules.FLAVOURS, help="by default, each in turn")
    group.add_argument(
        "-p",
        "--pipeline",
        action="append",
        help="passes with commas between; may be repeated. By default opfx-optimize, and two "
        "passes that the seed chooses",
    )
    group.add_argument("--print", action="store_true", help="only print the modules")
    return parser.parse_args()


def interpret(seeds, pipelines, flavour):
    """The tally of these seeds. A pass that crashes or hangs is a fault of its seed."""
    tally = Tally()

    def work():
        interpreted.check(seeds, tally, pipelines, flavour)
        return tally

    try:
        return isolated(work, 10 + len(seeds) // 4)
    except CrashError as error:
        parts = [([seed], pipelines) for seed in seeds]
        if len(seeds) == 1:
            parts = [(seeds, [each]) for each in pipelines or interpreted.pipelines_for(seeds[0])]
        if len(parts) == 1:
            return Tally([Fault(seeds[0], pipelines[0], str(error))])
        for part in parts:
            tally.add(interpret(*part, flavour))
        return tally


def check_batch(seeds, tally, args):
    if args.kind == "machine":
        tally.add(interpret(seeds, args.pipeline, args.flavour))
    elif args.kind == "barriers":
        check.check_barriers(seeds, tally)
    else:
        check.check(seeds, tally, runnable=args.kind == "run")


def reduced(fault, args):
    if args.kind == "machine":
        return shrink.reduce(fault, args.flavour)
    return check.reduce(fault, runnable=args.kind == "run")


def main():
    args = parse_arguments()
    tally, end = Tally(), args.seed + args.count
    if args.print:
        texts = (modules.Module(seed, args.flavour).text() for seed in range(args.seed, end))
        print(*texts, sep="// -----\n", end="")
        return 0
    for first in range(args.seed, end, BATCH):
        seeds, known = range(first, min(first + BATCH, end)), len(tally.faults)
        check_batch(seeds, tally, args)
        for position, fault in enumerate(tally.faults[known:], known):
            print(f"seed {fault.seed}, {fault.pipeline}: {fault.what}", flush=True)
            if position < args.reduce and args.kind != "barriers":
                print(reduced(fault, args), flush=True)
        if (seeds.stop - args.seed) % 5000 == 0:
            print(f"{seeds.stop - args.seed} done, {len(tally.faults)} faults", file=sys.stderr)

    for pipeline, changed in sorted(tally.changed.items()):
        counts = [f"{n} {c}" for (p, c), n in tally.counters.items() if p == pipeline]
        print(f"{pipeline} changed {changed} programs", *counts, sep="; ")
    totals = [f"{n} {what}" for what, n in tally.totals.most_common()]
    print(f"{args.count} programs", *totals, sep="; ")
    print(f"{len(tally.faults)} faults in {sum(os.times()[:4]):.0f} s of processor time")
    return bool(tally.faults)


sys.exit(main())
