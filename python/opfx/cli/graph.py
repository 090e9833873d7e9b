"""`opfx graph`: the ops with effects and their dependences, as DOT or SVG."""

from __future__ import annotations

import argparse
import os

from .._diagnostics import MLIRError
from .._gc import collection_paused
from .._opfx import Module
from .._text import plural
from ..reports import Edge, Graph, graph
from . import _input, _output, _report
from ._errors import CommandError, UsageError, write_stderr

_MOST_NODES = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _input.add_arguments(parser)
    parser.add_argument("--function", metavar="NAME", help="draw only this function")
    parser.add_argument(
        "-o",
        dest="output",
        metavar="OUT",
        help="a .dot file, or a .svg file, which needs Graphviz (default: DOT on standard output)",
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"draw more than the first {_MOST_NODES} ops with effects",
    )


def _join(graphs: list[Graph], limit: int | None) -> Graph:
    """The graphs side by side, as many as the limit allows."""
    whole, omitted = Graph([], [], [], 0), 0
    for part in graphs:
        regions, nodes = len(whole.regions), len(whole.nodes)
        omitted += part.omitted
        if limit and nodes + len(part.nodes) > limit:
            omitted += len(part.nodes)
            limit = nodes
            continue
        for region in part.regions:
            parent = None if region.parent is None else regions + region.parent
            whole.regions.append(region._replace(parent=parent))
        for node in part.nodes:
            place = None if node.region is None else regions + node.region
            whole.nodes.append(node._replace(region=place))
        for edge in part.edges:
            whole.edges.append(Edge(nodes + edge.source, nodes + edge.target, *edge[2:]))
    return whole._replace(omitted=omitted)


def _draw(file: _report.Input, function: str | None, limit: int | None) -> Graph:
    """The function need be in only one part of the file."""
    absences = []

    def draw(module: Module) -> Graph | None:
        try:
            return graph(module, function=function, max_nodes=limit)
        except MLIRError as error:
            if "there is no function called" not in str(error):
                raise
            absences.append(error)
            return None

    graphs = [part for part in file.map(draw) if part]
    if absences and not graphs:
        raise absences[-1]
    return graphs[0] if len(graphs) == 1 else _join(graphs, limit)


def run(arguments: argparse.Namespace) -> int:
    suffix = os.path.splitext(arguments.output or "")[1].lower()
    if suffix not in ("", ".dot", ".gv", ".svg"):
        raise UsageError(f"cannot write a {suffix} file: OUT must end in .dot or .svg")
    if arguments.function in ("", "@"):
        raise UsageError("--function needs a name")
    file = _report.Input(arguments)
    limit = None if arguments.all else _MOST_NODES
    with collection_paused():
        drawn = _draw(file, arguments.function, limit)
    try:
        text = drawn.to_svg() if suffix == ".svg" else drawn.to_dot()
    except RuntimeError as error:
        raise CommandError(str(error)) from None
    # An empty picture would say that no op has effects, which is not known of a bad part.
    if not file.failed or (drawn.nodes and _output.is_standard(arguments.output)):
        _output.write(arguments.output, text.encode())
    if drawn.omitted:
        narrower = "" if arguments.function else "--function picks one function, and "
        total = plural(len(drawn.nodes) + drawn.omitted, "op")
        write_stderr(
            f"opfx: drew the first {len(drawn.nodes)} of {total} with effects; "
            f"{narrower}--all draws them all\n"
        )
    return int(file.failed)
