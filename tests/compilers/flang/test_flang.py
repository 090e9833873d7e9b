"""Fortran programs go through opfx as FIR, with their locations, and print the same."""

import pytest
from compiling import DEBUG, HERE, emit, execute
from helpers import run

each_program = pytest.mark.parametrize(
    "program", sorted(HERE.glob("programs/*.f90")), ids=lambda path: path.stem
)


def as_flang_reads(fir):
    return run("fir-opt", "--mlir-print-op-generic", DEBUG, input=fir).stdout


@each_program
@pytest.mark.parametrize(
    "form, flags", [("fir", [DEBUG]), ("hlfir", [DEBUG, "--mlir-print-local-scope"])]
)
def test_it_comes_back_whole(opt, tmp_path, program, form, flags):
    fir = emit(program, tmp_path, *flags, form=form)
    assert as_flang_reads(opt(fir, "-p", "", *flags)) == as_flang_reads(fir)


@each_program
def test_an_optimised_program_prints_the_same(opt, tmp_path, program):
    before = emit(program, tmp_path, DEBUG)
    after = opt(before, "-e", "fir", DEBUG)
    assert after.count('"fir.') < before.count('"fir.')
    assert f'loc("{program}":' in after and after.count("loc(unknown)") <= before.count(
        "loc(unknown)"
    )
    assert execute(after, tmp_path) == execute(before, tmp_path) != ""
