"""The table of effects, and the template of declarations."""

import re

import opfx
import pytest
from opfx import ir
from reporting import function, parse


def rows(module):
    return {row.op_name: row[1:] for row in opfx.effects(module)}


def test_each_row_says_what_and_who():
    peek = '"my.peek"(%m) {} : (!m) -> i32'
    body = f"%a = {peek.format('<{volatile}>')}; %b = {peek.format('')}; %d = {peek.format('')}; "
    body += "log; print %x; barrier; %v = view %m; %r = arith.remsi %x, %x : i32; loop {; }"
    table = rows(parse(function(body)))
    count, effects, speculatable, sources = table["my.peek"]
    assert (count, effects, speculatable) == (3, {"unknown": 1, "load operand 0": 2}, "no")
    assert [(text.rpartition("/")[2], n) for text, n in sources.items()] == [
        ("my.opfx:23", 1),
        ("my.opfx:24", 2),
    ]
    assert table["other.log"] == (1, {"unknown": 1}, "no", {"unknown": 1})
    assert table["my.print"][1] == {"write io": 1}
    assert table["my.barrier"][1] == {"barrier workgroup": 1}
    assert table["my.view"][1:3] == ({"none": 1, "view": 1}, "yes")
    assert table["arith.constant"] == (3, {"none": 3}, "yes", {"native": 3})
    assert table["arith.remsi"][2] == "no"
    assert table["scf.for"][1:3] == ({"recursive": 1}, "recursively")
    assert table["func.func"][1] == {"definition": 1}
    assert list(table) == sorted(table)


def test_a_call_has_the_effects_of_its_callee():
    callee = ' func.func @g(%m: !m) { %a = "my.sum"(%m) : (!m) -> i32 cf.br ^a ^a: cf.br ^a }'
    table = rows(parse(function("func.call @g(%m) : (!m) -> ()") + callee))
    assert table["func.call"][1:] == (
        {"read operand 0": 1, "may not return": 1},
        "no",
        {"callee": 1},
    )


def test_a_python_class_is_named(context):
    class Logging(ir.MemoryEffectsOpInterface):
        @staticmethod
        def get_effects(op):
            return [ir.MemoryEffectInstance(ir.MemoryEffect.Write)]

    Logging.attach("other.log")
    _, effects, _, [source] = rows(ir.Module.parse(function("log")))["other.log"]
    assert effects == {"write anything": 1}
    assert "Logging" in source


def drafts(module):
    return re.findall(r"^# (.*)", opfx.effects_template(module), re.M)


def test_the_op_that_blocks_most_comes_first():
    often = '"other.often"() : () -> (); ' * 5
    loop = "loop {; %a = sum %m; %b = sum %n; print %a; print %b; log; }"
    assert drafts(parse(function(often + loop))) == [
        "other.log() : unknown",
        "other.often() : unknown",
    ]
    assert drafts(parse(function("fill %m"))) == []


SEGMENTS = "<{{operandSegmentSizes = array<i32: {}>}}>"


@pytest.mark.parametrize(
    "body, draft",
    [
        ('%a = "d.op"(%m, %i) : (!m, index) -> i32', "d.op(mem, idx...) -> res : unknown"),
        ('"d.op"(%x) : (i32) -> (); "d.op"(%x, %c) : (i32, i1) -> ()',
         "d.op(val, flag?) : unknown"),
        ('"d.op"() : () -> (); %a:2 = "d.op"(%x, %x) : (i32, i32) -> (i32, i32)',
         "d.op(rest...) -> (rest2...) : unknown"),
        (f'"d.op"(%m, %x) {SEGMENTS.format("1, 0, 1")} : (!m, i32) -> (); '
         f'"d.op"(%m, %i, %j) {SEGMENTS.format("1, 2, 0")} : (!m, index, index) -> ()',
         "d.op(mem, idx..., arg?) : unknown"),
        ('"d.op"()[^a] : () -> (); ^a:', "d.op() : unknown, terminator"),
        ('"d.op"() ({; print %a; %a = sum %m; }) : () -> ()', "d.op() : unknown, graph"),
        (r'"d.a\22b#<\FF"() : () -> (); "d.\0A"() : () -> ()', r'"d.a\22b#<\FF"() : unknown'),
    ],
)  # fmt: skip
def test_an_uncommented_template_fits_the_ir(body, draft):
    module = parse(function(body))
    assert drafts(module) == [draft]
    declarations = re.sub(r"^#", "", opfx.effects_template(module), flags=re.M)
    declared = parse(function(body), declarations)
    assert declared.operation.verify()
    assert drafts(declared) == []


def test_no_line_is_drafted_for_an_op_that_no_declaration_applies_to():
    text = """func.func @f(%m: memref<f32>) {
      %a = "memref.load"(%m) <{newer = true}> : (memref<f32>) -> f32
      %b = "arith.newer"(%a) : (f32) -> f32
      "func.call"(%m) <{callee = @f, newer = true}> : (memref<f32>) -> ()
      "my.tick"() : () -> ()
      return
    }"""
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        module = ir.Module.parse(text)
        assert drafts(module) == ["my.tick() : unknown"]
        template = opfx.effects_template(module)
        left_out = re.findall(r"^## No declaration applies to (\S+)", template, re.M)
        assert left_out == ["memref.load", "arith.newer", "func.call"]
        opfx.declare(re.sub(r"^#", "", template, flags=re.M))
