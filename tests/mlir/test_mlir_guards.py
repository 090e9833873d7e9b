"""MLIR's passes follow described views, and are kept from ignoring other answers."""

import helpers
import opfx
import pytest
import test_plugin
from opfx import ir

DECLARATIONS = """
state io
my.alloc() -> m                  : allocate m
my.free(m)                       : free m
my.sum(m) -> v                   : read m
my.fill(m)                       : write m
my.add(a) -> r                   : pure
my.div(a) -> r                   : none
my.print                         : write io
my.set_global                    : write @g
my.anything                      : unknown
my.keep(m)                       : read m, captures m
my.wait()                        : read, write
my.view(m) -> v                  : pure, view v of m
my.split(a, b) -> (n, va, vb)    : pure, view va of a, view vb of b
my.global() -> v                 : pure, view v of @g
my.either(m) -> v when .copy     : read m, allocate v
my.either(m) -> v                : pure, view v of m
my.vague(m) -> v                 : pure
my.scope                         : recursive
my.yield                         : pure, terminator
"""
M = "memref<4xi32>"
LIVENESS = "optimize-allocation-liveness"
AFFINE_LICM = "affine-loop-invariant-code-motion"


def op(name, *operands, results=(), attributes=""):
    types = ", ".join("i32" if value == "%x" else M for value in operands)
    return f'"my.{name}"({", ".join(operands)}) {attributes} : ({types}) -> ({", ".join(results)})'


def function(*lines, result=""):
    """A function that returns the memref `result`, if there is one."""
    body = "\n".join(lines)
    return f"""func.func @f(%in: {M}, %out: {M}, %x: i32, %n: index) -> ({M if result else ""})
        attributes {{__parallel_region_boundary_for_test}} {{
      {body}
      return {result and f"{result} : {M}"}
    }}"""


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


@pytest.fixture(params=["opfx", "plugin"])
def after(request, context, capsys, write):
    """after(pass, text) gives the IR in generic form, and checks which op made it skip the pass."""

    def run(name, text, skipped_for=None):
        if name == LIVENESS and helpers.MLIR_MAJOR < 20:
            pytest.skip("this MLIR has no such pass")
        if request.param == "plugin":
            attach = f"opfx-attach{{file={write('my.opfx', DECLARATIONS)}}}"
            done = helpers.run(*test_plugin.command(f"{attach},func.func({name})"), input=text)
            output, warnings = done.stdout, done.stderr
        else:
            opfx.declare(DECLARATIONS)
            module = helpers.run_passes(ir.Module.parse(text), f"func.func({name})")
            output = module.operation.get_asm(print_generic_op_form=True)
            warnings = capsys.readouterr().err
        if skipped_for:
            assert (
                f"warning: {name} is skipped on the enclosing 'func.func': "
                f"it would not see that '{skipped_for}' "
            ) in warnings
        else:
            assert not warnings
        return output

    return run


# Each makes %v from %m.
VIEWS = {
    "plain": "%v = " + op("view", "%m", results=[M]),
    "last of several results": "%k, %u, %v = " + op("split", "%in", "%m", results=["i32", M, M]),
    "for this op only": "%v = " + op("either", "%m", results=[M]),
    "of a native view": f"%u = memref.cast %m : {M} to {M}\n%v = " + op("view", "%u", results=[M]),
    "through a pointer": f"""%p = "my.view"(%m) : ({M}) -> !my.pointer
      %v = "my.view"(%p) : (!my.pointer) -> {M}""",
}
NO_VIEWS = {
    "of the other operand": "%k, %v, %u = " + op("split", "%in", "%m", results=["i32", M, M]),
    "a copy": "%v = " + op("either", "%m", results=[M], attributes="{copy}"),
    "of a symbol": op("fill", "%m") + "\n%v = " + op("global", results=[M]),
}
ALLOC = "%m = " + op("alloc", results=[M])
SUM = "%s = " + op("sum", "%v", results=["i32"])


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_free_moves_up_to_the_last_use_of_a_view(after, view):
    text = after(LIVENESS, function(ALLOC, view, SUM, op("print"), op("free", "%m")))
    assert in_order(text, "my.sum", "my.free", "my.print")


@pytest.mark.parametrize("other", NO_VIEWS.values(), ids=NO_VIEWS)
def test_a_free_moves_above_the_use_of_another_buffer(after, other):
    text = after(LIVENESS, function(ALLOC, other, SUM, op("free", "%m")))
    assert in_order(text, "my.free", "my.sum")


HIDDEN_USES = {
    "my.keep": op("keep", "%m") + "\n" + op("wait") + "\n%v = " + op("global", results=[M]),
    "my.vague": "%v = " + op("vague", "%m", results=[M]),
    "my.yield": f'%v = "my.scope"() ({{ {op("yield", "%m")} }}) : () -> {M}',
}


@pytest.mark.parametrize("name", HIDDEN_USES)
def test_a_buffer_that_is_passed_on_is_not_freed_early(after, name):
    text = after(LIVENESS, function(ALLOC, HIDDEN_USES[name], SUM, op("free", "%m")), name)
    assert in_order(text, "my.sum", "my.free")


def test_a_captured_argument_stops_nothing(after):
    text = after(LIVENESS, function(ALLOC, op("fill", "%m"), op("keep", "%in"), op("free", "%m")))
    assert in_order(text, "my.free", "my.keep")


NATIVE_ALLOC = f"%m = memref.alloc() : {M}"


@pytest.mark.parametrize(
    ("use", "promoted", "skipped_for"),
    [
        *((view, False, None) for view in VIEWS.values()),
        *((other, True, None) for other in NO_VIEWS.values()),
        (HIDDEN_USES["my.keep"], False, "my.keep"),
    ],
)
def test_a_returned_buffer_stays_off_the_stack(after, use, promoted, skipped_for):
    text = after("promote-buffers-to-stack", function(NATIVE_ALLOC, use, result="%v"), skipped_for)
    assert ("memref.alloca" in text) == promoted


@pytest.mark.parametrize(
    ("use", "hoisted", "skipped_for"),
    [
        (VIEWS["plain"], False, None),
        (NO_VIEWS["a copy"], True, None),
        (HIDDEN_USES["my.keep"], False, "my.keep"),
    ],
)
def test_iterations_share_no_buffer_that_outlives_one(after, use, hoisted, skipped_for):
    loop = f"""%r = scf.for %i = %n to %n step %n iter_args(%last = %in) -> {M} {{
      {NATIVE_ALLOC}
      {use}
      scf.yield %v : {M}
    }}"""
    text = after("buffer-loop-hoisting", function(loop), skipped_for)
    assert in_order(text, "memref.alloc", "scf.for") == hoisted


@pytest.mark.parametrize(
    ("use", "stays"), [(VIEWS["plain"], True), (NO_VIEWS["of a symbol"].split("\n")[1], False)]
)
def test_a_barrier_between_a_buffer_and_its_view_stays(after, use, stays):
    store, show = f"memref.store %x, %m[%n] : {M}", f"memref.store %s, %out[%n] : {M}"
    text = function(NATIVE_ALLOC, use, store, "gpu.barrier", SUM, show)
    assert ("gpu.barrier" in after("gpu-eliminate-barriers", text)) == stays


@pytest.mark.parametrize("bound", ["%n", "4"])
def test_an_op_that_may_trap_stays_in_an_affine_loop(after, bound):
    loop = f"""affine.for %i = 0 to {bound} {{
      {op("print")}
      %q = {op("div", "%x", results=["i32"])}
      %a = {op("add", "%x", results=["i32"])}
      "my.print"(%q, %a) : (i32, i32) -> ()
    }}"""
    assert in_order(after(AFFINE_LICM, function(loop)), "my.add", "affine.for", "my.div")


def test_other_passes_still_merge_an_op_that_may_trap(after):
    divide = op("div", "%x", results=["i32"])
    loop = f"""affine.for %i = 0 to %n {{
      %p = {divide}
      "my.print"(%p) : (i32) -> ()
      %q = {divide}
      "my.print"(%q) : (i32) -> ()
    }}"""
    assert after("cse", function(loop)).count("my.div") == 1


IN_VIEW = "%v = " + op("view", "%in", results=[M])
STORE_IN_VIEW = f"affine.store %x, %v[%i] : {M}"


@pytest.mark.parametrize(
    ("other", "hoisted", "skipped_for"),
    [
        (op("set_global"), False, "my.set_global"),
        (op("wait"), False, "my.wait"),
        (op("anything"), False, "my.anything"),
        (op("fill", "%v"), False, "my.fill"),
        (STORE_IN_VIEW, False, "affine.store"),
        (op("fill", "%in"), False, None if helpers.MLIR_MAJOR >= 20 else "my.fill"),
        (op("print"), True, None),
    ],
)
def test_an_affine_load_is_not_hoisted_past_a_write(after, other, hoisted, skipped_for):
    loop = f"""affine.for %i = 0 to 4 {{
      %l = affine.load %in[0] : {M}
      "my.print"(%l) : (i32) -> ()
      {other}
    }}"""
    text = after(AFFINE_LICM, function(IN_VIEW, loop), skipped_for)
    assert in_order(text, "affine.load", "affine.for") == hoisted


def two_loops(dialect, inside="", between=""):
    """A producer of %m, and a consumer that also has `inside`."""
    head, access = {
        "affine": ("affine.for %i = 0 to 4", "affine"),
        "scf": ("scf.parallel (%i) = (%n) to (%n) step (%n)", "memref"),
    }[dialect]
    return function(
        NATIVE_ALLOC,
        f"{head} {{ {access}.store %x, %m[%i] : {M} }}",
        between,
        f"""{head} {{
          {inside}
          %l = {access}.load %m[%i] : {M}
          {access}.store %l, %out[%i] : {M}
        }}""",
    )


@pytest.mark.parametrize(
    ("dialect", "name", "loop"),
    [
        ("affine", "affine-loop-fusion", "affine.for"),
        ("scf", "scf-parallel-loop-fusion", "scf.parallel"),
    ],
)
@pytest.mark.parametrize(
    ("inside", "skipped_for"),
    [
        (op("print"), "my.print"),
        (op("set_global"), "my.set_global"),
        (op("fill", "%m"), "my.fill"),
        ("%s = " + op("sum", "%m", results=["i32"]), "my.sum"),
        ("%s = " + op("sum", "%in", results=["i32"]), None),
        ("%s = " + op("div", "%x", results=["i32"]), None),
    ],
)
def test_loops_fuse_only_if_their_order_is_free(after, dialect, name, loop, inside, skipped_for):
    text = after(name, two_loops(dialect, inside), skipped_for)
    assert text.count(loop) == (2 if skipped_for else 1)


@pytest.mark.parametrize(("name", "loops"), [("set_global", 2), ("wait", 2), ("print", 1)])
def test_a_loop_does_not_move_past_a_hidden_write(after, name, loops):
    skipped_for = f"my.{name}" if loops == 2 else None
    text = after("affine-loop-fusion", two_loops("affine", between=op(name)), skipped_for)
    assert text.count("affine.for") == loops


@pytest.mark.usefixtures("context")
def test_a_callback_s_views_count_until_it_is_detached():
    def promoted():
        module = ir.Module.parse(function(NATIVE_ALLOC, VIEWS["plain"], result="%v"))
        return "alloca" in str(helpers.run_passes(module, "func.func(promote-buffers-to-stack)"))

    interface = ir.AliasingOpInterface
    helpers.provide(interface, "my.view", lambda op: [ir.View(0, 0)])
    assert not promoted()
    interface.detach("my.view")
    assert promoted()


@pytest.mark.usefixtures("context")
def test_a_described_call_keeps_the_flow_that_mlir_assumes():
    opfx.declare("func.call(m) -> v when .keeps : captures m\nfunc.call : write")
    call = f"%v = func.call @g(%m) : ({M}) -> {M}"
    text = f"func.func private @g({M}) -> {M}\n" + function(NATIVE_ALLOC, call, result="%v")
    module = helpers.run_passes(ir.Module.parse(text), "func.func(promote-buffers-to-stack)")
    assert "alloca" not in str(module)


def test_a_callback_that_fails_in_a_guard_fails_the_pass(write, tmp_path):
    source = write("failing.c", test_plugin.FAILING_CALLBACK)
    library = helpers.compile_c(source, tmp_path / "failing.so", "-shared", "-fPIC")
    pipeline = f"opfx-attach{{file={library}}},func.func(scf-parallel-loop-fusion)"
    done = helpers.run(*test_plugin.command(pipeline), input=two_loops("scf", op("op")), status=1)
    assert "no idea" in done.stderr
