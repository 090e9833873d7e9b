"""Encodings of files, and how a user's text is shown in a message."""

import os

import opfx
import pytest
from helpers import MLIR_MAJOR, count_ops, run, run_opfx, run_passes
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


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_wide_ir_is_refused_with_the_command_that_converts_it(write, encoding):
    path = write("wide ir.mlir", KERNEL.encode(encoding))
    done = run_opfx("opt", path, "-p", "cse", status=1)
    error, hint = done.stderr.splitlines()
    assert error.startswith(f"{path}: error: this looks like UTF-") and done.stdout == ""
    run("sh", "-c", hint.removeprefix(CONVERT))
    assert path.with_name("wide ir.utf8.mlir").read_bytes() == KERNEL.encode()


def test_damaged_utf16_is_no_ir(context):
    text = (MARK + '"my.op"() {a = "\ud800"} : () -> ()').encode("utf-16-le", "surrogatepass")
    assert str(refusal(ir.Module.parse, text)) == "-: error: invalid UTF-16 at byte 34"


@pytest.mark.parametrize("text", ["\0" + KERNEL, "\n\0" + KERNEL, KERNEL + "\0\0"])
def test_a_stray_zero_byte_does_not_make_ir_wide(context, text):
    assert survivors(text) == 1


def shown_at(location):
    """The lines of an error at `location`, without its message and MLIR's note on the op."""
    error = refusal(ir.Module.parse, f'"func.return"() : () -> () loc({location})')
    error.notes.clear()
    return [line.partition(": '")[0] for line in str(error).splitlines()]


@pytest.mark.parametrize(
    "location, lines",
    [
        (r'"é\"\\.py":3:4', ['é"\\.py:3:4: error']),
        ('"f"("a.py":1:2)', ["a.py:1:2: error"]),
        ('fused["f", "a.py":1:2, "b.py":3:4]', ["a.py:1:2: error"]),
        ('"f"', ['loc("f"): error']),
        ('callsite(unknown at "b.py":3:4)', ["b.py:3:4: error"]),
        (
            'callsite("f"("a.py":1:2) at "g"(callsite("a.py":1:2 at "b.py":3:4)))',
            ["a.py:1:2: error", "a.py:1:2: note: called from", "b.py:3:4: note: called from"],
        ),
        (
            'callsite(fused["a.py":1:2, "a.py":5:6] at "b.py":3:4)',
            ["a.py:1:2: error", "b.py:3:4: note: called from"],
        ),
    ],
)
def test_the_places_of_a_diagnostic(context, location, lines):
    assert shown_at(location) == lines


@pytest.mark.skipif(MLIR_MAJOR < 20, reason="locations have no ranges")
def test_a_range_is_shown_at_its_start(context):
    assert shown_at('"a.py":1:2 to 3:4') == ["a.py:1:2: error"]


@pytest.mark.parametrize(
    "line, column, shown, caret",
    [
        ("é\tb".encode(), 4, "é       b", 8),
        (b"\x1b[1m\xe9b\r", 6, "\ufffd[1m\ufffdb", 5),
        (b"ab", 0, "ab", 0),
        (b"ab", 99, "ab", 2),
        (b"a" * 400, 400, "a" * 400, 399),
        (b"a" * 401, 1, "a" * 400 + "...", 0),
        (("日" * 999 + "b" * 999).encode(), 2998, f"...{'日' * 200}{'b' * 200}...", 203),
    ],
    ids=["tab", "unprintable", "no column", "past the end", "fits", "long", "long both ways"],
)
def test_an_excerpt(context, write, line, column, shown, caret):
    path = write("a.py", MARK.encode() + line + b"\n")
    assert shown_at(f'"{path}":1:{column}')[1:] == [shown, " " * caret + "^"]
