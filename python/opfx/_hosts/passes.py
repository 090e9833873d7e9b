"""Optimising a host's IR in place."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .. import _opfx
from .._diagnostics import MLIRError
from .._gc import collection_paused
from .mirror import Mirror, current_context
from .outline import Outline
from .replay import Replay
from .script import Script


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Puts off Ctrl-C, which would leave a change half made."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    caught: list[Any] = []
    signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(*caught[0])


def _rehearse(mirror: Mirror, script: Script) -> None:
    """Raises unless the host accepts the changes, made to a clone."""
    host, clone = mirror.host, mirror.theirs[0].clone(ip=False).operation
    failure = f"{host.name} refuses the optimised IR, so nothing was changed"
    try:
        ops = host.ops_in(clone)
        try:
            Replay(host, ops, mirror.text, script).run()
        except MemoryError:
            raise
        except Exception as error:
            raise MLIRError(f"{failure}: {error}") from error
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
        with _uninterrupted():
            mirror.note_edit()
            Replay(mirror.host, mirror.theirs, mirror.text, script).run()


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
