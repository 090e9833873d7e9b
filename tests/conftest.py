"""Fixtures for all of the Python tests. Plain functions are in common/helpers.py."""

import helpers
import pytest
from opfx import ir


@pytest.fixture
def context():
    """A current context that accepts unknown dialects."""
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        yield context


@pytest.fixture
def write(tmp_path):
    """write(name, text or bytes) makes a scratch file and returns its path."""

    def write(name, contents):
        path = tmp_path / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    return write


@pytest.fixture(scope="session")
def mlir_opt():
    return helpers.mlir_tool("mlir-opt")


@pytest.fixture(scope="session")
def mlir_runner():
    return helpers.mlir_tool("mlir-runner", "mlir-cpu-runner")
