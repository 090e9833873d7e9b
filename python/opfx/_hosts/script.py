"""The edits that turn one outline into another. This knows nothing of what the passes do.

Each op of the result has the location of an op of the input, its *origin*. If the two have the same
name, attributes, types and counts, the origin is kept; otherwise an op is made anew. Places,
operands and successors are then set to those of the result, so a poor match costs only edits.

Ops and blocks keep their numbers from before, and new ones are numbered after those.
"""

from __future__ import annotations

from typing import NamedTuple

from .. import _opfx
from .._diagnostics import MLIRError
from .outline import Op, Outline, Ref


class NewOp(NamedTuple):
    origin: int
    name: str
    is_like_origin: bool
    """It has the origin's name, and its attributes but for `attributes`."""
    is_clone: bool
    """It also has the origin's result types and counts of operands and successors."""
    attributes: dict[str, str | None]
    """As text; None for one that goes."""
    types: tuple[_opfx.Type, ...]
    operands: int
    successors: int
    regions: int


def _has_shape_of(op: Op, other: Op) -> bool:
    return (
        op.name == other.name
        and op.types == other.types
        and len(op.operands) == len(other.operands)
        and len(op.successors) == len(other.successors)
        and len(op.regions) == len(other.regions)
    )


class Script:
    """The lists are in the order in which they must be applied."""

    def __init__(self, before: Outline, after: Outline) -> None:
        self.before, self._after = before, after
        self.new_ops: list[NewOp] = []
        self.new_blocks = 0
        self.arguments: list[tuple[int, _opfx.Type, int]] = []
        """(block, type, the op whose location the new argument has)"""
        self.regions: list[tuple[int, int, list[int]]] = []
        """(op, region, all its blocks)"""
        self.moves: list[tuple[int, int, int | None]] = []
        """(op, block, the op that it goes before, or None for the end)"""
        self.operands: list[tuple[int, int, Ref]] = []
        self.successors: list[tuple[int, int, int]] = []
        self.dead_ops: list[int] = []
        self.dead_blocks: list[int] = []

        self._positions = {op.location: i for i, op in enumerate(before.ops)}
        self._origins = [self._positions.get(op.location, -1) for op in after.ops]
        if -1 in self._origins:
            name = after.ops[self._origins.index(-1)].name
            raise MLIRError(f"a pass made a '{name}' that stands for no op of the host")
        self._ops = self._match_ops()
        self._blocks = self._match_blocks()
        for number, op in zip(self._ops, after.ops, strict=True):
            self._place_contents(number, op)
            self._connect(number, op)
        self._find_dead()

    def is_empty(self) -> bool:
        lists = self.arguments, self.regions, self.moves, self.operands, self.successors
        return not (any(lists) or self.dead_ops or self.dead_blocks)

    def _new_op(self, op: Op, origin: int) -> int:
        old = self.before.ops[origin]
        is_like = op.name == old.name
        inherited = dict(old.attributes) if is_like else {}
        attributes: dict[str, str | None] = {
            name: str(value) for name, value in op.attributes if inherited.pop(name, None) != value
        }
        attributes.update(dict.fromkeys(inherited))
        is_clone = _has_shape_of(op, old) and not op.regions
        counts = len(op.operands), len(op.successors), len(op.regions)
        self.new_ops.append(
            NewOp(origin, op.name, is_like, is_clone, attributes, op.types, *counts)
        )
        return len(self.before.ops) + len(self.new_ops) - 1

    def _match_ops(self) -> list[int]:
        """The number of each op of the result."""
        pairs = list(zip(self._after.ops, self._origins, strict=True))
        # Of several ops that are like their origin, the one at its address is kept, or the first.
        kept_as: dict[int, int] = {}
        for i, (op, origin) in enumerate(pairs):
            old = self.before.ops[origin]
            if _has_shape_of(op, old) and op.attributes == old.attributes:
                if op.address == old.address or origin not in kept_as:
                    kept_as[origin] = i
        return [
            origin if kept_as.get(origin) == i else self._new_op(op, origin)
            for i, (op, origin) in enumerate(pairs)
        ]

    def _match_blocks(self) -> list[int]:
        """The number of each block of the result."""
        old_numbers = {block.address: i for i, block in enumerate(self.before.blocks)}
        numbers = []
        for op, origin in zip(self._after.ops, self._origins, strict=True):
            for block in (self._after.blocks[i] for region in op.regions for i in region):
                number = old_numbers.get(block.address, -1)
                types = self.before.blocks[number].types if number >= 0 else ()
                # A new block may have the address of one that was erased.
                locations = self.before.blocks[number].locations if number >= 0 else ()
                kept = block.types[: len(types)], block.locations[: len(types)]
                if number < 0 or (types, locations) != kept:
                    number, types = len(self.before.blocks) + self.new_blocks, ()
                    self.new_blocks += 1
                for new in range(len(types), len(block.types)):
                    like = self._positions.get(block.locations[new], origin)
                    self.arguments.append((number, block.types[new], like))
                numbers.append(number)
        return numbers

    def _old(self, number: int) -> Op | None:
        return self.before.ops[number] if number < len(self.before.ops) else None

    def _place_contents(self, number: int, op: Op) -> None:
        old = self._old(number)
        for position, region in enumerate(op.regions):
            blocks = [self._blocks[i] for i in region]
            if tuple(blocks) != (old.regions[position] if old else ()):
                self.regions.append((number, position, blocks))
            for i, block in zip(region, blocks, strict=True):
                self._place_ops(block, [self._ops[k] for k in self._after.blocks[i].ops])

    def _place_ops(self, block: int, ops: list[int]) -> None:
        """From the end. Ops that are in the block already, and in order, stay."""
        following, last_to_stay = None, len(self.before.ops)
        for op in reversed(ops):
            if op < last_to_stay and self.before.ops[op].block == block:
                last_to_stay = op
            else:
                self.moves.append((op, block, following))
            following = op

    def _connect(self, number: int, op: Op) -> None:
        old = self._old(number)
        for position, address in enumerate(op.operands):
            owner, index = self._after.values[address]
            value = (self._ops[owner] if owner >= 0 else ~self._blocks[~owner], index)
            if not old or value != self.before.values[old.operands[position]]:
                self.operands.append((number, position, value))
        for position, successor in enumerate(op.successors):
            if not old or self._blocks[successor] != old.successors[position]:
                self.successors.append((number, position, self._blocks[successor]))

    def _find_dead(self) -> None:
        """Only the outermost: the rest go with those."""
        ops, blocks = set(self._ops), set(self._blocks)
        for number, op in enumerate(self.before.ops):
            if number in ops:
                self.dead_blocks += [i for region in op.regions for i in region if i not in blocks]
            elif op.block in blocks:
                self.dead_ops.append(number)
