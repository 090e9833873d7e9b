"""The bundled description of FIR, held against Flang's own lowering and its own models."""

import functools
import re

import opfx
import pytest
from compiling import HERE, emit
from helpers import ROOT, run
from opfx import _config, ir, reports

LOWERING = "fir-opt --character-conversion --cfg-conversion --cg-rewrite --fir-to-llvm-ir"
DESCRIPTION = (ROOT / "dialects/fir.opfx").read_text()
C_LIBRARY = """
llvm.call(...) -> p when .callee = @malloc : allocate p
llvm.call(p) when .callee = @free          : free p
llvm.call                                  : call .callee, override
"""
EFFECT = r"\b(?:(?:read|write|free|load|store) [^,]*|allocate (?!fir\.markers)\w+)"


@functools.cache
def run_lowering(module):
    return run(*LOWERING.split(), "--mlir-print-op-generic", input=module, status=None)


def lower(module):
    done = run_lowering(module)
    if done.returncode:
        raise ValueError(done.stderr)
    return done.stdout


def check(fir, description):
    """Each remark, with the number of ops that it stands for."""
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        opfx.declare(description + C_LIBRARY)
        return reports._check(ir.Module.parse(fir), lower)


def line_of(remark):
    return remark.notes[-1].place.line


@pytest.fixture(scope="module")
def fir(tmp_path_factory):
    return emit(HERE / "lowered.f90", tmp_path_factory.mktemp("lowered"))


@pytest.fixture(scope="module")
def records(fir):
    return check(fir, DESCRIPTION)


def test_nothing_is_found_and_the_share_that_is_checked_is_in_the_manual(records):
    assert {remark.name for remark, _ in records} == {"checked", "not-checked"}
    checked = sum(ops for remark, ops in records if remark.name == "checked")
    stated = re.search(r"(\d+)% of the described ops", (ROOT / "docs/reports.md").read_text())
    assert 100 * checked / sum(ops for _, ops in records) == pytest.approx(int(stated[1]), abs=3)


def without(line, clause):
    head, clauses = line.rsplit(" : ", 1)
    rest = [part for part in clauses.split(", ") if part != clause and "ignore" not in part]
    if not re.search(EFFECT, ", ".join(rest)):
        rest = ["none", *rest]
    return f"{head} : {', '.join(rest)}"


@pytest.mark.parametrize("nth", [0, 1])
def test_removing_an_effect_from_a_checked_line_is_reported(fir, records, nth):
    """Lines do not bear on each other, so each loses its first effect at once, or its second."""
    lines, changed = DESCRIPTION.split("\n"), set()
    for number in {line_of(remark) for remark, _ in records if remark.name == "checked"}:
        effects = re.findall(EFFECT, lines[number - 1].rsplit(" : ", 1)[1])
        if len(effects) > nth:
            lines[number - 1] = without(lines[number - 1], effects[nth])
            changed.add(number)
    findings = check(fir, "\n".join(lines))
    reported = {line_of(found) for found, _ in findings if found.name == "undeclared-effect"}
    assert [lines[number - 1] for number in changed ^ reported] == []
    assert len(changed) >= (7, 1)[nth]


def test_it_claims_no_less_than_flangs_own_models(tmp_path, fir):
    def findings(description, status):
        (tmp_path / "fir.opfx").write_text(description)
        passes = f"builtin.module(opfx-attach{{file={tmp_path / 'fir.opfx'}}},opfx-check)"
        plugin = f"--load-pass-plugin={_config.plugin()}"
        return run("fir-opt", plugin, f"--pass-pipeline={passes}", input=fir, status=status).stderr

    assert findings(DESCRIPTION, 0) == ""
    wrong = DESCRIPTION.replace("read src, write dst", "write dst")
    assert re.search(r"error: 'fir.char_convert' reads .*\[less-than-native\]", findings(wrong, 1))
