"""opfx.analysis: the questions that the passes ask."""

import gc
import weakref

import cases
import opfx
import pytest
from helpers import find_op, find_ops, provide, run_passes
from opfx import analysis, ir

TEXT = """
!m = memref<8xi32>
memref.global @g : !m = dense<0>
func.func @f(%a: !m, %b: !m, %z: !m {llvm.noalias}, %x: i32, %c: i1, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = "my.alloc"() : () -> !m
  %v = "my.view"(%t) : (!m) -> !m
  %g = memref.get_global @g : !m
  %sum = "my.add"(%x, %x) : (i32, i32) -> i32
  %rest = arith.remsi %x, %sum : i32
  %first = memref.load %a[%c0] : !m
  memref.store %x, %a[%c1] : !m
  scf.if %c {
    "my.fill"(%x, %v) : (i32, !m) -> ()
    %r = "my.rand"() : () -> i32
  }
  scf.for %i = %c0 to %n step %c1 {
    %w = memref.subview %b[%i] [2] [1] : !m to memref<2xi32, strided<[1], offset: ?>>
    affine.store %x, %w[0] : memref<2xi32, strided<[1], offset: ?>>
    affine.store %x, %w[1] : memref<2xi32, strided<[1], offset: ?>>
    "other.op"() : () -> ()
  }
  %total = "my.sum"(%t) : (!m) -> i32
  "my.barrier"() : () -> ()
  return %total : i32
}
func.func @callee(%p: !m {llvm.noalias}) {
  return
}
"""


@pytest.fixture
def module(context):
    opfx.load(cases.DECLARATIONS)
    return ir.Module.parse(TEXT)


@pytest.fixture(params=["functions", "object"])
def ask(request, module):
    return analysis if request.param == "functions" else analysis.Analysis(module)


def test_pure_speculatable_and_dead(module, ask):
    def answers(name):
        op = find_op(module, name)
        return ask.is_pure(op), ask.is_speculatable(op), ask.is_dead(op)

    assert answers("my.add") == (True, True, False)
    assert answers("memref.get_global") == (True, True, True)
    assert answers("arith.remsi") == (False, False, True)
    assert answers("memref.load") == (False, False, True)
    assert answers("func.return")[2] is False
    for name in ("my.rand", "my.sum", "scf.if", "other.op", "my.barrier", "memref.global"):
        assert answers(name) == (False, False, False), name


def test_recursive_effects(module, ask):
    def effects(name):
        found = ask.recursive_effects(find_op(module, name))
        return [(e.effect, e.value, e.resource.name) for e in found]

    read, write, free = ir.MemoryEffect.Read, ir.MemoryEffect.Write, ir.MemoryEffect.Free
    default = ir.SideEffectResource.Default.name
    view = find_op(module, "my.view").result
    assert effects("my.add") == []
    assert effects("scf.if") == [(write, view, default), (read, None, "rng"), (write, None, "rng")]
    assert effects("my.barrier") == [(read, None, default), (write, None, default)]
    assert effects("scf.for")[2:] == [(kind, None, default) for kind in (read, write, free)]


def test_may_alias(module, ask):
    f, callee = find_ops(module, "func.func")
    a, b, z = list(f.regions[0].blocks[0].arguments)[:3]
    t, v, g = (
        find_op(module, name).result for name in ("my.alloc", "my.view", "memref.get_global")
    )
    p = callee.regions[0].blocks[0].arguments[0]
    for one, other in ((a, a), (a, b), (t, v), (a, g), (z, g), (z, p)):
        assert ask.may_alias(one, other) and ask.may_alias(other, one)
    for one, other in ((a, z), (a, t), (v, z), (v, g)):
        assert not ask.may_alias(one, other) and not ask.may_alias(other, one)


def test_may_conflict(module, ask):
    def conflict(one, other):
        one, other = find_op(module, one), find_op(module, other)
        assert ask.may_conflict(one, other) == ask.may_conflict(other, one)
        return ask.may_conflict(one, other)

    assert conflict("scf.if", "my.sum")
    assert conflict("memref.load", "scf.for")
    assert conflict("my.barrier", "my.sum")
    assert conflict("my.rand", "other.op")
    assert not conflict("memref.load", "memref.store")
    assert not conflict("memref.load", "my.sum")
    assert not conflict("my.sum", "other.op")
    assert not conflict("scf.if", "memref.store")
    assert not conflict("my.add", "other.op")
    # The view is another one in each iteration.
    assert ask.may_conflict(*find_ops(module, "affine.store"))


def test_what_is_outside_the_root_is_unknown(module):
    inside = analysis.Analysis(find_op(module, "scf.if"))
    assert not inside.is_pure(find_op(module, "my.add"))
    assert inside.may_conflict(find_op(module, "my.add"), find_op(module, "my.fill"))


def test_an_analysis_asks_once_and_renews_itself(module):
    asked = []
    answers = analysis.Analysis(module)
    assert not answers.is_dead(find_op(module, "other.op"))
    provide(ir.MemoryEffectsOpInterface, "other.op", lambda op: asked.append(op.name) or [])
    assert answers.is_dead(find_op(module, "other.op"))
    assert not answers.is_pure(find_op(module, "other.op"))
    assert asked == ["other.op"]
    gone = find_op(module, "arith.remsi")
    run_passes(module, "opfx-dce")
    assert answers.may_conflict(find_op(module, "my.fill"), find_op(module, "my.sum"))
    with pytest.raises(RuntimeError, match="invalidated"):
        answers.is_dead(gone)


def test_a_providers_exception_is_raised(module):
    provide(ir.MemoryEffectsOpInterface, "other.op", lambda op: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        analysis.is_dead(find_op(module, "other.op"))


def test_wrong_arguments(module):
    with pytest.raises(TypeError):
        analysis.is_pure(3)
    with pytest.raises(TypeError):
        analysis.may_alias(find_op(module, "my.add"), find_op(module, "my.add").result)


OFFSETS = """
func.func @peek(%m: memref<8xi32>, %i: index) -> i32 {
  %v = memref.load %m[%i] : memref<8xi32>
  return %v : i32
}
func.func @f(%a: memref<8xi32>, %z: memref<8xi32> {llvm.noalias}, %i: index, %x: i32) {
  %c1 = arith.constant 1 : index
  %next = arith.addi %i, %c1 : index
  %back = arith.subi %next, %c1 : index
  memref.store %x, %a[%i] : memref<8xi32>
  memref.store %x, %a[%next] : memref<8xi32>
  memref.store %x, %a[%back] : memref<8xi32>
  memref.store %x, %z[%i] : memref<8xi32>
  %v = func.call @peek(%z, %i) : (memref<8xi32>, index) -> i32
  return
}
"""


def test_locations_compare_as_no_may_or_must(context):
    module = ir.Module.parse(OFFSETS)
    here, further, again, _ = find_ops(module, "memref.store")
    for ask in analysis, analysis.Analysis(module):
        assert not ask.may_conflict(here, further) and not ask.is_same_location(here, further)
        assert ask.may_conflict(here, again) and ask.is_same_location(here, again)
        assert not ask.is_same_location(here, find_op(module, "func.call"))


def test_a_call_has_the_effects_of_a_callee_in_the_root(context):
    module = ir.Module.parse(OFFSETS)
    call, (first, *_, last) = find_op(module, "func.call"), find_ops(module, "memref.store")
    answers = analysis.Analysis(module)
    assert answers.is_dead(call) and not analysis.is_dead(call)
    assert answers.may_conflict(call, last) and not answers.may_conflict(call, first)
    assert [len(ask.recursive_effects(call)) for ask in (answers, analysis)] == [1, 3]


def test_an_analysis_keeps_its_context_and_is_collected_with_it():
    context = ir.Context()
    module = ir.Module.parse("%c = arith.constant 1 : i32", context)
    handle, alive = opfx._opfx.analyse(module), weakref.ref(context)

    class Holder(ir.MemoryEffectsOpInterface):
        get_effects = staticmethod(lambda op, held=handle: [])

    Holder.attach("my.op", context=context)
    del context, module, Holder
    gc.collect()
    assert alive()
    del handle
    gc.collect()
    assert not alive()
