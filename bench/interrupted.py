"""`interrupted.py FILE` prints how long `opfx.optimize` goes on after a Ctrl-C that comes at once.

That is while MLIR verifies. It then prints the same for `opfx-optimize` with no verifier, where
each run is interrupted later than the last, until one finishes.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import opfx
import timing
from opfx import ir
from opfx.passmanager import PassManager

FIRST_DELAY, STEP = 0.02, 0.2


def wait_after(delay: float, run: Callable[[], None]) -> float | None:
    timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
    start = time.perf_counter()
    try:
        timer.start()
        run()
        timer.cancel()
        timer.join()
    except KeyboardInterrupt:
        return time.perf_counter() - start - delay
    return None


def main(path: str) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with timing.new_context():
        opfx.optimize(ir.Module.parse(""))  # Its imports would take the first signal.
        module = ir.Module.parse(Path(path).read_text())
        print(wait_after(FIRST_DELAY, partial(opfx.optimize, module)) or 0)
        passes = PassManager.parse("builtin.module(opfx-optimize)")
        passes.enable_verifier(False)
        delay = FIRST_DELAY
        while (wait := wait_after(delay, partial(passes.run, module))) is not None:
            print(wait)
            delay += STEP


if __name__ == "__main__":
    main(*sys.argv[1:])
