"""Showing names from the IR, which may hold any bytes, so that they stay text."""


def _escape(character: str) -> str:
    if character.isprintable():
        return character
    return "".join(f"\\{byte:02X}" for byte in character.encode(errors="surrogateescape"))


def printable(text: str) -> str:
    """Writes control characters, and bytes that are not UTF-8, as MLIR does: `\\0A`."""
    return text if text.isprintable() else "".join(map(_escape, text))


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
