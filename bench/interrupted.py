"""`interrupted.py FILE` prints how long `opfx.optimize` goes on after each Ctrl-C.

Each run is interrupted later than the last, until one finishes.
"""

import os
import signal
import sys
import threading
import time
from pathlib import Path

import opfx
import timing
from opfx import ir


def wait_after(delay: float, module: ir.Module) -> float | None:
    timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
    start = time.perf_counter()
    try:
        timer.start()
        opfx.optimize(module)
        timer.cancel()
        timer.join()
    except KeyboardInterrupt:
        return time.perf_counter() - start - delay
    return None


def main(path: str) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with timing.new_context():
        module = ir.Module.parse(Path(path).read_text())
        delay = 0.0
        while (wait := wait_after(delay, module)) is not None or not delay:
            print(wait or 0)
            delay += 0.2


if __name__ == "__main__":
    main(*sys.argv[1:])
