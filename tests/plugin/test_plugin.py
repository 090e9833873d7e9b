"""The plugin, in stock mlir-opt."""

import functools

import cases
import helpers
import pytest
from opfx import _config

TWO_CALLS = """
func.func @f(%x: i32) -> (i32, i32) {
  %a = "my.op"(%x) : (i32) -> i32
  %b = "my.op"(%x) : (i32) -> i32
  return %a, %b : i32, i32
}
"""

LIBRARY = """
#include <mlir-c/Opfx/Declare.h>
MlirLogicalResult NAME(MlirContext context) {
  return opfxDeclare(context, mlirStringRefCreateFromCString("my.op : CLAUSE"),
                     mlirStringRefCreateFromCString("built in"));
}
"""

FAILING_CALLBACK = """
#include <mlir-c/Opfx/Query.h>
#include <mlir-c/Opfx/Registry.h>
static void fail(MlirOperation op, MlirMemoryEffectInstancesCallback report, void *a, void *b) {
  opfxAnswerFail(mlirStringRefCreateFromCString("no idea"));
}
MlirLogicalResult opfxInit(MlirContext context) {
  MlirMemoryEffectsOpInterfaceCallbacks callbacks = {.getEffects = fail};
  return opfxMemoryEffectsAttach(context, mlirStringRefCreateFromCString("my.op"), callbacks, NULL);
}
"""


@functools.cache
def mlir_opt_with_plugin():
    try:
        plugin = _config.plugin()
    except RuntimeError as error:
        pytest.skip(str(error))
    return [helpers.mlir_tool("mlir-opt"), f"--load-pass-plugin={plugin}"]


def command(pipeline):
    return [
        *mlir_opt_with_plugin(),
        "--allow-unregistered-dialect",
        "--mlir-print-op-generic",
        f"--pass-pipeline=builtin.module({pipeline})",
    ]


@pytest.fixture
def opt(tmp_path):
    """Gives the IR, or the errors if `status` is 1."""

    def run(pipeline, *options, ir=TWO_CALLS, status=0):
        done = helpers.run(*command(pipeline), *options, input=ir, cwd=tmp_path, status=status)
        assert not (done.stdout.strip() if status else done.stderr)
        return done.stderr if status else done.stdout

    mlir_opt_with_plugin()
    (tmp_path / "pure.opfx").write_text("my.op(x) -> r : pure")
    return run


def build_library(path, name="opfxInit", clause="pure"):
    source = path.with_suffix(".c")
    source.write_text(LIBRARY.replace("NAME", name).replace("CLAUSE", clause))
    helpers.compile_c(source, path, "-shared", "-fPIC")


def test_stock_passes():
    def tool(passes):
        attach = f"opfx-attach{{file={cases.DECLARATIONS}}}"
        return [*command(f"{attach},{passes}"), "--split-input-file"]

    assert cases.run(cases.load("stock-passes.mlir"), tool) == []


def test_the_cases_need_the_declarations():
    def tool(passes):
        return [*command(passes), "--split-input-file"]

    assert cases.run(cases.load("stock-passes.mlir")[:1], tool) != []


@pytest.mark.parametrize(
    ("pipeline", "left"),
    [
        ("opfx-attach{file=pure.opfx,writes.opfx},cse", 2),
        ("opfx-attach{file=writes.opfx,pure.opfx},cse", 1),
        ("opfx-attach{file=writes.opfx},opfx-attach{file=pure.opfx},cse", 1),
        ("func.func(opfx-attach{file=pure.opfx},cse)", 1),
        ("opfx-attach{file=pure.opfx},opfx-optimize", 1),
    ],
)
def test_the_last_source_counts(opt, tmp_path, pipeline, left):
    (tmp_path / "writes.opfx").write_text("my.op : write")
    assert cases.count(opt(pipeline), "my.op") == left


def test_a_path_with_spaces_and_accents(opt, tmp_path):
    (tmp_path / "pure.opfx").rename(tmp_path / "déjà vu.opfx")
    assert cases.count(opt('opfx-attach{file="déjà vu.opfx"},cse'), "my.op") == 1


def test_irdl(opt, tmp_path):
    named = helpers.MLIR_MAJOR >= 20
    operands, results = ("x: %t", "r: %t") if named else ("%t", "%t")
    (tmp_path / "my.irdl").write_text(
        f"""irdl.dialect @my {{ irdl.operation @op {{
          %t = irdl.is i32
          irdl.operands({operands})
          irdl.results({results})
        }} }}"""
    )
    options = ["--irdl-file=my.irdl", "--split-input-file"]
    twice = TWO_CALLS + cases.SEPARATOR + TWO_CALLS
    assert cases.count(opt("opfx-attach{file=pure.opfx},cse", *options, ir=twice), "my.op") == 2
    (tmp_path / "typo.opfx").write_text("my.opp : pure")
    assert "did you mean 'my.op'?" in opt("opfx-attach{file=typo.opfx}", *options, status=1)


def test_verifying_can_wait_for_the_descriptions(opt, tmp_path):
    flag = "--mlir-very-unsafe-disable-verifier-on-parsing"
    if flag not in helpers.run(helpers.mlir_tool("mlir-opt"), "--help-hidden").stdout:
        pytest.skip("this mlir-opt always verifies its input")
    (tmp_path / "my.opfx").write_text("my.func : function\nmy.return : pure, exits function")
    text = """func.func private @g()
      "my.func"() <{sym_name = "f"}> ({ func.call @g() : () -> ()
        "my.return"() : () -> () }) : () -> ()"""
    attach = "opfx-attach{file=my.opfx}"
    assert "valid function" in opt(attach, ir=text, status=1)
    assert cases.count(opt(attach, flag, ir=text), "func.call") == 1
    assert "valid function" in opt(attach, flag, ir=text.replace("call @g", "call @h"), status=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_mistake_is_shown_once(opt, tmp_path, encoding):
    (tmp_path / "bad.opfx").write_bytes("# é\r\nmy.op : puer\r\n".encode(encoding))
    assert opt("opfx-attach{file=bad.opfx},cse", status=1) == (
        "bad.opfx:2:9: error: unknown clause 'puer'\n"
        "my.op : puer\n"
        "        ^~~~\n"
        "hint: did you mean 'pure'?\n"
        "<unknown>:0: error: opfx-attach could not load its sources\n"
    )


def test_the_ir_is_verified_against_signatures(opt, tmp_path):
    (tmp_path / "two.opfx").write_text("my.op(a, b) : pure")
    error = opt("opfx-attach{file=two.opfx},cse", status=1)
    assert "<stdin>:3:8: error: 'my.op' has 1 operand" in error
    assert "two.opfx:1: my.op(a, b) : pure" in error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "needs a file"),
        ("{file=absent.opfx}", "cannot load 'absent.opfx': No such file"),
        ("{file=.}", "Is a directory"),
        ("{file=effects.py}", "Python script"),
        ("{file=huge.opfx}", "larger than 64 MiB"),
    ],
)
def test_a_bad_source_fails(opt, tmp_path, options, message):
    (tmp_path / "effects.py").write_text("import opfx")
    with (tmp_path / "huge.opfx").open("wb") as huge:
        huge.truncate((64 << 20) + 1)
    assert message in opt(f"opfx-attach{options},cse", status=1)


def test_a_bad_source_fails_under_verify_diagnostics(opt, tmp_path):
    (tmp_path / "bad.opfx").write_text("my.op : puer")
    assert "'puer'" in opt("opfx-attach{file=bad.opfx},cse", "--verify-diagnostics", status=1)


@pytest.mark.parametrize("passes", ["cse", "func.func(canonicalize)", "inline", "opfx-dce"])
def test_a_failing_callback_fails_the_pass(opt, tmp_path, passes):
    (tmp_path / "failing.c").write_text(FAILING_CALLBACK)
    helpers.compile_c(tmp_path / "failing.c", tmp_path / "failing.so", "-shared", "-fPIC")
    ir = "".join(TWO_CALLS.replace("@f", f"@f{i}") for i in range(8))
    error = opt(f"opfx-attach{{file=failing.so}},{passes}", "-o", "out.mlir", ir=ir, status=1)
    assert "provider of 'my.op' failed: no idea" in error
    assert not (tmp_path / "out.mlir").exists()


def test_a_branch_survives_passes_that_run_before_verification(opt, tmp_path):
    (tmp_path / "branch.opfx").write_text("my.br : pure")
    ir = 'func.func @f() { "my.br"()[^next] : () -> () ^next: return }'
    error = opt("canonicalize,opfx-attach{file=branch.opfx}", ir=ir, status=1)
    assert "add the clause `terminator`" in error


def test_shared_libraries(opt, tmp_path):
    build_library(tmp_path / "good")
    assert cases.count(opt("opfx-attach{file=good},cse"), "my.op") == 1

    (tmp_path / "short.so").write_bytes((tmp_path / "good").read_bytes()[:2000])
    assert "cut short" in opt("opfx-attach{file=short.so}", status=1)
    build_library(tmp_path / "other.so", name="other")
    assert "opfxInit(MlirContext)" in opt("opfx-attach{file=other.so}", status=1)
    build_library(tmp_path / "failing.so", clause="puer")
    error = opt("opfx-attach{file=failing.so}", status=1)
    assert "built in:1:9: error: unknown clause" in error
    assert "its opfxInit failed" in error
