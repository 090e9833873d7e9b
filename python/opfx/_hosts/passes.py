"""Optimising a host's IR in place."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any

from .. import _opfx
from .._diagnostics import MLIRError
from .._gc import collection_paused
from .mirror import Mirror, current_context
from .outline import Outline
from .replay import Replay
from .script import Script


@contextmanager
def _signals_held() -> Iterator[None]:
    """Puts off Python's handlers, of Ctrl-C or an alarm, which could raise in mid-edit."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: dict[int, FrameType | None] = {}
    with ExitStack() as at_exit:
        at_exit.callback(_deliver, caught)
        for number in signal.valid_signals():
            if callable(handler := signal.getsignal(number)):
                at_exit.callback(signal.signal, number, handler)
                signal.signal(number, caught.__setitem__)
        yield


def _deliver(caught: dict[int, FrameType | None]) -> None:
    with ExitStack() as even_if_one_raises:
        for number, frame in caught.items():
            if callable(handler := signal.getsignal(number)):
                even_if_one_raises.callback(handler, number, frame)


def _rehearse(mirror: Mirror, script: Script) -> None:
    """Raises unless the host accepts the changes, made to a clone."""
    host, clone = mirror.host, mirror.theirs[0].clone(ip=False).operation
    failure = f"{host.name} refuses the optimised IR, so nothing was changed"
    ops = host.ops_in(clone)
    replay = Replay(host, ops, mirror.text, script)
    with _signals_held(), host.scratch() as scratch:
        try:
            replay.prepare(scratch)
            replay.commit(scratch)
        except Exception as error:
            # Each may now use the other's values, so the two must be erased as one.
            scratch.point.insert(clone)
            if isinstance(error, MemoryError):
                raise
            raise MLIRError(f"{failure}: {error}") from error
    try:
        host.verify(ops[mirror.root], failure)
    finally:
        clone.erase()


def _plan(mirror: Mirror) -> Script:
    with collection_paused():
        before = Outline(mirror.top)
    with mirror.in_use():
        _opfx.optimize(mirror.root_in(mirror.top))
    with collection_paused():
        return Script(before, Outline(mirror.top))


def optimize(root: Any, context: _opfx.Context | None = None) -> None:
    mirror = Mirror(root, context)
    script = _plan(mirror)
    if script.is_empty():
        return
    with collection_paused():
        _rehearse(mirror, script)
        replay = Replay(mirror.host, mirror.theirs, mirror.text, script)
        with _signals_held(), mirror.host.scratch() as scratch:
            replay.prepare(scratch)
            mirror.note_edit()
            replay.commit(scratch)


def host_pass(context: _opfx.Context | None) -> Callable[[Any, Any], None]:
    described = context or current_context()

    def opfx_optimize(op: Any, running: Any) -> None:
        # An exception must not pass through the host's pass manager.
        try:
            optimize(op, described)
        except BaseException as error:
            op.location.emit_error(f"opfx: {type(error).__name__}: {error}")
            running.signal_pass_failure()

    return opfx_optimize
