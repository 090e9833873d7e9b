"""Modules of shapes that invite quadratic time. Each has about `size` ops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from inputs import BUFFER, function

CELL = "memref<index>"


@dataclass(frozen=True)
class Shape:
    generate: Callable[[int], Iterator[str]]
    pipeline: str = "opfx-optimize"
    declarations: Callable[[int], str] = lambda _: ""


def functions_with_globals(size: int) -> Iterator[str]:
    for k in range(size // 5):
        yield f"memref.global @g{k} : {CELL} = dense<0>"
        body = [f"%g = memref.get_global @g{k} : {CELL}", f"memref.store %x, %g[] : {CELL}", "%x"]
        yield function(body, f"f{k}")


def calls(size: int, is_cycle: bool) -> Iterator[str]:
    """Each function writes a global of its own, and calls the next between two reads."""
    count = size // 9
    for k in range(count):
        yield f"memref.global @g{k} : {CELL} = dense<0>"
        body = [f"%g = memref.get_global @g{k} : {CELL}", f"%r = memref.load %z[%x] : {BUFFER}"]
        if is_cycle or k + 1 < count:
            types = f"({BUFFER}, {BUFFER}, {BUFFER}, index, index, i1) -> index"
            body.append(f"%c = func.call @f{(k + 1) % count}(%b, %a, %z, %r, %x, %p) : {types}")
        body += [f"%s = memref.load %z[%x] : {BUFFER}", f"memref.store %s, %g[] : {CELL}", "%s"]
        yield function(body, f"f{k}")


def forwarded_subscripts(size: int) -> Iterator[str]:
    """Only once a load is forwarded is it clear that the next store is out of the way."""
    body = ["%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index"]
    body.append(f"memref.store %c1, %a[%c0] : {BUFFER}")
    for k in range(size // 2):
        body.append(f"%r{k} = memref.load %a[%c0] : {BUFFER}")
        body.append(f"memref.store %x, %a[%r{k}] : {BUFFER}")
    yield function([*body, "%x"])


def dead_loops(size: int) -> Iterator[str]:
    """Each loop is needed only for a store that only the next loop reads."""
    count = size // 5
    parameters = "".join(f", %a{k}: {BUFFER} {{llvm.noalias}}" for k in range(count + 1))
    yield f"func.func @f(%x: index{parameters}) {{"
    for k in range(count):
        yield f"%r{k} = affine.for %i = 0 to %x iter_args(%s = %x) -> index {{"
        yield f"%l = affine.load %a{k}[%i] : {BUFFER}\naffine.yield %l : index }}"
        yield f"affine.store %r{k}, %a{k + 1}[1] : {BUFFER}"
    yield from (f"affine.store %x, %a{k}[1] : {BUFFER}" for k in range(count + 1))
    yield "return }"


def second_results(size: int) -> Iterator[str]:
    """Ops that differ only in the type of their second result."""
    body = []
    for k in range(size // 2):
        kind = f"vector<{k + 1}xi8>"
        body.append(f"%v{k + 1}:2 = builtin.unrealized_conversion_cast %x : index to i32, {kind}")
        body.append(f'"other.use"(%v{k + 1}#1) : ({kind}) -> ()')
    yield function([*body, "%x"])


def frees_beside_a_resource(size: int) -> Iterator[str]:
    body = [f'"my.put"(%x, %a) : (index, {BUFFER}) -> ()'] * (size // 2)
    body += [f'"my.free"(%a) : ({BUFFER}) -> ()'] * (size // 2)
    yield function([*body, "%x"])


def states(size: int) -> Iterator[str]:
    """Each state is read twice, with writes of all the others between."""
    count = size // 4
    body = [f'%r{k} = "my.get{k}"() : () -> index' for k in range(count)]
    body += [f'"my.set{k}"(%r{k}) : (index) -> ()' for k in range(count)]
    for k in range(count):
        body.append(f'%s{k} = "my.get{k}"() : () -> index')
        body.append(f"%v{k + 1} = arith.addi %v{k}, %s{k} : index")
    yield function([*body, f"%v{count}"])


def state_declarations(size: int) -> str:
    return "".join(
        f"state my.s{k}\nmy.get{k} : read my.s{k}\nmy.set{k} : write my.s{k}\n"
        for k in range(size // 4)
    )


def accumulate(k: int, index: str) -> Iterator[str]:
    yield f"%r{k} = memref.load %z[{index}] : {BUFFER}"
    yield f"%s{k} = arith.addi %r{k}, %x : index"
    yield f"memref.store %s{k}, %z[{index}] : {BUFFER}"


def locations_in_a_loop(size: int) -> Iterator[str]:
    count = size // 4
    body = [f"%c{k} = arith.constant {k} : index" for k in range(count)]
    body.append("scf.for %i = %c0 to %x step %c1 {")
    for k in range(count):
        body += accumulate(k, f"%c{k}")
    yield function([*body, "}", "%x"])


def nests_to_guard(size: int) -> Iterator[str]:
    """Nests 100 deep, each level with a bound of its own and a read that wants to leave it."""
    body = ["%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index"]
    for _ in range(max(size // 400, 1)):
        for level in range(100):
            bound, outer = (f"%r{level - 1}", f"%i{level - 1}") if level else ("%x", "%v0")
            body.append(f"scf.for %i{level} = %c0 to {bound} step %c1 {{")
            body.append(f"%r{level} = memref.load %a[{outer}] : {BUFFER}")
            body.append(f"memref.store %r{level}, %z[%i{level}] : {BUFFER}")
        body += "}" * 100
    yield function([*body, "%x"])


def cycles_to_guard(size: int) -> Iterator[str]:
    """A row of counted cycles of blocks, each with an accumulator."""
    count = size // 9
    body = ["%c1 = arith.constant 1 : index"]
    for k in range(count):
        body += [f"cf.br ^head{k}(%v{k} : index)", f"^head{k}(%v{k + 1}: index):"]
        body.append(f"%go{k} = arith.cmpi slt, %v{k + 1}, %x : index")
        body += [f"cf.cond_br %go{k}, ^body{k}, ^exit{k}", f"^body{k}:", *accumulate(k, "%x")]
        body.append(f"%n{k} = arith.addi %v{k + 1}, %c1 : index")
        body += [f"cf.br ^head{k}(%n{k} : index)", f"^exit{k}:"]
    yield function([*body, f"%v{count}"])


def switch(size: int) -> Iterator[str]:
    """An interpreter: a loop round one switch, whose cases update a few cells."""
    count = size // 4
    body = [f"%c{k} = arith.constant {k} : index" for k in range(8)]
    body += ["cf.br ^head", "^head:", f"%code = memref.load %z[%c0] : {BUFFER}"]
    body.append("%flag = arith.index_cast %code : index to i32")
    cases = "".join(f", {k}: ^case{k}" for k in range(count))
    body.append(f"cf.switch %flag : i32, [default: ^end{cases}]")
    for k in range(count):
        body += [f"^case{k}:", *accumulate(k, f"%c{k % 8}"), "cf.br ^head"]
    yield function([*body, "^end:", "%x"])


def switch_with_own_cells(size: int) -> Iterator[str]:
    """Each case writes a cell of its own, and all are read where the cases join."""
    count = size // 6
    body = [f"%c{k} = arith.constant {k} : index" for k in range(count)]
    body += [f"memref.store %x, %z[%c{k}] : {BUFFER}" for k in range(count)]
    body.append("%flag = arith.index_cast %x : index to i32")
    cases = "".join(f", {k}: ^case{k}" for k in range(count))
    body += [
        f"cf.switch %flag : i32, [default: ^case{count}{cases}]",
        f"^case{count}:",
        "cf.br ^end",
    ]
    for k in range(count):
        body += [f"^case{k}:", f"memref.store %v0, %z[%c{k}] : {BUFFER}", "cf.br ^end"]
    body.append("^end:")
    for k in range(count):
        body.append(f"%r{k} = memref.load %z[%c{k}] : {BUFFER}")
        body.append(f"%v{k + 1} = arith.addi %v{k}, %r{k} : index")
    yield function([*body, f"%v{count}"])


def locals_in_a_long_loop(size: int) -> Iterator[str]:
    """As in unoptimised C: each of many variables is tested and set in a branch of its own."""
    count = size // 7
    body = []
    for k in range(count):
        body += [f"%m{k} = memref.alloca() : {CELL}", f"memref.store %x, %m{k}[] : {CELL}"]
    body.append("cf.br ^test0")
    for k in range(count):
        body += [f"^test{k}:", f"%r{k} = memref.load %m{k}[] : {CELL}"]
        body.append(f"%less{k} = arith.cmpi slt, %r{k}, %x : index")
        body += [f"cf.cond_br %less{k}, ^set{k}, ^test{k + 1}", f"^set{k}:"]
        body += [f"memref.store %v0, %m{k}[] : {CELL}", f"cf.br ^test{k + 1}"]
    yield function([*body, f"^test{count}:", "cf.cond_br %p, ^test0, ^end", "^end:", "%x"])


def nested_cycles(size: int) -> Iterator[str]:
    """One nest of counted cycles of blocks, with the same accumulator at each level."""
    count = size // 8
    body = ["%c1 = arith.constant 1 : index"]
    for k in range(count):
        body += [f"cf.br ^head{k}(%v0 : index)", f"^head{k}(%i{k}: index):"]
        body.append(f"%go{k} = arith.cmpi slt, %i{k}, %x : index")
        body += [f"cf.cond_br %go{k}, ^body{k}, ^exit{k}", f"^body{k}:", *accumulate(k, "%x")]
    for k in reversed(range(count)):
        body.append(f"%n{k} = arith.addi %i{k}, %c1 : index")
        body += [f"cf.br ^head{k}(%n{k} : index)", f"^exit{k}:"]
    yield function([*body, "%x"])


def pointers(size: int) -> Iterator[str]:
    """Each local variable holds the address of the next, and the chain is followed."""
    count = size // 3
    yield "llvm.func @f(%n: i64) -> !llvm.ptr {"
    yield from (f"%p{k} = llvm.alloca %n x i64 : (i64) -> !llvm.ptr" for k in range(count + 1))
    yield from (f"llvm.store %p{k + 1}, %p{k} : !llvm.ptr, !llvm.ptr" for k in range(count))
    for k in range(count):
        yield f"%q{k + 1} = llvm.load %{'q' if k else 'p'}{k} : !llvm.ptr -> !llvm.ptr"
    yield f"llvm.return %q{count} : !llvm.ptr }}"


def copies(size: int) -> Iterator[str]:
    count, kind = size // 2, "memref<8xindex>"
    body = [f"%m{k} = memref.alloc() : {kind}" for k in range(count + 1)]
    body.append(f"memref.store %x, %m0[%x] : {kind}")
    body += [f"memref.copy %m{k}, %m{k + 1} : {kind} to {kind}" for k in range(count)]
    yield function([*body, f"%r = memref.load %m{count}[%v0] : {kind}", "%r"])


def fields(size: int) -> Iterator[str]:
    count = size // 2
    yield f"!s = !llvm.struct<({', '.join(['i64'] * count)})>"
    yield "llvm.func @f(%p: !llvm.ptr, %x: i64) {"
    for k in range(count):
        yield f"%q{k} = llvm.getelementptr inbounds %p[0, {k}] : (!llvm.ptr) -> !llvm.ptr, !s"
        yield f"llvm.store %x, %q{k} : i64, !llvm.ptr"
    yield "llvm.return }"


def reads_of_all_states(size: int) -> Iterator[str]:
    """Each state is written, and then an op that may read any of them comes twice."""
    count = size // 4
    body = []
    for k in range(count):
        body.append(f'"my.set{k}"(%v{k}) : (index) -> ()')
        body += [f'%{name}{k} = "my.peek"() : () -> index' for name in "rs"]
        body.append(f"%v{k + 1} = arith.addi %r{k}, %s{k} : index")
    yield function([*body, f"%v{count}"])


SHAPES = {
    "functions with globals": Shape(functions_with_globals, "func.func(opfx-optimize)"),
    "a chain of calls": Shape(lambda size: calls(size, False)),
    "a cycle of calls": Shape(lambda size: calls(size, True)),
    "forwarded subscripts": Shape(forwarded_subscripts),
    "a chain of dead loops": Shape(dead_loops),
    "second results": Shape(second_results),
    "frees beside a resource": Shape(
        frees_beside_a_resource,
        declarations=lambda _: "resource my.heap\nmy.put(v, m) : store m[] = v in my.heap\n"
        "my.free(m) : free m in my.heap",
    ),
    "many states": Shape(states, declarations=state_declarations),
    "locations in one loop": Shape(locations_in_a_loop),
    "nests that want guards": Shape(nests_to_guard),
    "cycles that want guards": Shape(cycles_to_guard),
    "a huge switch": Shape(switch),
    "a switch with a cell for each case": Shape(switch_with_own_cells),
    "locals in a long loop": Shape(locals_in_a_long_loop),
    "one deep nest of cycles": Shape(nested_cycles),
    "a chain of pointers": Shape(pointers),
    "a chain of copies": Shape(copies),
    "a struct of many fields": Shape(fields),
    "reads of all states": Shape(
        reads_of_all_states, declarations=lambda size: state_declarations(size) + "my.peek : read"
    ),
}
