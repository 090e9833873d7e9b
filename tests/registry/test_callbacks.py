"""Callbacks that fail or misbehave, on one thread and on many. Nothing may crash or hang."""

import os
import threading
import traceback

import opfx
import pytest
from helpers import count_ops, find_op, provide, run_passes, run_python
from opfx import ir
from opfx.ir import MemoryEffect, MemoryEffectInstance
from opfx.passmanager import PassManager

FUNCTION = """func.func @f{}(%m: memref<4xi32>) -> (i32, i32) {{
  %v = "my.view"(%m) : (memref<4xi32>) -> memref<4xi32>
  %a = "my.read"(%v) : (memref<4xi32>) -> i32
  %b = "my.read"(%v) : (memref<4xi32>) -> i32
  return %a, %b : i32, i32
}}
"""

needs_workers = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")


def functions(count):
    return "".join(FUNCTION.format(i) for i in range(count))


def read(op):
    return [MemoryEffectInstance(MemoryEffect.Read, op.op_operands[0])]


def attach(function):
    provide(ir.MemoryEffectsOpInterface, "my.read", function)


def cse(count=1):
    return run_passes(ir.Module.parse(functions(count)), "func.func(cse)")


@pytest.fixture(params=[1, 40], ids=["one thread", "workers"])
def fails(context, request):
    """fails(callback, error, why) checks that cse raises and has changed nothing."""

    def fails(callback, error, why):
        attach(callback)
        module = ir.Module.parse(functions(request.param))
        with pytest.raises(error, match=why) as caught:
            run_passes(module, "func.func(cse)")
        assert module.operation.verify() and count_ops(module, "my.read") == 2 * request.param
        attach(read)
        assert count_ops(run_passes(module, "func.func(cse)"), "my.read") == request.param
        return caught.value

    return fails


@needs_workers
def test_400_functions_on_workers_that_keep_their_state(context):
    local, threads, fresh = threading.local(), set(), []

    def get_effects(op):
        threads.add(threading.get_ident())
        if not hasattr(local, "seen"):
            local.seen = fresh.append(1)
        assert ir.Context.current is context
        return read(op)

    attach(get_effects)
    assert count_ops(cse(400), "my.read") == 400
    assert threads - {threading.get_ident()} and len(fresh) == len(threads)


def test_callbacks_under_parse_verify_and_print(context):
    calls = []
    provide(ir.MemoryEffectsOpInterface, "my.mix", lambda op: calls.append(1) or [])
    # This op's verifier asks whether the ops in its region have effects.
    text = """func.func @f{}(%m: memref<4xi32>, %i: index) {{
      %r = memref.generic_atomic_rmw %m[%i] : memref<4xi32> {{
      ^bb0(%old: i32):
        %new = "my.mix"(%old) : (i32) -> i32
        memref.atomic_yield %new : i32
      }}
      return
    }}"""
    module = ir.Module.parse("".join(text.format(i) for i in range(400)))
    steps = (module.operation.verify, module.operation.get_asm)
    for step in (None, *steps):
        assert step is None or step()
        assert len(calls) >= 400
        calls.clear()
    provide(ir.MemoryEffectsOpInterface, "my.mix", lambda op: 1 / 0)
    for step in (*steps, lambda: ir.Module.parse(text.format(0))):
        with pytest.raises(ZeroDivisionError):
            step()


@pytest.mark.parametrize("junk", [None, "", "read", b"", {}, 0, False, ["read"], [None]], ids=repr)
def test_junk_is_no_answer(fails, junk):
    fails(lambda op: junk, TypeError, "expected .*MemoryEffectInstance")


def test_one_instance_is_no_iterable(fails):
    fails(lambda op: read(op)[0], TypeError, "an iterable of")


def test_an_effect_on_another_ops_operand(fails):
    fails(lambda op: read(op.operands[0].owner), ir.MLIRError, r"-:3:8: .*another op's operand")


def test_an_attribute_of_another_context(fails):
    symbol = ir.FlatSymbolRefAttr.get("g", ir.Context())
    effects = [MemoryEffectInstance(MemoryEffect.Read, symbol)]
    fails(lambda op: effects, ValueError, "another context")


@pytest.mark.parametrize("junk", [None, True, 1, 7, "Speculatable"])
def test_junk_is_no_speculatability(context, junk):
    provide(ir.ConditionallySpeculatable, "my.read", lambda op: junk)
    op = find_op(ir.Module.parse(functions(1)), "my.read")
    with pytest.raises(TypeError, match="return a Speculatability"):
        ir.ConditionallySpeculatable(op).getSpeculatability()


def test_the_first_exception_is_raised_and_ends_the_asking(fails):
    raised = []

    def get_effects(op):
        raised.append(LookupError("no idea"))
        yield from read(op)
        raise raised[-1]

    error = fails(get_effects, LookupError, "no idea")
    assert error in raised and len(raised) <= os.cpu_count()
    assert traceback.extract_tb(error.__traceback__)[-1].name == "get_effects"
    assert '"my.read"(%v)' in error.__notes__[0]


@pytest.mark.parametrize("error", [KeyboardInterrupt, SystemExit, StopIteration, MemoryError])
def test_any_exception_comes_through(fails, error):
    def get_effects(op):
        raise error("stop")

    fails(get_effects, error, "stop")


@pytest.mark.parametrize(
    "change",
    [
        lambda: attach(read),
        lambda: ir.MemoryEffectsOpInterface.detach("my.read"),
        lambda: opfx.declare("my.other : pure"),
        lambda: opfx.set_traits("my.other", "graph"),
        lambda: ir.Context.current.enable_multithreading(False),
    ],
)
def test_a_callback_cannot_change_the_context(fails, change):
    fails(lambda op: change(), ir.MLIRError, "from a provider's callback")


def test_a_callback_cannot_run_passes(fails):
    other = ir.Module.parse("")
    fails(lambda op: opfx.optimize(op.parent), ir.MLIRError, "Cannot run passes")
    fails(lambda op: run_passes(other, "cse"), ir.MLIRError, "Cannot run passes")


def test_a_callback_that_queries_its_own_op(fails):
    def get_effects(op):
        return ir.MemoryEffectsOpInterface(op).get_effects()

    fails(get_effects, ir.MLIRError, "asked about the op that it was answering for")


def test_a_callback_may_query_print_and_verify_other_ops(context):
    opfx.declare("my.view : pure")

    def get_effects(op):
        assert ir.MemoryEffectsOpInterface(op.operands[0].owner).get_effects() == []
        assert '"my.read"(%0)' in str(op) and op.parent.verify()
        assert op.result.type == ir.Type.parse("i32")
        return read(op)

    attach(get_effects)
    assert count_ops(cse(40), "my.read") == 40


@needs_workers
def test_a_callback_cannot_look_where_other_threads_write(context):
    def neighbours(op):
        return [f for f in op.parent.parent.regions[0].blocks[0] if f != op.parent]

    attach(lambda op: [f.attributes["sym_name"].value for f in neighbours(op)] and read(op))
    assert count_ops(cse(8), "my.read") == 8
    for look in (lambda op: neighbours(op)[0].regions[0].blocks, lambda op: str(op.parent.parent)):
        attach(lambda op, look=look: look(op) and read(op))
        context.enable_multithreading(True)
        with pytest.raises(RuntimeError, match="other threads are running passes"):
            cse(8)
        context.enable_multithreading(False)
        assert count_ops(cse(8), "my.read") == 8


def test_views_end_with_their_callback(context):
    kept = []
    attach(lambda op: kept.append((op, op.operands[0], read(op), op.result.type)) or read(op))
    cse()
    op, value, effects, kind = kept[0]
    assert str(kind) == "i32"
    for look in (lambda: op.name, lambda: str(op), lambda: value.owner, lambda: op.context):
        with pytest.raises(RuntimeError, match="kept past the callback"):
            look()
    attach(lambda op: effects)
    with pytest.raises(RuntimeError, match="kept past the callback"):
        cse()


def test_a_module_is_closed_while_passes_run_on_it(context):
    module = ir.Module.parse(functions(1))
    attach(lambda op: module.body)
    with pytest.raises(RuntimeError, match="passes are running on this module"):
        run_passes(module, "cse")


def test_another_thread_cannot_attach_during_a_run(context):
    inside, proceed = threading.Event(), threading.Event()
    attach(lambda op: (inside.set(), proceed.wait(30), read(op))[-1])
    module = ir.Module.parse(functions(1))
    passes = PassManager.parse("builtin.module(cse)")
    runner = threading.Thread(target=passes.run, args=[module])
    runner.start()
    try:
        assert inside.wait(30)
        with pytest.raises(ir.MLIRError, match="while a run is in progress"):
            opfx.declare("my.other : pure")
        with pytest.raises(ir.MLIRError, match="is running"):
            passes.add("cse")
    finally:
        proceed.set()
        runner.join()
    assert count_ops(module, "my.read") == 1


PRELUDE = f"""
import os, signal, sys, threading
from opfx import ir
from opfx.passmanager import PassManager
def run(callback, count):
    type("E", (ir.MemoryEffectsOpInterface,), dict(get_effects=callback)).attach("my.read")
    module = ir.Module.parse("".join({FUNCTION!r}.format(i) for i in range(count)))
    PassManager.parse("builtin.module(func.func(cse))").run(module)
    return module
context = ir.Context().__enter__()
"""


def test_ctrl_c_stops_a_callback_on_any_thread():
    code = """
signal.signal(signal.SIGINT, signal.default_int_handler)
for count in (1, 40):
    first = threading.Lock()
    def endless(op):
        if first.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        while True:
            pass
    try:
        run(endless, count)
    except KeyboardInterrupt:
        print("interrupted")
    print(str(run(lambda op: [], count)).count("my.read"))
"""
    assert run_python(PRELUDE + code, timeout=30).stdout.split() == [
        "interrupted",
        "1",
        "interrupted",
        "40",
    ]


@pytest.mark.parametrize(
    "ending",
    [
        "module = run(lambda op: context and [], 40)",
        """
inside = threading.Event()
def work():
    with context:
        run(lambda op: (inside.set(), threading.Event().wait()), 40)
threading.Thread(target=work, daemon=True).start()
inside.wait()
""",
    ],
    ids=["after a run", "during a run"],
)
def test_the_interpreter_exits_with_a_context_entered(ending):
    assert run_python(PRELUDE + ending, timeout=30).stderr == ""
