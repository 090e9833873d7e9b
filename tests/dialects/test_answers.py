"""What the built-in descriptions say of accesses, addresses, calls and barriers."""

import re

import opfx
import pytest
from helpers import find_op
from opfx import _config, ir
from opfx.ir import Constant, Operator, Promise, Term

MAJOR = int(re.match(r"\d+", str(_config.MLIR_VERSION))[0])
ARGUMENTS = """%p: !llvm.ptr, %q: !llvm.ptr, %x: i32, %n: i64, %b: i8, %f: f32, %i: index,
  %v: vector<4xf32>, %k: vector<4xi1>, %m: memref<8xf32>, %o: memref<8xf32>, %d: memref<8xf64>,
  %w: memref<8xvector<4xf32>>, %z: memref<8xf32, strided<[?]>>,
  %bits: memref<8xi1>, %bytes: memref<64xi8>"""
PTR = "!ptr.ptr<#ptr.generic_space>"
PAIR = "!llvm.struct<(i8, array<5 x i32>)>"
M, V = "memref<8xf32>", "vector<4xf32>"


def since(major, *row):
    return pytest.param(*row, marks=pytest.mark.skipif(major > MAJOR, reason=f"needs MLIR {major}"))


def parse(line, layout=""):
    """The op on the line."""
    arguments = ARGUMENTS + (f", %r: {PTR}" if PTR in line else "")
    module = ir.Module.parse(f"""module attributes {{{layout}}} {{
      llvm.func @g(!llvm.ptr) -> !llvm.ptr
      func.func @f({arguments}) {{
        {line}
        return
      }}
    }}""")
    return find_op(module, re.search(r"[a-z]+\.[\w.]+", line)[0])


def summary(access):
    if access is None or access is opfx.UNKNOWN:
        return None
    facts = [
        f"{name}={value}"
        for name in ("memory", "value", "source", "length", "mask", "fallback")
        if (value := getattr(access, name, None)) is not None
    ]
    return " ".join([type(access).__name__, *facts, *["wide"] * getattr(access, "wide", False)])


def memory_intrinsic(name, operands, types, volatile="false"):
    return f'"llvm.intr.{name}"({operands}) <{{isVolatile = {volatile}}}> : ({types}) -> ()'


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("llvm.load %p : !llvm.ptr -> i32", "Load memory=0"),
        ("llvm.load volatile %p : !llvm.ptr -> i32", None),
        ("llvm.load %p atomic unordered {alignment = 4} : !llvm.ptr -> i32", None),
        ("llvm.load %p invariant : !llvm.ptr -> i32", None),
        ("llvm.store %x, %p : i32, !llvm.ptr", "Store memory=1 value=0"),
        ("llvm.store volatile %x, %p : i32, !llvm.ptr", None),
        ("llvm.store %x, %p atomic release {alignment = 4} : i32, !llvm.ptr", None),
        (
            f"llvm.intr.masked.load %p, %k, %v {{alignment = 4 : i32}}"
            f" : (!llvm.ptr, vector<4xi1>, {V}) -> {V}",
            "Load memory=0 mask=1 fallback=2",
        ),
        (
            f"llvm.intr.masked.store %v, %p, %k {{alignment = 4 : i32}}"
            f" : {V}, vector<4xi1> into !llvm.ptr",
            "Store memory=1 value=0 mask=2",
        ),
        *[
            (memory_intrinsic(name, "%p, %q, %n", "!llvm.ptr, !llvm.ptr, i64", volatile), expected)
            for name in ("memcpy", "memmove")
            for volatile, expected in (("false", "Copy memory=0 source=1 length=2"), ("true", None))
        ],
        (
            memory_intrinsic("memset", "%p, %b, %n", "!llvm.ptr, i8, i64"),
            "Overwrite memory=0 length=2",
        ),
        (memory_intrinsic("memset", "%p, %b, %n", "!llvm.ptr, i8, i64", "true"), None),
        since(22, "llvm.intr.lifetime.start %p : !llvm.ptr", "Overwrite memory=0"),
        since(22, "llvm.intr.lifetime.end %p : !llvm.ptr", "Overwrite memory=0"),
        since(22, f"ptr.load %r : {PTR} -> i32", "Load memory=0"),
        since(22, f"ptr.load volatile %r : {PTR} -> i32", None),
        since(22, f"ptr.load %r atomic acquire alignment = 4 : {PTR} -> i32", None),
        since(22, f"ptr.store %x, %r : i32, {PTR}", "Store memory=1 value=0"),
        since(22, f"ptr.store volatile %x, %r : i32, {PTR}", None),
        since(22, f"ptr.masked_load %r, %k, %v : {PTR} -> {V}", "Load memory=0 mask=1 fallback=2"),
        since(22, f"ptr.masked_store %v, %r, %k : {V}, {PTR}", "Store memory=1 value=0 mask=2"),
        (f"vector.load %m[%i] : {M}, {V}", "Load memory=0 wide"),
        (f"vector.load %w[%i] : memref<8x{V}>, {V}", "Load memory=0"),
        (f"vector.store %v, %m[%i] : {M}, {V}", "Store memory=1 value=0 wide"),
        ("vector.store %k, %bits[%i] : memref<8xi1>, vector<4xi1>", None),
        (f"affine.vector_load %m[1] : {M}, {V}", "Load memory=0 wide"),
        (
            f"vector.maskedload %m[%i], %k, %v : {M}, vector<4xi1>, {V} into {V}",
            "Load memory=0 mask=2 fallback=3 wide",
        ),
        (
            f"vector.maskedstore %m[%i], %k, %v : {M}, vector<4xi1>, {V}",
            "Store memory=0 value=3 mask=2 wide",
        ),
        (
            f"vector.transfer_read %m[%i], %f {{in_bounds = [true]}} : {M}, {V}",
            "Load memory=0 fallback=2 wide",
        ),
        (f"vector.transfer_read %m[%i], %f : {M}, {V}", None),
        (f"vector.transfer_read %m[%i], %f, %k {{in_bounds = [true]}} : {M}, {V}", None),
        (
            f"vector.transfer_read %m[%i], %f {{in_bounds = [true],"
            f" permutation_map = affine_map<(d0) -> (0)>}} : {M}, {V}",
            None,
        ),
        (
            f"vector.transfer_write %v, %m[%i] {{in_bounds = [true]}} : {V}, {M}",
            "Store memory=1 value=0 wide",
        ),
        (f"vector.transfer_write %v, %m[%i] : {V}, {M}", None),
        # The stride may be zero.
        (
            f"vector.transfer_write %v, %z[%i] {{in_bounds = [true]}}"
            f" : {V}, memref<8xf32, strided<[?]>>",
            None,
        ),
        (f"memref.copy %m, %o : {M} to {M}", "Copy memory=1 source=0"),
        (f"linalg.copy ins(%m : {M}) outs(%o : {M})", "Copy memory=1 source=0"),
        (f"linalg.copy ins(%m : {M}) outs(%d : memref<8xf64>)", None),
        (f"linalg.fill ins(%f : f32) outs(%o : {M})", "Overwrite memory=1"),
    ],
)
def test_exact_accesses(context, line, expected):
    op = parse(line)
    assert summary(ir.AccessOpInterface(op).get_any_access()) == expected


def test_a_transfer_under_a_mask_op_is_not_exact(context):
    mask = parse(f"""vector.mask %k {{
        vector.transfer_write %v, %m[%i] {{in_bounds = [true]}} : {V}, {M}
      }} : vector<4xi1>""")
    write = mask.regions[0].blocks[0].operations[0]
    assert ir.AccessOpInterface(write).get_any_access() is None


def gep(indices, types, element, flags=""):
    return f"llvm.getelementptr {flags} %p[{indices}] : (!llvm.ptr{types}) -> !llvm.ptr, {element}"


NARROW = 'llvm.data_layout = "e-p:32:32"'


@pytest.mark.parametrize(
    ("line", "layout", "offset", "in_bounds"),
    [
        (gep("0", "", "i32"), "", (), False),
        (gep("-3", "", "i32", "inbounds"), "", (Constant(-12),), True),
        (gep("%n", ", i64", "f64"), "", (Term(1, 8),), False),
        (gep("%n, 1, %x", ", i64, i32", PAIR), "", (Term(1, 24), Term(2, 4), Constant(4)), False),
        (gep("1, 1, 2", "", PAIR), "", (Constant(36),), False),
        (gep("0, 1", "", "!llvm.struct<packed (i8, i32)>"), "", (Constant(1),), False),
        (gep("1", "", "vector<[4]xi32>"), "", None, False),
        (gep("%n", ", i64", "!llvm.ptr", "inbounds"), NARROW, (Term(1, 4),), True),
        # It may wrap round at 32 bits.
        (gep("%n", ", i64", "i32"), NARROW, None, False),
        (f"memref.view %bytes[%i][] : memref<64xi8> to {M}", "", (Term(1),), False),
        (
            f"memref.expand_shape %m [[0, 1]] output_shape [2, 4] : {M} into memref<2x4xf32>",
            "",
            (),
            False,
        ),
        since(22, f"ptr.ptr_add inbounds %r, %x : {PTR}, i32", "", (Term(1),), True),
    ],
)
def test_pointer_arithmetic_has_its_offset_in_bytes(context, line, layout, offset, in_bounds):
    assert ir.AliasingOpInterface(parse(line, layout)).get_all_aliases() == [
        ir.View(0, 0, byte_offset=offset, in_bounds=in_bounds)
    ]


def test_what_an_alloca_holds(context):
    op = parse("llvm.alloca %x x f64 : (i32) -> !llvm.ptr")
    assert ir.AliasingOpInterface(op).get_all_aliases() == [
        ir.Holds(0, ir.Type.parse("f64"), Term(0))
    ]


@pytest.mark.skipif(MAJOR < 22, reason="needs MLIR 22")
def test_each_distinct_object_is_a_view_of_its_operand(context):
    op = parse(f"memref.distinct_objects %m, %o : {M}, {M}")
    assert ir.AliasingOpInterface(op).get_all_aliases() == [
        ir.View(0, 0, subscripts=()),
        ir.View(1, 1, subscripts=()),
        ir.Distinct(0),
        ir.Distinct(1),
    ]


@pytest.mark.parametrize(
    ("line", "operator", "signed", "unsigned"),
    [
        ("llvm.add %x, %x overflow<nuw> : i32", Operator.Add, False, True),
        ("llvm.mul %x, %x overflow<nsw> : i32", Operator.Mul, True, False),
        ("llvm.shl %x, %x overflow<nsw, nuw> : i32", Operator.Shl, True, True),
        ("llvm.zext %x : i32 to i64", Operator.Zext, False, False),
        since(20, "llvm.zext nneg %x : i32 to i64", Operator.Sext, False, False),
        since(20, "llvm.or disjoint %x, %x : i32", Operator.Add, True, True),
        ("index.cmp ule(%i, %i)", Operator.Ule, False, False),
    ],
)
def test_arithmetic(context, line, operator, signed, unsigned):
    said = ir.ArithmeticOpInterface(parse(line)).get_arithmetic()
    assert (said.operator, said.no_signed_wrap, said.no_unsigned_wrap) == (
        operator,
        signed,
        unsigned,
    )


def effects(other, arguments, state):
    rest = ", errnoMem = none, targetMem0 = none, targetMem1 = none" if MAJOR >= 22 else ""
    name = "memory_effects" if MAJOR >= 20 else "memory"
    classes = f"other = {other}, argMem = {arguments}, inaccessibleMem = {state}{rest}"
    return f"{name} = #llvm.memory_effects<{classes}>"


NO_WRITES = Promise.NoArgumentWrites | Promise.NoOtherWrites | Promise.NoStateWrites
NO_READS = Promise.NoArgumentReads | Promise.NoOtherReads | Promise.NoStateReads


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@f()", {}),
        ("@f() attributes {no_unwind, will_return}", {"promises": Promise.Returns}),
        (
            '@f() attributes {passthrough = ["nounwind", "willreturn"]}',
            {"promises": Promise.Returns},
        ),
        ("@f() attributes {will_return}", {}),
        (f"@f() attributes {{{effects('read', 'read', 'read')}}}", {"promises": NO_WRITES}),
        (
            f"@f() attributes {{{effects('none', 'none', 'none')}}}",
            {"promises": NO_WRITES | NO_READS},
        ),
        (f"@f() attributes {{convergent, {effects('none', 'none', 'none')}}}", {}),
        # The call reads what it copies.
        (
            f"@f(!llvm.ptr {{llvm.byval = i32}}) attributes {{{effects('none', 'none', 'none')}}}",
            {"promises": NO_WRITES | Promise.NoOtherReads | Promise.NoStateReads},
        ),
        ("@f(i64) -> (!llvm.ptr {llvm.noalias})", {"promises": Promise.ReturnsNew}),
        ('@f() attributes {passthrough = ["returns_twice"]}', {"returns_twice": True}),
        (
            "@f(!llvm.ptr {llvm.readnone}, !llvm.ptr {llvm.nocapture}, !llvm.ptr {llvm.readonly})",
            {"readonly": (0, 2), "nocapture": (1,)},
        ),
        ("@f(%p: !llvm.ptr {llvm.noalias}) { llvm.return }", {"noalias": (0,)}),
        ("internal @f() { llvm.return }", {"private": True}),
        *[
            (f"{linkage} @f() {{ llvm.return }}", {"weak": True})
            for linkage in ("weak", "weak_odr", "linkonce", "linkonce_odr", "available_externally")
        ],
    ],
)
def test_functions(context, text, expected):
    function = find_op(ir.Module.parse(f"llvm.func {text}"), "llvm.func")
    assert ir.FunctionOpInterface(function).get_function() == ir.Function(**expected)


@pytest.mark.skipif(MAJOR < 20, reason="needs MLIR 20")
def test_a_call_with_an_operand_bundle_is_unknown(context):
    call = parse('llvm.call @g(%p) ["deopt"(%q : !llvm.ptr)] : (!llvm.ptr) -> !llvm.ptr')
    assert ir.CallOpInterface(call).get_call() is opfx.UNKNOWN


def test_a_call_that_must_be_a_tail_call_is_unknown(context):
    may, must = (
        ir.CallOpInterface(parse(f"llvm.call {kind} @g(%p) : (!llvm.ptr) -> !llvm.ptr")).get_call()
        for kind in ("tail", "musttail")
    )
    assert (str(may.callee), must) == ("@g", opfx.UNKNOWN)


@pytest.mark.parametrize(
    ("line", "barrier", "spaces"),
    [
        ("gpu.barrier", True, ()),
        ("amdgpu.lds_barrier", False, ("#gpu.address_space<workgroup>",)),
        (
            "gpu.barrier {address_spaces = [#gpu.address_space<global>]}",
            False,
            ("#gpu.address_space<global>",),
        ),
        ("gpu.barrier {address_spaces = []}", False, ()),
    ],
)
def test_barriers(context, line, barrier, spaces):
    sync = ir.SyncOpInterface(parse(line)).get_sync()
    assert (sync.barrier, tuple(sync.memory_spaces)) == (barrier, spaces)


@pytest.mark.parametrize("dialect", ["fir", "hlfir"])
def test_fortran_s_parentheses_keep_an_integer(context, dialect):
    opfx.load("fir")
    integer, real = (
        ir.ArithmeticOpInterface(parse(f'"{dialect}.no_reassoc"({v}) : ({t}) -> {t}'))
        for v, t in (("%x", "i32"), ("%f", "f32"))
    )
    assert integer.get_arithmetic() == ir.Arithmetic(Operator.Sext, (Term(0),))
    assert real.get_arithmetic() is opfx.UNKNOWN


def test_an_edge_of_a_fortran_select_can_be_split(context):
    opfx.load("fir")
    select = parse('"fir.select"(%i)[^next] : (index) -> ()\n^next:')
    assert ir.TerminatorOpInterface(select).get_terminator().jump == "cf.br"
