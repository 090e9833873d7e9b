"""opfx on the objects of upstream's Python bindings."""

import gc
import sys
import weakref

import opfx
import pytest
from helpers import ROOT, provide, run
from opfx import _config

if not _config.HOST_BINDINGS:
    pytest.skip("needs a build against upstream's bindings", allow_module_level=True)

from mlir import ir
from mlir.passmanager import PassManager

TEXT = "".join(
    f"""func.func @f{i}(%m: memref<i32>) -> (i32, i32) {{
      %a = "my.read"(%m) : (memref<i32>) -> i32
      %b = "my.read"(%m) : (memref<i32>) -> i32
      return %a, %b : i32, i32
    }}"""
    for i in range(50)
)


def read(op):
    return [opfx.ir.MemoryEffectInstance(opfx.ir.MemoryEffect.Read, op.op_operands[0])]


def attach(function=read, **options):
    provide(opfx.ir.MemoryEffectsOpInterface, "my.read", function, **options)


def reads(module):
    return str(module).count("my.read")


def first_ops(module):
    return list(module.body.operations[0].regions[0].blocks[0].operations)


def test_the_example():
    output = run(sys.executable, ROOT / "examples" / "upstream_bindings.py").stdout
    before, after = output.split("// After")
    assert (before.count("call @"), before.count("memref.load")) == (2, 1)
    assert (after.count("call @"), after.count("memref.load")) == (1, 0)


@pytest.mark.parametrize("describe", [attach, lambda: opfx.declare("my.read(m) : read m")])
@pytest.mark.parametrize("pipeline", ["cse", "opfx-cse"])
def test_the_hosts_pass_manager_obeys(describe, pipeline):
    with ir.Context():
        describe()
        gc.collect()
        module = ir.Module.parse(TEXT)
        PassManager.parse(f"builtin.module(func.func({pipeline}))").run(module.operation)
        assert reads(module) == 50


def test_ops_that_opfx_erases_raise():
    context = ir.Context()
    attach(context=context)
    module = ir.Module.parse(TEXT, context)
    _, erased, _ = first_ops(module)
    opfx.optimize(module.body.operations[0])
    assert reads(module) == 99
    with pytest.raises(RuntimeError, match="invalidated"):
        str(erased)
    with pytest.raises(RuntimeError, match="invalidated"):
        opfx.ir.MemoryEffectsOpInterface(erased)
    opfx.optimize(module)
    assert reads(module) == 50 and len(first_ops(module)) == 2


def test_answers_about_the_hosts_ops_hold_the_hosts_values():
    with ir.Context():
        attach()
        module = ir.Module.parse(TEXT)
        op = first_ops(module)[0]
        [effect] = opfx.ir.MemoryEffectsOpInterface(op).get_effects()
        assert isinstance(effect.value, ir.Value) and effect.value == op.operands[0]
        symbol = opfx.ir.MemoryEffectInstance(effect.effect, ir.FlatSymbolRefAttr.get("g"))
        assert symbol.symbol_ref.value == "g"
        with pytest.raises(TypeError, match="expected an Operation or a Module, got Context"):
            opfx.optimize(op.context)


def test_an_exception_under_the_hosts_pass_manager_is_shown_once(monkeypatch):
    shown = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: shown.append(event.exc_type))
    with ir.Context():
        attach(lambda op: 1 / 0)
        module = ir.Module.parse(TEXT)
        PassManager.parse("builtin.module(cse)").run(module.operation)
        assert reads(module) == 100 and shown == [ZeroDivisionError]
        with pytest.raises(ZeroDivisionError):
            opfx.optimize(module)


def test_a_provider_is_collected_with_the_hosts_context():
    class Model:
        get_effects = staticmethod(read)

    model = Model()
    model.get_effects = lambda op, model=model: read(op)
    model.context = ir.Context()
    opfx.ir.MemoryEffectsOpInterface.attach("my.read", target=model, context=model.context)
    gone = weakref.ref(model)
    del model
    gc.collect()
    assert not gone()


def test_the_host_takes_our_objects():
    with opfx.ir.Context() as context:
        attach()
        ours = opfx.ir.Module.parse(TEXT)
        opfx.passmanager.PassManager.parse("builtin.module(func.func(cse))").run(ours)
        second = opfx.ir.Module.parse(TEXT)
    theirs = ir.Module._CAPICreate(second._CAPIPtr)
    assert theirs.context is ir.Context._CAPICreate(context._CAPIPtr)
    assert str(ir.Operation._CAPICreate(ours.operation._CAPIPtr)) == str(ours)
    del context, ours, second
    gc.collect()
    PassManager.parse("builtin.module(func.func(cse))", theirs.context).run(theirs.operation)
    assert reads(theirs) == 50
