"""Runs a function in a process of its own, so that a crash or a hang is an answer too."""

import os
import pickle
import signal
import traceback


class CrashError(Exception):
    pass


def isolated(function, seconds):
    """The result of `function()`. Raises CrashError."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            signal.alarm(seconds)
            with open(writer, "wb") as pipe:
                pickle.dump(function(), pipe)
            os._exit(0)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)
    os.close(writer)
    with open(reader, "rb") as pipe:
        data = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGALRM:
        raise CrashError("hangs")
    if status:
        raise CrashError(f"crashes with {signal.Signals(-status).name if status < 0 else status}")
    return pickle.loads(data)
