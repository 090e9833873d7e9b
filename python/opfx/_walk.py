"""Operation.walk. It goes by views, so a callback that runs passes cannot make it dangle."""

from collections.abc import Callable, Iterator
from enum import Enum

from ._opfx import Operation


class WalkOrder(Enum):
    """Whether an op is visited before or after the ops in it."""

    PRE_ORDER = 0
    POST_ORDER = 1


class WalkResult(Enum):
    """How a walk goes on. SKIP leaves out the ops in this one, in PRE_ORDER."""

    ADVANCE = 0
    INTERRUPT = 1
    SKIP = 2


def _children(op: Operation) -> Iterator[Operation]:
    for region in op.regions:
        for block in region.blocks:
            yield from block.operations


def walk(
    root: Operation, callback: Callable[[Operation], WalkResult | None], order: WalkOrder | None
) -> None:
    if order is not None and not isinstance(order, WalkOrder):
        raise TypeError(f"expected a WalkOrder, got {type(order).__name__}")

    def visit(op: Operation, when: WalkOrder) -> WalkResult | None:
        result = callback(op) if when is (order or WalkOrder.POST_ORDER) else None
        return result if isinstance(result, WalkResult) else None

    # IR nests deeper than Python recurses.
    stack: list[tuple[Operation | None, Iterator[Operation]]] = [(None, iter([root]))]
    while stack:
        parent, children = stack[-1]
        if (op := next(children, None)) is not None:
            result = visit(op, WalkOrder.PRE_ORDER)
            if result is not WalkResult.SKIP:
                stack.append((op, _children(op)))
        else:
            stack.pop()
            result = None if parent is None else visit(parent, WalkOrder.POST_ORDER)
        if result is WalkResult.INTERRUPT:
            return
