"""The template's promise, on random IR: without its first `#`s it loads, and the IR fits."""

import random
import re

import opfx
import pytest
from helpers import run_opfx
from opfx import ir

NAMES = ["d.a", "d.b", "d.c.d", "e.f", "e.g", "e.h", "e.i"]
ODD_NAMES = ["d-e.op", "d.", "d.a.", "d..b", "d.x y", "d.é", "nodot", "d.*", "d.#", "type.a", "1.a"]
TYPES = ["i32", "index", "i1", "memref<4xf32>", "!d.ptr<f32>", "tensor<2xi8>"]


class Writer:
    """Ops of few names, so that one name has many shapes; or of many, so that it has one."""

    def __init__(self, seed):
        self.random, self.count = random.Random(seed), 0
        self.names = NAMES if seed % 2 else [f"d.op{k}" for k in range(60)]

    def chance(self, probability):
        return self.random.random() < probability

    def values(self, most):
        made = []
        for _ in range(self.random.randint(0, most)):
            self.count += 1
            made.append((f"%v{self.count}", self.random.choice(TYPES[: self.random.randint(1, 6)])))
        return made

    def attributes(self, operands, results, regions):
        entries = []
        for key, count in ("operandSegmentSizes", operands), ("resultSegmentSizes", results):
            if self.chance(0.15):
                cuts = sorted(self.random.choices(range(count + 1), k=self.random.randint(0, 3)))
                sizes = [b - a for a, b in zip([0, *cuts], [*cuts, count], strict=True)]
                sizes[0] += self.chance(0.1)
                entries.append(f"{key} = array<i32: {', '.join(map(str, sizes))}>")
        if self.chance(0.15 if operands or results else 0.6):
            self.count += 1
            entries.append(f'sym_name = "s{self.count if self.chance(0.9) else 0}"')
            entries += self.random.choice([[], ["type = i32"], ["function_type = () -> ()"]] * 2)
        inside = ", ".join(entries)
        return (f"<{{{inside}}}>", "") if self.chance(0.5) else ("", f"{{{inside}}}")

    def op(self, visible, results, depth, successors=""):
        name = self.random.choice(ODD_NAMES if self.chance(0.04) else self.names)
        count = self.random.choice([0, 0, 1, 2, 3, 10])
        operands = self.random.choices(visible, k=count) if visible else []
        count = self.random.choice([0, 0, 1, 1, 2]) if depth else 0
        regions = [
            self.region(visible if self.chance(0.6) else [], depth - 1) for _ in range(count)
        ]
        properties, attributes = self.attributes(len(operands), len(results), regions)
        return (
            (", ".join(name for name, _ in results) + " = " if results else "")
            + f'"{name}"({", ".join(name for name, _ in operands)}){successors} {properties} '
            + (f"({', '.join(regions)}) " if regions else "")
            + f"{attributes} : ({', '.join(type_ for _, type_ in operands)})"
            + f" -> ({', '.join(type_ for _, type_ in results)})"
        )

    def block(self, visible, depth, is_graph=False):
        results = [self.values(2 * self.chance(0.5)) for _ in range(self.random.randint(0, 3))]
        visible = visible + [value for made in results for value in made] * is_graph
        lines = []
        for made in results:
            lines.append(self.op(visible, made, depth))
            visible = visible + made
            self.count += 1
            if self.chance(0.1):
                number = self.count
                body = self.block([], max(depth - 1, 0))[0]
                end = self.op([], [], 0) if self.chance(0.3) else "func.return"
                lines.append(f"func.func @f{number}() {{\n{body}\n{end} }}")
        return "\n".join(lines), visible

    def region(self, visible, depth):
        arguments = self.values(2)
        head = f"^b({', '.join(f'{name}: {type_}' for name, type_ in arguments)}):"
        if self.chance(0.1):
            return "{}"
        if self.chance(0.8):
            return f"{{ {head}\n{self.block(visible + arguments, depth, self.chance(0.2))[0]} }}"
        body, visible = self.block(visible + arguments, depth)
        jump, end = self.op(visible, [], 0, "[^c]"), self.op(visible, [], depth)
        return f"{{ {head}\n{body}\n{jump}\n^c: {end} }}"


def parse(text, declarations=""):
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        context.enable_multithreading(False)
        opfx.declare(declarations)
        return ir.Module.parse(text)


def uncommented(template):
    return re.sub(r"^#", "", template, flags=re.M)


@pytest.mark.parametrize(
    "seeds", [range(200), pytest.param(range(200, 1000), marks=pytest.mark.slow)], ids=str
)
def test_the_draft_of_random_ir_loads_and_fits(seeds):
    seen = ""
    for seed in seeds:
        text = Writer(seed).block([], 3)[0]
        try:
            module = parse(text)
        except ir.MLIRError:
            continue
        template = opfx.effects_template(module)
        try:
            described = parse(text, uncommented(template))
        except Exception as error:
            pytest.fail(f"seed {seed}: {error}\n{text}\n{template}")
        assert "\n# " not in opfx.effects_template(described), seed
        opfx.optimize(described)
        assert described.operation.verify(), seed
        seen += template
    for clause in "function", "global", "loop", "symbol_table", "graph", "terminator":
        assert re.search(rf"(?m)^# .*[:,] {clause}\b", seen), clause
    for conflict in "this name", "another cannot be", "several blocks", "cannot be a symbol table":
        assert conflict in seen


DIALECT = """
"d.module"() ({
  "d.global"() <{sym_name = "g", type = i32}> : () -> ()
  "d.func"() <{sym_name = "f", function_type = (index) -> ()}> ({ ^b(%n: index):
    "d.for"(%n, %n) ({ ^b(%i: index): "d.yield"() : () -> () }) : (index, index) -> ()
    "d.return"() : () -> ()
  }) : () -> ()
}) : () -> ()"""


def test_the_structure_of_a_dialect_is_drafted():
    template = opfx.effects_template(parse(DIALECT))
    assert re.findall(r"^# (\S+)\(.* : (.*)", template, re.M) == [
        ("d.module", "unknown, symbol_table"),
        ("d.global", "global"),
        ("d.func", "function"),
        ("d.for", "loop, parallel"),
        ("d.yield", "unknown"),
        ("d.return", "unknown"),
    ]


def test_a_symbol_and_a_successor_get_advice():
    text = """func.func @f() {
      "d.call"() {target = @f} : () -> ()
      "d.br"()[^next] : () -> ()
    ^next:
      return
    }"""
    template = opfx.effects_template(parse(text))
    assert re.search(r"`\.target` names a symbol: `call .*\n# d\.call", template)
    assert re.search(r"`jumps .*\n# d\.br", template)


def test_a_call_keeps_its_callees_effects():
    text = "func.func private @g()\nfunc.func @f() { call @g() : () -> ()\nreturn }"
    assert "\n# " not in opfx.effects_template(parse(text))


def test_one_line_fits_all_the_parts_of_a_file(write):
    parts = [
        '!t = i32\nmodule @m { %a = "d.op"() {w = dense_resource<w> : tensor<1xi8>} : () -> !t }\n'
        '{-# dialect_resources: { builtin: { w: "0x0100000007" } } #-}',
        '!t = i64\nmodule @m { "d.op"() : () -> () }',
    ]
    path = write("k.mlir", "\n// -----\n".join(parts))
    template = run_opfx("effects", path, "--template", "--split-input-file").stdout
    assert "2 ops" in template and "# d.op() -> (res?) : unknown\n" in template
    run_opfx("opt", path, "--split-input-file", "-e", write("d.opfx", uncommented(template)))


def test_an_op_of_a_dialect_that_opfx_reserves_gets_no_line():
    done = run_opfx("effects", "-", "--template", input='"_.x"() : () -> ()')
    assert "no declaration can have this name" in done.stdout
    assert "_.x() :" not in done.stdout
