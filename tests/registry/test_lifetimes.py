"""Providers and contexts go when they should, and contexts do not disturb one another."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import opfx
import pytest
from helpers import count_ops, find_op, provide, run_passes, run_python
from opfx import _config, ir
from opfx.passmanager import PassManager

TEXT = "".join(
    f"""func.func @f{i}(%x: i32) -> (i32, i32) {{
      %a = "my.op"(%x) : (i32) -> i32
      %b = "my.op"(%x) : (i32) -> i32
      return %a, %b : i32, i32
    }}"""
    for i in range(8)
)


class Model:
    def get_effects(self, op):
        return []


def attach(context, op_name="my.op"):
    model = Model()
    ir.MemoryEffectsOpInterface.attach(op_name, target=model, context=context)
    return weakref.ref(model)


def test_a_provider_goes_at_replace_detach_and_the_contexts_end():
    context = ir.Context()
    first = attach(context)
    assert first()
    second = attach(context)
    assert not first() and second()
    ir.MemoryEffectsOpInterface.detach("my.op", context=context)
    assert not second()
    third = attach(context)
    del context
    assert not third()


def test_a_refused_provider_is_not_kept(context):
    model = Model()
    with pytest.raises(ir.MLIRError):
        ir.MemoryEffectsOpInterface.attach("arith.addi", target=model)
    gone = weakref.ref(model)
    del model
    gc.collect()
    assert not gone()


@pytest.mark.parametrize(
    "reference",
    [
        lambda module: module.context,
        lambda module: module,
        lambda module: find_op(module, "my.op").result,
        lambda module: find_op(module, "my.op").result.type,
        lambda module: PassManager.parse("any(cse)", module.context),
        lambda module: ir.MemoryEffectInstance(
            ir.MemoryEffect.Read, find_op(module, "my.op").op_operands[0]
        ),
    ],
    ids=["context", "module", "value", "type", "pass manager", "effect"],
)
def test_a_provider_that_refers_to_its_context_is_collected(reference):
    context = ir.Context()
    model = attach(context)
    model().kept = reference(run_passes(ir.Module.parse(TEXT, context), "func.func(cse)"))
    gone = weakref.ref(context)
    del context
    gc.collect()
    assert not model() and not gone()
    assert not any(type(o) is Model for o in gc.get_objects())


def test_eight_threads_with_a_context_each():
    def work(index):
        pure, left = index % 2, set()
        for _ in range(10):
            with ir.Context():
                effects = [] if pure else [ir.MemoryEffectInstance(ir.MemoryEffect.Write)]
                answer = (lambda op: 1 / 0) if index == 0 else (lambda op, e=effects: e)
                provide(ir.MemoryEffectsOpInterface, "my.op", answer)
                module = ir.Module.parse(TEXT)
                try:
                    run_passes(module, "func.func(cse),opfx-optimize")
                except ZeroDivisionError:
                    left.add("raised")
                left.add(count_ops(module, "my.op"))
        return left

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [{"raised", 16}, *[{8}, {16}] * 3, {8}]


def test_threads_that_share_a_context_take_turns():
    context = ir.Context()
    attach(context)

    def work(index):
        if index % 4 == 0:
            with pytest.raises(ir.MLIRError) as caught:
                ir.Module.parse(f"wrong{index}", context)
            return [f"wrong{index}" in str(d) for d in caught.value.diagnostics] == [True]
        module = ir.Module.parse(TEXT, context)
        opfx.optimize(module)
        return count_ops(module, "my.op") == 8

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(64)))


PRELUDE = f"""
import os, signal, sys, threading, time
from opfx import ir
from opfx.passmanager import PassManager

context = ir.Context()
class Model:
    get_effects = staticmethod(lambda op: answer())
ir.MemoryEffectsOpInterface.attach("my.op", target=Model, context=context)
def run():
    module = ir.Module.parse({TEXT!r}, context)
    PassManager.parse("builtin.module(func.func(cse))", context).run(module)
    print(str(module).count("my.op"), flush=True)
def in_child(work):
    if not os.fork():
        signal.alarm(60)
        work()
        sys.exit()
    assert os.wait()[1] == 0
"""


@pytest.mark.skipif(_config.HOST_BINDINGS, reason="MLIR owns the threads")
def test_a_context_with_threads_works_and_ends_after_fork():
    code = """
answer = list
run()
in_child(run)
in_child(lambda: None)
in_child(lambda: (context.enable_multithreading(False), run()))
run()
"""
    assert run_python(PRELUDE + code).stdout.split() == ["8"] * 4


def test_a_context_that_was_in_use_at_a_fork_is_refused():
    code = """
asked, forked = threading.Event(), threading.Event()
def answer():
    asked.set()
    forked.wait()
    return []
def refused():
    try:
        run()
    except ir.MLIRError as error:
        print(error, flush=True)
    os._exit(0)
threading.Thread(target=run).start()
asked.wait()
in_child(refused)
forked.set()
"""
    assert "when the process forked" in run_python(PRELUDE + code).stdout


def test_a_second_ctrl_c_reaches_a_callback_that_caught_the_first():
    code = """
signal.signal(signal.SIGINT, signal.default_int_handler)
first = threading.Lock()
def interrupt_and_wait():
    os.kill(os.getpid(), signal.SIGINT)
    while True:
        time.sleep(0.001)
def answer():
    if not first.acquire(blocking=False):
        return []
    try:
        interrupt_and_wait()
    except KeyboardInterrupt:
        interrupt_and_wait()
try:
    run()
except KeyboardInterrupt:
    print("interrupted")
"""
    assert run_python(PRELUDE + code).stdout == "interrupted\n"


CYCLES = f"""
import ctypes, gc, sys
import opfx
from opfx import ir
from opfx.passmanager import PassManager

class Heap(ctypes.Structure):
    size = ctypes.c_size_t
    _fields_ = [("before", size * 7), ("used", size), ("after", size * 2)]
heap = ctypes.CDLL(None).mallinfo2
heap.restype = Heap

class Model:
    def __init__(self, context):
        self.context = context
    def get_effects(self, op):
        return [ir.MemoryEffectInstance(ir.MemoryEffect.Allocate, op.result)]

def cycles(count):
    for index in range(count):
        with ir.Context() as context:
            ir.MemoryEffectsOpInterface.attach("my.op", target=Model(context))
            opfx.declare("my.other : pure")
            module = ir.Module.parse({TEXT!r})
            opfx.optimize(module)
            if index % 10 == 0:
                PassManager.parse("builtin.module(func.func(cse))").run(module)
        if index % 20 == 0:
            gc.collect()
    del context, module
    gc.collect()
    sys._clear_type_cache()
    return heap().used, sys.getallocatedblocks()

before, after = cycles(max(COUNT // 10, 300)), cycles(COUNT)
print(*[(b - a) / COUNT for a, b in zip(before, after)])
"""


@pytest.mark.parametrize("count", [300, pytest.param(10_000, marks=pytest.mark.slow)])
def test_cycles_of_create_attach_optimise_and_destroy_hold_memory_flat(count):
    output = run_python(CYCLES.replace("COUNT", str(count)), timeout=600).stdout
    heap_bytes, python_blocks = map(float, output.split())
    # One leaked allocation a cycle would be at least 32 bytes, or one block.
    assert heap_bytes < 16 + 50_000 / count and python_blocks < 0.5
