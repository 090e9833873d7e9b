"""Runs the examples of the README and docs/: each page in order, in a scratch folder of its own.

A `python` block runs in the page's namespace, a `c` block with a `main` is compiled, an `opfx`
block is loaded, and a `console` block is a shell session whose output must match (`...` is
anything). A fence with `file=NAME` writes that file; a Python file is left for a command to run.
"""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import opfx
import pytest
from opfx import _config, ir

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^( *)```(\w*)(?: +file=(\S+))? *\n(.*?)^\1```", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.M)


def matches(expected, actual):
    def tidy(text):
        return "\n".join(line.rstrip() for line in text.strip().splitlines())

    parts = [re.escape(part.strip()) for part in tidy(expected).split("...")]
    return re.fullmatch(".*".join(parts), tidy(actual), re.S) is not None


def run_console(text):
    if "--plugin" in text and _config.HOST_BINDINGS:
        return  # This build has no plugin.
    _, *parts = COMMAND.split(text)
    commands, outputs = parts[::2], parts[1::2]
    assert commands, "a console block needs a `$ command` line"
    mark = '\n_s=$?; printf "\\0%d\\0" $_s; (exit $_s)\n'
    session = subprocess.run(
        ["bash", "-c", "".join(command + mark for command in commands)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    # The linker warns about ASan's runtime whenever a program links a sanitized libopfx.
    printed = re.sub(r"[^\0\n]*libclang_rt\.asan[^\0\n]*: warning: .*\n", "", session.stdout)
    fields = printed.split("\0")
    assert len(fields) == 2 * len(commands) + 1, f"the session ended early:\n{session.stdout}"
    results = zip(commands, outputs, fields[:-1:2], fields[1::2], strict=True)
    for command, expected, actual, status in results:
        report = f"$ {command}\n{actual}[exit status {status}]\nbut the page has:\n{expected}"
        assert matches(expected, actual), report
        # A command may fail only where the page shows what it says.
        assert status == "0" or (status in "12" and expected.strip(" .\n")), report


def compile_c(text):
    flags = shlex.split(f"{_config.cflags()} {_config.libs()}")
    command = ["cc", "-Wall", "-Werror", "-x", "c", "-", "-x", "none", "-o", "a.out", *flags]
    subprocess.run(command, input=text, text=True, check=True)


def load_declarations(text):
    with ir.Context():
        opfx.declare(text)


def run_page(page):
    source = page.read_text()
    namespace = {"__name__": "__main__"}
    for fence in FENCE.finditer(source):
        _, language, name, body = fence.groups()
        body = textwrap.dedent(body)
        line = source.count("\n", 0, fence.start()) + 1
        try:
            if name:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(body)
            if language == "python":
                code = compile("\n" * line + body, str(page), "exec")
                if not name:
                    exec(code, namespace)
            elif language == "c" and re.search(r"\bint main\(", body):
                compile_c(body)
            elif language == "opfx":
                load_declarations(body)
            elif language == "console":
                run_console(body)
        except Exception as error:
            error.add_note(f"in the block at {page}:{line}")
            raise


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        [sys.executable, __file__, page],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def test_the_reference_has_every_clause():
    table = (ROOT / "capi/providers/declare/clauses.c").read_text()
    keywords = re.findall(r'^ *\{"(\w+)", GROUP_', table, re.M)
    rows = re.findall(r"^\| (.*?) \|", (ROOT / "docs/declarations.md").read_text(), re.M)
    assert "pure" in keywords
    assert set(keywords) - set(re.findall(r"`(\w+)", " ".join(rows))) == set()


def test_a_wrong_transcript_is_caught():
    run_console("$ printf 'a\\nb\\nc\\n'\na\n...\n$ echo no; false\nno\n$ echo $?\n1\n")
    for transcript in ["$ echo a\nb\n", "$ echo a\n", "$ false\n", "$ false\n...\n"]:
        with pytest.raises(AssertionError):
            run_console(transcript)


if __name__ == "__main__":
    sys.path[0] = os.getcwd()
    run_page(Path(sys.argv[1]))
