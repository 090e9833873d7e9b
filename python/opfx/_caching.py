"""What the `cache`, `timeout` and `loop` arguments of `attach` ask for."""

from __future__ import annotations

from collections.abc import Iterable
from inspect import isasyncgenfunction, iscoroutinefunction
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

DEFERRED_TIMEOUT = 30.0


class CacheOptions(NamedTuple):
    method: object
    """If deferred, this starts a request instead of answering."""
    key: tuple[str, ...] | None
    timeout: float
    deferred: bool


def _is_async(method: object) -> bool:
    return any(
        iscoroutinefunction(function) or isasyncgenfunction(function)
        for function in (method, type(method).__call__)
    )


def _key(cache: object) -> tuple[str, ...] | None:
    if cache is None or isinstance(cache, bool):
        return None
    if isinstance(cache, str):
        return (cache,)
    if isinstance(cache, Iterable):
        names = tuple(cache)
        if all(isinstance(name, str) for name in names):
            return tuple(map(str.__str__, names))
    raise TypeError(f"expected `cache` to be a bool or the names of attributes, got {cache!r}")


def _seconds(timeout: object) -> float:
    if isinstance(timeout, bool) or not isinstance(timeout, int | float):
        raise TypeError(f"expected `timeout` to be a number of seconds, got {timeout!r}")
    if not timeout > 0:
        raise ValueError(f"`timeout` must be above zero, but is {timeout!r}")
    return float(timeout)


def options_for(
    method: object,
    cache: bool | Iterable[str],
    timeout: float | None,
    loop: AbstractEventLoop | None,
) -> CacheOptions | None:
    """None for a provider that is not cached."""
    key = _key(cache)
    seconds = None if timeout is None else _seconds(timeout)
    if loop is not None or _is_async(method):
        from ._deferred import Starter  # asyncio is slow to import.

        if not callable(method):
            raise TypeError("a native function cannot run on an event loop")
        seconds = seconds or DEFERRED_TIMEOUT
        return CacheOptions(Starter(method, loop, seconds), key, seconds, deferred=True)
    if cache is True or key is not None:
        return CacheOptions(method, key, seconds or float("inf"), deferred=False)
    if seconds is not None:
        raise ValueError("`timeout` needs `cache`, or an `async def` method")
    return None
