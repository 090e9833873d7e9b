"""`opfx opt`, `opfx config` and what all subcommands share."""

import contextlib
import io
import os
import shlex
import stat
import subprocess
import sys

import opfx
import pytest
from helpers import IRDL, compile_c, run, run_opfx
from opfx import _config, cli
from opfx.cli import main

KERNEL = """func.func @f(%x: i32) -> (i32, i32) {
  %a = "calc.neg"(%x) : (i32) -> i32
  %b = "calc.neg"(%x) : (i32) -> i32
  return %a, %b : i32, i32
}
"""

MERGED = """module {
  func.func @f(%arg0: i32) -> (i32, i32) {
    %0 = "calc.neg"(%arg0) : (i32) -> i32
    return %0, %0 : i32, i32
  }
}

"""

SCRIPT = """from opfx import ir

class Effects(ir.MemoryEffectsOpInterface):
    @staticmethod
    def get_effects(op):
        return ANSWER

Effects.attach("calc.neg")
"""


@pytest.fixture
def opt(tmp_path, write, monkeypatch, capfd):
    """Runs `opfx opt` in this process, in a folder with k.mlir and k.opfx: (output, errors)."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("_signal.signal", lambda *arguments: None)
    write("k.mlir", KERNEL)
    write("k.opfx", "calc.neg : pure\n")

    def opt(*arguments, status=0):
        returned = main(["opt", *arguments])
        output = capfd.readouterr()
        assert returned == status, output.err
        return output

    return opt


@pytest.mark.parametrize(
    "pipeline",
    [
        [],
        ["-p", "cse"],
        ["-p", " builtin.module(func.func(cse))\n"],
        ["-p", "func.func(cse),canonicalize{top-down=true}"],
        ["-p", "builtin.module(cse),cse"],
        ["-p", "any(cse)"],
    ],
)
def test_pipelines(opt, pipeline):
    assert opt("k.mlir", "-e", "k.opfx", *pipeline) == (MERGED, "")


def test_an_empty_pipeline_only_prints(opt):
    assert opt("k.mlir", "-e", "k.opfx", "-p", "", "--generic").out.count("calc.neg") == 2
    assert '"func.func"' in opt("k.mlir", "-p", "", "--generic").out


def test_mlirs_printing_flags(opt, write):
    write("l.mlir", '"a.b"() {m = affine_map<(d) -> (d + 1)>} : () -> () loc("kernel.py":7:3)')
    assert "kernel.py" not in opt("l.mlir").out
    assert '#loc1 = loc("kernel.py":7:3)' in opt("l.mlir", "--mlir-print-debuginfo").out
    flags = ["--mlir-print-debuginfo", "--mlir-print-local-scope", "--mlir-print-op-generic"]
    assert opt("l.mlir", *flags).out.splitlines()[:2] == [
        '"builtin.module"() ({',
        '  "a.b"() {m = affine_map<(d0) -> (d0 + 1)>} : () -> () loc("kernel.py":7:3)',
    ]


def test_a_bad_pipeline(opt):
    errors = opt("k.mlir", "-p", "cs", status=1).err
    assert errors.startswith("opfx: error: bad pipeline: 'cs' does not refer to a registered pass")
    assert "hint" not in errors
    assert opt("k.mlir", "-p", "cse,licm", status=1).err.endswith("did you mean opfx-licm?\n")


def test_a_source_without_its_flag(capsys):
    with pytest.raises(SystemExit):
        main(["explain", "k.mlir", "k.opfx"])
    errors = capsys.readouterr().err
    assert errors.startswith("usage: opfx explain") and "did you mean -e k.opfx?" in errors


def test_a_script_as_source(opt, write):
    write("e.py", SCRIPT.replace("ANSWER", "[]"))
    assert opt("k.mlir", "-e", "e.py", "-p", "cse").out == MERGED


def test_a_shared_library_as_source(opt, write):
    source = """#include "mlir-c/Opfx/Registry.h"
    static void none(MlirOperation op, MlirMemoryEffectInstancesCallback c, void *d, void *u) {}
    MlirLogicalResult opfxInit(MlirContext context) {
      return opfxMemoryEffectsAttach(context, mlirStringRefCreate("calc.neg", 8),
                                     (MlirMemoryEffectsOpInterfaceCallbacks){0, 0, none, 0}, 0);
    }"""
    compile_c(write("e.c", source), "e.so", "-shared", "-fPIC")
    assert opt("k.mlir", "-e", "e.so", "-p", "cse").out == MERGED
    assert (
        "mlirGetDialectPluginInfo" in opt("k.mlir", "--load-dialect-plugin", "e.so", status=1).err
    )


PLUGIN = """#include "mlir/IR/OpImplementation.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
using namespace mlir;

namespace toy {
struct Ping : Op<Ping, OpTrait::ZeroOperands, OpTrait::ZeroResults> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Ping)
  using Op::Op;
  static StringRef getOperationName() { return "toy.ping"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  static ParseResult parse(OpAsmParser &p, OperationState &) { return p.parseKeyword("loudly"); }
  void print(OpAsmPrinter &p) { p << " loudly"; }
};
struct Toy : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Toy)
  Toy(MLIRContext *c) : Dialect("toy", c, TypeID::get<Toy>()) { addOperations<Ping>(); }
  static StringRef getDialectNamespace() { return "toy"; }
};
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1", [](DialectRegistry *r) { r->insert<toy::Toy>(); }};
}
"""


@pytest.mark.slow
def test_a_dialect_plugin(opt, write):
    # As usual for a plugin, it leaves MLIR's symbols to the program that loads it.
    flags = ["-std=c++17", "-DNDEBUG", "-shared", "-fPIC", *shlex.split(_config.cflags())]
    run(os.environ.get("CXX", "c++"), write("toy.cpp", PLUGIN), "-o", "toy.so", *flags)
    write("toy.mlir", "toy.ping loudly")
    write("toy.opfx", "toy.ping : pure")
    arguments = ("toy.mlir", "--load-dialect-plugin", "toy.so", "-p", "cse")
    assert "toy.ping loudly" in opt(*arguments).out
    assert "toy.ping" not in opt(*arguments, "-e", "toy.opfx").out
    with opfx.ir.Context(), pytest.raises(opfx.MLIRError, match="load the plugin first"):
        opfx.load("toy.opfx")
        opfx.load_dialect_plugin("toy.so")


def test_irdl_is_loaded_before_the_sources(opt, write):
    write("d.mlir", IRDL)
    assert opt("k.mlir", "-e", "k.opfx", "--irdl", "d.mlir", "-p", "cse").out == MERGED
    write("wide.mlir", KERNEL.replace("i32", "i64"))
    assert "wide.mlir:2:8: error: expected 'i32'" in opt("wide.mlir", "--irdl=d.mlir", status=1).err


@pytest.mark.parametrize(
    "data",
    [
        KERNEL.encode("utf-8-sig"),
        KERNEL.encode("utf-16"),
        KERNEL.replace("\n", "\r\n").encode(),
        KERNEL.rstrip().encode(),
        b"// caf\xe9\n" + KERNEL.encode(),
    ],
    ids=["byte-order mark", "UTF-16", "CRLF", "no final newline", "Latin-1"],
)
def test_files_as_people_save_them(opt, write, data):
    write("größe 1.mlir", data)
    assert opt("größe 1.mlir", "-e", "k.opfx", "-p", "cse").out == MERGED


def test_an_empty_file(opt, write):
    write("empty.mlir", "")
    assert opt("empty.mlir", "-p", "cse").out == "module {\n}\n\n"


def test_standard_input_and_bytecode(write):
    source = write("k.opfx", "calc.neg : pure")
    arguments = ("opt", "-", "-e", source, "-p", "cse")
    data = run_opfx(*arguments, "--emit-bytecode", input=KERNEL.encode(), text=False).stdout
    assert data.startswith(b"ML\xefR")
    assert run_opfx(*arguments, input=data, text=False).stdout.decode() == MERGED
    errors = run_opfx(*arguments, input="\n  %a = ", status=1).stderr
    assert errors.startswith("<stdin>:2:") and "\n  %a = \n" in errors


def test_errors_look_like_mlirs(opt, write, mlir_opt):
    write(
        "é.mlir", '\ufeff%a = arith.constant 1 : i32\r\n"é.é"() : () -> () %a = "b.b"() : () -> i1'
    )
    assert opt("é.mlir", "-p", "cse", status=1).err.splitlines()[:3] == [
        "é.mlir:2:22: error: redefinition of SSA value '%a'",
        '"é.é"() : () -> () %a = "b.b"() : () -> i1',
        "                   ^",
    ]
    write("bad.mlir", "func.func @f() -> i32 {\n\treturn\n}\n")
    theirs = run(mlir_opt, "bad.mlir", status=1).stderr
    assert opt("bad.mlir", "-p", "cse", status=1) == ("", theirs)


@pytest.mark.parametrize("sources", [[], ["-e", "k.opfx"]])
@pytest.mark.parametrize("op", ["calc.neg", "calc.other"])
def test_custom_syntax_gets_a_hint(opt, write, sources, op):
    write("custom.mlir", f"%a = {op} 1 : i32")
    errors = opt("custom.mlir", *sources, status=1).err
    assert "--mlir-print-op-generic" in errors and "--load-dialect-plugin" in errors


@pytest.mark.parametrize(
    "script, last",
    [
        (SCRIPT.replace("ANSWER", "1 / 0"), "ZeroDivisionError: division by zero"),
        (SCRIPT.replace("calc.neg", "arith.ad"), "has no op 'arith.ad'"),
        ("import opfx\nopfx.declare('my.a : puer')", "puer"),
        ("open('missing')", "FileNotFoundError"),
        ("def f(:", "SyntaxError"),
    ],
    ids=["in a callback", "in attach", "in declare", "OSError", "syntax"],
)
def test_a_scripts_error_shows_its_traceback_and_none_of_ours(opt, write, script, last):
    write("e.py", script)
    errors = opt("k.mlir", "-e", "e.py", "-p", "cse", status=1).err
    files = [line for line in errors.splitlines() if line.startswith("  File ")]
    assert files and all('"e.py"' in line for line in files) and last in errors


def test_junk_from_a_script_names_the_op(opt, write):
    write("e.py", SCRIPT.replace("ANSWER", "None"))
    errors = opt("k.mlir", "-e", "e.py", "-p", "cse", status=1).err
    assert "k.mlir:2:8: error:" in errors and "got None" in errors and "Traceback" not in errors


@pytest.mark.parametrize(
    "arguments, why",
    [
        (["missing.mlir"], "missing.mlir: No such file"),
        (["."], ".: Is a directory"),
        (["k.opfx"], "k.opfx is not MLIR; give declarations with -e"),
        (["deep.mlir"], "nested more than 1000 deep"),
        (["k.mlir", "-p", "nothing"], "bad pipeline"),
        (["k.mlir", "-e", "missing.opfx"], "missing.opfx"),
        (["k.mlir", "-e", "missing.py"], "missing.py: No such file"),
        (["k.mlir", "-e", "k.mlir"], "k.mlir"),
        (["k.mlir", "-e", "raises.py", "-p", "cse"], "ZeroDivisionError"),
        (["k.mlir", "-e", "exits.py"], "SystemExit: 0"),
        (["k.mlir", "-e", "quits.py", "-p", "cse"], "SystemExit: 0"),
        (["k.mlir", "--irdl", "missing.mlir"], "missing.mlir: No such file"),
        (["k.mlir", "--irdl", "k.mlir"], "k.mlir: error: this is given as IRDL"),
        (["k.mlir", "--load-dialect-plugin", "missing.so"], "cannot load the dialect plugin"),
        (["parts.mlir", "--split-input-file", "-p", "cse"], "parts.mlir:7:1: error"),
    ],
)
def test_a_failure_leaves_the_output_file_as_it_was(opt, write, tmp_path, arguments, why):
    write("deep.mlir", "module {" * 20_000)
    write("raises.py", SCRIPT.replace("ANSWER", "1 / 0"))
    write("quits.py", SCRIPT.replace("ANSWER", "__import__('sys').exit(0)"))
    write("exits.py", "raise SystemExit(0)")
    write("parts.mlir", KERNEL + "// -----\nwrong")
    output, before = write("out.mlir", "precious"), set(os.listdir())
    errors = opt(*arguments, "-o", "out.mlir", status=1).err
    assert why in errors and "opfx/" not in errors.replace(str(tmp_path), "")
    assert output.read_text() == "precious" and set(os.listdir()) == before


@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan reports crashes")
@pytest.mark.parametrize("command", ["opt", "explain"])
@pytest.mark.parametrize(
    "crash, signal",
    [("ctypes.string_at(0)", "SIGSEGV"), ("os.abort()", "SIGABRT")],
    ids=["fault", "abort"],
)
def test_a_crash_is_an_error_that_names_the_input(write, command, crash, signal):
    script = write("e.py", "import ctypes, os\n" + SCRIPT.replace("ANSWER", crash))
    kernel, output = write("k.mlir", KERNEL), write("out.mlir", "precious")
    flags = ["-o", output] if command == "opt" else []
    assert run_opfx(command, kernel, "-e", script, *flags, status=1).stderr == (
        f"opfx: error: {kernel}: MLIR, or code that was loaded with it, crashed on this input "
        f"({signal})\n"
    )
    assert output.read_text() == "precious"


def test_a_verifier_that_may_crash(write):
    text = "func.func @f(%m: memref<2xi8>) { acc.update dataOperands(%m : memref<2xi8>)\n return }"
    errors = run_opfx("opt", write("acc.mlir", text), status=1).stderr
    assert "acc.mlir" in errors or "AddressSanitizer" in errors


def test_the_output_file_is_replaced_through_links_and_keeps_its_mode(opt, tmp_path):
    os.chmod("k.mlir", 0o640)
    os.symlink("k.mlir", "link.mlir")
    assert opt("k.mlir", "-e", "k.opfx", "-p", "cse", "-o", "link.mlir") == ("", "")
    assert (tmp_path / "k.mlir").read_text() == MERGED and os.path.islink("link.mlir")
    assert stat.S_IMODE(os.stat("k.mlir").st_mode) == 0o640
    assert opt("k.mlir", "-p", "cse", "-o", "-").out == MERGED
    for path in ("missing/out.mlir", "missing/", "."):
        assert f"cannot write {path}" in opt("k.mlir", "-p", "cse", "-o", path, status=1).err


def test_a_pipe_as_the_output_file_stays_a_pipe(opt):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    opt("k.mlir", "-e", "k.opfx", "-p", "cse", "-o", "pipe")
    assert os.read(reader, 1000).decode() == MERGED
    os.close(reader)


@pytest.mark.parametrize(("path", "redirect"), [("/dev/stderr", "2>>"), ("/proc/self/fd/1", ">>")])
def test_a_descriptor_as_the_output_file_keeps_what_the_shell_appends_to(write, path, redirect):
    log, kernel = write("log", "before\n"), write("k.mlir", KERNEL)
    command = [sys.executable, "-m", "opfx", "opt", kernel, "-o", path]
    run("sh", "-c", f'"$@" {redirect}"$0"', log, *command)
    assert log.read_text().startswith("before\nmodule {")


def test_an_empty_name_for_the_output_file(opt):
    assert "the name of the output file is empty" in opt("k.mlir", "-o", "", status=1).err


def test_standard_output_may_be_redirected_within_python(opt):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        opt("k.mlir", "-e", "k.opfx")
    assert output.getvalue() == MERGED


def test_stats_stay_out_of_the_ir_if_standard_error_is_closed(write):
    files = write("k.mlir", KERNEL), "-e", write("k.opfx", "calc.neg : pure\n")
    command = [sys.executable, "-m", "opfx", "opt", *files, "--stats"]
    assert run("sh", "-c", '"$@" 2>&-', "sh", *command).stdout == MERGED


@pytest.mark.parametrize("command", [["effects", "--template"], ["graph"]])
def test_a_report_claims_nothing_if_every_part_is_bad(command):
    done = run_opfx(*command, "-", "--split-input-file", input="bad\n// -----\nbad\n", status=1)
    assert (done.stdout, done.stderr.count("error:")) == ("", 2)


def test_an_ignored_interrupt_stays_ignored_while_a_lowering_runs(write):
    kernel, declarations = write("k.mlir", KERNEL), write("k.opfx", "calc.neg : pure\n")
    lowering = write("lower.sh", "cat; kill -INT $PPID")
    command = [sys.executable, "-m", "opfx", "check", kernel, "-e", declarations]
    done = run("sh", "-c", 'trap "" INT; exec "$@"', "sh", *command, "--lowering", f"sh {lowering}")
    assert "against the lowering" in done.stdout


def test_split_input_keeps_line_numbers_and_goes_on_after_an_error(opt, write):
    write("parts.mlir", f"{KERNEL}// -----\r\n// --------\n  wrong\n// -----\n{KERNEL}")
    output, errors = opt("parts.mlir", "--split-input-file", "-e", "k.opfx", "-p", "cse", status=1)
    assert output.split("// -----\n") == [MERGED, "", MERGED]
    assert errors.startswith("parts.mlir:8:3: error") and "\n  wrong\n  ^\n" in errors


def test_stats(opt):
    output, errors = opt("k.mlir", "-e", "k.opfx", "-p", "opfx-cse", "--stats")
    [line] = [line for line in errors.splitlines() if line.startswith("opfx-cse")]
    assert output == MERGED and " ms " in line and ": 1" in line


def test_a_closed_pipe_is_no_error(write):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "opfx", "opt", write("k.mlir", KERNEL), "-p", "cse"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["optimise"],
        ["opt"],
        ["opt", "k.mlir", "--fast"],
        ["opt", "k.mlir", "-e"],
        ["opt", "k.mlir", "other.mlir"],
        ["opt", "k.mlir", "--emit-bytecode", "--split-input-file"],
        ["config"],
    ],
)
def test_bad_usage(arguments, capsys):
    with pytest.raises(SystemExit) as caught:
        main(arguments)
    assert caught.value.code == 2 and "usage: opfx" in capsys.readouterr().err


@pytest.mark.parametrize(
    "line, is_plain",
    [
        ("k.mlir", True),
        ("- -e a.opfx --effects fir -o - --stats", True),
        ("-p cse -p '' --irdl d.mlir k.mlir --mlir-print-op-generic --split-input-file", True),
        ("k.mlir --load-dialect-plugin a.so --pass-pipeline cse --emit-bytecode", True),
        ("k.mlir --gen", False),
        ("k.mlir -efir --irdl=d.mlir", False),
        ("k.mlir -o -1", False),
        ("-- -k.mlir", False),
    ],
)
def test_a_plain_line_means_what_it_does_to_argparse(line, is_plain):
    argv = ["opt", *shlex.split(line)]
    ours, theirs = vars(cli._parse(argv)), vars(cli._parse_with_argparse(argv))
    assert ("parser" not in ours) == is_plain
    assert ours | {"parser": None} == theirs | {"parser": None}


def run_script(*arguments, **options):
    """As the installed command does, with only the modules that Python itself needs."""
    code = "import sys; from opfx.cli import _script; sys.exit(_script())"
    return run(sys.executable, "-X", "importtime", "-c", code, *arguments, **options)


@pytest.mark.skipif(_config.HOST_BINDINGS, reason="upstream's bindings import much more")
def test_opt_imports_no_slow_module(write):
    result = run_script("opt", write("k.mlir", KERNEL), "-e", write("k.opfx", "calc.neg : pure"))
    assert result.stdout == MERGED
    imported = [line.rpartition("|")[2].strip() for line in result.stderr.splitlines()]
    others = {name for name in imported[imported.index("site") + 1 :] if name[:4] != "opfx"}
    assert others <= {"__future__", "errno", "gc", "io", "linecache"}  # The last is for -c.


def test_a_script_gets_an_orderly_exit(write, tmp_path):
    log = tmp_path / "log"
    script = write("e.py", f"import sys\nsys.log = open({str(log)!r}, 'w')\nsys.log.write('kept')")
    run_script("opt", write("k.mlir", KERNEL), "-e", script)
    assert log.read_text() == "kept"


def test_version_and_config(capfd):
    assert run_opfx("--version").stdout.startswith(f"opfx {opfx.__version__} ")
    assert main(["config", "--cflags", "--libs"]) == 0
    assert capfd.readouterr().out == f"{_config.cflags()} {_config.libs()}\n"
    assert main(["config", "--cmake-dir", "--async-runtime"]) == 0
    assert capfd.readouterr().out.splitlines() == [_config.cmake_dir(), _config.async_runtime()]
