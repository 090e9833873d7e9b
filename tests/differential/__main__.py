"""Check the passes on random functions, and print each fault with a reduced function."""

import argparse
import sys
import time

from . import check

BATCH = 100


def main():
    parser = argparse.ArgumentParser(prog="python -m differential", description=__doc__)
    parser.add_argument("count", type=int, help="how many functions")
    parser.add_argument("--seed", type=int, default=0, help="of the first function")
    parser.add_argument("--reduce", type=int, default=3, metavar="N", help="reduce N faults")
    parser.add_argument(
        "--kind",
        choices=("run", "valid", "barriers"),
        default="run",
        help="compare outputs; check validity only, on IR that cannot run; model-check barriers",
    )
    args = parser.parse_args()

    tally, start, end = check.Tally(), time.monotonic(), args.seed + args.count
    for first in range(args.seed, end, BATCH):
        seeds, known = range(first, min(first + BATCH, end)), len(tally.faults)
        if args.kind == "barriers":
            check.check_barriers(seeds, tally)
        else:
            check.check(seeds, tally, runnable=args.kind == "run")
        for position, fault in enumerate(tally.faults[known:], known):
            print(f"seed {fault.seed}, {fault.pipeline}: {fault.what}", flush=True)
            if position < args.reduce and args.kind != "barriers":
                print(check.reduce(fault, runnable=args.kind == "run"), flush=True)
        if (seeds.stop - args.seed) % 1000 == 0:
            print(f"{seeds.stop - args.seed} done, {len(tally.faults)} faults", file=sys.stderr)

    for pipeline, changed in tally.changed.items():
        counts = [f"{n} {c}" for (p, c), n in tally.counters.items() if p == pipeline]
        print(f"{pipeline} changed {changed} functions", *counts, sep="; ")
    seconds = time.monotonic() - start
    print(f"{args.count} functions, {tally.executed} versions run, {seconds:.0f} s")
    print(f"{len(tally.faults)} faults")
    return bool(tally.faults)


sys.exit(main())
