"""MLIR's diagnostics as Python objects, and as the text that mlir-opt would print."""

from __future__ import annotations

import os
import sys
from enum import Enum

from ._opfx import Location, decode, excerpt, places
from ._sources import Source, names_a_file


class DiagnosticSeverity(Enum):
    """How much a diagnostic matters."""

    ERROR = 0
    WARNING = 1
    NOTE = 2
    REMARK = 3


class _Lines:
    """The lines of the text that was parsed, and of other files that locations name."""

    def __init__(self, source: Source | None) -> None:
        self._source = source
        self._files: dict[bytes, list[bytes]] = {}

    def _read(self, name: bytes) -> bytes:
        if self._source and self._source[0] == name:
            return self._source[1]
        try:
            if not os.path.isfile(name) or os.path.getsize(name) > 1 << 28:
                return b""
            with open(name, "rb") as file:
                return decode(file.read())
        except OSError:
            return b""

    def excerpt(self, name: bytes, line: int, column: int) -> list[str]:
        """The source line and a caret under the column, which counts bytes; or nothing."""
        if name not in self._files:
            data = self._read(name)
            binary = not data or data.startswith(b"ML\xefR")
            self._files[name] = [] if binary else data.split(b"\n")
        if not 0 < line <= len(self._files[name]):
            return []
        return excerpt(self._files[name][line - 1].rstrip(b"\r"), column).split("\n")


class DiagnosticInfo:
    """One message from MLIR. `str()` shows it with its place, source line and notes."""

    __module__ = "opfx.ir"

    def __init__(
        self, severity: DiagnosticSeverity, location: Location, message: str, lines: _Lines | None
    ) -> None:
        self.severity = severity
        self.location = location
        self.message = message
        self.notes: list[DiagnosticInfo] = []
        self._lines = lines

    def _add_note(self, message: str) -> None:
        """Adds a note at the same place."""
        note = DiagnosticInfo(DiagnosticSeverity.NOTE, self.location, message, self._lines)
        self.notes.append(note)

    def _render(self, with_excerpt: bool) -> list[str]:
        label, message = self.severity.name.lower(), self.message
        positions = places(self.location)
        if not positions:
            place = str(self.location)
            return [f"{'' if place == 'loc(unknown)' else place + ': '}{label}: {message}"]
        output = []
        for name, line, column in positions:
            # Line 0 stands for the file as a whole.
            place = name + (f":{line}:{column}" if line else "")
            output.append(f"{place}: {label}: {message}")
            if with_excerpt and self._lines:
                output += self._lines.excerpt(os.fsencode(name), line, column)
            label, message, with_excerpt = "note", "called from", True
        return output

    def __str__(self) -> str:
        output, last = self._render(True), self.location
        for note in self.notes:
            output += note._render(note.location != last)
            last = note.location
        return "\n".join(output)

    def __repr__(self) -> str:
        return f"<DiagnosticInfo {self.severity.name} at {self.location}: {self.message!r}>"


class MLIRError(Exception):
    """MLIR or opfx refused or failed.

    `message` says what was being done. `error_diagnostics` lists the errors, and `diagnostics`
    the warnings and remarks too.
    """

    __module__ = "opfx.ir"

    def __init__(self, message: str, diagnostics: list[DiagnosticInfo] | None = None) -> None:
        self.message = message
        self.diagnostics = diagnostics or []
        self.error_diagnostics = [
            d for d in self.diagnostics if d.severity is DiagnosticSeverity.ERROR
        ]
        super().__init__(message)

    def __str__(self) -> str:
        if not self.diagnostics:
            return self.message
        return "\n".join([f"{self.message}:", *map(str, self.diagnostics)])

    def __reduce__(self) -> tuple[type[MLIRError], tuple[str]]:
        # Locations cannot leave their process.
        return type(self), (str(self),)


def _add_advice(diagnostics: list[DiagnosticInfo], source: Source | None) -> None:
    """For two mistakes of callers in Python, of which MLIR's messages do not give the cure."""
    if not diagnostics or not source:
        return
    first = diagnostics[0]
    if names_a_file(source[1]):
        first._add_note("this text is the name of a file; Module.parseFile reads one")
    elif "-allow-unregistered-dialect" in first.message:
        first._add_note(
            "in Python, set `context.allow_unregistered_dialects = True`, or first describe an op "
            "of this dialect"
        )


def end_call(
    failure: str | None,
    raw: list[tuple[int, int, Location, str]],
    source: Source | None,
    has_own_excerpts: bool,
    exception: BaseException | None,
) -> None:
    """Ends a call of the extension, which then raises `exception` itself if there is one."""
    lines = None if has_own_excerpts else _Lines(source)
    diagnostics: list[DiagnosticInfo] = []
    for is_note, severity, location, message in raw:
        info = DiagnosticInfo(DiagnosticSeverity(severity), location, message, lines)
        (diagnostics[-1].notes if is_note else diagnostics).append(info)

    if exception is not None:
        # The traceback shows the provider; the note shows the op that it was asked about.
        failures = (d for d in diagnostics if type(exception).__name__ in d.message)
        if (about := next(failures, None)) and isinstance(exception, Exception):
            about.message = about.message.partition("\n")[0]
            note = "\n".join(about._render(True))
            if note not in getattr(exception, "__notes__", ()):
                exception.add_note(note)
    elif failure is not None:
        _add_advice(diagnostics, source)
        raise MLIRError(failure, diagnostics)
    elif sys.stderr:
        for diagnostic in diagnostics:
            print(diagnostic, file=sys.stderr)
