"""The structure of some IR as plain data, which outlasts the passes."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

from .. import _opfx

_Item = TypeVar("_Item")

Ref = tuple[int, int]
"""A value: (op, result), or (~block, argument)."""


class Op(NamedTuple):
    address: int
    """An op that no pass made has the same before and after. A new op may reuse one."""
    location: int
    """Its address."""
    name: str
    attributes: tuple[tuple[str, _opfx.Attribute], ...]
    types: tuple[_opfx.Type, ...]
    operands: tuple[int, ...]
    """Their addresses."""
    successors: tuple[int, ...]
    regions: tuple[tuple[int, ...], ...]
    block: int


class Block(NamedTuple):
    address: int
    types: tuple[_opfx.Type, ...]
    locations: tuple[int, ...]
    ops: list[int]


class Outline:
    """Ops are numbered in the order of printing. A block comes after the blocks around it."""

    def __init__(self, top: _opfx.Operation) -> None:
        self.ops: list[Op] = []
        self.blocks: list[Block] = []
        self.values: dict[int, Ref] = {}
        """By address."""
        self._block_numbers: dict[int, int] = {}
        self._shared: dict[Any, Any] = {}
        pending = [(top, -1)]
        while pending:
            op, block = pending.pop()
            inside: list[tuple[_opfx.Operation, int]] = []
            regions = tuple([self._add_region(region, inside) for region in op.regions])
            self._add_op(op, block, regions)
            pending += reversed(inside)

    def _share(self, item: _Item) -> _Item:
        """Most ops have the name, attributes and types of another, so one copy is kept."""
        shared: _Item = self._shared.setdefault(item, item)
        return shared

    def _add_region(
        self, region: _opfx.Region, inside: list[tuple[_opfx.Operation, int]]
    ) -> tuple[int, ...]:
        first = len(self.blocks)
        for number, block in enumerate(region.blocks, first):
            self._block_numbers[hash(block)] = number
            types = self._add_values(block.arguments, ~number)
            locations = tuple([hash(argument.location) for argument in block.arguments])
            self.blocks.append(Block(hash(block), types, locations, []))
            inside += [(op, number) for op in block.operations]
        return tuple(range(first, len(self.blocks)))

    def _add_values(
        self, values: _opfx.OpResultList | _opfx.BlockArgumentList, owner: int
    ) -> tuple[_opfx.Type, ...]:
        for position in range(len(values)):
            self.values[hash(values[position])] = (owner, position)
        return self._share(tuple(values.types))

    def _add_op(
        self, op: _opfx.Operation, block: int, regions: tuple[tuple[int, ...], ...]
    ) -> None:
        if block >= 0:
            self.blocks[block].ops.append(len(self.ops))
        attributes = op.attributes
        self.ops.append(
            Op(
                hash(op),
                hash(op.location),
                self._share(op.name),
                self._share(tuple([(name, attributes[name]) for name in attributes])),
                self._add_values(op.results, len(self.ops)),
                tuple(map(hash, op.operands[:])),
                tuple([self._block_numbers[hash(to)] for to in op.successors]),
                regions,
                block,
            )
        )
