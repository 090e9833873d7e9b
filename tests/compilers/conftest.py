"""Tests on what real compilers print. Each folder is run in an environment of its own."""

import pytest
from helpers import run_opfx

pytest.register_assert_rewrite("hosting")


@pytest.fixture(scope="session")
def opt():
    """opt(text, *flags) is the generic form that `opfx opt` makes of it, without a warning."""

    def opt(text, *flags):
        result = run_opfx("opt", "-", "--mlir-print-op-generic", *flags, input=text)
        assert not result.stderr
        return result.stdout

    return opt
