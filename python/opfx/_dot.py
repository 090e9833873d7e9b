"""A graph of dependences in Graphviz's language, and as SVG."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ._text import plural, printable, shorten
from .reports import Edge, Graph, Node, Place

# The abbreviation and the colour of each kind. The colours stay apart for colour-blind readers.
_KINDS = {
    "read-after-write": ("RAW", "#0072b2"),
    "write-after-read": ("WAR", "#007a5a"),
    "write-after-write": ("WAW", "#c25400"),
    "barrier": ("barrier", "#707070"),
}
_GREY = "#606060"
_REGION_FILLS = ("#f8f9fb", "#edf0f5")
# Graphviz expands `\N` and its like even in HTML labels.
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\\": "\\\\"})
_HEADER = """digraph dependences {
graph [fontname="Helvetica", fontsize=11, nodesep=0.3, ranksep=0.2, tooltip=" "];
node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor=white,
      color="#505050", margin="0.1,0.04", height=0.3];
edge [fontname="Helvetica", fontsize=10, arrowsize=0.7];"""


@lru_cache(maxsize=4096)
def _html(text: str) -> str:
    return printable(shorten(text, 120)).translate(_ESCAPES)


def _line(place: Place) -> str:
    return f'<font color="{_GREY}">  line {place.line}</font>' if place.line else ""


def _node(index: int, node: Node) -> str:
    style = ""
    if node.is_unknown:
        style = ', style="filled,dashed", color="#b00020", fillcolor="#fde7ea"'
    elif node.is_sync:
        style = ', style=filled, fillcolor="#dcdcdc"'
    does = "unknown effects" if node.is_unknown else _html(node.effects)
    return f"n{index} [label=<{_html(node.op_name)} {_line(node.place)}<br/>{does} >{style}];"


def _edge(edge: Edge) -> str:
    kind, colour = _KINDS[edge.kind]
    style = ", style=dashed" if edge.carried else ""
    top, bottom = sorted((edge.source, edge.target))
    # An edge that goes up is given from its head, or Graphviz might put the later op first.
    if top == edge.target:
        style += ", dir=back"
    return (
        f"n{top} -> n{bottom} [label=< {kind} {_html(edge.label)} >, "
        f'color="{colour}{"80" if edge.kind == "barrier" else ""}", fontcolor="{colour}"{style}];'
    )


def _clusters(graph: Graph) -> Iterator[str]:
    """The nodes, in their regions. Both are in preorder, so a stack of open regions will do."""
    opened: list[int] = []
    unopened = 0
    for index, node in enumerate(graph.nodes):
        # The regions that this node is the first of come in a row, ending with its own.
        fresh = range(unopened, node.region + 1) if node.region is not None else range(0)
        outer = graph.regions[fresh[0]].parent if fresh else node.region
        while opened and opened[-1] != outer:
            opened.pop()
            yield "}"
        for number in fresh:
            region = graph.regions[number]
            yield f"subgraph cluster_{number} {{"
            yield (
                f"graph [label=<{_html(region.label)} {_line(region.place)}>, labeljust=l, "
                f'labelloc=t, style="rounded,filled", color="#a8b0bd", '
                f'fillcolor="{_REGION_FILLS[len(opened) % 2]}"];'
            )
            opened.append(number)
            unopened = number + 1
        yield _node(index, node)
    yield from "}" * len(opened)


def _caption(graph: Graph) -> str:
    parts = [] if graph.nodes else ["No op has effects."]
    if any(" ~ " in edge.label for edge in graph.edges):
        parts.append("a ~ b: the two may overlap.")
    if any(edge.carried for edge in graph.edges):
        parts.append("Dashed: into a later iteration.")
    if graph.omitted:
        parts.append(f"Not shown: {plural(graph.omitted, 'more op')} with effects.")
    return f'label="{"  ".join(parts)}";'


def to_dot(graph: Graph) -> str:
    lines = [_HEADER, *_clusters(graph), *map(_edge, graph.edges), _caption(graph), "}", ""]
    return "\n".join(lines)


def render_svg(dot: str) -> str:
    import subprocess

    try:
        done = subprocess.run(
            ["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=False
        )
    except OSError as error:
        raise RuntimeError(
            f"drawing SVG needs Graphviz, and its program `dot` cannot be run ({error.strerror}); "
            "install Graphviz, or ask for a .dot file"
        ) from None
    if done.returncode:
        why = done.stderr.decode(errors="replace").strip() or f"exit status {done.returncode}"
        raise RuntimeError(f"Graphviz's `dot` failed: {why}")
    return done.stdout.decode()
