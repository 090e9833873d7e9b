"""MLIR's dialects can say nothing to the passes that a user's dialect cannot."""

import re
from pathlib import Path

import cases
import opfx
import pytest
from helpers import run_passes
from opfx import ir
from test_passes import FILES, supported

ROOT = Path(__file__).resolve().parents[2]
BUILT_IN = sorted((ROOT / "dialects/upstream").glob("*.opfx"))
RENAMED = "scf|memref|func|gpu"

# The cases that cannot be renamed, by a part of their text, and why.
NOT_RENAMED = {
    "tensor.parallel_insert_slice": "its verifier wants a parent with a C++ interface of scf's",
    "spirv.SpecConstantOperation": "its verifier wants to be in a function of a C++ dialect",
}


def renamed_ir(generic_ir):
    """Only the names of ops change, since types and attributes are data."""
    return re.sub(rf'"({RENAMED})\.(?=[\w.]+"\()', r'"x\1.', generic_ir)


def renamed_description(path):
    """A pattern becomes the ops that it stands for in the cases, as a user would list them."""
    text = "".join(case.text for name in FILES for case in supported(name))
    used = sorted(set(re.findall(rf"\b{path.stem}\.[\w.]+", text)))
    lines = path.read_text().splitlines()
    named = {match[0] for line in lines if (match := re.match(r"\w+\.[\w.]+", line))}
    owners, listed = {}, []
    for line in lines:
        if pattern := re.match(r'"([\w.]+)\*"', line):
            listed += [
                name + line[pattern.end() :]
                for name in used
                if name.startswith(pattern[1]) and name not in named
                if owners.setdefault(name, pattern[1]) == pattern[1]
            ]
        elif not line.startswith(("type", "space")):
            listed.append(line)
    text = "\n".join(listed).replace(f"dialect {path.stem}", f"dialect x{path.stem}")
    return re.sub(rf"(?<![\w.#])({RENAMED})\.", r"x\1.", text)


def optimized(text, passes, descriptions=()):
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        opfx.load(cases.DECLARATIONS)
        opfx.load(cases.DIRECTORY / "more.opfx")
        for description in descriptions:
            opfx.declare(description)
        module = ir.Module.parse(text)
        if passes:
            run_passes(module, passes)
        return module.operation.get_asm(print_generic_op_form=True, use_local_scope=True)


@pytest.mark.parametrize("name", FILES)
def test_renamed_dialects_give_the_same_results(name):
    descriptions = [renamed_description(p) for p in BUILT_IN if re.fullmatch(RENAMED, p.stem)]
    differing, compared = [], 0
    for case in supported(name):
        if any(part in case.text for part in NOT_RENAMED):
            continue
        compared += 1
        expected = renamed_ir(optimized(case.text, case.passes))
        passes = re.sub(rf"\b({RENAMED})\.", r"x\1.", case.passes)
        try:
            if optimized(renamed_ir(optimized(case.text, "")), passes, descriptions) != expected:
                differing.append(case.name)
        except ir.MLIRError as error:
            differing.append(f"{case.name}: {error.error_diagnostics[0].message}")
    assert compared and not differing, "\n".join(differing)


@pytest.mark.parametrize("path", BUILT_IN, ids=lambda path: path.stem)
def test_a_built_in_description_is_one_that_a_user_could_write(context, path):
    text = path.read_text()
    opfx.declare(text if f"dialect {path.stem}" in text else f"dialect {path.stem}\n{text}")
    assert all(
        line.lstrip('"').startswith((f"{path.stem}.", "#", "dialect ", "type ", "space ", "state "))
        for line in text.splitlines()
        if line
    )
