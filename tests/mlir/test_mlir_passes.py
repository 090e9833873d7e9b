"""Describing an op must not lead MLIR's own passes into a change that is wrong."""

import helpers
import opfx
import pytest
from helpers import count_ops, find_op, run_passes
from opfx import ir

pytestmark = pytest.mark.usefixtures("context")

SCOPE = "my.scope : recursive, speculatable\nmy.yield : pure, terminator\n"
ON_BUFFER = '"my.op"(%m) : (memref<4xf32>) -> ()'


def scope(body, result=""):
    """A my.scope around `body`, which yields `result` if that is a name and a type."""
    value, _, kind = result.partition(" : ")
    return f'"my.scope"() ({{ {body}\n "my.yield"({value}) : ({kind}) -> () }}) : () -> ({kind})'


def after(declarations, text, passes):
    opfx.declare(declarations)
    return run_passes(ir.Module.parse(text), passes)


@pytest.mark.parametrize(
    ("clauses", "loads"), [("write m", 1), ("unknown", 1), ("sync device", 1), ("read m", 0)]
)
@pytest.mark.parametrize("depth", [1, 2])
def test_scalrep_sees_a_write_in_a_recursive_op(clauses, loads, depth):
    nest = scope(ON_BUFFER) if depth == 1 else scope(scope(ON_BUFFER))
    text = f"""func.func @f(%m: memref<4xf32>, %x: f32) -> f32 {{
      affine.store %x, %m[0] : memref<4xf32>
      {nest}
      %v = affine.load %m[0] : memref<4xf32>
      return %v : f32
    }}"""
    module = after(f"{SCOPE}my.op(m) : {clauses}", text, "func.func(affine-scalrep)")
    assert count_ops(module, "affine.load") == loads


def test_scalrep_sees_a_read_in_a_recursive_op():
    text = f"""func.func @f(%m: memref<4xf32>, %x: f32, %y: f32) -> f32 {{
      affine.store %x, %m[0] : memref<4xf32>
      %v = {scope('%s = "my.sum"(%m) : (memref<4xf32>) -> f32', "%s : f32")}
      affine.store %y, %m[0] : memref<4xf32>
      return %v : f32
    }}"""
    module = after(f"{SCOPE}my.sum(m) : read m", text, "func.func(affine-scalrep)")
    assert count_ops(module, "affine.store") == 2


@pytest.mark.parametrize(("clauses", "left"), [("pure", 1), ("read", 1), ("read, allocate r", 2)])
def test_recursive_ops_merge_unless_they_allocate(clauses, left):
    one = scope('%r = "my.op"() : () -> i32', "%r : i32")
    text = f"func.func @f() -> (i32, i32) {{ %a = {one}\n %b = {one}\n return %a, %b : i32, i32 }}"
    assert count_ops(after(f"{SCOPE}my.op -> r : {clauses}", text, "cse"), "my.scope") == left


def test_deep_reading_ops_take_no_exponential_time():
    nest = ""
    for _ in range(100):
        nest = scope(nest)
    module = after("my.scope : recursive, read\nmy.yield : pure, terminator", nest, "canonicalize")
    assert count_ops(module, "my.scope") == 0


BETWEEN_LOOPS = f"""func.func @f(%x: f32, %o: memref<4xf32>) {{
  %m = memref.alloc() : memref<4xf32>
  affine.for %i = 0 to 4 {{ affine.store %x, %m[%i] : memref<4xf32> }}
  {ON_BUFFER}
  affine.for %i = 0 to 4 {{
    %v = affine.load %m[%i] : memref<4xf32>
    affine.store %v, %o[%i] : memref<4xf32>
  }}
  return
}}"""


@pytest.mark.parametrize("clauses", ["unknown", "write", "sync workgroup", "write, free"])
@pytest.mark.parametrize("name", ["affine-loop-fusion", "optimize-allocation-liveness"])
def test_an_untargeted_effect_keeps_its_place(clauses, name):
    if name == "optimize-allocation-liveness" and helpers.MLIR_MAJOR < 20:
        pytest.skip("this MLIR has no such pass")
    text = str(after(f"my.op : {clauses}", BETWEEN_LOOPS, f"func.func({name})"))
    assert text.index("affine.store") < text.index("my.op") < text.index("affine.load")


def test_an_untargeted_free_is_not_folded_with_a_clone():
    text = f"""func.func @f() -> memref<4xf32> {{
      %m = memref.alloc() : memref<4xf32>
      %c = bufferization.clone %m : memref<4xf32> to memref<4xf32>
      {ON_BUFFER}
      return %c : memref<4xf32>
    }}"""
    assert count_ops(after("my.op(m) : read m, free", text, "canonicalize"), "my.op") == 1


def test_half_an_answer_is_taken_back():
    text = """func.func @f() {
      %m = "my.op"() : () -> memref<4xf32>
      return
    }"""
    passes = "func.func(ownership-based-buffer-deallocation),canonicalize"
    module = after("my.op -> r : allocate r, read .b", text, passes)
    assert "dealloc" not in str(module)


@pytest.mark.parametrize("passes", ["cse", "canonicalize", "opfx-optimize"])
def test_a_yield_that_is_not_called_a_terminator_stays(passes):
    body = scope("%s = arith.muli %x, %x : i32", "%s : i32")
    text = f"func.func @f(%x: i32) -> i32 {{ %r = {body}\n return %r : i32 }}"
    module = after("my.scope : recursive\nmy.yield : pure", text, passes)
    assert count_ops(module, "my.yield") == count_ops(module, "arith.muli") == 1


def test_a_store_that_ends_a_region_stays_exact():
    store = '"my.store"(%x, %m) : (f32, memref<f32>) -> ()\n'
    text = f'"my.kernel"() ({{ ^entry(%x: f32, %m: memref<f32>): {store * 2} }}) : () -> ()'
    module = after("my.kernel : isolated\nmy.store(v, m) : store m[] = v", text, "opfx-optimize")
    assert count_ops(module, "my.store") == 1


@pytest.mark.parametrize("passes", ["loop-invariant-code-motion", "opfx-licm"])
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_pure_convergent_op_is_speculatable_but_stays_in_its_loop(passes, wrapped):
    vote = '%v = "my.vote"(%n) : (index) -> index'
    text = f"""func.func @f(%n: index) {{
      scf.for %i = %n to %n step %n {{
        {"%w = " + scope(vote, "%v : index") if wrapped else vote}
        "my.use"({"%w" if wrapped else "%v"}) : (index) -> ()
      }}
      return
    }}"""
    module = after(f"{SCOPE}my.vote : pure, convergent", text, f"func.func({passes})")
    assert count_ops(module, "my.vote", inside="scf.for") == 1
    answer = ir.ConditionallySpeculatable(find_op(module, "my.vote")).get_speculatability()
    assert answer == ir.Speculatability.Speculatable


@pytest.mark.parametrize("passes", ["symbol-dce", "inline"])
def test_a_symbol_that_a_property_names_stays(passes):
    call = '"my.call"() <{callee = @used, n = 1 : i32}> {other} : () -> ()'
    text = f"""func.func private @used() {{ return }}
    func.func private @unused() {{ return }}
    func.func @f() {{ {call}\n return }}"""
    printed = str(after("my.call : write", text, passes))
    assert "func.func private @used" in printed
    assert call in printed
    assert passes == "inline" or "@unused" not in printed


def test_a_described_op_around_a_function_is_explained():
    text = '"my.module"() ({ func.func @f() { return } }) : () -> ()'
    with pytest.raises(ir.MLIRError, match="add the clause `symbol_table`"):
        after("my.module : isolated", text, "cse")


@pytest.mark.parametrize("times", [1, 2])
def test_a_line_that_cannot_leave_the_effects_is_unknown(times):
    opfx.declare("my.op : write, recursive")
    for _ in range(times):
        opfx.declare("my.op when .quiet : none, recursive\nmy.op : recursive")
    module = run_passes(
        ir.Module.parse('"my.op"() : () -> ()\n"my.op"() {quiet} : () -> ()'), "cse"
    )
    assert count_ops(module, "my.op") == 1
    assert "quiet" not in str(module)


@pytest.mark.parametrize("name", ["my.described", "my.other"])
def test_custom_syntax_is_explained(name):
    opfx.declare("my.described : pure")
    with pytest.raises(ir.MLIRError, match="--mlir-print-op-generic"):
        ir.Module.parse(name)
