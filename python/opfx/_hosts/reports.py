"""Reports on a host's IR, as the extension gives them, and with the host's names."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from .. import _opfx
from .._host import SHADOW_DIALECT
from .answers import real_names
from .mirror import Mirror

_HOST_LINE = re.compile(rf"({SHADOW_DIALECT}\.0\.[\w.]+):\d+")

# These findings are about the IR. The others are about descriptions, and a host's are not the
# user's to mend.
_LIFETIME_FINDINGS = ("use-after-free", "double-free")


def _restore(item: Any) -> Any:
    if isinstance(item, str):
        return real_names(_HOST_LINE.sub(r"\1", item)) if SHADOW_DIALECT in item else item
    return type(item)(map(_restore, item)) if isinstance(item, list | tuple) else item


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


def report(root: Any, kind: str, *options: Any) -> list[Any]:
    mirror = Mirror(root)
    # A lowering is for the ops under their own names, which the second check has.
    first = () if kind == "check" and mirror.answers else options
    with mirror.in_use():
        items = _restore(_opfx.report(mirror.root_in(mirror.top), kind, *first))
    if kind == "effects":
        return _merge_rows(items)
    if kind == "check" and mirror.answers:
        plain = mirror.root_in(mirror.read({}))
        with mirror.in_use():
            unanswered = _opfx.report(plain, kind, *options)
        return [item for item in items if item[1] in _LIFETIME_FINDINGS] + [
            item for item in unanswered if item[1] not in _LIFETIME_FINDINGS
        ]
    return list(items)
