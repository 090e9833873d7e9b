"""What opfx believes about some IR, why an op stayed, and which descriptions look wrong.

Each function takes a Module or an Operation, leaves it unchanged, and returns plain data. It
raises MLIRError if the IR is invalid, or the first exception from a provider. The IR may belong
to another project's MLIR, and then has the descriptions of the current opfx.ir.Context.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _opfx
from ._host_bindings import foreign_ir
from ._sources import to_bytes

if TYPE_CHECKING:
    from ._opfx import OperationLike

__all__ = [
    "FINDINGS",
    "Edge",
    "Graph",
    "Node",
    "Note",
    "OpSummary",
    "Place",
    "Region",
    "Remark",
    "check",
    "effects",
    "effects_template",
    "explain",
    "graph",
]

FINDINGS = (
    "pure-returns-buffer",
    "allocate-without-target",
    "always-dead",
    "hidden-region-effects",
    "speculatable-write",
    "pure-reads-buffer",
    "less-than-native",
    "undescribed-loop",
    "undescribed-exit",
    "undeclared-effect",
    "not-checked",
    "misspelt-name",
    "signature-mismatch",
    "unstable-answer",
    "use-after-free",
    "double-free",
)
"""The names of the findings of `check`. "not-checked" says only that a lowering did not tell."""

_Lowering = Callable[[str], str | bytes]

_DEPENDENCES = ("read-after-write", "write-after-read", "write-after-write", "barrier")


class Place(NamedTuple):
    """A position in a file; `("", 0, 0)` for a location that has none."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.file or self.line else "<unknown>"


class OpSummary(NamedTuple):
    """The answers of all ops of one name.

    `effects` and `sources` map each phrase to the number of ops that it is true of.
    `speculatable` is "yes", "no", "recursively" or "sometimes".
    """

    op_name: str
    count: int  # type: ignore[assignment]  # Hides a method of tuple that has no use here.
    effects: dict[str, int]
    speculatable: str
    sources: dict[str, int]


class Note(NamedTuple):
    """`op_name` is empty for a note at a declaration."""

    place: Place
    op_name: str
    message: str


class Remark(NamedTuple):
    """A reason of `explain`, or a finding of `check`. `name` is stable; messages may change."""

    place: Place
    name: str
    op_name: str
    message: str
    notes: tuple[Note, ...]

    def __str__(self) -> str:
        notes = (f"{note.place}: note: {note.message}" for note in self.notes)
        return "\n".join([f"{self.place}: {self.message} [{self.name}]", *notes])


class Region(NamedTuple):
    """`parent` is the index of an earlier region, or None."""

    place: Place
    label: str
    parent: int | None


class Node(NamedTuple):
    """An op with effects of its own. `region` is an index, or None."""

    place: Place
    op_name: str
    effects: str
    is_unknown: bool
    is_sync: bool
    region: int | None


class Edge(NamedTuple):
    """The node `target` must stay after the node `source`; if `carried`, in a later iteration.

    `kind` is "read-after-write", "write-after-read", "write-after-write" or "barrier". `label` is
    the buffer or resource, or two that may overlap with a `~` between them.
    """

    source: int
    target: int
    kind: str
    label: str
    carried: bool


class Graph(NamedTuple):
    """Dependences, none of which follows from the others. `omitted` nodes were past the limit."""

    regions: list[Region]
    nodes: list[Node]
    edges: list[Edge]
    omitted: int

    def to_dot(self) -> str:
        """The graph in Graphviz's language."""
        from ._dot import to_dot

        return to_dot(self)

    def to_svg(self) -> str:
        """The graph as Graphviz draws it. Raises RuntimeError if that is missing or fails."""
        from ._dot import render_svg

        return render_svg(self.to_dot())


def _report(op: OperationLike, kind: str, **options: Any) -> list[Any]:
    if not foreign_ir(op):
        return _opfx.report(op, kind, **options)
    from ._hosts import reports

    return reports.report(op, kind, **options)


def _remarks(raw: list[Any]) -> list[Remark]:
    """In order of place. `raw` is sorted in place, so that it stays parallel to the result."""
    raw.sort(key=itemgetter(0))
    new = tuple.__new__  # A named tuple's own constructor takes several times as long.
    remarks = []
    for at, name, op, message, raw_notes, _ in raw:
        notes = tuple([new(Note, (new(Place, p), o, m)) for p, o, m in raw_notes])
        remarks.append(new(Remark, (new(Place, at), name, op, message, notes)))
    return remarks


def _positive(number: int | None, what: str) -> int:
    """The number; 0 for None."""
    if number is not None and number < 1:
        raise ValueError(f"{what} must be at least 1, not {number}")
    return min(number or 0, 2**62)


def _adapt(lowering: _Lowering | None) -> Callable[[bytes], tuple[int, bytes]] | None:
    """The lowering as the extension calls it: it returns an OpfxLoweringOutcome and a text."""
    if lowering is None:
        return None
    if not callable(lowering):
        raise TypeError(f"the lowering must be a function, not {type(lowering).__name__}")

    def lower(module: bytes) -> tuple[int, bytes]:
        try:
            lowered = lowering(module.decode(errors="surrogateescape"))
        except (OSError, MemoryError):
            raise
        except Exception as error:
            return 1, to_bytes(str(error) or type(error).__name__, "a message")
        return 0, to_bytes(lowered, "the lowered module")

    return lower


def _disabled(names: Iterable[str]) -> set[str]:
    disabled = {names} if isinstance(names, str) else set(names)
    if unknown := sorted(disabled.difference(FINDINGS)):
        raise ValueError(f"no finding is called {unknown[0]!r}; there are {', '.join(FINDINGS)}")
    return disabled


def _check(op: OperationLike, lowering: _Lowering | None) -> list[tuple[Remark, int]]:
    """Each finding and each remark "checked", with the number of ops that it stands for."""
    raw = _report(op, "check", lowering=_adapt(lowering))
    return list(zip(_remarks(raw), [record[-1] for record in raw], strict=True))


def effects(op: OperationLike) -> list[OpSummary]:
    """What each op name answers, and who says so, in alphabetical order."""
    return [
        OpSummary(name, count, dict(clauses), speculatable, dict(sources))
        for name, count, clauses, speculatable, sources in _report(op, "effects")
    ]


def effects_template(op: OperationLike, *, lowering: _Lowering | None = None) -> str:
    """Declarations to start from, commented out, for the ops that nothing describes.

    Those that block the most come first. With a `lowering`, as for `check`, each has the effects
    of what it lowers to.
    """
    return "".join(_report(op, "template", lowering=_adapt(lowering)))


def explain(
    op: OperationLike, *, line: int | None = None, file: str | os.PathLike[str] | None = None
) -> list[Remark]:
    """Why opfx-optimize would leave each op that might have gone or moved, in order of place.

    With `line`, what becomes of each op on that line, also if it goes or has no reason to. That
    is a line of the parsed text or of an op's location; `file` says of which.
    """
    if file is not None and line is None:
        raise ValueError("a file needs a line")
    raw = _report(op, "explain", line=_positive(line, "line"), file=os.fsencode(file or ""))
    return _remarks(raw)


def check(
    op: OperationLike, *, disable: Iterable[str] = (), lowering: _Lowering | None = None
) -> list[Remark]:
    """What looks wrong in the descriptions of the ops, and uses and frees after a free.

    `disable` holds names from FINDINGS. To find ops that do not fit their signatures, parse
    with `verify=False`, or describe the ops after parsing.

    `lowering` takes the text of a module and returns it lowered to ops that opfx knows, or raises
    an exception if it cannot. Descriptions are then held against that. An OSError, such as a
    TimeoutError, ends the check.
    """
    hidden = _disabled(disable) | {"checked"}
    return [remark for remark, _ in _check(op, lowering) if remark.name not in hidden]


def graph(op: OperationLike, *, function: str | None = None, max_nodes: int | None = None) -> Graph:
    """The ops with effects and their dependences: of one function, or of all the IR."""
    name = (function or "").removeprefix("@").encode(errors="surrogateescape")
    if function is not None and not name:
        raise ValueError("the name of the function is empty")
    limit = _positive(max_nodes, "max_nodes")
    [(regions, nodes, edges, omitted)] = _report(op, "graph", function=name, max_nodes=limit)
    return Graph(
        [Region(Place(*at), label, None if up < 0 else up) for at, label, up in regions],
        [
            Node(Place(*at), op_name, does, unknown, sync, None if up < 0 else up)
            for at, op_name, does, unknown, sync, up in nodes
        ],
        [Edge(a, b, _DEPENDENCES[kind], label, carried) for a, b, kind, label, carried in edges],
        omitted,
    )
