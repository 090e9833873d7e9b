"""opfx's passes on the cases in tests/cases: what they must do, and must not."""

import re

import cases
import pytest
from opfx import _config

FILES = sorted(path.name for path in cases.DIRECTORY.glob("memory-*.mlir"))


def supported(name):
    """The cases of a file but those whose `// since: N` is after this MLIR."""
    major = int(re.match(r"\d+", str(_config.MLIR_VERSION))[0])
    return [c for c in cases.load(name) if all(int(v) <= major for v in c.comments("since"))]


@pytest.mark.parametrize("name", FILES)
def test_cases(name):
    assert cases.run(supported(name)) == []
