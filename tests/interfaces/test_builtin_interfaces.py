"""Each built-in interface that opfx adds, provided and asked from Python."""

import asyncio

import opfx
import pytest
from helpers import count_ops, find_op, find_ops, provide, run_passes
from opfx import _opfx, ir
from opfx.ir import Constant, Operands, Operator, Promise, Range, Term

TEXT = """
"my.global"() {sym_name = "g"} : () -> ()
"my.func"() ({ ^bb0(%p: !my.ptr, %q: !my.ptr): "my.end"() : () -> () }) {sym_name = "h"} : () -> ()
func.func @f(%m: memref<8xi32>, %n: memref<8xi32>, %i: index, %x: i32, %c: i1) {
  %loop = "my.loop"(%i, %i, %x) ({
  ^bb0(%k: index, %carried: i32):
    "my.end"(%carried) : (i32) -> ()
  }) : (index, index, i32) -> i32
  "my.while"() ({ "my.end"() : () -> () }, { "my.end"() : () -> () }) : () -> ()
  %if = "my.if"(%c) ({ "my.end"(%x) : (i32) -> () }, { "my.end"(%x) : (i32) -> () }) : (i1) -> i32
  %sum = "my.sum"(%i, %i) : (index, index) -> index
  %select = "my.select"(%c, %x, %x) : (i1, i32, i32) -> i32
  %load = "my.load"(%m, %i, %c, %x) : (memref<8xi32>, index, i1, i32) -> i32
  %view = "my.view"(%m, %n, %i) : (memref<8xi32>, memref<8xi32>, index) -> memref<?xi32>
  "my.scope"() ({
    "my.jump"(%c, %x)[^yes, ^no] : (i1, i32) -> ()
  ^yes(%passed: i32):
    "my.exit"() : () -> ()
  ^no:
    "my.end"() : () -> ()
  }) : () -> ()
  return
}"""

ACCESS, ALIASING, SYNC = ir.AccessOpInterface, ir.AliasingOpInterface, ir.SyncOpInterface
LOOP, BRANCH, TERMINATOR = ir.LoopOpInterface, ir.BranchOpInterface, ir.TerminatorOpInterface
FUNCTION, CALL, GLOBAL = ir.FunctionOpInterface, ir.CallOpInterface, ir.GlobalOpInterface
ARITHMETIC, CONSTRAINTS = ir.ArithmeticOpInterface, ir.ConstraintsOpInterface


def ask(interface, op):
    method = {ACCESS: "get_any_access", ALIASING: "get_all_aliases"}.get(interface)
    return getattr(interface(op), method or interface._method)()


def attribute(text):
    return ir.Attribute.parse(text)


def one_bound():
    return ir.AffineBound(attribute("affine_map<(d0) -> (d0 + 1)>"), 1)


@pytest.fixture
def module(context):
    return ir.Module.parse(TEXT)


@pytest.fixture(params=["plain", "cached", "deferred"])
def attach(request, context):
    def attach(interface, op_name, function):
        async def later(op):
            await asyncio.sleep(0)
            return function(op)

        method = later if request.param == "deferred" else function
        provide(interface, op_name, method, cache=request.param != "plain")

    return attach


# A function gives each answer, since attributes and types need a context.
ANSWERS = [
    (LOOP, "my.loop", lambda: ir.Loop((Range(Term(0), Term(1)),), finite=True, unsigned=True)),
    (
        LOOP,
        "my.loop",
        lambda: ir.Loop((Range(Constant(9), one_bound(), Constant(-2)),), inclusive=True),
    ),
    (
        LOOP,
        "my.loop",
        lambda: ir.Loop(carried=Operands(2, 1, variadic=True, segment=2), parallel=True),
    ),
    (LOOP, "my.while", lambda: ir.Loop(is_while=True, guard="my.if", guard_terminator="my.end")),
    (BRANCH, "my.if", lambda: ir.Branch(condition=0, exhaustive=True, yields=True, variadic=True)),
    (BRANCH, "my.scope", lambda: ir.Branch()),
    (TERMINATOR, "my.exit", lambda: ir.Terminator(ir.Destination.Caller)),
    (
        TERMINATOR,
        "my.jump",
        lambda: ir.Terminator(
            successors=(Operands(1, 1), Operands(2, 0)), condition=0, finite=True, jump="my.goto"
        ),
    ),
    (FUNCTION, "my.func", lambda: ir.Function(noalias=(1,), weak=True)),
    (FUNCTION, "my.func", lambda: ir.Function(readonly=(1,), nocapture=(0, 1), returns_twice=True)),
    (
        CALL,
        "my.sum",
        lambda: ir.Call(
            attribute("@h"), Operands(0, 2), promises=Promise.ReturnsNew, returns_twice=True
        ),
    ),
    (
        FUNCTION,
        "my.func",
        lambda: ir.Function(private=True, promises=Promise.Returns | Promise.NoStateReads),
    ),
    (
        CALL,
        "my.sum",
        lambda: ir.Call(attribute("@h"), Operands(1, 1), promises=Promise.NoOtherWrites),
    ),
    (CALL, "my.sum", lambda: ir.Call(None, Operands(0, 2))),
    (GLOBAL, "my.global", lambda: ir.Global(ir.Type.parse("i32"), constant=True)),
    (GLOBAL, "my.global", lambda: ir.Global(external=True)),
    (GLOBAL, "my.global", lambda: ir.Global(private=True)),
    (
        ARITHMETIC,
        "my.sum",
        lambda: ir.Arithmetic(Operator.Add, (Term(1), Constant(0)), no_signed_wrap=True),
    ),
    (ARITHMETIC, "my.sum", lambda: ir.Arithmetic(Operator.Zext, (Term(0),), no_unsigned_wrap=True)),
    (ARITHMETIC, "my.sum", lambda: ir.Arithmetic(Operator.Constant, (Constant(-(2**63)),))),
    (
        ARITHMETIC,
        "my.sum",
        lambda: ir.Arithmetic(Operator.Map, map=attribute("affine_map<(a, b) -> (a + b)>")),
    ),
    (ARITHMETIC, "my.select", lambda: ir.Arithmetic(Operator.Select, (Term(0), Term(2), Term(1)))),
    (CONSTRAINTS, "my.scope", lambda: ir.Constraints(sealed=True, kernel=True)),
    (CONSTRAINTS, "my.scope", lambda: ir.Constraints(finite=True, kernel=True)),
    (
        CONSTRAINTS,
        "my.sum",
        lambda: ir.Constraints(per_thread=True, dynamic=Operands(0, 1), positive=Operands(1, 1)),
    ),
    (ACCESS, "my.load", lambda: ir.Load(0, (1,), mask=2, fallback=3, wide=True)),
    (ACCESS, "my.load", lambda: ir.Store(0, (1,), value=3, mask=2, scattered=True)),
    (ACCESS, "my.view", lambda: ir.Store(0, (2,), value=1, map=one_bound().map, ignore=("a", "b"))),
    (ACCESS, "my.view", lambda: ir.Overwrite(1, resource=ir.SideEffectResource("python.whole"))),
    (ACCESS, "my.view", lambda: ir.Copy(1, source=0, length=2)),
    (
        ALIASING,
        "my.view",
        lambda: [
            ir.View(0, 0, byte_offset=(Term(2, 4), Constant(8)), in_bounds=True),
            ir.Inspect(1),
        ],
    ),
    (ALIASING, "my.view", lambda: [ir.View(0, 1, element_offset=(Term(2),)), ir.Capture(0)]),
    (ALIASING, "my.view", lambda: [ir.View(0, 0, subscripts=(), ignore=("tag",)), ir.Noalias(0)]),
    (
        ALIASING,
        "my.view",
        lambda: [ir.View(0, 0, window=((Term(2),), (Constant(4),), (Constant(1),)))],
    ),
    (ALIASING, "my.view", lambda: [ir.View(0, attribute("@g")), ir.Holds(0, ir.Type.parse("i8"))]),
    (ALIASING, "my.view", lambda: [ir.Distinct(0), ir.Holds(0, ir.Type.parse("i32"), Term(2))]),
    (
        SYNC,
        "my.sum",
        lambda: ir.Sync(max_scope=ir.SyncScope.Workgroup, memory_spaces=("3", "#my.fast")),
    ),
]


def test_every_interface_of_the_library_has_a_class_and_answers_here():
    covered = {interface._name for interface, *_ in ANSWERS}
    assert covered | {"MemoryEffects", "Speculatability"} == set(_opfx.builtin_interface_names())


@pytest.mark.parametrize("interface, op_name, make", ANSWERS)
def test_every_field_arrives(module, attach, interface, op_name, make):
    op, answer = find_op(module, op_name), make()
    attach(interface, op_name, lambda op: answer)
    assert ask(interface, op) == answer
    assert ask(interface, op) == answer
    assert [(p.op_name, p.interface) for p in opfx.providers()] == [(op_name, interface._name)]
    interface.detach(op_name)
    with pytest.raises(ValueError, match=f"does not implement {interface.__name__}"):
        interface(op)


@pytest.mark.parametrize("interface", [LOOP, BRANCH, TERMINATOR, FUNCTION, CALL, GLOBAL])
@pytest.mark.parametrize("answer", [None, opfx.UNKNOWN])
def test_no_answer_and_unknown(module, attach, interface, answer):
    attach(interface, "my.exit", lambda op: answer)
    assert ask(interface, find_op(module, "my.exit")) is answer


def test_operands_may_be_named_by_the_op_s_own(module, attach):
    def get_loop(op):
        lower, upper, *carried = op.op_operands
        return ir.Loop([Range(lower, upper)], carried=carried)

    attach(LOOP, "my.loop", get_loop)
    expected = ir.Loop((Range(Term(0), Term(1), Constant(1)),), carried=Operands(2, 1))
    assert ask(LOOP, find_op(module, "my.loop")) == expected


@pytest.mark.parametrize(
    "interface, op_name, answer, why",
    [
        (LOOP, "my.loop", ir.Loop(carried=[1]), "a carried value that changes its type"),
        (LOOP, "my.loop", ir.Loop([Range(Term(0), Term(7))]), "a term that is no operand"),
        (LOOP, "my.if", ir.Loop(), "does not have one region"),
        (BRANCH, "my.loop", ir.Branch(condition=0), "no operand of type i1"),
        (TERMINATOR, "my.jump", ir.Terminator(successors=[[], []]), "do not fit the arguments"),
        (FUNCTION, "my.func", ir.Function(noalias=[2]), "a parameter that the function does not"),
        (CALL, "my.sum", ir.Call(None, range(3)), "a range of operands that the op does not have"),
        (GLOBAL, "my.sum", ir.Global(), "no `sym_name`"),
        (ARITHMETIC, "my.sum", ir.Arithmetic(Operator.Sext, [Term(0, 2)]), "simply an operand"),
        (CONSTRAINTS, "my.sum", ir.Constraints(dynamic=[2]), "a range of operands"),
        (ACCESS, "my.view", ir.Copy(0, source=3), "source is no operand"),
        (FUNCTION, "my.func", ir.Function(readonly=[-1]), "a parameter that the function does not"),
        (FUNCTION, "my.func", ir.Function(nocapture=[2]), "a parameter that the function does not"),
        (ALIASING, "my.view", [ir.Noalias(1)], "a result that the op does not have"),
        (SYNC, "my.sum", ir.Sync(memory_spaces=["3"]), "with no scope"),
    ],
)
def test_an_answer_that_does_not_fit_its_op_fails(module, attach, interface, op_name, answer, why):
    attach(interface, op_name, lambda op: answer)
    with pytest.raises(ir.MLIRError, match=why):
        ask(interface, find_op(module, op_name))


@pytest.mark.parametrize(
    "interface, answer, error, why",
    [
        (LOOP, ir.Branch(), TypeError, "get_loop to return a Loop, None or opfx.UNKNOWN"),
        (LOOP, ir.Loop([Range(0, 1)]), TypeError, r"Term\(position\) or Constant\(value\)"),
        (LOOP, ir.Loop([Range(Term(-1), Term(0))]), ValueError, "negative position"),
        (LOOP, ir.Loop([(0, 1)]), TypeError, "each range to be a Range"),
        (LOOP, ir.Loop(carried=[0, 2]), ValueError, "not adjacent"),
        (LOOP, ir.Loop(carried=2), TypeError, "a sequence of adjacent operands"),
        (LOOP, ir.Loop(guard=1), TypeError, "expected a str, got int"),
        (BRANCH, ir.Branch(condition=True), TypeError, "a position"),
        (TERMINATOR, ir.Terminator(2), TypeError, "a member of Destination"),
        (FUNCTION, ir.Function(noalias=[True]), TypeError, "positions of parameters"),
        (CALL, ir.Call("h", []), TypeError, "expected an Attribute, got str"),
        (GLOBAL, ir.Global("i32"), TypeError, "expected a Type, got str"),
        (ARITHMETIC, ir.Arithmetic(Operator.Add, [Term(0)]), ValueError, "2 inputs, not 1"),
        (ARITHMETIC, ir.Arithmetic(Operator.Zext, [Constant(2**64)]), OverflowError, "too big"),
        (ALIASING, [ir.Loop()], TypeError, "each item to be a View or a Capture or an Inspect"),
        (ALIASING, [ir.View(0, 0, subscripts=[], byte_offset=[])], ValueError, "has one place"),
        (ALIASING, [ir.View(0, 0, window=([], [Term(0)], []))], ValueError, "equal lengths"),
    ],
)
def test_junk_raises(module, attach, interface, answer, error, why):
    attach(interface, "my.loop", lambda op: answer)
    with pytest.raises(error, match=why):
        ask(interface, find_op(module, "my.loop"))


def test_a_type_of_another_context_is_refused(module):
    foreign = ir.Type.parse("i32", ir.Context())
    provide(GLOBAL, "my.global", lambda op: ir.Global(foreign))
    with pytest.raises(ValueError, match="belongs to another context"):
        ask(GLOBAL, find_op(module, "my.global"))


def test_a_class_that_only_inherits_the_query_provides_nothing(context):
    with pytest.raises(TypeError, match=r"needs a static method get_loop\(op\)"):
        type("Empty", (LOOP,), {}).attach("my.loop")


def test_an_answer_prints_what_is_not_default():
    assert repr(ir.Load(0, (1,), mask=2)) == "Load(memory=0, indices=(1,), mask=2)"


@pytest.mark.parametrize(
    "answer",
    [
        ir.Load(0, (1, 3), mask=2),
        ir.Load(0, (1, 2, 3), wide=True),
        ir.Store(0, (1, 2), value=3, scattered=True),
        ir.Overwrite(0),
        ir.Copy(0, source=1),
    ],
)
def test_get_access_gives_only_an_access_of_one_element(module, answer):
    provide(ACCESS, "my.load", lambda op: answer)
    asked = ACCESS(find_op(module, "my.load"))
    assert asked.get_access() is None and asked.get_any_access() == answer


def test_get_aliases_gives_only_views_and_captures(module):
    facts = [ir.Noalias(0), ir.View(0, 1, subscripts=[Term(2)]), ir.Inspect(1), ir.Capture(0)]
    provide(ALIASING, "my.view", lambda op: facts)
    assert ALIASING(find_op(module, "my.view")).get_aliases() == [ir.View(0, 1), ir.Capture(0)]


def test_upstream_s_ops_answer(context):
    module = ir.Module.parse("""
      memref.global "private" constant @table : memref<4xi32> = dense<0>
      func.func @f(%m: memref<8xi32> {llvm.noalias}, %n: index, %c: i1) {
        %one = arith.constant 1 : index
        scf.for %i = %one to %n step %one {
          scf.if %c { func.call @f(%m, %i, %c) : (memref<8xi32>, index, i1) -> () }
        }
        %v = affine.load %m[symbol(%n) + 1] : memref<8xi32>
        cf.br ^next(%v : i32)
      ^next(%w: i32):
        return
      }""")

    def of(interface, name):
        return ask(interface, find_op(module, name))

    table = ir.Type.parse("memref<4xi32>")
    assert of(GLOBAL, "memref.global") == ir.Global(table, constant=True, private=True)
    assert of(FUNCTION, "func.func").noalias == (0,)
    assert of(ARITHMETIC, "arith.constant") == ir.Arithmetic(Operator.Constant, (Constant(1),))
    assert of(LOOP, "scf.for").ranges == (Range(Term(0), Term(1), Term(2)),)
    assert of(BRANCH, "scf.if").condition == 0
    assert of(CALL, "func.call").callee.value == "f"
    assert of(TERMINATOR, "cf.br").successors[0].count == 1
    load = find_op(module, "affine.load")
    assert ask(ACCESS, load).map == load.attributes["map"]
    plain = ACCESS(load).get_access()
    assert plain == ir.Load(0, (1,)) and list(plain.addressing_attributes) == ["map"]


# What the passes make of the answers. Each text is optimised without the provider, then with it.


def before_and_after(attach, text, *provider):
    opfx.declare("my.end : pure, terminator")
    before = run_passes(ir.Module.parse(text), "opfx-optimize")
    attach(*provider)
    return before, run_passes(ir.Module.parse(text), "opfx-optimize")


def returned(module):
    return find_op(module, "func.return").operands[0]


def test_a_read_leaves_a_loop_that_is_certain_to_run(attach):
    text = """func.func @f(%m: memref<i32>) {
      %out = memref.alloc() : memref<8xi32>
      "my.repeat"() ({
      ^bb0(%i: index):
        %v = memref.load %m[] : memref<i32>
        memref.store %v, %out[%i] : memref<8xi32>
        "my.end"() : () -> ()
      }) : () -> ()
      "my.use"(%out) : (memref<8xi32>) -> ()
      return
    }"""
    loop = ir.Loop([Range(Constant(0), Constant(8))])
    before, after = before_and_after(attach, text, LOOP, "my.repeat", lambda op: loop)
    assert find_op(before, "memref.load").parent.name == "my.repeat"
    assert find_op(after, "memref.load").parent.name == "func.func"


def test_a_stored_value_reaches_into_a_branch(attach):
    text = """func.func @f(%m: memref<i32>, %x: i32, %c: i1) {
      memref.store %x, %m[] : memref<i32>
      "my.if"(%c) ({
        %v = memref.load %m[] : memref<i32>
        "my.use"(%v) : (i32) -> ()
        "my.end"() : () -> ()
      }) : (i1) -> ()
      return
    }"""
    before, after = before_and_after(
        attach, text, BRANCH, "my.if", lambda op: ir.Branch(condition=0)
    )
    assert count_ops(before, "memref.load") == 1
    assert find_op(after, "my.use").operands[0] == find_op(after, "memref.store").operands[0]


def test_the_store_before_a_way_out_stays(attach):
    text = """func.func @f(%m: memref<i32>, %x: i32, %y: i32, %c: i1) {
      memref.store %x, %m[] : memref<i32>
      "my.if"(%c) ({ "my.leave"() : () -> () }) : (i1) -> ()
      memref.store %y, %m[] : memref<i32>
      return
    }"""
    opfx.declare("my.if(c) : branch on c\nmy.leave : pure, terminator")
    leaves = ir.Terminator(ir.Destination.Caller)
    before, after = before_and_after(attach, text, TERMINATOR, "my.leave", lambda op: leaves)
    assert (count_ops(before, "memref.store"), count_ops(after, "memref.store")) == (1, 2)


def test_a_noalias_parameter_keeps_its_value(attach):
    text = """"my.func"() ({
    ^bb0(%a: memref<i32>, %b: memref<i32>, %x: i32, %y: i32):
      memref.store %x, %a[] : memref<i32>
      memref.store %y, %b[] : memref<i32>
      %v = memref.load %a[] : memref<i32>
      "my.end"(%v) : (i32) -> ()
    }) {sym_name = "f"} : () -> ()"""
    function = ir.Function(noalias=[0])
    before, after = before_and_after(attach, text, FUNCTION, "my.func", lambda op: function)
    assert count_ops(before, "memref.load") == 1
    assert find_op(after, "my.end").operands[0].arg_number == 2


def test_two_globals_do_not_overlap(attach):
    text = """"my.global"() {sym_name = "a"} : () -> ()
    "my.global"() {sym_name = "b"} : () -> ()
    func.func @f(%x: i32, %y: i32) -> i32 {
      %a = "my.address"() {name = @a} : () -> memref<i32>
      %b = "my.address"() {name = @b} : () -> memref<i32>
      memref.store %x, %a[] : memref<i32>
      memref.store %y, %b[] : memref<i32>
      %v = memref.load %a[] : memref<i32>
      return %v : i32
    }"""
    opfx.declare("my.address -> p : pure, view p of .name")
    before, after = before_and_after(attach, text, GLOBAL, "my.global", lambda op: ir.Global())
    assert returned(before).owner.name == "memref.load"
    assert returned(after).arg_number == 0


def test_different_constants_are_different_subscripts(attach):
    text = """func.func @f(%m: memref<8xi32>, %x: i32, %y: i32) -> i32 {
      %0 = "my.constant"() {value = 0} : () -> index
      %1 = "my.constant"() {value = 1} : () -> index
      memref.store %x, %m[%0] : memref<8xi32>
      memref.store %y, %m[%1] : memref<8xi32>
      %v = memref.load %m[%0] : memref<8xi32>
      return %v : i32
    }"""

    def get_arithmetic(op):
        return ir.Arithmetic(Operator.Constant, [Constant(op.attributes["value"].value)])

    opfx.declare("my.constant : pure")
    before, after = before_and_after(attach, text, ARITHMETIC, "my.constant", get_arithmetic)
    assert returned(before).owner.name == "memref.load"
    assert returned(after).arg_number == 1


def test_the_ops_in_a_sealed_region_stay(attach):
    text = """func.func @f(%x: i32) -> i32 {
      %a = arith.addi %x, %x : i32
      %r = "my.mask"(%a) ({
        %b = arith.addi %x, %x : i32
        "my.end"(%b) : (i32) -> ()
      }) : (i32) -> i32
      return %r : i32
    }"""
    opfx.declare("my.mask : recursive")
    sealed = ir.Constraints(sealed=True)
    before, after = before_and_after(attach, text, CONSTRAINTS, "my.mask", lambda op: sealed)
    assert [op.parent.name for op in find_ops(before, "arith.addi")] == ["func.func"]
    assert [op.parent.name for op in find_ops(after, "arith.addi")] == ["func.func", "my.mask"]
