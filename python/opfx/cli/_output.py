"""Where a subcommand's result goes: standard output, or a file that is replaced whole."""

from __future__ import annotations

import errno
import io
import os
import stat
import sys

from ._errors import CommandError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal

_STOPPING = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
# These may lead to a regular file that the shell has opened, and perhaps appends to.
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def _replace(path: str, data: bytes, mode: int | None) -> None:
    # Through a symbolic link, it is the target that is replaced.
    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".opfx-{os.urandom(8).hex()}")
    # Until the scratch file is gone again, being stopped would leave it behind.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPPING)
    try:
        with open(scratch, "xb") as file:
            if mode is not None:
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
            file.write(data)
        os.replace(scratch, target)
    except BaseException:
        try:
            os.unlink(scratch)
        except OSError:
            pass
        raise
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _write_file(path: str, data: bytes) -> None:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        mode = None
    if mode is not None and not stat.S_ISREG(mode) or path.startswith(_DESCRIPTORS):
        # A device or a pipe can only be written to.
        with open(path, "ab") as file:
            file.write(data)
    elif path.endswith(os.sep):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    elif mode is not None and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    else:
        _replace(path, data, mode)


def _write_stdout(data: bytes) -> None:
    if not sys.stdout:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    sys.stdout.flush()
    try:
        descriptor = sys.stdout.fileno()
    except io.UnsupportedOperation:
        # The caller of `main` has redirected it within Python.
        sys.stdout.write(data.decode(errors="surrogateescape"))
        return
    with open(descriptor, "wb", closefd=False) as output:
        output.write(data)


def is_standard(path: str | None) -> bool:
    return path is None or path == "-"


def write(path: str | None, data: bytes) -> None:
    """Writes a whole result. After a failure, a file is as it was."""
    if path == "":
        raise CommandError("the name of the output file is empty")
    try:
        if path is not None and not is_standard(path):
            _write_file(path, data)
        else:
            _write_stdout(data)
    except BrokenPipeError:
        pass
    except OSError as error:
        place = "standard output" if is_standard(path) else path
        raise CommandError(f"cannot write {place}: {error.strerror}") from None
