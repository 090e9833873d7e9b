"""Applying a script to a host's ops."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from .. import _opfx
from .._diagnostics import MLIRError
from .api import Host, Scratch
from .outline import Ref
from .script import NewOp, Script
from .text import HostText


def _attributes_of(op: Any) -> dict[str, Any]:
    held = op.attributes
    return {held[i].name: held[i].attr for i in range(len(held))}


class Replay:
    """`ops` are those that the script was made for, or a clone's, by position."""

    def __init__(self, host: Host, ops: list[Any], text: HostText, script: Script) -> None:
        self._host, self._ops, self._text, self._script = host, list(ops), text, script
        self._types: dict[_opfx.Type, Any] = {}
        self._arguments: list[tuple[int, Any, Any]] = []
        self._blocks = [
            block
            for op, outlined in zip(ops, script.before.ops, strict=True)
            if outlined.regions
            for region in op.regions
            for block in region.blocks
        ]

    def _value(self, ref: Ref) -> Any:
        owner, position = ref
        if owner < 0:
            return self._blocks[~owner].arguments[position]
        return self._ops[owner].results[position]

    @cached_property
    def _examples(self) -> dict[_opfx.Type, Ref]:
        """A value of each type, so that no type of the host's needs to be parsed."""
        before = self._script.before
        examples = {t: (i, k) for i, op in enumerate(before.ops) for k, t in enumerate(op.types)}
        for i, block in enumerate(before.blocks):
            examples.update({t: (~i, k) for k, t in enumerate(block.types)})
        return examples

    def _type(self, ours: _opfx.Type) -> Any:
        if ours not in self._types:
            self._types[ours] = (
                self._value(self._examples[ours]).type
                if ours in self._examples
                else self._host.ir.Type.parse(str(ours), self._host.context)
            )
        return self._types[ours]

    def _attribute(self, text: str) -> Any:
        return self._host.ir.Attribute.parse(text, self._host.context)

    def _inherited(self, new: NewOp) -> dict[str, Any] | None:
        """The origin's attributes. None if it has a property that the bindings do not show."""
        if not new.is_like_origin:
            return {}
        attributes = _attributes_of(self._ops[new.origin])
        names = (entry.partition(" = ")[0] for entry in self._text.properties_of(new.origin))
        return attributes if all(name in attributes for name in names) else None

    def _make_from_text(self, new: NewOp, scratch: Scratch) -> Any:
        """The parser is the only way to give an op properties that are no attributes.

        It verifies the op, which is still empty, so this suits ops that the host does not define.
        """
        discardable = _attributes_of(self._ops[new.origin])
        entries = {e.partition(" = ")[0]: e for e in self._text.properties_of(new.origin)}
        for name, value in new.attributes.items():
            entries.pop(name, None)
            discardable.pop(name, None)
            if value is not None:
                entries[name] = f"{name} = {value}"
        operands, types = ", ".join(["%x"] * new.operands), ", ".join(["i1"] * new.operands)
        successors = f"[{', '.join(['^next'] * new.successors)}]" * bool(new.successors)
        regions = f"({', '.join(['{}'] * new.regions)})" * bool(new.regions)
        text = f"""
            "opfx_host.holder"() ({{
            ^entry(%x: i1):
              "{new.name}"({operands}){successors} <{{{", ".join(entries.values())}}}> {regions}
                : ({types}) -> ({", ".join(["i1"] * len(new.types))})
                {self._ops[new.origin].location}
            ^next:
              "opfx_host.end"() : () -> ()
            }}) : () -> ()"""
        text = self._text.with_aliases(text)
        holder = self._host.ir.Operation.parse(text, context=self._host.context).operation
        scratch.point.insert(holder)
        op = holder.regions[0].blocks[0].operations[0].operation
        for result, ours in zip(op.results, new.types, strict=True):
            result.set_type(self._type(ours))
        for name, attribute in discardable.items():
            op.attributes[name] = attribute
        return op

    def _make(self, new: NewOp, scratch: Scratch) -> Any:
        """Its operands and successors are placeholders."""
        origin, attributes = self._ops[new.origin], self._inherited(new)
        if new.is_clone and (attributes is not None or not new.attributes):
            op = origin.clone(ip=scratch.point).operation
            for name, text in new.attributes.items():
                if text is not None:
                    op.attributes[name] = self._attribute(text)
                elif name in op.attributes:
                    del op.attributes[name]
            return op
        if not (self._host.defines(new.name) or self._host.context.allow_unregistered_dialects):
            raise MLIRError(f"{self._host.name} has no op '{new.name}', which opfx would add")
        if attributes is None:
            return self._make_from_text(new, scratch)
        for name, text in new.attributes.items():
            attributes.pop(name, None)
            if text is not None:
                attributes[name] = self._attribute(text)
        return self._host.create(
            new.name,
            results=[self._type(ours) for ours in new.types],
            operands=[scratch.end.results[0]] * new.operands,
            attributes=attributes,
            successors=[scratch.block] * new.successors,
            regions=new.regions,
            loc=origin.location,
            ip=scratch.point,
        )

    def prepare(self, scratch: Scratch) -> None:
        """Makes in `scratch` all that the host may refuse to make. The IR stays as it was."""
        script, ops = self._script, self._ops
        ops += [self._make(new, scratch) for new in script.new_ops]
        self._blocks += [scratch.region.blocks.append() for _ in range(script.new_blocks)]
        self._arguments = [(i, self._type(t), ops[at].location) for i, t, at in script.arguments]

    def commit(self, scratch: Scratch) -> None:
        """Until this returns, the IR is invalid and uses values and blocks of `scratch`."""
        script, ops, blocks = self._script, self._ops, self._blocks
        for block, theirs, location in self._arguments:
            blocks[block].add_argument(theirs, location)
        for block in script.dead_blocks:
            blocks[block].append_to(scratch.region)
        self._place()
        for op, position, value in script.operands:
            ops[op].operands[position] = self._value(value)
        for op, position, block in script.successors:
            ops[op].successors[position] = blocks[block]
        for op in script.dead_ops:
            ops[op].move_before(scratch.end)

    def _place(self) -> None:
        ops, blocks = self._ops, self._blocks
        for op, position, contents in self._script.regions:
            region = ops[op].regions[position]
            for block in contents:
                blocks[block].append_to(region)
        for op, block, following in self._script.moves:
            if following is None:
                blocks[block].append(ops[op])
            else:
                ops[op].move_before(ops[following])
