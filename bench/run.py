"""Run the benchmarks and print one table. Each function bench_NAME says what it measures."""

import argparse
import importlib
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from harness import Row, Session, UnavailableError, number, quantity

Benchmark = Callable[[Session], Iterable[Row]]

HEADINGS = ("Benchmark", "Median", "Spread", "Target", "Result", "Measured")


def discover() -> dict[str, Benchmark]:
    """Every function bench_NAME of every file bench_TOPIC.py, as TOPIC.NAME."""
    found: dict[str, Benchmark] = {}
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        topic = path.stem.removeprefix("bench_")
        for name, value in vars(importlib.import_module(path.stem)).items():
            if name.startswith("bench_") and callable(value):
                found[f"{topic}.{name.removeprefix('bench_')}"] = value
    return found


def cells(row: Row, judged: bool) -> tuple[str, ...]:
    low, high = min(row.figures), max(row.figures)
    spread = "" if low == high else f"{number(low)} to {number(high)}"
    if row.unit in ("s", "B") and spread:
        spread = f"{quantity(low, row.unit)} to {quantity(high, row.unit)}"
    target = ""
    if row.at_most is not None:
        target = f"<= {quantity(row.at_most, row.unit)}"
    elif row.at_least is not None:
        target = f">= {quantity(row.at_least, row.unit)}"
    result = "" if row.met is None or not judged else "met" if row.met else "MISSED"
    return (row.name, quantity(row.median, row.unit), spread, target, result, row.detail)


def as_text(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(HEADINGS, *lines, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join(
        "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        for line in (HEADINGS, rule, *lines)
    )


def as_markdown(lines: Sequence[Sequence[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |"
        for line in (HEADINGS, ["---"] * len(HEADINGS), *lines)
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", help="run the benchmarks whose name has one of these")
    parser.add_argument("--list", action="store_true", help="print the names and stop")
    parser.add_argument("--quick", action="store_true", help="tiny inputs; judges no target")
    parser.add_argument("--markdown", action="store_true", help="print the table as Markdown")
    args = parser.parse_args()

    known = discover()
    for part in args.names:
        if not any(part in name for name in known):
            parser.error(f"no benchmark has '{part}' in its name; there are {', '.join(known)}")
    chosen = [name for name in known if not args.names or any(p in name for p in args.names)]
    if args.list:
        print("\n".join(chosen))
        return 0

    lines: list[tuple[str, ...]] = []
    broken = False
    for name in chosen:
        print(f"{name} ...", end=" ", file=sys.stderr, flush=True)
        start = time.monotonic()
        try:
            with tempfile.TemporaryDirectory(prefix="opfx-bench-") as scratch:
                for row in known[name](Session(args.quick, Path(scratch))):
                    lines.append(cells(row, judged=not args.quick))
        except UnavailableError as reason:
            lines.append((name, "", "", "", "skipped", str(reason)))
        except Exception:  # One broken benchmark must not cost the others their figures.
            traceback.print_exc()
            lines.append((name, "", "", "", "BROKEN", "see the traceback"))
            broken = True
        print(f"{time.monotonic() - start:.1f} s", file=sys.stderr)
    print(as_markdown(lines) if args.markdown else as_text(lines))
    return int(broken)


if __name__ == "__main__":
    sys.exit(main())
