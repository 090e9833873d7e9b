"""The classes of a host, found from one of its objects."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib import import_module
from typing import Any

from .._diagnostics import MLIRError
from .._host_bindings import foreign_ir


class Host:
    """`ir` is the host's native module of that name."""

    def __init__(self, value: Any) -> None:
        self.ir: Any = foreign_ir(value)
        self._example = value
        self._package = self.ir.__name__.rpartition(".")[0]
        self.name = self._package.partition("._mlir_libs")[0]

    @cached_property
    def context(self) -> Any:
        return self._example.context

    def operation(self, value: Any) -> Any:
        if not isinstance(value, self.ir.Module | self.ir.Operation | self.ir.OpView):
            raise TypeError(f"expected an Operation or a Module, got {type(value).__name__}")
        return value.operation

    def value(self, value: Any) -> Any:
        """As a plain Value, since a host's subclass may overload `==`."""
        if not isinstance(value, self.ir.Value):
            raise TypeError(f"expected a Value, got {type(value).__name__}")
        return self.ir.Value(value)

    def ops_in(self, root: Any) -> list[Any]:
        """`root` and all that is in it, in the order in which they are printed."""
        ops: list[Any] = []
        add, advance = ops.append, self.ir.WalkResult.ADVANCE

        def visit(op: Any) -> Any:
            add(op)
            return advance

        root.walk(visit, self.ir.WalkOrder.PRE_ORDER)
        return ops

    def create(self, name: str, **parts: Any) -> Any:
        """An op that is in no block and has no location, unless `ip` and `loc` say so."""
        parts.setdefault("ip", False)
        if "loc" not in parts:
            parts["loc"] = self.ir.Location.unknown(self.context)
        return self.ir.Operation.create(name, **parts).operation

    def defines(self, name: str) -> bool:
        """Whether the host has the op. Loads its dialect if need be."""
        if not self.context.is_registered_operation(name):
            try:
                self.context.dialects[name.partition(".")[0]]
            except (IndexError, ImportError):
                return False
        return bool(self.context.is_registered_operation(name))

    def verify(self, op: Any, failure: str) -> None:
        try:
            op.verify()
        except MemoryError:
            raise
        except Exception as error:  # Each host has an MLIRError of its own.
            raise MLIRError(f"{failure}: {error}") from None

    def run_unverified(self, pipeline: str, op: Any) -> None:
        managers = import_module(f"{self._package}.passmanager")
        manager = managers.PassManager.parse(pipeline, self.context)
        manager.enable_verifier(False)
        manager.run(op)

    @contextmanager
    def scratch(self) -> Iterator[Scratch]:
        scratch = Scratch(self)
        try:
            yield scratch
        finally:
            scratch.erase()


class Scratch:
    """A module for ops and blocks that have no place yet, or none any more.

    Erasing it drops all uses inside at once, in whatever order they refer to each other.
    """

    def __init__(self, host: Host) -> None:
        self.module = host.create("builtin.module", regions=1)
        self.region = self.module.regions[0]
        self.block = self.region.blocks.append()
        # The bindings refuse to add an op after a terminator, so all go before this one.
        self.end = host.create(
            "builtin.unrealized_conversion_cast",
            results=[host.ir.IndexType.get(host.context)],
            ip=host.ir.InsertionPoint(self.block),
        )
        self.point = host.ir.InsertionPoint(self.end)

    def erase(self) -> None:
        """No op outside may still use a value or block of it."""
        self.module.erase()


def top_of(op: Any) -> Any:
    # The bindings raise for an op that is in no block, but not for a module's.
    with suppress(ValueError):
        while (parent := op.parent) is not None:
            op = parent.operation
    return op
