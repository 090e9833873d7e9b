"""Python providers: MLIR obeys them, and they can be asked, listed and detached."""

import io

import opfx
import pytest
from helpers import IRDL, count_ops, find_op, find_ops, provide, run, run_passes
from opfx import _registry, ir
from opfx.ir import MemoryEffect, MemoryEffectInstance, Speculatability, SyncScope


class Pure(ir.MemoryEffectsOpInterface):
    @staticmethod
    def get_effects(op):
        return []


class Safe(ir.ConditionallySpeculatable):
    @staticmethod
    def get_speculatability(op):
        return Speculatability.Speculatable


class Unsafe(ir.ConditionallySpeculatable):
    @staticmethod
    def get_speculatability(op):
        return Speculatability.NotSpeculatable


def twice(op):
    return f"""func.func @f(%x: i32) -> (i32, i32) {{
      %a = {op} : (i32) -> i32
      %b = {op} : (i32) -> i32
      return %a, %b : i32, i32
    }}"""


def in_loop(op):
    return f"""func.func @f(%x: i32, %y: i32, %n: index, %m: memref<i32>) {{
      %c1 = arith.constant 1 : index
      scf.for %i = %c1 to %n step %c1 {{
        %r = {op}
        memref.store %r, %m[] : memref<i32>
      }}
      return
    }}"""


@pytest.mark.parametrize("attach_first", [True, False])
def test_pure_ops_merge(context, attach_first):
    if attach_first:
        Pure.attach("my.op")
    module = ir.Module.parse(twice('"my.op"(%x)'))
    if not attach_first:
        assert count_ops(run_passes(module, "cse"), "my.op") == 2
        Pure.attach("my.op")
    assert count_ops(run_passes(module, "cse"), "my.op") == 1


def test_a_provider_belongs_to_its_context(context):
    Pure.attach("my.op", context=ir.Context())
    assert count_ops(run_passes(ir.Module.parse(twice('"my.op"(%x)')), "cse"), "my.op") == 2


@pytest.mark.parametrize("form", ["text", "path", "module"])
def test_irdl_ops_merge_and_are_still_verified(context, write, form):
    forms = {"text": IRDL, "path": write("d.mlir", IRDL), "module": ir.Module.parse(IRDL)}
    opfx.load_irdl(forms[form])
    Pure.attach("calc.neg")
    assert count_ops(run_passes(ir.Module.parse(twice('"calc.neg"(%x)')), "cse"), "calc.neg") == 1
    with pytest.raises(ir.MLIRError, match="expected 'i32' but got 'i64'"):
        ir.Module.parse(twice('"calc.neg"(%x)').replace("i32", "i64"))
    with pytest.raises(ir.MLIRError, match="did you mean 'calc.neg'"):
        Pure.attach("calc.nge")


def test_irdl_after_its_name_was_described_is_refused(context):
    Pure.attach("calc.neg")
    with pytest.raises(ir.MLIRError, match="before describing its ops"):
        opfx.load_irdl(IRDL)


def test_overriding_and_detaching_a_native_model(context):
    def stays():
        module = ir.Module.parse(in_loop("arith.muli %x, %y : i32"))
        run_passes(module, "loop-invariant-code-motion")
        return count_ops(module, "arith.muli", inside="scf.for") == 1

    with pytest.raises(ir.MLIRError, match="native model.*`override`"):
        Unsafe.attach("arith.muli")
    assert not stays()
    Unsafe.attach("arith.muli", override=True)
    assert stays() and opfx.providers()[0].overrides_native
    Unsafe.detach("arith.muli")
    assert not stays()
    with pytest.raises(ir.MLIRError, match="Unable to detach"):
        Unsafe.detach("arith.muli")


def test_overriding_remsi_keeps_it_in_a_loop_that_may_not_run(context):
    def in_loop_after_licm():
        module = ir.Module.parse(in_loop("arith.remsi %x, %y : i32"))
        return count_ops(run_passes(module, "loop-invariant-code-motion"), "arith.remsi", "scf.for")

    assert in_loop_after_licm() == 0
    Unsafe.attach("arith.remsi", override=True)
    assert in_loop_after_licm() == 1
    Unsafe.detach("arith.remsi")
    assert in_loop_after_licm() == 0


def test_calls_by_callee(context):
    def get_effects(op):
        return [] if op.attributes["callee"].value == "square" else opfx.UNKNOWN

    provide(ir.MemoryEffectsOpInterface, "func.call", get_effects)
    callees = "func.func private @square(i32) -> i32\nfunc.func private @log(i32) -> i32\n"
    for callee, left in [("square", 1), ("log", 2)]:
        module = ir.Module.parse(callees + twice(f"func.call @{callee}(%x)"))
        assert count_ops(run_passes(module, "cse"), "func.call") == left


def test_a_pure_terminator_survives(context):
    Pure.attach("my.yield")
    Safe.attach("my.yield")
    opfx.set_traits("my.yield", "terminator")
    module = ir.Module.parse('"my.scope"() ({ "my.yield"() : () -> () }) : () -> ()')
    assert count_ops(run_passes(module, "cse,canonicalize"), "my.yield") == 1


def test_traits(context):
    text = """func.func @f(%x: i32) {
      "my.scope"() ({ %a = arith.addi %x, %x : i32 }) : () -> ()
      return
    }"""
    opfx.set_traits("my.scope", "recursive", "graph")
    assert opfx.get_traits("my.scope") == {"recursive", "graph"}
    assert count_ops(run_passes(ir.Module.parse(text), "cse"), "my.scope") == 0
    opfx.set_traits("my.scope", "isolated")
    with pytest.raises(ir.MLIRError, match="outside the region"):
        ir.Module.parse(text)
    with pytest.raises(ValueError, match="'pure' is no trait"):
        opfx.set_traits("my.scope", "pure")
    with pytest.raises(ir.MLIRError, match="defined in C"):
        opfx.set_traits("arith.addi", "terminator")


@pytest.mark.parametrize("trait", _registry.TRAITS)
def test_a_trait_has_the_name_of_its_clause(context, trait):
    opfx.declare(f"my.declared : {trait}")
    opfx.set_traits("my.set", trait)
    assert opfx.get_traits("my.declared") == opfx.get_traits("my.set") == {trait}


def test_ops_that_differ_in_a_property_do_not_merge(context):
    Pure.attach("my.op")
    module = ir.Module.parse(twice('"my.op"(%x) <{k = 1}>').replace("k = 1", "k = 2", 1))
    assert count_ops(run_passes(module, "cse"), "my.op") == 2


def test_text_and_bytecode_round_trip_with_mlir_opt(context, mlir_opt):
    Pure.attach("my.op")
    module = ir.Module.parse(
        '%a = "my.op"() <{k = #my.tag<"p">}> {t = #my.tag<[1]>} : () -> !my.int<8>\n'
        '%b = "my.op"(%a) : (!my.int<8>) -> i1'
    )
    text, file = str(module), io.BytesIO()
    assert '<{k = #my.tag<"p">}> {t = #my.tag<[1]>} : () -> !my.int<8>' in text
    module.operation.write_bytecode(file)
    for ours in (text.encode(), file.getvalue()):
        for flags in ([], ["--emit-bytecode"]):
            theirs = run(mlir_opt, "-allow-unregistered-dialect", *flags, input=ours, text=False)
            assert str(ir.Module.parse(theirs.stdout)) == text


@pytest.mark.parametrize(
    "name, why",
    [
        ("memref.laod", "did you mean 'memref.load'"),
        ("", "the op name is empty"),
        ("nodot", "the form dialect.op"),
        ("memref.load", "native model"),
        ("scf.for", "native model"),
    ],
)
def test_refused_names(context, name, why):
    with pytest.raises(ir.MLIRError, match=why):
        Pure.attach(name)
    assert opfx.providers() == []


def test_a_class_without_a_usable_method_is_refused(context):
    class Misspelt(ir.MemoryEffectsOpInterface):
        getEffects = staticmethod(lambda op: [])

    class NotStatic(ir.MemoryEffectsOpInterface):
        def get_effects(self, op):
            return []

    with pytest.raises(TypeError, match=r"Misspelt needs a static method get_effects\(op\)"):
        Misspelt.attach("my.op")
    with pytest.raises(TypeError, match="static method get_speculatability"):
        ir.ConditionallySpeculatable.attach("my.op")
    with pytest.raises(TypeError, match="make it a @staticmethod"):
        NotStatic.attach("my.op")
    with pytest.raises(TypeError, match="expected a str, got None"):
        Pure.attach(None)


def test_a_target_holds_the_method_and_attaching_again_replaces(context):
    class Model:
        def get_effects(self, op):
            yield MemoryEffectInstance(MemoryEffect.Write)

    Pure.attach("my.op")
    ir.MemoryEffectsOpInterface.attach("my.op", target=Model())
    assert count_ops(run_passes(ir.Module.parse(twice('"my.op"(%x)')), "cse"), "my.op") == 2
    [provider] = opfx.providers()
    assert provider.op_name == "my.op" and provider.source.endswith("Model")


BUFFER_OP = """func.func @f(%m: memref<4xi32>, %i: index, %x: i32) {
  %r = "my.op"(%m, %i, %x) ({ ^bb0(%a: i32): }) {cache = 1, lane = 2}
    : (memref<4xi32>, index, i32) -> i32
  return
}"""


@pytest.fixture
def op(context):
    return find_op(ir.Module.parse(BUFFER_OP), "my.op")


def test_every_field_of_an_effect_arrives(op):
    pool = ir.SideEffectResource("python.pool")

    def get_effects(op):
        return (
            MemoryEffectInstance(MemoryEffect.Read, op.op_operands[0], stage=2, resource=pool),
            MemoryEffectInstance(MemoryEffect.Read, op.operands[2]),
            MemoryEffectInstance(MemoryEffect.Allocate, op.result, effect_on_full_region=True),
            MemoryEffectInstance(MemoryEffect.Write, op.regions[0].blocks[0].arguments[0]),
            MemoryEffectInstance(
                MemoryEffect.Free, ir.FlatSymbolRefAttr.get("g"), parameters=op.attributes["lane"]
            ),
        )

    provide(ir.MemoryEffectsOpInterface, "my.op", get_effects)
    read, by_value, allocate, write, free = ir.MemoryEffectsOpInterface(op).get_effects()
    assert (read.effect, read.value, read.stage) == (MemoryEffect.Read, op.operands[0], 2)
    assert read.resource is pool and write.resource is ir.SideEffectResource.Default
    assert by_value.value == op.operands[2]
    assert allocate.value == op.result and allocate.effect_on_full_region
    assert write.value.arg_number == 0 and write.symbol_ref is write.parameters is None
    assert (free.value, free.symbol_ref.value, free.parameters.value) == (None, "g", 2)
    assert repr(read) == (
        "MemoryEffectInstance(MemoryEffect.Read, <opfx.ir.BlockArgument 0: memref<4xi32>>, "
        "stage=2, resource=SideEffectResource('python.pool'))"
    )


def test_ill_formed_instances_are_refused_at_once(op):
    for arguments in [
        ("read",),
        (MemoryEffect.Read, 0),
        (MemoryEffect.Read, op.attributes["lane"]),
    ]:
        with pytest.raises(TypeError, match="expected"):
            MemoryEffectInstance(*arguments)


def test_queries_of_native_unknown_and_undescribed_ops(context):
    module = ir.Module.parse(in_loop('"my.op"() : () -> i32'))
    store, mine = find_op(module, "memref.store"), find_op(module, "my.op")
    [write] = ir.MemoryEffectsOpInterface(store).get_effects()
    assert (write.effect, write.value) == (MemoryEffect.Write, store.operands[1])
    assert ir.AccessOpInterface(store).get_access() == ir.Store(1, (), value=0)
    constant = ir.ConditionallySpeculatable(find_op(module, "arith.constant"))
    assert constant.getSpeculatability() is constant.get_speculatability()
    assert constant.getSpeculatability() is Speculatability.Speculatable
    with pytest.raises(ValueError, match="does not implement MemoryEffectsOpInterface"):
        ir.MemoryEffectsOpInterface(mine)
    provide(ir.MemoryEffectsOpInterface, "my.op", lambda op: opfx.UNKNOWN)
    effects = ir.MemoryEffectsOpInterface(mine).get_effects()
    assert {(e.effect.name, e.value) for e in effects} == {
        ("Read", None),
        ("Write", None),
        ("Free", None),
    }


def test_resources(context):
    memory = ir.SideEffectResource("python.memory")
    bank = ir.SideEffectResource("python.bank", memory)
    assert ir.SideEffectResource("python.bank", parent=memory) is bank
    assert (bank.name, bank.parent, memory.parent) == ("python.bank", memory, None)
    opfx.declare("state python_log")
    log = ir.SideEffectResource.lookup("python_log")
    assert log is ir.SideEffectResource("python_log", addressable=False) and not log.addressable
    assert ir.SideEffectResource.lookup("python.nothing") is None
    for arguments in [("python.bank",), ("python_log",), ("",)]:
        with pytest.raises(ValueError):
            ir.SideEffectResource(*arguments)


def test_access(op):
    def get_access(op):
        memory, index, value = op.op_operands
        return ir.Store(memory, [index], value=value, ignore=["cache"])

    provide(ir.AccessOpInterface, "my.op", get_access)
    access = ir.AccessOpInterface(op).get_access()
    assert access == ir.Store(0, (1,), value=2, ignore=("cache",))
    assert list(access.addressing_attributes) == ["lane"]
    [write] = ir.MemoryEffectsOpInterface(op).get_effects()
    assert (write.effect, write.value) == (MemoryEffect.Write, op.operands[0])
    for answer in (ir.Load(0, (1, 2)), opfx.UNKNOWN):
        provide(ir.AccessOpInterface, "my.op", lambda op, answer=answer: answer)
        assert ir.AccessOpInterface(op).get_access() == answer


def test_a_stored_value_reaches_its_load(context):
    provide(ir.AccessOpInterface, "my.put", lambda op: ir.Store(0, value=1))
    provide(ir.AccessOpInterface, "my.get", lambda op: ir.Load(0))
    module = ir.Module.parse("""func.func @f(%p: !my.ptr, %x: i32) -> i32 {
      "my.put"(%p, %x) : (!my.ptr, i32) -> ()
      %y = "my.get"(%p) : (!my.ptr) -> i32
      return %y : i32
    }""")
    opfx.optimize(module)
    assert find_op(module, "func.return").operands[0] == find_ops(module, "my.put")[0].operands[1]


def test_aliasing(op):
    symbol = ir.FlatSymbolRefAttr.get("g")
    for answer, expected in [
        (lambda op: [ir.View(op.result, op.op_operands[0])], [ir.View(0, 0)]),
        (lambda op: [ir.View(0, symbol), ir.Capture(2)], [ir.View(0, symbol), ir.Capture(2)]),
        (lambda op: opfx.UNKNOWN, opfx.UNKNOWN),
    ]:
        provide(ir.AliasingOpInterface, "my.op", answer)
        assert ir.AliasingOpInterface(op).get_aliases() == expected


def test_sync(op):
    barrier = ir.Sync(max_scope=SyncScope.Workgroup, barrier=True)
    fence = ir.Sync(max_scope=SyncScope.Device)
    assert (barrier.min_scope, fence.min_scope) == (SyncScope.Workgroup, SyncScope.Thread)
    for answer in (ir.Sync(convergent=True), barrier, fence):
        provide(ir.SyncOpInterface, "my.op", lambda op, answer=answer: answer)
        assert ir.SyncOpInterface(op).get_sync() == answer
    effects = ir.MemoryEffectsOpInterface(op).get_effects()
    assert {MemoryEffect.Read, MemoryEffect.Write} <= {e.effect for e in effects}


@pytest.mark.parametrize(
    "interface, answer, error, why",
    [
        (ir.AccessOpInterface, lambda op: "load", TypeError, "a Load, a Store"),
        (ir.AccessOpInterface, lambda op: ir.Load(op.operands[0]), TypeError, r"op_operands\[i\]"),
        (ir.AccessOpInterface, lambda op: ir.Load(0, ignore="a"), TypeError, "sequence of names"),
        (ir.AccessOpInterface, lambda op: ir.Load(9), ir.MLIRError, "memory is no operand"),
        (ir.AliasingOpInterface, lambda op: None, TypeError, "got None"),
        (ir.AliasingOpInterface, lambda op: [ir.View(3, 0)], ir.MLIRError, "no result"),
        (ir.SyncOpInterface, lambda op: ir.Sync(max_scope=31), TypeError, "a SyncScope"),
        (
            ir.SyncOpInterface,
            lambda op: ir.Sync(min_scope=SyncScope.System, max_scope=SyncScope.Thread),
            ir.MLIRError,
            "above the maximum",
        ),
    ],
)
def test_junk_from_the_other_interfaces(op, interface, answer, error, why):
    provide(interface, "my.op", answer)
    with pytest.raises(error, match=why):
        getattr(interface(op), interface._method)()


def test_declare_and_load(context, write):
    opfx.declare("my.a : pure", source_name="inline.opfx")
    opfx.load(write("more.opfx", "my.b : none"))
    write("sibling.py", "NAME = 'my.c'")
    script = """
from opfx import ir
from sibling import NAME
class C(ir.MemoryEffectsOpInterface):
    get_effects = staticmethod(lambda op: [ir.MemoryEffectInstance(ir.MemoryEffect.Read)])
C.attach(NAME)
if __name__ == "__main__":
    raise SystemExit("not a main program")
"""
    opfx.load(write("effects.py", script))
    sources = {p.op_name: p.source for p in opfx.providers()}
    assert sources["my.a"] == "inline.opfx:1" and sources["my.b"].endswith("more.opfx:1")
    assert count_ops(run_passes(ir.Module.parse(twice('"my.c"(%x)')), "cse"), "my.c") == 1


def test_a_mistake_in_a_declaration_is_quoted_once(context, write):
    with pytest.raises(ir.MLIRError, match="bad.opfx:2:8: error") as caught:
        opfx.load(write("bad.opfx", "my.a : pure\nmy.b : puer\n"))
    assert str(caught.value).count("my.b : puer") == 1 and opfx.providers() == []
