"""What Module.parse reads, as the name and the bytes that MLIR is given."""

import codecs
import os

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Source = tuple[bytes, bytes]


def to_utf8(data: bytes) -> bytes:
    """Converts UTF-16 with a byte-order mark, which is what PowerShell's `>` writes."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        try:
            return data.decode("utf-16").encode()
        except UnicodeError:
            pass
    return data


def to_bytes(text: object, what: str) -> bytes:
    if isinstance(text, str):
        return text.encode(errors="surrogateescape")
    if isinstance(text, bytes | bytearray | memoryview):
        return bytes(text)
    raise TypeError(f"expected {what} as str or bytes, got {type(text).__name__}")


def of_text(text: object, name: Path | None) -> Source:
    return os.fsencode(name or "-"), to_utf8(to_bytes(text, "MLIR text or bytecode"))


def of_file(path: Path) -> Source:
    with open(os.fspath(path), "rb") as file:
        return of_text(file.read(), path)
