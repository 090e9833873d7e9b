"""`--lowering COMMAND`: the user's own lowering, from standard input to standard output."""

from __future__ import annotations

import argparse
import math
import os
import signal
from collections.abc import Callable
from contextlib import suppress

from ._errors import UsageError

_SECONDS = 60
_SHELL_OPERATORS = frozenset(["|", "||", "&&", ";", "<", ">", "2>", "2>&1"])


class _RefusalError(Exception):
    """The command does not lower this module."""


def add_arguments(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--lowering",
        metavar="COMMAND",
        help=f"{purpose}; COMMAND lowers standard input to standard output, and runs with no shell",
    )
    parser.add_argument(
        "--lowering-timeout",
        type=float,
        metavar="SECONDS",
        help=f"the time limit of one run of COMMAND (default: {_SECONDS})",
    )


def _words(command: str) -> list[str]:
    import shlex

    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"--lowering: {str(error).lower()}") from None
    if not words:
        raise UsageError("--lowering needs a command")
    if not _SHELL_OPERATORS.isdisjoint(words):
        raise UsageError("--lowering runs with no shell; put a pipeline in a script")
    return words


def _run(words: list[str], module: str, seconds: float) -> bytes:
    import subprocess

    pipe = subprocess.PIPE
    try:
        # In a group of its own, so that the programs which a script starts end with it.
        child = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0)
    except OSError as error:
        raise OSError(error.errno, error.strerror, words[0]) from None
    with child:
        # Ctrl-C does not reach that group, so it must not end this process at once.
        is_fatal = signal.getsignal(signal.SIGINT) is signal.SIG_DFL
        if is_fatal:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            output, errors = child.communicate(module.encode(errors="surrogateescape"), seconds)
        except BaseException as error:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            if isinstance(error, subprocess.TimeoutExpired):
                raise TimeoutError(
                    f"{words[0]} ran for more than {seconds:g} s; --lowering-timeout allows more"
                ) from None
            raise
        finally:
            if is_fatal:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
    if child.returncode:
        message = errors.decode(errors="replace").strip()
        if child.returncode < 0:
            message = f"{words[0]} was ended by signal {-child.returncode}\n{message}"
        raise _RefusalError(message or f"{words[0]} exited with status {child.returncode}")
    return output


def from_arguments(arguments: argparse.Namespace) -> Callable[[str], bytes] | None:
    """The lowering that the command line names, as `opfx.check` takes it."""
    seconds = arguments.lowering_timeout
    if arguments.lowering is None:
        if seconds is not None:
            raise UsageError("--lowering-timeout needs --lowering")
        return None
    if seconds is not None and not 0 < seconds < math.inf:
        raise UsageError("--lowering-timeout must be a positive number")
    words = _words(arguments.lowering)
    return lambda module: _run(words, module, min(seconds or _SECONDS, 1e6))
