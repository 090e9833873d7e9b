"""The reporting subcommands: formats, summaries, colour, pipes and exit statuses."""

import json
import os
import pty
import re
import subprocess
import sys

import opfx
import pytest
from helpers import CASES, run_opfx
from opfx import _config
from reporting import function

MY = ("-e", CASES / "my.opfx")
BLOCKED = function("loop {; %a = sum %m; print %a; log; }")
FREED = function("free %m; fill %m")


def test_a_remark_looks_like_a_compilers():
    assert run_opfx("explain", "-", *MY, input=BLOCKED).stdout.splitlines() == [
        "<stdin>:3:6: remark: 'my.sum' stays in the loop at line 2: 'other.log' at line 5 has "
        "unknown effects [unknown-effects]",
        '%a = "my.sum"(%m) : (!m) -> i32',
        "     ^",
        "<stdin>:5:1: note: declare 'other.log' to go further",
        '"other.log"() : () -> ()',
        "^",
    ]


def test_the_status_of_check():
    [finding] = json.loads(run_opfx("check", "-", *MY, "--json", input=FREED, status=1).stdout)
    assert (finding["name"], finding["line"], finding["notes"][0]["line"]) == (
        "use-after-free",
        3,
        2,
    )
    quiet = run_opfx("check", "-", *MY, "--disable", "double-free,use-after-free", input=FREED)
    assert quiet.stdout == ""
    misfit = run_opfx("check", "-", *MY, input=function('"my.free"() : () -> ()'), status=1)
    assert "[signature-mismatch]" in misfit.stdout


@pytest.mark.parametrize(
    "arguments",
    ["check --disable typo", "explain --line 0", "effects --template --json", "graph -o g.png"],
)
def test_bad_usage(arguments):
    assert "usage:" in run_opfx(*arguments.split(), "-", input="", status=2).stderr


@pytest.mark.parametrize("command", ["effects", "explain", "check", "graph"])
def test_invalid_ir_is_an_error_at_its_place(command):
    result = run_opfx(command, "-", input='"arith.addi"() : () -> ()', status=1)
    assert result.stderr.startswith("<stdin>:1:1: error: 'arith.addi'")
    assert result.stdout == ""


LOG = "".join(f"// -----// IR Dump After P (p) //----- //\n{part}\n" for part in (BLOCKED, FREED))


@pytest.mark.parametrize(
    "command, status, words",
    [
        ("effects", 0, r"func\.func +2 "),
        ("explain", 0, r"<stdin>:4:6: remark"),
        ("check", 1, r"<stdin>:12:1: error"),
        ("graph", 0, r"(?s)my\.sum.*my\.free.*n3 -> n4"),
    ],
)
def test_a_log_of_several_modules(command, status, words):
    hint = "hint: <stdin> is a log of several dumps of IR; --split-input-file"
    assert hint in run_opfx(command, "-", *MY, input=LOG, status=1).stderr
    done = run_opfx(command, "-", *MY, "--split-input-file", input=LOG, status=status)
    assert re.search(words, done.stdout) and not done.stderr
    broken = run_opfx(command, "-", *MY, "--split-input-file", input=f"{LOG}// -----\n)", status=1)
    assert broken.stdout == done.stdout and "<stdin>:15:1: error" in broken.stderr


def test_a_function_is_drawn_from_the_part_that_has_it():
    text = f"{BLOCKED}\n// -----\n{FREED.replace('@f', '@g')}"
    command = "graph", "-", *MY, "--split-input-file", "--function"
    assert "my.sum" not in run_opfx(*command, "g", input=text).stdout
    assert "no function called 'h'" in run_opfx(*command, "h", input=text, status=1).stderr


def test_a_line_with_its_file():
    text = '"other.log"() : () -> () loc("c:/k.py":7:1)'
    for line, start in ("1", "<stdin>:1:"), ("-:1", "<stdin>:1:"), ("c:/k.py:7", "c:/k.py:7:"):
        assert run_opfx("explain", "-", f"--line={line}", input=text).stdout.startswith(start)
    absent = run_opfx("explain", "-", "--line", "k.py:1", input=text)
    assert absent.stdout == "No op is on line 1 of k.py.\n"


def test_names_stay_text():
    text = function(r'%a = "d.\22<\0A\1B\FF"() : () -> i32')
    rows = json.loads(run_opfx("effects", "-", "--json", input=text).stdout)
    assert 'd."<\n\x1b\udcff' in [row["op_name"] for row in rows]
    for command in "effects", "explain":
        output = run_opfx(command, "-", input=text).stdout
        assert r'd."<\0A\1B\FF' in output
        assert "\x1b" not in output


def test_long_output_is_summarised(write):
    reads = "".join(f"%a{k} = load %m[%i{k}]; print %a{k}; " for k in range(300))
    indices = "".join(f"%i{k} = arith.constant {k + 9} : index; " for k in range(300))
    path = write("k.mlir", function(f"{indices} loop {{; {reads} log; }}; barrier"))
    short = run_opfx("explain", path, *MY).stdout
    assert short.count("remark:") == 20
    assert "'my.barrier' stays" in short
    assert "20 of 301 remarks shown" in short
    assert run_opfx("explain", path, *MY, "--all").stdout.count("remark:") == 301
    assert "200 of 602 ops" in run_opfx("graph", path, *MY).stderr
    assert "n601 [" in run_opfx("graph", path, *MY, "--all").stdout


@pytest.mark.parametrize("no_color, coloured", [("", True), ("1", False)])
def test_colour_on_a_terminal(write, no_color, coloured):
    main, terminal = pty.openpty()
    command = [sys.executable, "-m", "opfx", "explain", write("k.mlir", BLOCKED), *MY]
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(command, stdout=terminal, env=environment, check=True)
    os.close(terminal)
    output = os.read(main, 1 << 16)
    os.close(main)
    assert b"remark:" in output
    assert (b"\x1b[" in output) == coloured


@pytest.mark.parametrize("command, status", [("effects", 0), ("check", 1)])
def test_a_closed_pipe_is_no_error(write, command, status):
    reader, writer = os.pipe()
    os.close(reader)
    words = [sys.executable, "-m", "opfx", command, write("k.mlir", FREED), *MY]
    done = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")


def test_without_graphviz_the_old_picture_stays(write, tmp_path):
    picture = write("g.svg", "old")
    environment = {**os.environ, "PATH": str(tmp_path)}
    result = run_opfx("graph", "-", "-o", picture, input=BLOCKED, env=environment, status=1)
    assert "needs Graphviz" in result.stderr
    assert picture.read_text() == "old"


@pytest.mark.skipif(not _config.HOST_BINDINGS, reason="not built for upstream's bindings")
def test_upstreams_objects():
    from mlir import ir

    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        opfx.load(CASES / "my.opfx")
        module = ir.Module.parse(BLOCKED)
        inner = module.body.operations[0]
        for op in module, module.operation, inner:
            assert [remark.name for remark in opfx.explain(op)] == ["unknown-effects"]
            assert "other.log" in [row.op_name for row in opfx.effects(op)]
            assert "# other.log()" in opfx.effects_template(op)
            assert opfx.check(op) == []
            assert opfx.graph(op).nodes[0].effects == "read argument 0"
        assert inner.operation.verify()
