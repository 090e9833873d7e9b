"""What this MLIR does not know is read, left alone, and given back."""

import io
import re

import opfx
import pytest
from helpers import CASES, MLIR_MAJOR, count_ops, find_op, find_ops, run, run_passes
from opfx import ir

pytestmark = pytest.mark.usefixtures("context")


def parse(source):
    """In a context of its own, which has learnt nothing from an earlier parse."""
    context = ir.Context()
    context.allow_unregistered_dialects = True
    return ir.Module.parse(source, context, source_name="k.mlir")


def generic(module, **options):
    return module.operation.get_asm(print_generic_op_form=True, **options)


def bytecode(module, *version):
    data = io.BytesIO()
    module.operation.write_bytecode(data, *version)
    return data.getvalue()


def trip(text):
    """The generic form of `text`, which each form that opfx writes must give again."""
    module = parse(text)
    printed = generic(module)
    for written in (printed, str(module)):
        assert generic(parse(written)) == printed
    assert "opfx" not in printed
    local = generic(module, use_local_scope=True)
    for written in (local, bytecode(module)):
        assert generic(parse(written), use_local_scope=True) == local
    return printed


def result_of_type(type_):
    return f'"q.make"() : () -> {type_}'


def with_attribute(attribute):
    return f'"q.op"() {{a = {attribute}}} : () -> ()'


def as_compilers_print(body):
    return f'"builtin.module"() ({{\n{body}\n}}) : () -> ()'


# Dialects that this MLIR does not know


@pytest.mark.parametrize(
    "type_",
    [
        "memref<4x!q.bit>",
        "memref<*x!q.bit, #q.space>",
        "vector<4x!q.ptr<f32>>",
        "memref<2xvector<4x!q.bit>>",
        "memref<4xf32, #q.space<near>>",
        "memref<4xf32, #q<space near>>",
        "memref<4xf32, strided<[2]>, #q.space<near>>",
        "memref<8x8xf32, #q.tiled<(2,2)>, 3>",
        "memref<8x8xf32, #q.tiled<(2,2)>, #r.space<near>>",
        "memref<4xmemref<2xf32, #q.far>, #q.near>",
        "!async.value<memref<4xf32, #q.space<near>>>",
        "tensor<4xf32, #_.mine>",
    ],
)
def test_foreign_parts_of_builtin_types(type_):
    assert result_of_type(type_) in trip(result_of_type(type_))
    if MLIR_MAJOR >= 21 or "vector" not in type_:
        assert str(ir.Type.parse(type_)) == type_
        assert str(ir.Attribute.parse(f"[{type_}]")) == f"[{type_}]"


@pytest.mark.parametrize("described", [False, True])
def test_an_alias_is_the_type_that_it_stands_for(described):
    if described:
        opfx.declare("q.use : write")
    module = ir.Module.parse("""
        #tiles = #q.tiled<(2,2)>
        #near = #q.space<near>
        #same = #near
        !bit = !q.bit
        func.func @f(%m: memref<8x!bit, #tiles, #same>, %i: index) -> !q.bit {
          %v = memref.load %m[%i] : memref<8x!q.bit, #q.tiled<(2,2)>, #q.space<near>>
          return %v : !bit
        }""")
    type_ = find_op(module, "memref.load").operands[0].type
    assert (str(type_.layout), str(type_.memory_space)) == ("#q.tiled<(2,2)>", "#q.space<near>")


def test_a_foreign_layout_has_no_strides():
    text = """func.func @f(%m: memref<8xf32, #q.tiled, 1>) {
      %s:4 = "memref.extract_strided_metadata"(%m)
          : (memref<8xf32, #q.tiled, 1>) -> (memref<f32, 1>, index, index, index)
      "q.use"(%s#3) : (index) -> ()
      return }"""
    module = run_passes(parse(text), "canonicalize")
    assert find_op(module, "q.use").operands[0].owner.name == "memref.extract_strided_metadata"


def test_a_foreign_layout_is_not_normalised():
    text = """func.func @f(%i: index, %x: f32) {
      %m = memref.alloc() : memref<8xf32, #q.tiled, 1>
      affine.store %x, %m[%i] : memref<8xf32, #q.tiled, 1>
      return }"""
    assert str(run_passes(parse(text), "normalize-memrefs")) == str(parse(text))


def test_a_verifier_that_needs_the_size_of_a_foreign_element():
    text = f"""%v = {result_of_type("vector<4x!q.bit>")}
      %w = "vector.bitcast"(%v) : (vector<4x!q.bit>) -> vector<1xi4>"""
    assert count_ops(run_passes(parse(trip(text)), "canonicalize"), "vector.bitcast") == 1


def test_a_context_that_takes_no_unknown_dialects_still_refuses_them(context):
    context.allow_unregistered_dialects = False
    for text in ("memref<4xf32, #q.space>", "memref<4x!q.bit>", "!llvm.newer", "token"):
        with pytest.raises(ir.MLIRError):
            ir.Module.parse(f"func.func private @f({text})")
    with pytest.raises(ir.MLIRError):
        ir.Module.parse('"arith.newer"() : () -> ()')


def test_aliases_inside_foreign_attributes_and_types():
    module = parse("""
        #mma = #ttg.mma<{version = 3}>
        #map = affine_map<(d) -> (d + 1)>
        #n = 4 : i8
        !word = i32
        !pair = !hw.struct<a: !word, b: !word>
        "q.op"() {a = #q.all<#map, #n, "#mma", #unknown, #q.mma>}
            : () -> (tensor<4xf32, #ttg.slice<{parent = #mma}>>, !hw.array<2x!pair>)""")
    lines = str(module).splitlines()
    assert sorted(lines[:3]) == [
        "!pair = !hw.struct<a: i32, b: i32>",
        "#map = affine_map<(d0) -> (d0 + 1)>",
        "#mma = #ttg.mma<{version = 3}>",
    ]
    assert lines[4] == (
        '  %0:2 = "q.op"() {a = #q.all<#map, 4 : i8, "#mma", #unknown, #q.mma>} : () -> '
        "(tensor<4xf32, #ttg.slice<{parent = #mma}>>, !hw.array<2x!pair>)"
    )
    assert str(parse(str(module))) == str(module)
    local = generic(module, use_local_scope=True)
    assert "#ttg.slice<{parent = #ttg.mma<{version = 3}>}>" in local
    assert generic(parse(bytecode(module)), use_local_scope=True) == local


def test_an_alias_means_what_its_own_file_says():
    texts = [f"#a = #q.n<{n}>\n{with_attribute('#q.in<#a>')}" for n in (1, 2)]
    one, two = (find_op(ir.Module.parse(text), "q.op").attributes["a"] for text in texts)
    assert (str(one), str(two)) == ("#q.in<#q.n<1>>", "#q.in<#q.n<2>>")


def test_aliases_of_aliases_stay_small():
    steps = "".join(f"#a{i + 1} = #q.pair<#a{i}, #a{i}>\n" for i in range(100))
    module = parse(f"#a0 = #q.leaf\n{steps}{with_attribute('#a100')}")
    assert len(str(module)) < 10_000 and len(bytecode(module)) < 10_000


def test_locations_and_distinct_attributes_inside_foreign_ones():
    printed = trip("""
        #place = loc("f.py":1:2)
        "q.op"() {a = distinct[7]<>, b = #q.in<distinct[3]<#q.leaf>, distinct[7]<>>,
                  c = #q.at<loc("name"(#place))>} : () -> ()""")
    local = generic(parse(printed), use_local_scope=True)
    assert "a = distinct[0]<>, b = #q.in<distinct[1]<#q.leaf>, distinct[0]<>>" in local
    assert 'c = #q.at<loc("name"("f.py":1:2))>' in local


@pytest.mark.parametrize("op", ["q.module", "memref.alloca_scope"])
def test_a_location_that_is_also_a_property(op):
    text = f"""#port = loc("top.sv":3:4)
      "{op}"() <{{ports = [#port]}}> ({{}}) : () -> () loc(#port)
      {{-# external_resources: {{ mine: {{ key: "value" }} }} #-}}"""
    printed = generic(parse(text), enable_debug_info=True)
    local = generic(parse(printed), enable_debug_info=True, use_local_scope=True)
    assert '<{ports = [loc("top.sv":3:4)]}> ({\n  }) : () -> () loc("top.sv":3:4)' in local
    assert '"value"' in local


def test_places_stay_true_after_kept_text():
    text = "#a = 1\n" + with_attribute("#q.in<#a,\n#a>")
    text += ' "q.make"() : () -> memref<4xf32, #q.space> "q.next"() : () -> () '
    column = text.splitlines()[2].index('"q.next"') + 1
    assert str(find_op(parse(text), "q.next").location) == f'loc("k.mlir":3:{column})'
    with pytest.raises(ir.MLIRError, match=r"k.mlir:3:\d+: error: .*\n#a>.*\n +\^$"):
        parse(text + "wrong")


def test_a_call_inside_a_foreign_op():
    text = """"func.func"() <{function_type = () -> (), sym_name = "g", sym_visibility = "private"}>
      ({}) : () -> ()
      "q.kernel"() ({ "func.call"() <{callee = @g}> : () -> () }) : () -> ()"""
    assert '"func.call"() <{callee = @g}>' in trip(as_compilers_print(text))


# Resources

RESOURCES = """"q.op"() {a = #q.blob<own>, b = dense_resource<seen> : tensor<1xi32>,
    c = #q.in<dense_resource<hidden> : tensor<1xi32>>} : () -> ()
{-#
  dialect_resources: {
    q: { own: "0x0400000001000000", flag: true },
    builtin: { seen: "0x0400000002000000", hidden: "0x0400000003000000" },
    r: { text: "a \\22string\\22" }
  },
  external_resources: { mine: { key: "value", blob: "0x0800000004" } }
#-}"""


def entries(text):
    return sorted(re.findall(r'(\w+): (".*?"|true)(?=,|\n| })', text))


@pytest.mark.parametrize("local", [False, True])
def test_resources(local):
    printed = generic(parse(trip(RESOURCES)), use_local_scope=local)
    assert entries(printed) == entries(RESOURCES) and len(entries(printed)) == 7


def test_a_blob_with_no_data():
    text = with_attribute("dense_resource<b> : tensor<0xi32>")
    assert 'b: "0x0' in trip(text + '{-# dialect_resources: { builtin: { b: "0x04000000" } } #-}')


def test_resources_belong_to_their_module():
    kept, other = ir.Module.parse(RESOURCES), ir.Module.parse(with_attribute("1"))
    assert "{-#" in str(kept) and "{-#" not in str(other) + str(find_op(kept, "q.op"))


def test_external_resources_pass_through_mlirs_bytecode(mlir_opt):
    text = 'module {}\n{-# external_resources: { mine: { key: "value" } } #-}'
    data = run(mlir_opt, "--emit-bytecode", input=bytecode(parse(text)), text=False).stdout
    assert entries(str(parse(data))) == [("key", '"value"')]


def test_a_resource_keeps_its_name_in_a_file_that_takes_several_attempts():
    printed = trip(RESOURCES.replace("#q.blob<own>", "#arith.newer"))
    assert "dense_resource<seen>" in printed and entries(printed) == entries(RESOURCES)


@pytest.mark.parametrize("group", ["builtin", "q", "external"])
@pytest.mark.parametrize(
    "blob",
    [
        "0x0000000005000000",
        "0x0300000005000000",
        "0x0000008005",
        "0x04",
        "0x040000000",
        "0x04000000zz",
    ],
)
def test_a_malformed_blob(group, blob):
    section = "external_resources" if group == "external" else "dialect_resources"
    text = with_attribute("dense_resource<b> : tensor<1xi32>")
    with pytest.raises(ir.MLIRError, match=r"k.mlir:2:\d+: error: .*blob"):
        parse(f'{text}\n{{-# {section}: {{ {group}: {{ b: "{blob}" }} }} #-}}')


# Upstream's dialects, in a newer MLIR


@pytest.mark.parametrize(
    "attribute",
    [
        "#arith.newer<1>",
        "#arith.overflow<nsw, newer>",
        "#gpu<newer x>",
        "!llvm.newer",
        "!gpu.async.token<newer>",
        "!llvm.struct<(i32, newer<2>)>",
        "memref<4xf32, #gpu.address_space<newer>>",
        "memref<4xf32, #gpu.newer, 1>",
        "memref<4x!async.token>",
        "(token) -> tensor<2xtoken>",
        "{token, type = token}",
        "vector<2x4xf9E5M3FNU>",
        "tensor<2xcomplex<f9E5M3FNU>>",
        "-1.500000e+00 : f9E5M3FNU",
        "array<f9E5M3FNU: 1.0, 2.0>",
        "dense<[1.0, 2.0]> : tensor<2xf9E5M3FNU>",
        "dense<[1, 2]> : tensor<2x!q.bit>",
        "dense<tensor<2x!q.bit> : [1 : i8, 2 : i8]>",
        'dense<"0x010001"> : tensor<3xi1>',
    ],
)
def test_newer_syntax(attribute, capfd):
    text = with_attribute(f"[#arith.overflow<nsw>, {attribute}]")
    assert text in trip(as_compilers_print(text))
    assert not capfd.readouterr().err


def test_newer_syntax_under_aliases():
    aliases = """#file = #llvm.di_file<"f.c" in "/">
        #unit = #llvm.di_compile_unit<id = distinct[0]<>, file = #file, newer = 1>
        #scope = #llvm.di_lexical_block_file<scope = #unit, discriminator = 0>
        """
    printed = trip(aliases + as_compilers_print(with_attribute("#scope")))
    assert (
        "#llvm.di_lexical_block_file<scope = #llvm.di_compile_unit<id = distinct[0]<>, "
        'file = #llvm.di_file<"f.c" in "/">, newer = 1>, discriminator = 0>'
    ) in generic(parse(printed), use_local_scope=True)


def test_newer_debug_information_in_locations_and_properties():
    text = """#file = #llvm.di_file<"f.c" in "/">
      #outer = #llvm.di_newer<file = #file>
      #inner = #llvm.di_newer<scope = #outer>
      #place = loc(fused<#inner>["f.c":1:2])
      "builtin.module"() ({
        "q.op"() : () -> () loc(#place)
        "q.op"() ({ ^entry(%x: i32 loc(#place)): }) : () -> () loc(unknown)
        "llvm.mlir.zero"() <{newer = #file}> : () -> !llvm.ptr loc(unknown)
      }) : () -> () loc(unknown)"""
    options = {"enable_debug_info": True, "use_local_scope": True}
    printed = generic(parse(text), enable_debug_info=True)
    assert generic(parse(printed), **options) == generic(parse(text), **options)


def test_newer_syntax_may_be_a_mistake_in_a_file_written_by_hand(capfd):
    parse("func.func private @f(!llvm.ptrr)")
    assert "k.mlir:1:22: warning: this MLIR cannot read '!llvm.ptrr'" in capfd.readouterr().err


@pytest.mark.parametrize(
    "text, why",
    [
        (result_of_type("f33"), "expected non-function type"),
        (with_attribute("dense<[1, 2]> : tensor<3xi32>"), "does not match type"),
        (with_attribute("#q.open<[>"), "unbalanced"),
        ("#a = 1\n" + result_of_type("!q.open<#a, tuple<>"), "unbalanced"),
        (with_attribute("#missing"), "undefined symbol alias"),
        ("%a = arith.newer 1 : i32", "'arith.newer' is unknown"),
        ('"arith.addi"() : () -> i32', "expected 2 operands"),
        ('"arith.newer"() : () -> ()\n"arith.addi"() : () -> i32', "expected 2 operands"),
        (as_compilers_print('"arith.addi"() : () -> i32'), "expected 2 operands"),
    ],
)
def test_mistakes_are_still_errors(text, why):
    with pytest.raises(ir.MLIRError, match=why) as error:
        parse(text)
    assert len(error.value.diagnostics) == 1


def test_a_compilers_op_that_this_verifier_refuses(capfd):
    text = '"q.op"() : () -> ()\n%0 = "arith.addi"() : () -> i32'
    module = run_passes(parse(trip(as_compilers_print(text))), "canonicalize")
    assert count_ops(module, "arith.addi") == 1
    assert "k.mlir:3:6: warning: 'arith.addi' is kept as an unknown op" in capfd.readouterr().err


def test_an_attribute_that_its_dialect_refuses():
    text = '"q.op"() {linalg.newer = 1 : i8} : () -> ()'
    assert text in trip(as_compilers_print(text))


FUNCTION = """func.func @f(%m: memref<i32>, %x: i32) -> (i32, i32) {
  %c = arith.constant 0 : i32
  memref.store %x, %m[] : memref<i32>
  %a = OP
  %b = OP
  %unused = OP
  return %a, %b : i32, i32
}"""


@pytest.mark.parametrize("pipeline", ["opfx-optimize", "cse", "canonicalize"])
@pytest.mark.parametrize(
    "op",
    [
        '"arith.newer"(%x) <{p = 1 : i8}> : (i32) -> i32',
        '"memref.load"(%m) <{newer = true}> : (memref<i32>) -> i32',
        '"arith.addi"(%x, %c) <{newer}> : (i32, i32) -> i32',
        '"arith.addi"(%x, %c) <{overflowFlags = #arith.overflow<newer>}> : (i32, i32) -> i32',
        '"arith.addi"(%x, %c) <{overflowFlags = 3 : i8}> : (i32, i32) -> i32',
        '"arith.xori"(%x, %c) <{newer}> : (i32, i32) -> i32',
        '"arith.constant"() <{newer, value = 1 : i32}> : () -> i32',
    ],
)
def test_no_pass_touches_a_newer_op(op, pipeline):
    module = run_passes(parse(trip(FUNCTION.replace("OP", op))), pipeline)
    head = op[op.index(" <{") :]
    assert generic(module).count(head) == 3 and count_ops(module, "memref.store") == 1


def test_a_newer_op_is_unknown_whatever_its_name_is_described_as():
    opfx.declare("memref.load : pure, override")
    module = ir.Module.parse("""func.func @f(%m: memref<i32>) {
      %a = "memref.load"(%m) <{nontemporal = true}> : (memref<i32>) -> i32
      %b = "memref.load"(%m) <{newer, nontemporal = true}> : (memref<i32>) -> i32
      return }""")
    opfx.optimize(module)
    [load] = find_ops(module, "memref.load")
    assert set(load.attributes) == {"newer", "nontemporal"}
    for interface in (ir.MemoryEffectsOpInterface, ir.AccessOpInterface):
        with pytest.raises(ValueError):
            interface(load)


def test_a_property_that_is_no_attribute_is_known():
    flags = "overflowFlags = 1 : i32" if MLIR_MAJOR >= 21 else ""
    op = f'"llvm.add"(%x, %c) <{{{flags}}}> : (i32, i32) -> i32'
    assert count_ops(run_passes(parse(FUNCTION.replace("OP", op)), "cse"), "llvm.add") == 1


@pytest.mark.parametrize(
    "loop",
    [
        '"scf.for"(%n, %n, %n) <{newer}> ({ ^body(%i: index): BODY "scf.yield"() : () -> () })'
        " : (index, index, index) -> ()",
        'scf.for %i = %n to %n step %n { BODY "scf.yield"() <{newer}> : () -> () }',
        '"affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, newer, operandSegmentSizes ='
        " array<i32: 0, 0, 0>, step = 1 : index, upperBoundMap = affine_map<() -> (4)>}> ({"
        " ^body(%i: index): affine.store %x, %m[%i] : memref<4xi32> BODY affine.yield })"
        " : () -> ()",
    ],
    ids=["loop", "terminator", "affine loop"],
)
def test_the_ops_around_a_newer_one_stay_valid(loop):
    body = """%a = arith.muli %x, %x : i32
      %b = arith.muli %x, %x : i32
      "q.use"(%a, %b) : (i32, i32) -> ()"""
    text = f"func.func @f(%n: index, %x: i32, %m: memref<4xi32>) {{ {loop} return }}"
    module = run_passes(parse(trip(text.replace("BODY", body))), "opfx-optimize")
    printed = generic(module)
    assert (printed.count("newer"), printed.count('.yield"'), printed.count("muli")) == (1, 1, 1)


def test_the_region_of_a_newer_op_takes_nothing_from_outside():
    text = """func.func @f(%mask: vector<4xi1>, %x: vector<4xi32>) -> (i32, i32) {
      %all = vector.reduction <add>, %x : vector<4xi32> into i32
      %some = "vector.mask"(%mask) <{newer}> ({
        %r = vector.reduction <add>, %x : vector<4xi32> into i32
        vector.yield %r : i32 }) : (vector<4xi1>) -> i32
      return %all, %some : i32, i32 }"""
    assert count_ops(run_passes(parse(text), "opfx-optimize"), "vector.reduction") == 2


def test_a_module_that_takes_only_the_ops_of_its_dialect():
    printed = trip("""spirv.module Logical GLSL450 {
      spirv.func @f() "None" { "spirv.Return"() <{newer}> : () -> () } }""")
    assert '"spirv.Return"() <{newer}>' in printed and '"spirv.module"' in printed


def test_the_users_of_a_newer_symbol_stay_valid():
    printed = trip("""
        "memref.global"() <{newer = @f, sym_name = "g", type = memref<i32>}> : () -> ()
        func.func private @f() -> memref<i32> {
          %g = memref.get_global @g : memref<i32>
          return %g : memref<i32>
        }""")
    module = run_passes(parse(printed), "symbol-dce,canonicalize")
    assert generic(module) == printed


CONTAINERS = """"builtin.module"() <{newer = 1 : i8}> ({
  func.func private @handler()
  "func.func"() <{function_type = (memref<i32>, i32) -> i32, sym_name = "f", unwind = @handler}> ({
  ^entry(%m: memref<i32>, %x: i32):
    memref.store %x, %m[] : memref<i32>
    %v = memref.load %m[] : memref<i32>
    func.return %v : i32
  }) : () -> ()
  func.func @g(%m: memref<i32>, %x: i32) {
    func.call @f(%m, %x) : (memref<i32>, i32) -> i32
    return
  }
}) : () -> ()"""


@pytest.mark.parametrize("pipeline", ["opfx-optimize", "func.func(opfx-forward),symbol-dce"])
def test_the_body_of_a_newer_function_or_module_is_optimised(pipeline):
    module = run_passes(parse(trip(CONTAINERS)), pipeline)
    printed = str(module)
    assert "memref.load" not in printed and 'sym_name = "handler"' in printed
    assert printed.count("unwind = @handler}>") == printed.count("<{newer = 1 : i8}>") == 1
    function = ir.Module.parse(bytecode(find_ops(module, "func.func")[1]))
    assert "unwind = @handler" in str(function)


def test_a_function_with_a_newer_value_of_a_known_property():
    text = """"llvm.func"() <{function_type = !llvm.func<void ()>, linkage = #llvm.linkage<newer>,
        sym_name = "f"}> ({ %p = llvm.mlir.zero : !llvm.ptr
        llvm.return }) : () -> ()"""
    printed = str(run_passes(parse(trip(text)), "llvm.func(cse)"))
    assert "linkage = #llvm.linkage<newer>" in printed and "llvm.mlir.zero" not in printed


def test_what_one_module_has_does_not_reach_the_next():
    for _ in range(3):
        ir.Module.parse(CONTAINERS)
        plain = "module {\n  func.func private @f()\n}\n"
        assert str(ir.Module.parse(plain)) == plain


def test_old_bytecode_is_refused_where_it_would_drop_properties():
    with pytest.raises(ir.MLIRError, match="cannot hold the properties of 'q.op'"):
        bytecode(parse('"q.op"() <{p = 1}> : () -> ()'), 4)


@pytest.mark.parametrize("name", ["iree-flow", "pallas-tpu", "triton-matmul.ttgir"])
def test_what_compilers_printed(name):
    def without_aliases(text):
        for alias, value in reversed(re.findall(r"^(#\w+) = (.*)\n", text, re.M)):
            text = re.sub(rf"{alias}\b", value, text.replace(f"{alias} = {value}\n", ""))
        return re.sub(r"%\w+", "%", text).strip()

    text = (CASES / "foreign" / f"{name}.mlir").read_text()
    assert without_aliases(trip(text)) == without_aliases(text)
