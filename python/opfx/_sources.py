"""What Module.parse reads, as the name and the bytes that MLIR is given."""

import os

from ._opfx import decode

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Source = tuple[bytes, bytes]


def to_bytes(text: object, what: str) -> bytes:
    if isinstance(text, str):
        return text.encode(errors="surrogateescape")
    if isinstance(text, bytes | bytearray | memoryview):
        return bytes(text)
    raise TypeError(f"expected {what} as str or bytes, got {type(text).__name__}")


def names_a_file(text: bytes) -> bool:
    """Whether what was given as text is a path instead."""
    return len(text) < 4096 and b"\n" not in text and os.path.isfile(text)


def of_text(text: object, name: Path | None) -> Source:
    return os.fsencode(name or "-"), decode(to_bytes(text, "MLIR text or bytecode"))


def of_file(path: Path) -> Source:
    with open(os.fspath(path), "rb") as file:
        return of_text(file.read(), path)
