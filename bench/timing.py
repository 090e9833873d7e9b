"""Times a pipeline, without parsing and with the verifier off.

As a program, `timing.py FILE PIPELINE` prints the seconds that it takes, and by how many bytes it
raises the peak of resident memory.
"""

import ctypes
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import timed
from opfx import ir
from opfx.passmanager import PassManager


def new_context(threads: bool = False) -> ir.Context:
    context = ir.Context()
    context.allow_unregistered_dialects = True
    context.enable_multithreading(threads)
    return context


def prepare(
    context: ir.Context, text: str, pipeline: str, clock: Callable[[], float] = time.process_time
) -> Callable[[], float]:
    """Parses now. The result runs the pipeline and returns the seconds.

    On one thread CPU time is the elapsed time, less what other programs took.
    """
    with context:
        module = ir.Module.parse(text)
        passes = PassManager.parse(f"builtin.module({pipeline})")
    passes.enable_verifier(False)
    return lambda: timed(lambda: passes.run(module.operation), clock)


def resident(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", status)[0])


def main(path: str, pipeline: str) -> None:
    run = prepare(new_context(), Path(path).read_text(), pipeline)
    # Give back what the parser freed, which would otherwise hide what the pipeline takes.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident("VmRSS")
    print(run(), resident("VmHWM") - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
