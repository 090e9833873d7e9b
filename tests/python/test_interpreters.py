"""The extension in subinterpreters, imported twice, and whichever Python's headers built it."""

import sys

import pytest
from helpers import find_op, run_python
from opfx import ir

USE = """
from opfx import ir
with ir.Context():
    assert "module" in str(ir.Module.parse(""))
"""
REFUSED = """
try:
    import opfx.ir
except ImportError as error:
    print(error, flush=True)
"""


@pytest.mark.parametrize("main_first", [False, True])
def test_a_subinterpreter_is_refused_and_harms_nothing(main_first):
    module, sharing_the_gil = (
        ("_interpreters", "'legacy'")
        if sys.version_info >= (3, 13)
        else ("_xxsubinterpreters", "isolated=False")
    )
    pytest.importorskip(module)
    output = run_python(f"""
        import {module} as interpreters
        exec({USE if main_first else ""!r})
        other = interpreters.create({sharing_the_gil})
        interpreters.run_string(other, {REFUSED!r})
        interpreters.destroy(other)
        exec({USE!r})
    """).stdout
    assert "opfx works only in the main interpreter" in output


def test_a_second_import_has_the_same_classes():
    run_python(f"""
        import sys
        from opfx import ir
        first = ir.Context()
        for name in [name for name in sys.modules if name.startswith("opfx")]:
            del sys.modules[name]
        exec({USE!r})
        assert isinstance(first, ir.Context)
    """)


@pytest.mark.parametrize("constant", [None, True, False, NotImplemented])
def test_returning_a_constant_keeps_its_count(context, constant):
    op = find_op(ir.Module.parse('"my.op"() : () -> ()'), "builtin.module")

    def returned():
        context.enable_multithreading(False)
        return op.parent, op.__eq__(op), op.__ne__(op), op.__lt__(op)

    assert returned() == (None, True, False, NotImplemented)
    before = sys.getrefcount(constant)
    for _ in range(200):
        returned()
    assert abs(sys.getrefcount(constant) - before) < 100
