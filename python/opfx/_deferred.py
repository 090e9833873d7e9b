"""Running `async def` providers on an event loop."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import inspect
import os
import threading
from collections.abc import AsyncIterable, Callable
from typing import TYPE_CHECKING

from ._opfx import TransientError

if TYPE_CHECKING:
    from ._opfx import Context, Operation, Request

_LONGEST_TIMER = 1e9

_asked_about: contextvars.ContextVar[Operation] = contextvars.ContextVar("opfx op")


def current_context() -> Context | None:
    """Inside a provider's task and the tasks that it makes, its op's context while the op lasts."""
    op = _asked_about.get(None)
    try:
        return None if op is None else op.context
    except RuntimeError:
        return None


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    """All providers share the loop, so it must outlast a task that exits or stops it."""
    while not loop.is_closed():
        with contextlib.suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()


class _OwnLoop:
    """opfx's event loop. Its thread starts on first use, and again in the child of a fork."""

    def __init__(self) -> None:
        self._loops: list[asyncio.AbstractEventLoop] = []
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        # The parent's loop stays in the list: closing it would disturb descriptors that it shares.
        self._lock = threading.Lock()
        self._started = False

    def get(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if not self._started:
                loop = asyncio.new_event_loop()
                threading.Thread(target=_serve, args=(loop,), name="opfx-loop", daemon=True).start()
                self._loops.append(loop)
                self._started = True
            return self._loops[-1]


_own_loop = _OwnLoop()


def _is_stalled_by(loop: asyncio.AbstractEventLoop, thread: int) -> bool:
    """Whether the loop runs on this thread or on `thread`, both of which are about to wait."""
    return asyncio._get_running_loop() is loop or getattr(loop, "_thread_id", None) == thread


class Starter:
    """Takes each request of one provider to its loop."""

    def __init__(
        self, method: Callable[..., object], loop: asyncio.AbstractEventLoop | None, timeout: float
    ) -> None:
        if loop is not None and not isinstance(loop, asyncio.AbstractEventLoop):
            raise TypeError(f"expected `loop` to be an asyncio event loop, got {loop!r}")
        self._method = method
        self._loop = loop
        self._timeout = timeout

    def __call__(self, request: Request, op: Operation, caller: int) -> None:
        loop = self._loop or _own_loop.get()
        if _is_stalled_by(loop, caller):
            raise RuntimeError(
                "this call would wait for an `async def` provider on the thread of that "
                "provider's event loop; make it with `await asyncio.to_thread(...)`"
            )
        loop.call_soon_threadsafe(self._begin, loop, request, op)

    def _begin(self, loop: asyncio.AbstractEventLoop, request: Request, op: Operation) -> None:
        task = loop.create_task(_answer(self._method, request, op))
        # The timer is also what keeps the task alive.
        timer = loop.call_later(min(self._timeout, _LONGEST_TIMER), task.cancel)

        def end(_: object) -> None:
            timer.cancel()
            if task.cancelled():
                request.fail(TransientError("its task was cancelled"))

        task.add_done_callback(end)


async def _answer(method: Callable[..., object], request: Request, op: Operation) -> None:
    _asked_about.set(op)
    try:
        answer = method(op)
        if inspect.isawaitable(answer):
            answer = await answer
        if isinstance(answer, AsyncIterable):
            answer = [item async for item in answer]
        request.complete(answer)
    except (asyncio.CancelledError, GeneratorExit):
        raise
    except BaseException as error:  # The call that asked raises it.
        frames = error.__traceback__
        request.fail(error.with_traceback(frames.tb_next if frames else None))
