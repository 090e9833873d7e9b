"""Showing what went wrong: MLIR's diagnostics, or a traceback of the user's code alone."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from traceback import TracebackException


class CommandError(Exception):
    """Bad input, which one line explains."""


class UsageError(Exception):
    """Arguments that do not go together. Shown with the usage, for exit status 2."""


def _is_ours(filename: str) -> bool:
    package = os.path.dirname(os.path.dirname(__file__)) + os.sep
    return filename.startswith((package, "<frozen ")) or filename.endswith(
        (f"{os.sep}runpy.py", f"{os.sep}pkgutil.py")
    )


def _drop_our_frames(trace: TracebackException) -> None:
    trace.stack[:] = [frame for frame in trace.stack if not _is_ours(frame.filename)]
    for other in (trace.__cause__, trace.__context__, *(trace.exceptions or ())):
        if other:
            _drop_our_frames(other)


def _user_code_ran(error: BaseException) -> bool:
    """Whether the error passed through the user's code, and not only through the command's."""
    link = error.__traceback__
    while link and _is_ours(link.tb_frame.f_code.co_filename):
        link = link.tb_next
    return link is not None


def describe(error: BaseException) -> str:
    if isinstance(error, CommandError):
        return f"opfx: error: {error}\n"
    if not _user_code_ran(error):
        if diagnostics := getattr(error, "diagnostics", None):
            return "".join(f"{diagnostic}\n" for diagnostic in diagnostics)
        if isinstance(error, OSError):
            place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
            return f"opfx: error: {place}{error.strerror or error}\n"
    from traceback import TracebackException

    trace = TracebackException.from_exception(error)
    _drop_our_frames(trace)
    return "".join(trace.format())


def write_stderr(text: str) -> None:
    """With standard error closed, `print` would put the text among the output."""
    if sys.stderr:
        sys.stderr.write(text)


def report(error: BaseException) -> None:
    write_stderr(describe(error))
