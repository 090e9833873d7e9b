"""The guard against IR that would overflow MLIR's stack, at every entry point."""

import io

import pytest
from helpers import count_ops, run
from opfx import ir
from opfx.passmanager import PassManager


def nest(opening, closing, depth, inner=""):
    return opening * depth + inner + closing * depth


def with_attribute(attribute):
    return f'"t.op"() {{a = {attribute}}} : () -> ()'


def chain(sigil, first, step, length):
    """Aliases of which each is `step` with the one before it, and a use of the last."""
    steps = (f"{sigil}a{i + 1} = {step.format(f'{sigil}a{i}')}\n" for i in range(length))
    return f"{sigil}a0 = {first}\n{''.join(steps)}{with_attribute(f'{sigil}a{length}')}\n"


NESTINGS = {
    "regions": lambda n: nest('"t.op"() ({\n', "}) : () -> ()\n", n, '"t.leaf"() : () -> ()'),
    "second regions": lambda n: nest('"t.op"() ({}, {', "}) : () -> ()", n),
    "modules": lambda n: nest("module {", "}", n),
    "arrays": lambda n: with_attribute(nest("[", "]", n)),
    "dictionaries": lambda n: with_attribute(nest("{a = ", "}", n - 1, "1")),
    "tuples": lambda n: with_attribute(nest("tuple<", ">", n)),
    "functions": lambda n: with_attribute(nest("(", ") -> i1", n)),
    "signs": lambda n: with_attribute(f"affine_map<(d) -> ({'- ' * (n - 2)}d)>"),
    "aliases": lambda n: "#a0 = []\n"
    + "".join(f"#a{i + 1} = [#a{i}]\n" for i in range(n - 1))
    + with_attribute(f"#a{n - 1}"),
    "aliases over two lines": lambda n: chain("!", "i32", "tuple\n<{}>", n),
    "aliases on one line": lambda n: chain("!", "i32", "() -> {}", 1).replace("\n", " ")
    + chain("#", "1", "[{}]", n).replace("\n", " "),
    "aliases in foreign attributes": lambda n: chain("#", "1", "#q.in<{}>", n),
    "call stacks": lambda n: chain("#", "loc(unknown)", "loc(callsite(#a0 at {}))", n),
    "sums": lambda n: with_attribute(f"affine_map<(d)[s] -> (d{' + d * s' * (n // 2 - 1)})>"),
    "quotients": lambda n: with_attribute(f"affine_map<(d)[s] -> (d{' floordiv s' * (n - 2)})>"),
    "brackets after slashes": lambda n: with_attribute(f"#q.url<a//b>, b = {nest('[', ']', n)}"),
    "brackets after a quoted one": lambda n: with_attribute(f'"\\\\", b = {nest("[", "]", n)}'),
    "brackets closed in comments": lambda n: with_attribute(nest("[ // ]\n", "]", n)),
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_nesting_stops_at_1000(context, kind):
    assert str(ir.Module.parse(NESTINGS[kind](1000)))
    for depth in (1002, 20_000):
        with pytest.raises(
            ir.MLIRError, match=r"-:\d+:\d+: error: nested more than 1000 deep"
        ) as e:
            ir.Module.parse(NESTINGS[kind](depth))
        assert len(str(e.value)) < 1000


def test_what_only_looks_nested(context):
    constraints = ", ".join(["d <= 5", "d >= 0"] * 1500)
    text = "// " + "(" * 2000 + "\n" + with_attribute('"\\"' + "{" * 2000 + '"')
    text += with_attribute(f"affine_set<(d) : ({constraints})>")
    assert count_ops(ir.Module.parse(text), "t.op") == 2


@pytest.mark.parametrize("separator", ["\n", " "])
def test_using_an_alias_often_is_no_nesting(context, separator):
    body = '"t.op"() : () -> !t\n' * 3000
    text = f"!t = i32{separator}module {{ {body} }} module {{ {body} }}"
    assert count_ops(ir.Module.parse(text), "t.op") == 6000


def test_deep_bytecode_is_refused(context, mlir_opt):
    text = NESTINGS["regions"](1100).encode()
    data = run(mlir_opt, "-allow-unregistered-dialect", "--emit-bytecode", input=text, text=False)
    with pytest.raises(ir.MLIRError, match="nested more than 1000 deep"):
        ir.Module.parse(data.stdout)


def test_slashes_in_a_foreign_attribute_start_no_comment(context):
    text = "\n".join(with_attribute(f"#q.url<scheme://place/{i}>") for i in range(1100))
    assert "#q.url<scheme://place/1099>" in str(ir.Module.parse(text))


def test_mlir_does_not_recurse_into_a_foreign_attribute(context):
    attribute = f"#q.list<{nest('[', ']', 5000)}>"
    assert attribute in str(ir.Module.parse(with_attribute(attribute)))


def test_many_operators_in_separate_expressions(context):
    results = ", ".join(["d * 2 - 1"] * 2000)
    numbers = ", ".join(["-1.0e-3"] * 2000)
    text = with_attribute(f"affine_map<(d) -> ({results})>, b = array<f32: {numbers}>")
    assert count_ops(ir.Module.parse(text), "t.op") == 1


def test_aliases_that_double_are_refused_before_they_are_printed(context):
    with pytest.raises(ir.MLIRError, match="-:\\d+:\\d+: error: .* more than a billion"):
        ir.Module.parse(chain("#", "1", "[{0}, {0}]", 100))
    locations = chain("#", 'loc("f":1:1)', "loc(callsite({0} at {0}))", 100)
    assert len(str(ir.Module.parse(locations))) < 10_000


@pytest.mark.parametrize(
    "parse, text",
    [
        (ir.Attribute.parse, f"affine_map<(d) -> ({'-' * 50_000}d)>"),
        (ir.Attribute.parse, f"affine_map<(d)[s] -> (d{' mod s' * 50_000})>"),
        (ir.Attribute.parse, f"[#q.url<a//b>, {'[' * 50_000}"),
        (ir.Type.parse, nest("tuple<", ">", 50_000)),
        (PassManager.parse, nest("any(", ")", 50_000)),
        (PassManager.parse, f"any(print-ir{{label=a//b}},{nest('any(', ')', 50_000)})"),
    ],
    ids=["signs", "remainders", "slashes", "type", "pipeline", "slashes in a pipeline"],
)
def test_attributes_types_and_pipelines(context, parse, text):
    with pytest.raises(ValueError, match="nested more than 1000 deep"):
        parse(text)


@pytest.mark.parametrize("kind", ["aliases", "aliases over two lines", "call stacks", "quotients"])
def test_deep_attributes_in_bytecode(context, mlir_opt, kind):
    data = io.BytesIO()
    module = ir.Module.parse(NESTINGS[kind](1000))
    module.operation.write_bytecode(data)
    assert str(ir.Module.parse(data.getvalue())) == str(module)
    text = NESTINGS[kind](2000).encode()
    data = run(mlir_opt, "-allow-unregistered-dialect", "--emit-bytecode", input=text, text=False)
    with pytest.raises(ir.MLIRError, match="nested more than 1000 deep"):
        ir.Module.parse(data.stdout)


def test_attributes_in_bytecode_that_hold_each_other(context):
    data = io.BytesIO()
    ir.Module.parse(with_attribute(nest("[", "]", 12))).operation.write_bytecode(data)
    data = bytearray(data.getvalue())
    # An array of one is 1, 3 and then the index of its element. The last is made to hold the first.
    links = [at + 2 for at in range(len(data) - 3) if data[at : at + 2] == b"\1\3"]
    links = [at for at in links if at - 3 in links or at + 3 in links]
    data[links[-1]] = data[links[0]]
    with pytest.raises(ir.MLIRError, match="nested more than 1000 deep"):
        ir.Module.parse(bytes(data))
