"""Encodings of files, and how a user's text is shown in a message."""

import os

import opfx
import pytest
from helpers import count_ops, run, run_passes
from opfx import ir

DECLARATIONS = '# 日本\n"my.é😀" : pure\n'
KERNEL = '// 日本\n"my.é😀"() : () -> ()\n'
MARK = "\ufeff"
CONVERT = "hint: convert it with: "


def survivors(text=KERNEL):
    return count_ops(run_passes(ir.Module.parse(text), "opfx-dce"), "my.é😀")


def refusal(function, *arguments):
    with pytest.raises(ir.MLIRError) as caught:
        function(*arguments)
    [error] = caught.value.error_diagnostics
    return error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_declarations_with_a_mark(context, encoding):
    assert survivors() == 1
    # Long enough that the converter meets a surrogate pair at each offset.
    name = "my.a" + "😀" * 100 + "a" + "😀" * 100
    opfx.declare(f"{MARK}{DECLARATIONS}{name} : pure".encode(encoding))
    assert survivors() == 0
    assert count_ops(run_passes(ir.Module.parse(f'"{name}"() : () -> ()'), "opfx-dce"), name) == 0


def test_declarations_in_a_code_page(context):
    rest = "(größé\xa0)\xa0:\xa0read größé\xa0 # “ça”"
    opfx.declare(b"my.op" + rest.encode("cp1252"))
    module = ir.Module.parse('%m = memref.alloc() : memref<f32>\n"my.op"(%m) : (memref<f32>) -> ()')
    assert count_ops(run_passes(module, "opfx-dce"), "my.op") == 0


@pytest.mark.parametrize("damage", [b"\x00\xd8", b"\x00\xdc", b"\x00\xd8a\x00", b"a"])
def test_damaged_utf16_is_harmless_in_a_comment_only(context, damage):
    text = (MARK + DECLARATIONS).encode("utf-16-le")
    assert "U+FFFD" in refusal(opfx.declare, text + damage).message
    opfx.declare(text + b"#\x00" + damage)
    assert survivors() == 0


@pytest.mark.parametrize(
    "mark, encoding",
    [("", "utf-16-le"), ("", "utf-16-be")]
    + [(mark, encoding) for mark in ("", MARK) for encoding in ("utf-32-le", "utf-32-be")],
)
def test_the_command_in_a_refusal_converts_the_file(context, write, mark, encoding):
    path = write("wide.opfx", (mark + DECLARATIONS).encode(encoding))
    run("sh", "-c", refusal(opfx.load, path).message.partition(CONVERT)[2])
    converted = path.with_name("wide.utf8.opfx")
    assert converted.read_bytes() == DECLARATIONS.encode()
    assert path.read_bytes() == (mark + DECLARATIONS).encode(encoding)
    opfx.load(converted)
    assert survivors() == 0


@pytest.mark.parametrize(
    "stem", ["größe 1", "-n", "~", "it's", 'a;b `c` $(d) \\ " * !', "a\nb\x1b7", "caf\udce9"]
)
def test_a_files_name_stays_a_name_in_the_command(context, write, tmp_path, monkeypatch, stem):
    monkeypatch.chdir(tmp_path)
    write(f"{stem}.opfx", DECLARATIONS.encode("utf-32"))
    command = refusal(opfx.load, f"{stem}.opfx").message.partition(CONVERT)[2]
    assert command.isprintable()
    run("bash", "-c", command)
    assert set(os.listdir()) == {f"{stem}.opfx", f"{stem}.utf8.opfx"}
    assert (tmp_path / f"{stem}.utf8.opfx").read_bytes() == DECLARATIONS.encode()


def test_wide_text_from_no_file_gets_a_filter(context):
    assert str(refusal(opfx.declare, DECLARATIONS.encode("utf-16-le"))) == (
        "<string>: error: this looks like UTF-16LE, and opfx reads UTF-8, or UTF-16 with a "
        f"byte-order mark\n{CONVERT}iconv -f UTF-16LE -t UTF-8"
    )
