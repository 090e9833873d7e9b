"""Cached and deferred providers."""

import asyncio
import gc
import threading
import traceback
import weakref

import opfx
import pytest
from helpers import count_ops, find_op, find_ops, run_opfx, run_passes, run_python
from opfx import _config, ir

Effects = ir.MemoryEffectsOpInterface
READ = ir.MemoryEffect.Read
PATIENCE = 60

BODY = """
  %0 = "my.op"(%a, %b) {{k = {k}}} : (memref<f32>, memref<f32>) -> memref<f32>
  %1 = "my.op"(%b, %a) {{k = {k}, other}} : (memref<f32>, memref<f32>) -> memref<f32>
"""


def text_of(*keys):
    """One function for each key, with two unused ops."""
    return "".join(
        f"func.func @f{i}(%a: memref<f32>, %b: memref<f32>) {{{BODY.format(k=k)}return }}\n"
        for i, k in enumerate(keys)
    )


def parse(*keys):
    return ir.Module.parse(text_of(*keys))


def attach(method, interface=Effects, op_name="my.op", **options):
    provider = type("Provider", (interface,), {interface._method: staticmethod(method)})
    provider.attach(op_name, **options)


def ask(module):
    return Effects(find_op(module, "my.op")).get_effects()


def optimize(module):
    return run_passes(module, "func.func(cse)")


@pytest.fixture(params=["cached", "deferred", "deferred, threads off"])
def provide(request, context):
    """Attaches a plain function as a cached provider, or from an `async def` one."""
    context.enable_multithreading(request.param != "deferred, threads off")

    def provide(function, *arguments, cache=True, **options):
        async def later(op):
            await asyncio.sleep(0)
            return function(op)

        method = function if request.param == "cached" else later
        attach(method, *arguments, cache=cache, **options)

    return provide


def scripted(*outcomes):
    """A method that raises or returns each outcome in turn, and the list of those still to come."""
    left = list(outcomes)

    def method(op):
        outcome = left.pop(0)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    return method, left


def test_400_functions_with_one_signature_make_one_call(provide):
    calls = []

    def slow(op):
        calls.append(op.name)
        threading.Event().wait(0.05)
        return []

    provide(slow, cache=("k",))
    assert count_ops(optimize(parse(*[1] * 400)), "my.op") == 0
    assert calls == ["my.op"]


def test_targets_are_remembered_by_position(provide):
    provide(
        lambda op: [
            ir.MemoryEffectInstance(READ, op.op_operands[1], stage=2),
            ir.MemoryEffectInstance(READ, op.operands[0], parameters=op.attributes["k"]),
            ir.MemoryEffectInstance(ir.MemoryEffect.Allocate, op.result),
            ir.MemoryEffectInstance(READ, ir.Attribute.parse("@g")),
            ir.MemoryEffectInstance(ir.MemoryEffect.Write, resource=ir.SideEffectResource("cch")),
        ]
    )
    for op in find_ops(parse(1, 1), "my.op"):
        effects = Effects(op).get_effects()
        assert [e.value for e in effects] == [op.operands[1], op.operands[0], op.result, None, None]
        assert (effects[0].stage, effects[1].parameters.value) == (2, 1)
        assert effects[3].symbol_ref.value == "g"
        assert effects[4].resource == ir.SideEffectResource("cch")


@pytest.mark.parametrize(
    ("interface", "answer"),
    [
        (ir.ConditionallySpeculatable, ir.Speculatability.Speculatable),
        (ir.AccessOpInterface, ir.Load(0, (1,), ignore=("other",))),
        (ir.AliasingOpInterface, [ir.View(0, 1), ir.Capture(0)]),
        (ir.SyncOpInterface, ir.Sync(max_scope=ir.SyncScope.Device)),
        (ir.SyncOpInterface, opfx.UNKNOWN),
    ],
)
def test_every_interface(provide, interface, answer):
    method, _ = scripted(answer)
    provide(method, interface, cache=())
    for op in find_ops(parse(1, 2), "my.op"):
        assert getattr(interface(op), interface._method)() == answer


@pytest.mark.parametrize(("cache", "misses"), [(True, 4), (("k",), 2), ("k", 2), ([], 1)])
def test_the_key(provide, cache, misses):
    provide(lambda op: [], cache=cache)
    for op in find_ops(parse(1, 2, 1), "my.op"):
        assert Effects(op).get_effects() == []
    assert opfx.statistics()["cache"] == {"hits": 6 - misses, "misses": misses}


def test_a_native_op_by_callee(provide):
    callees = []

    def by_callee(op):
        callees.append(op.attributes["callee"].value)
        return [] if callees[-1] == "pure" else opfx.UNKNOWN

    provide(by_callee, Effects, "func.call", cache=("callee",))
    module = ir.Module.parse("""
        func.func private @pure() -> i32
        func.func private @other() -> i32
        func.func @main() {
          %0 = call @pure() : () -> i32
          %1 = call @other() : () -> i32
          %2 = call @pure() {hint} : () -> i32
          return
        }""")
    assert count_ops(optimize(module), "func.call") == 1
    assert sorted(callees) == ["other", "pure"]


@pytest.mark.parametrize(
    "look",
    [
        lambda op: op.operands[0].owner,
        lambda op: isinstance(op.operands[0], ir.BlockArgument),
        lambda op: isinstance(op.operands[0], ir.OpResult),
        lambda op: op.operands[0] == op.operands[1],
        lambda op: set(op.operands),
        lambda op: op.result.uses,
        lambda op: op.parent,
        lambda op: op.regions,
        lambda op: op.location,
        lambda op: "other" in op.attributes,
        lambda op: list(op.attributes),
        lambda op: Effects(op).get_effects(),
    ],
)
def test_looking_beyond_the_key_is_an_error(provide, look):
    provide(look, cache=("k",))
    with pytest.raises(RuntimeError, match="beyond the cache key"):
        ask(parse(1))


def test_the_classes_of_a_stand_ins_values(provide):
    def method(op):
        assert isinstance(op.operands[0], ir.Value) and isinstance(op.result, ir.OpResult)
        assert not isinstance(op.result, ir.BlockArgument)
        return ir.Load(op.operands[0])

    provide(method, ir.AccessOpInterface)
    with pytest.raises(TypeError, match=r"a position or op\.op_operands"):
        ir.AccessOpInterface(find_op(parse(1), "my.op")).get_access()


def test_the_stand_in_prints(provide):
    texts = []
    provide(lambda op: texts.append(str(op)) or [])
    ask(parse(7))
    assert "{k = 7 : i64} : (memref<f32>, memref<f32>) -> memref<f32>" in texts[0]


def test_properties_that_are_no_attributes_are_in_the_key(provide):
    provide(lambda op: [], Effects, "llvm.add", override=True)
    module = ir.Module.parse("""
        llvm.func @f(%a: i32) {
          %0 = llvm.add %a, %a : i32
          %1 = llvm.add %a, %a overflow<nsw> : i32
          %2 = llvm.add %a, %0 overflow<nsw> : i32
          llvm.return
        }""")
    for op in find_ops(module, "llvm.add"):
        Effects(op).get_effects()
    assert opfx.statistics()["cache"] == {"hits": 1, "misses": 2}


def test_replacing_a_provider_drops_its_entries(provide):
    module = parse(1)
    provide(lambda op: [])
    assert ask(module) == []
    provide(lambda op: [ir.MemoryEffectInstance(READ)])
    assert len(ask(module)) == 1


def test_an_exception_is_raised_and_then_remembered(provide):
    method, _ = scripted(KeyError("no table"))
    provide(method, cache=("k",))
    module = parse(1)
    with pytest.raises(KeyError) as raised:
        optimize(module)
    assert traceback.extract_tb(raised.tb)[-1].name == "method"
    assert not any("_deferred" in frame.filename for frame in traceback.extract_tb(raised.tb))
    with pytest.raises(ir.MLIRError, match="KeyError: 'no table'"):
        optimize(module)
    assert count_ops(module, "my.op") == 2


def test_a_question_skipped_after_an_exception_is_not_remembered(provide):
    def fail_on_other(op):
        if "other" in op.attributes:
            return []
        raise KeyError

    provide(fail_on_other)
    module = parse(1)
    with pytest.raises(KeyError):
        optimize(module)
    assert Effects(find_ops(module, "my.op")[1]).get_effects() == []


def test_ctrl_c_is_not_remembered(provide):
    method, left = scripted(KeyboardInterrupt(), [])
    provide(method)
    module = parse(1)
    with pytest.raises(KeyboardInterrupt):
        ask(module)
    assert left == [[]]
    assert ask(module) == []


def test_a_transient_failure_gets_two_attempts(provide):
    method, left = scripted(MemoryError(), opfx.TransientError("busy"), opfx.TransientError(), [])
    provide(method)
    module = parse(1)
    with pytest.raises(ir.MLIRError, match="TransientError: busy"):
        ask(module)
    assert len(left) == 2
    assert ask(module) == []


@pytest.mark.parametrize("junk", [None, "", [3]])
def test_junk_is_an_error(provide, junk):
    provide(lambda op: junk)
    with pytest.raises(TypeError, match="expected"):
        ask(parse(1))


def test_an_effect_on_a_real_value_is_an_error(provide):
    module = parse(1)
    provide(lambda op: [ir.MemoryEffectInstance(READ, find_op(module, "my.op").result)])
    with pytest.raises(ir.MLIRError, match="no operand"):
        ask(module)


def test_unknown_among_effects_is_unknown(provide):
    provide(lambda op: [opfx.UNKNOWN])
    assert count_ops(optimize(parse(1)), "my.op") == 2


def test_the_op_ends_with_the_answer(provide):
    kept = []
    provide(lambda op: kept.append(op) or [])
    ask(parse(1))
    with pytest.raises(RuntimeError, match="kept past"):
        _ = kept[0].name


def test_a_build_that_asks_for_its_own_key_fails(context):
    other = parse(1)
    attach(lambda op: ask(other), cache=True)
    with pytest.raises(ir.MLIRError, match="depends on itself"):
        ask(parse(1))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"cache": 3}, TypeError, "`cache` to be a bool or the names"),
        ({"cache": [3]}, TypeError, "`cache` to be a bool or the names"),
        ({"cache": True, "timeout": "1"}, TypeError, "number of seconds"),
        ({"cache": True, "timeout": 0}, ValueError, "above zero"),
        ({"cache": True, "timeout": float("nan")}, ValueError, "above zero"),
        ({"timeout": 1}, ValueError, "needs `cache`"),
        ({"loop": 1}, TypeError, "asyncio event loop"),
    ],
)
def test_bad_options(context, options, error, message):
    with pytest.raises(error, match=message):
        attach(lambda op: [], **options)
    assert opfx.providers() == []


def test_hits_and_misses_show_in_stats(write):
    script = """
from opfx import ir
class Pure(ir.MemoryEffectsOpInterface):
    @staticmethod
    async def get_effects(op):
        return []
Pure.attach("my.op")
"""
    source, provider = write("in.mlir", text_of(1, 1)), write("pure.py", script)
    result = run_opfx("opt", source, "-e", provider, "-p", "cse", "--stats")
    assert "my.op" not in result.stdout
    assert "hits" in result.stderr
    assert "misses" in result.stderr


@pytest.mark.parametrize("threads", [True, False])
@pytest.mark.parametrize("pipeline", [None, "cse,func.func(opfx-optimize)"])
def test_passes_start_all_requests_before_waiting(context, threads, pipeline):
    context.enable_multithreading(threads)
    barrier = asyncio.Barrier(100)

    async def meet(op):
        await barrier.wait()
        return []

    attach(meet, cache=("k",), timeout=PATIENCE)
    module = parse(*range(100))
    if pipeline:
        run_passes(module, pipeline)
    else:
        opfx.optimize(module)
    assert count_ops(module, "my.op") == 0


def test_requests_start_together_after_an_interrupted_run(context):
    context.enable_multithreading(False)
    barrier, interruptions = asyncio.Barrier(10), [KeyboardInterrupt()]
    waiting = []

    async def meet(op):
        if interruptions:
            raise interruptions.pop()
        _ = op.name  # Raises in a task of the first run that starts late.
        await (barrier.wait() if waiting else asyncio.sleep(PATIENCE))
        return []

    attach(meet, cache=("k",), timeout=PATIENCE)
    module = parse(*range(10))
    with pytest.raises(KeyboardInterrupt):
        opfx.optimize(module)
    waiting.append(True)
    opfx.optimize(module)
    assert count_ops(module, "my.op") == 0


@pytest.mark.parametrize("threads", [True, False])
@pytest.mark.parametrize(
    "use", [ask, optimize, str, lambda module: parse(1), lambda module: attach(lambda op: [])]
)
def test_an_async_method_cannot_use_the_context_that_waits(context, threads, use):
    context.enable_multithreading(threads)
    other = parse(2)

    async def method(op):
        use(other)

    attach(method, timeout=PATIENCE)
    with pytest.raises(ir.MLIRError, match="waiting for its answer"):
        ask(parse(1))


def test_the_loop_outlasts_a_task_that_exits(context):
    async def leave():
        raise SystemExit(3)

    async def method(op):
        if op.attributes["k"].value == 1:
            await asyncio.gather(leave())
        asyncio.get_running_loop().stop()
        return []

    attach(method, timeout=PATIENCE)
    with pytest.raises(SystemExit):
        ask(parse(1))
    assert ask(parse(2)) == ask(parse(3)) == []


def test_the_current_context_of_a_task(context):
    async def main():
        go, helpers = asyncio.Event(), []

        async def outlive():
            await go.wait()
            return ir.Context.current

        async def method(op):
            assert ir.Context.current is context
            if helpers:
                go.set()
                assert await helpers[0] is other
            helpers.append(asyncio.create_task(outlive()))
            return []

        attach(method, loop=asyncio.get_running_loop())
        modules = parse(1), parse(2)
        with ir.Context() as other:
            return [await asyncio.to_thread(ask, module) for module in modules]

    assert asyncio.run(main()) == [[], []]


def test_an_async_generator(context):
    async def generate(op):
        yield ir.MemoryEffectInstance(READ, op.op_operands[0])

    attach(generate)
    assert len(ask(parse(1))) == 1


@pytest.mark.parametrize("threads", [True, False])
def test_a_time_out_cancels_the_task(context, threads):
    context.enable_multithreading(threads)
    cancelled = threading.Event()

    async def hang(op):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    attach(hang, cache=(), timeout=0.1)
    module = parse(1)
    for _ in range(2):
        with pytest.raises(ir.MLIRError, match=r"timed out after 0\.1 s"):
            optimize(module)
    assert count_ops(module, "my.op") == 2
    assert cancelled.wait(PATIENCE)


def test_a_late_answer_outlives_its_context():
    go, done, errors = threading.Event(), threading.Event(), []

    async def block_the_loop(op):
        go.wait(PATIENCE)
        try:
            _ = op.name
        except RuntimeError as error:
            errors.append(error)
        asyncio.get_running_loop().call_soon(done.set)
        return []

    def time_out():
        with ir.Context() as context:
            context.allow_unregistered_dialects = True
            attach(block_the_loop, timeout=0.05)
            with pytest.raises(ir.MLIRError, match="timed out"):
                ask(parse(1))
        return weakref.ref(context)

    context = time_out()
    gc.collect()
    gone = context() is None
    go.set()
    assert gone
    assert done.wait(PATIENCE)
    assert len(errors) == 1


def test_the_users_loop(context):
    async def main():
        loop = asyncio.get_running_loop()

        async def on_that_loop(op):
            assert asyncio.get_running_loop() is loop
            return []

        attach(on_that_loop, loop=loop)
        module = parse(1, 2, 3)
        with pytest.raises(RuntimeError, match="to_thread"):
            optimize(module)
        await asyncio.to_thread(optimize, module)
        assert count_ops(module, "my.op") == 0
        return parse(4)

    unasked = asyncio.run(main())
    with pytest.raises(RuntimeError, match="closed"):
        ask(unasked)


PRELUDE = f"""
import asyncio, os, signal
from opfx import ir
from opfx.passmanager import PassManager

context = ir.Context().__enter__()
context.allow_unregistered_dialects = True
def run(keys):
    module = ir.Module.parse({text_of(1, 2, 3, 4)!r}.replace("k = ", keys))
    PassManager.parse("builtin.module(func.func(cse))").run(module.operation)
    return str(module).count("my.op")
"""


@pytest.mark.parametrize("threads", [True, False])
def test_ctrl_c_ends_a_wait_and_the_interpreter_exits(threads):
    code = f"""
context.enable_multithreading({threads})
sent = []
class Hang(ir.MemoryEffectsOpInterface):
    @staticmethod
    async def get_effects(op):
        if not sent:
            sent.append(os.kill(os.getpid(), signal.SIGINT))
        await asyncio.sleep(1000)
Hang.attach("my.op", timeout=1000)
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    run("k = ")
except KeyboardInterrupt:
    print("interrupted")
"""
    result = run_python(PRELUDE + code)
    assert (result.stdout, result.stderr) == ("interrupted\n", "")


@pytest.mark.parametrize("threads", [False] if _config.HOST_BINDINGS else [True, False])
def test_the_loop_restarts_after_fork(threads):
    code = f"""
context.enable_multithreading({threads})
class Pure(ir.MemoryEffectsOpInterface):
    @staticmethod
    async def get_effects(op):
        return []
Pure.attach("my.op")
assert run("k = ") == 0
if not os.fork():
    os._exit(run("k = 1"))
print(os.wait()[1])
"""
    assert run_python(PRELUDE + code).stdout == "0\n"
