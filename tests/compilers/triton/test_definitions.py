"""The bundled description against the headers in Triton's wheel."""

from pathlib import Path

import pytest
import triton
from helpers import described_ops
from upstream import generated_ops


@pytest.mark.parametrize("dialect", ["Triton", "TritonGPU"])
def test_every_op_has_a_line(dialect):
    header = Path(triton.__file__).parent / f"include/triton/Dialect/{dialect}/IR/Ops.h.inc"
    assert set() < set(generated_ops(header)) <= described_ops("triton")
