"""Reading an ordinary command line without argparse, whose imports take a fifth of a small run.

It takes only flags that are spelt out in full, and leaves help, mistakes and the rest to argparse.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


class PlainArguments:
    """Takes the place of an argparse.Namespace."""

    def __init__(self, **values: object) -> None:
        vars(self).update(values)


class PlainParser:
    """Takes the place of an ArgumentParser in a subcommand's `add_arguments`."""

    def __init__(self) -> None:
        self._defaults: dict[str, Any] = {}
        self._positionals: list[str] = []
        self._flags: dict[str, tuple[str, str]] = {}

    def add_argument(
        self,
        *names: str,
        action: str = "store",
        dest: str = "",
        default: object = None,
        metavar: str = "",
        help: str = "",
    ) -> None:
        if not _is_flag(names[0]):
            self._positionals.append(names[0])
            return
        dest = dest or names[0].lstrip("-").replace("-", "_")
        self._defaults[dest] = False if action == "store_true" else default
        self._flags.update(dict.fromkeys(names, (dest, action)))

    def parse(self, words: Sequence[str]) -> dict[str, Any] | None:
        """The values that argparse would give, by name; None to leave the words to argparse."""
        values, positionals, rest = dict(self._defaults), [], iter(words)
        for word in rest:
            if not _is_flag(word):
                positionals.append(word)
                continue
            dest, action = self._flags.get(word, ("", "unknown"))
            if action == "store_true":
                values[dest] = True
                continue
            value = next(rest, None)
            if action not in ("store", "append") or value is None or _is_flag(value):
                return None
            values[dest] = [*values[dest], value] if action == "append" else value
        if len(positionals) != len(self._positionals):
            return None
        return values | dict(zip(self._positionals, positionals, strict=True))
