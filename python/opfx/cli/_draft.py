"""Declarations from ODS: what it states, and comments on what only the dialect's author knows."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from ._ods import Definitions, Effect, Op, Part

_HEADER = """\
# Drafted from ODS. Each comment says what to write if it is true of the op below it.
# ODS never says these, so look for them yourself:
#   an op that synchronises threads, as a fence or an atomic does   add `sync SCOPE`
#   one whose result depends on which threads run it                add `convergent`
#   one that uses a buffer after its own end                        add `captures OPERAND`"""

_CLAUSE_OF_TRAIT = {
    "IsTerminator": "terminator",
    "IsIsolatedFromAbove": "isolated",
    "HasOnlyGraphRegion": "graph",
    "NoTerminator": "no_terminator",
    "SymbolOpInterface": "symbol",
    "SymbolTable": "symbol_table",
    "IsCommutative": "commutative",
    "AffineScope": "affine_scope",
}

_YIELDS = {"ReturnLike", "RegionBranchTerminatorOpInterface"}

# These guess from names, and so decide only what a comment suggests.
_ADDRESS = re.compile(r"ptr|pointer|address|memref|reference|buffer", re.IGNORECASE)
_SYMBOL = re.compile(r"symbol ?ref", re.IGNORECASE)
_CONDITION = re.compile(r"\b1-bit signless integer$")
_ORDERING = re.compile(r"volatile|atomic|ordering", re.IGNORECASE)


def _quote(name: str) -> str:
    if re.fullmatch(r"[A-Za-z_]\w*(\.\w+)*", name, re.ASCII):
        return name
    return '"' + re.sub(r'["\\\0-\x1f]', lambda c: f"\\{ord(c[0]):02X}", name) + '"'


def _resource(effect: Effect) -> str:
    return re.sub(r"\W|^(?=\d)", "_", effect.resource, flags=re.ASCII)


def _effects(op: Op) -> Iterator[tuple[Effect, Part | None]]:
    yield from ((effect, None) for effect in op.effects or ())
    yield from ((effect, part) for part in op.parts for effect in part.effects)


def _with_labels(op: Op, resources: set[str]) -> Op:
    """Gives each operand and result a name of its own, or none if a signature cannot place it."""
    taken = {"_", *resources}

    def label(parts: tuple[Part, ...], default: str, segments: str) -> Iterator[Part]:
        flexible = [i for i, part in enumerate(parts) if part.arity]
        placed = len(parts) if len(flexible) < 2 or segments in op.traits else flexible[0]
        for part in parts[:placed]:
            name, number = part.name or default, 1
            while name in taken:
                number += 1
                name = f"{part.name or default}{number}"
            taken.add(name)
            yield replace(part, name=name)
        yield from (replace(part, name="") for part in parts[placed:])

    return replace(
        op,
        operands=tuple(label(op.operands, "operand", "AttrSizedOperandSegments")),
        results=tuple(label(op.results, "result", "AttrSizedResultSegments")),
        attributes=tuple(replace(a, name=f".{_quote(a.name)}") for a in op.attributes),
    )


def _signature(op: Op) -> str:
    def labels(parts: tuple[Part, ...]) -> list[str]:
        named = [part.name + part.arity for part in parts if part.name]
        return named + ["..."] * (len(named) < len(parts))

    results = labels(op.results)
    arrow = results[0] if len(results) == 1 else f"({', '.join(results)})"
    return f"{_quote(op.name)}({', '.join(labels(op.operands))}) -> {arrow}"


def _is_known(op: Op) -> bool:
    """Whether ODS has all its effects. `recursive` would also say that its regions run in turn."""
    states_some = op.effects is not None or any(_effects(op))
    return states_some and not op.traits & {"MemoryEffectOpInterface", "HasRecursiveMemoryEffects"}


def _effect_clause(effect: Effect, part: Part | None) -> str:
    target = part.name if part else ""
    place = f"in {_resource(effect)}" if target and effect.resource else _resource(effect)
    return " ".join(filter(None, [effect.kind, target, place]))


def _clauses(op: Op) -> list[str]:
    traits = [clause for trait, clause in _CLAUSE_OF_TRAIT.items() if trait in op.traits]
    if "FunctionOpInterface" in op.traits:
        return ["function", *(trait for trait in traits if trait != "symbol")]
    if not _is_known(op):
        return ["unknown", *traits]
    effects = list(dict.fromkeys(_effect_clause(*effect) for effect in _effects(op)))
    nothing = "pure" if "AlwaysSpeculatableImplTrait" in op.traits else "none"
    return [*(effects or [nothing]), *traits]


def _names(parts: tuple[Part, ...], like: re.Pattern[str]) -> list[str]:
    return [part.name for part in parts if part.name and like.search(part.constraint)]


def _first(names: list[str], otherwise: str) -> str:
    return names[0] if names else otherwise


def _variadic(parts: tuple[Part, ...]) -> list[str]:
    return [part.name for part in parts if part.name and part.arity == "..."]


def _single(parts: tuple[Part, ...]) -> list[str]:
    return [part.name for part in parts if part.name and not part.arity]


def _region_advice(op: Op) -> str:
    single, variadic = _single(op.operands), _variadic(op.operands)
    if "LoopLikeOpInterface" in op.traits:
        bounds = single if len(single) > 2 else variadic[:-1]
        lower, upper, step = bounds[:3] if len(bounds) > 2 else ("LOWER", "UPPER", "STEP")
        carries = f", carries {variadic[-1]}" if variadic and op.results else ""
        if op.regions > 1:
            return (
                f"A loop: write `loop while{carries}` if it has two regions that take turns; "
                "otherwise `recursive`, if they run one at a time."
            )
        return (
            f"A loop: write `loop from {lower} to {upper} by {step}{carries}`, with `through` if "
            "the upper bound is included; or just `loop`. Add `parallel` if iterations may overlap."
        )
    yields = f", yields {op.results[0].name}" if len(op.results) == 1 else ""
    conditions = [name for name in _names(op.operands, _CONDITION) if name in single]
    branch = (
        f"If {conditions[0]} chooses the first region when it is true, and otherwise any second, "
        f"write `branch on {conditions[0]}{yields}`"
        if conditions and op.regions <= 2
        else f"If exactly one region runs, once, write `once{yields}`; if at most one, `branch`"
    )
    return (
        f"{branch}; if its one region repeats, `loop`; if they run one at a time in another way, "
        "`recursive`. If they run in parallel or later, leave it unknown."
    )


def _access_advice(op: Op, kind: str, memory: str) -> str:
    place = f"{memory}[{_first([n for n in _variadic(op.operands) if n != memory], '')}]"
    if kind == "read":
        return f"If its result is exactly one element, write `load {place}`."
    value = _first([name for name in _single(op.operands) if name != memory], "VALUE")
    return f"If it overwrites exactly one element, write `store {place} = {value}`."


def _unknown_advice(op: Op) -> Iterator[str]:
    """For an op with no regions."""
    if "CallOpInterface" in op.traits:
        callee = _first(_names(op.attributes, _SYMBOL), ".CALLEE")
        arguments = _first(_variadic(op.operands), "ARGUMENTS")
        yield f"A call: write `call {callee}({arguments})`, and it does what its callee does."
        return
    if "SymbolOpInterface" in op.traits:
        yield "If it defines a variable, write `global`, and `constant` if nothing writes that."
        return
    memory, made = _names(op.operands, _ADDRESS), _names(op.results, _ADDRESS)
    choices = [f"{kind} {name}" for name in memory[:1] for kind in ("read", "write")]
    choices += [f"allocate {name}" for name in made[:1]]
    choices += ["pure" if "IsTerminator" in op.traits else "write STATE"]
    examples = " or ".join(f"`{choice}`" for choice in choices)
    if "MemoryEffectOpInterface" in op.traits:
        yield (
            f"Write all the effects that {op.cpp_class}::getEffects gives, such as {examples}. "
            "Each case that it tests for is a line with `when`."
        )
    else:
        yield f"ODS gives no effects, so MLIR takes them as unknown. Write all, such as {examples}."
    if op.results:
        yield "Write `pure` only if its results follow from its operands alone."


def _effect_advice(op: Op) -> Iterator[str]:
    effects = list(_effects(op))
    for effect, part in effects:
        if not (part and part.name):
            names = _names(op.results if effect.kind == "allocate" else op.operands, _ADDRESS)
            yield (
                f"Name what it {effect.kind}s, as in `{effect.kind} {_first(names, 'X')}`; if no "
                "value points into that, define it with `state`."
            )
            break
    if len(effects) == 1:
        effect, part = effects[0]
        if part in op.operands and part and part.name and not part.arity:
            if effect.kind == "read" and len(op.results) == 1:
                yield _access_advice(op, "read", part.name)
            elif effect.kind == "write" and len(op.operands) > 1:
                yield _access_advice(op, "write", part.name)
    for effect, part in effects:
        if effect.kind == "write" and effect.is_full and part and part.name:
            yield f"If it writes all of {part.name}, write `overwrite {part.name}` for the write."
    for attribute in op.attributes if effects else ():
        if _ORDERING.search(attribute.name):
            yield f"Put a line with `when {attribute.name} : unknown` first, if that can order it."
    if _ORDERING.search(op.name):
        yield "If it orders other accesses too, add `sync system`."


def _view_advice(op: Op) -> Iterator[str]:
    is_view = "ViewLikeOpInterface" in op.traits
    addresses, operands = _names(op.results, _ADDRESS), _single(op.operands)
    bases = _names(op.operands, _ADDRESS) or (operands if is_view else [])
    base = _first(bases or _names(op.attributes, _SYMBOL), "")
    result = _first(addresses or _single(op.results), "")
    if not base or not result:
        return
    view = f"view {result} of {base}"
    yield f"If {result} points into {base}, add `{view}`."
    if not bases:
        return
    if not (addresses or is_view):
        yield f"If no result gives that address away, even as an integer, add `inspects {base}`."
    elif offset := _first([name for name in operands if name not in bases], ""):
        yield f"If it is {offset} elements further on, write `{view} + {offset} elements`."
    elif len(op.operands) == 1:
        yield f"If it is a cast, write `{view} + 0`."


def _value_advice(op: Op) -> Iterator[str]:
    """For an op with no effects."""
    yield from _view_advice(op)
    if "ConstantLike" in op.traits and op.attributes:
        yield f"A constant: add `computes {op.attributes[0].name}`."
    if "ConditionallySpeculatable" in op.traits and "AlwaysSpeculatableImplTrait" not in op.traits:
        yield f"Where {op.cpp_class}::getSpeculatability allows it, write `pure` for `none`."


def _advice(op: Op) -> Iterator[str]:
    if "FunctionOpInterface" in op.traits:
        yield "If an attribute marks the parameters that overlap no other, add `noalias .ATTR`."
        yield "If the linker may replace its body, add `weak`."
    elif not _is_known(op):
        if not op.regions or op.traits & {"SymbolOpInterface", "CallOpInterface"}:
            yield from _unknown_advice(op)
        else:
            yield _region_advice(op)
            if any(_effects(op)):
                own = ", ".join(_effect_clause(*effect) for effect in _effects(op))
                yield f"Besides the effects of its regions, it has `{own}`."
            elif "HasRecursiveMemoryEffects" not in op.traits or (
                "MemoryEffectOpInterface" in op.traits
            ):
                yield "Add the effects that it has besides those of its regions."
    elif any(_effects(op)):
        yield from _effect_advice(op)
    else:
        yield from _value_advice(op)
    if "RegionKindInterface" in op.traits and "HasOnlyGraphRegion" not in op.traits:
        yield "If the ops in a region of it have no order, add `graph`."
    if op.successors_vary:
        yield "No clause says what a varying number of successors are given; a callback can."
    elif op.successors:
        lists = _variadic(op.operands)
        jumps = (
            f"jumps [{', '.join(lists)}]" if len(lists) == op.successors else "jumps [ARGS, ...]"
        )
        yield f"Add the operands that each successor is given: `{jumps}`."
    elif "IsTerminator" in op.traits and not op.regions and not op.traits & _YIELDS:
        yield "If it leaves more than its own region, add `exits loop` or `exits function`."


def _comment(text: str) -> list[str]:
    """Wraps the text, but never within a clause."""
    glued = re.sub("`.*?`", lambda clause: clause[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(glued, 98, break_on_hyphens=False, break_long_words=False)
    return ["# " + line.replace("\0", " ") for line in lines]


def draft(definitions: Definitions) -> str:
    """The text of a .opfx file that claims no more of an op than its ODS does."""
    dialects = sorted({op.dialect for op in definitions.ops})
    resources = {_resource(effect) for op in definitions.ops for effect, _ in _effects(op)} - {""}
    lines = [_HEADER, ""]
    if any("LoopLikeOpInterface" in op.traits for op in definitions.ops):
        lines += _comment(
            "A read leaves a loop that may not run only under a test. Name the ops for one: "
            f"`dialect {dialects[0]} : guard scf.if with scf.yield`."
        )
    lines += [f"dialect {dialect}" for dialect in dialects]
    if resources:
        lines += ["", "# Two resources never overlap, unless one is defined `in` the other."]
        lines += ["# If no value points into one, write `state` for `resource`."]
        lines += [f"resource {resource}" for resource in sorted(resources)]
    if types := [name for name in definitions.types if name.partition(".")[0] in dialects]:
        lines += ["", "# Uncomment the types whose values hold no address."]
        lines += ["# For one that stands for unfinished work, write `token` for `plain`."]
        lines += [f"# type {_quote(name)} : plain" for name in types]
    was_plain = False
    for op in definitions.ops:
        labelled = _with_labels(op, resources)
        comment = _comment(" ".join(_advice(labelled)))
        if comment or not was_plain:
            lines += ["", *comment]
        lines.append(f"{_signature(labelled)} : {', '.join(_clauses(labelled))}")
        was_plain = not comment
    return "\n".join(lines) + "\n"
