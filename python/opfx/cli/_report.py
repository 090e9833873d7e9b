"""What the reporting subcommands share: their flags, colour, JSON and the look of a remark."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from .._diagnostics import MLIRError, _Lines
from .._opfx import Module
from .._sources import Source
from .._text import plural, printable, shorten
from ..reports import Place, Remark
from . import _input, _output
from ._errors import report

_Report = TypeVar("_Report")

MOST_REMARKS = 20

BOLD, DIM, RED, BLUE, CYAN, YELLOW, GREEN = "1", "2", "1;31", "1;34", "1;36", "33", "1;32"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _input.add_arguments(parser)
    parser.add_argument("--all", action="store_true", help="do not summarise long output")
    parser.add_argument("--json", action="store_true", help="print all of the report as JSON")


class Input:
    """The file that the command line names, which may hold several modules."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.name, data = _input.read(arguments.file)
        self.source: Source = os.fsencode(self.name), data
        self.context = _input.make_context(arguments)
        self.failed = False
        self._is_split = arguments.split_input_file
        self._parts = _input.parts(arguments, data)

    def map(self, make: Callable[[Module], _Report]) -> list[_Report]:
        """A report on each module, which `make` verifies. A bad part does not stop the others."""
        reports = []
        for part in self._parts:
            try:
                reports.append(make(_input.parse(part, self.name, self.context, verify=False)))
            except MLIRError as error:
                if not self._is_split:
                    raise
                report(error)
                self.failed = True
        return reports


class Painter:
    """Colours text if standard output is a terminal that wants it."""

    def __init__(self) -> None:
        self._active = bool(
            sys.stdout
            and sys.stdout.isatty()
            and not os.environ.get("NO_COLOR")
            and os.environ.get("TERM") != "dumb"
        )

    def __call__(self, text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if self._active and colour else text


def write_lines(lines: Iterable[str]) -> None:
    _output.write(None, "".join([f"{line}\n" for line in lines]).encode(errors="surrogateescape"))


def write_json(records: Sequence[str]) -> None:
    """Writes a list with one encoded record on each line."""
    write_lines(["[", ",\n".join(records), "]"] if records else ["[]"])


def remarks_as_json(remarks: Iterable[Remark]) -> Iterator[str]:
    """Each as an object. A report may be long, and this is quicker than `json.dumps`."""
    from json.encoder import encode_basestring_ascii as quote

    def fields(place: Place, op_name: str, message: str) -> str:
        file, line, column = place
        return (
            f'"op_name": {quote(op_name)}, "file": {quote(file)}, "line": {line}, '
            f'"column": {column}, "message": {quote(message)}'
        )

    for place, name, op_name, message, notes in remarks:
        listed = ", ".join([f"{{{fields(*note)}}}" for note in notes])
        yield f'{{"name": {quote(name)}, {fields(place, op_name, message)}, "notes": [{listed}]}}'


class RemarkPrinter:
    """Shows remarks as a compiler does, with the lines that they point to."""

    def __init__(self, source: Source, label: str, colour: str) -> None:
        self._lines = _Lines(source)
        self._paint = Painter()
        self._label = self._paint(f"{label}:", colour)

    def _excerpt(self, place: Place) -> list[str]:
        lines = self._lines.excerpt(os.fsencode(place.file), place.line, place.column)
        return [lines[0], self._paint(lines[1], GREEN)] if lines else []

    def show(self, remark: Remark) -> Iterator[str]:
        paint, last = self._paint, remark.place
        message = paint(printable(remark.message), BOLD)
        yield f"{paint(printable(f'{last}:'), BOLD)} {self._label} {message} [{remark.name}]"
        yield from self._excerpt(last)
        for place, _, text in remark.notes:
            yield f"{paint(printable(f'{place}:'), BOLD)} {paint('note:', CYAN)} {printable(text)}"
            if place != last:
                yield from self._excerpt(place)
            last = place


def _cause(remark: Remark) -> tuple[str, str]:
    """Remarks with one cause mostly have one remedy."""
    blamed = remark.notes[0].op_name if remark.notes else ""
    return remark.name, blamed or remark.op_name


def _choose(causes: Sequence[tuple[str, str]]) -> list[int]:
    """The indices of a few remarks, in order: the first of each cause before the second of any."""
    seen: dict[tuple[str, str], int] = {}
    turns = []
    for index, cause in enumerate(causes):
        if (turn := seen.get(cause, 0)) < MOST_REMARKS:
            seen[cause] = turn + 1
            turns.append((turn, index))
    return sorted(index for _, index in sorted(turns)[:MOST_REMARKS])


def show_remarks(
    remarks: Sequence[Remark], printer: RemarkPrinter, noun: str, show_all: bool
) -> Iterator[str]:
    all_causes = list(map(_cause, remarks))
    shown = range(len(remarks)) if show_all else _choose(all_causes)
    for index in shown:
        yield from printer.show(remarks[index])
    if len(shown) == len(remarks):
        return
    yield ""
    yield f"{len(shown)} of {plural(len(remarks), noun)} shown; --all shows the rest. By cause:"
    causes = Counter(all_causes).most_common()
    for (name, op_name), count in causes[:MOST_REMARKS]:
        yield f"{count:>9,}  {name:<23}  {printable(shorten(op_name, 60))}"
    if rest := causes[MOST_REMARKS:]:
        yield f"{sum(count for _, count in rest):>9,}  {plural(len(rest), 'other cause')}"
