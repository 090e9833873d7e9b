"""Reports on a host's IR, as the extension gives them, and with the host's names."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from .. import _opfx
from . import SHADOW_DIALECT
from .answers import real_names
from .mirror import Mirror

_HOST_LINE = re.compile(rf"({SHADOW_DIALECT}\.0\.[\w.]+):\d+")
_FINDINGS_ABOUT_IR = ("use-after-free", "double-free")


def _with_real_names(item: Any) -> Any:
    if isinstance(item, str):
        return real_names(_HOST_LINE.sub(r"\1", item)) if SHADOW_DIALECT in item else item
    return type(item)(map(_with_real_names, item)) if isinstance(item, list | tuple) else item


def _total(tallies: list[list[tuple[str, int]]]) -> list[tuple[str, int]]:
    total: Counter[str] = Counter()
    for phrase, count in (pair for tally in tallies for pair in tally):
        total[phrase] += count
    return list(total.items())


def _merge_rows(rows: list[Any]) -> list[Any]:
    """Ops of one name may have had several in the copy."""
    by_name: dict[str, list[Any]] = {}
    for row in rows:
        by_name.setdefault(row[0], []).append(row[1:])
    merged = []
    for name, parts in sorted(by_name.items()):
        counts, effects, speculatable, sources = map(list, zip(*parts, strict=True))
        verdict = speculatable[0] if len(set(speculatable)) == 1 else "sometimes"
        merged.append((name, sum(counts), _total(effects), verdict, _total(sources)))
    return merged


def _report_on(mirror: Mirror, copy: _opfx.Operation, kind: str, **options: Any) -> list[Any]:
    with mirror.in_use():
        return list(_with_real_names(_opfx.report(mirror.root_in(copy), kind, **options)))


def _check(mirror: Mirror, **options: Any) -> list[Any]:
    """Findings about the IR need the host's answers. Those about descriptions come from a copy
    with no shadow names, since the host's answers are not the user's to mend."""
    with_answers = _report_on(mirror, mirror.top, "check")
    without = _report_on(mirror, mirror.read({}), "check", **options)
    return [item for item in with_answers if item[1] in _FINDINGS_ABOUT_IR] + [
        item for item in without if item[1] not in _FINDINGS_ABOUT_IR
    ]


def report(root: Any, kind: str, **options: Any) -> list[Any]:
    mirror = Mirror(root)
    if kind == "check" and mirror.answers:
        return _check(mirror, **options)
    items = _report_on(mirror, mirror.top, kind, **options)
    return _merge_rows(items) if kind == "effects" else items
