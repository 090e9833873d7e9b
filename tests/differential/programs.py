"""Seeded random functions that are free of undefined behaviour and always end.

runtime.mlir calls each with many arguments. %a and %b may overlap each other or a global, and %z
is apart. %n is a trip count; when it is zero, dividing by %d and indexing with %far both trap.
"""

from . import memory
from .builder import FOLDED, NEEDED, PLAIN, POINTER, WIDE, Buffer, Builder

PARAMETERS = (
    f"%a: {PLAIN}, %b: {PLAIN}, %z: {PLAIN} {{llvm.noalias}}, %w: {WIDE}, %gp: {POINTER}, "
    f"%sp: {POINTER}, %x: i32, %y: i32, %d: i32, %i: index, %j: index, %bit: index, %n: index, "
    "%far: index, %p: i1, %q: i1, %nonzero: i1"
)
GLOBALS = f"""\
memref.global @g0 : {PLAIN} = dense<0>
memref.global @g1 : {PLAIN} = dense<0>
func.func private @my_disturb()
func.func private @my_smear(i32, {PLAIN})
func.func private @my_remember({PLAIN})
"""
MAX_DEPTH = 4


def statements(b, count):
    for _ in range(count):
        if b.budget <= 0:
            return
        b.budget -= 1
        table = b.flat if b.depth >= MAX_DEPTH else b.table
        b.random.choices(list(table), table.values())[0](b)


def body(b, terminator=None):
    """The rest of a block. `terminator` gives its last line."""
    b.budget += 1
    statements(b, b.pick(1, 2, 2, 3, 4))
    last = terminator() if terminator else None
    b.show_numbers()
    if last:
        b.emit(last)


class Carried:
    """A number, a buffer, both or neither, as they flow through a region or an edge."""

    def __init__(self, b, buffers=True):
        self.b = b
        self.types = ["i32"] * b.chance(0.5) + [PLAIN] * (buffers and b.chance(0.35))
        # What is passed must live as long as the receiver, which is in the present scope.
        self.outer = [buffer for buffer in b.scope.buffers if buffer.type == PLAIN]
        self.lasting = b.chance(0.5)
        self.signature = ", ".join(self.types)

    def buffer(self):
        choice = self.b.buffer(PLAIN)
        if choice.lasting or (not self.lasting and choice in self.outer):
            return choice.name
        return self.b.buffer(PLAIN, lasting=True).name

    def values(self):
        return [self.b.number() if t == "i32" else self.buffer() for t in self.types]

    def names(self):
        return [self.b.fresh() for _ in self.types]

    def bind(self, names):
        for name, kind in zip(names, self.types, strict=True):
            if kind == "i32":
                self.b.add_number(name)
            else:
                memory.remembered(self.b, self.b.add_buffer(name, PLAIN, self.lasting))

    def yielded(self, dialect="scf"):
        return f'"{dialect}.yield"({", ".join(self.values())}) : ({self.signature}) -> ()'

    def declared(self, names):
        return "".join(f", {n}: {t}" for n, t in zip(names, self.types, strict=True))

    def more_types(self):
        return "".join(f", {t}" for t in self.types)


def assign(names):
    return f"{', '.join(names)} = " if names else ""


def more(values):
    return "".join(f", {value}" for value in values)


def branch(b):
    carried, guard = Carried(b), b.chance(0.3)
    results = carried.names()
    name, dialect = b.pick(("scf.if", "scf"), ("scf.if", "scf"), ("my.when", "my"))
    b.emit(f'{assign(results)}"{name}"({"%nonzero" if guard else b.condition()}) ({{')
    with b.nested(guarded=guard):
        body(b, lambda: carried.yielded(dialect))
    b.emit("}, {")
    if results or b.chance(0.4):
        with b.nested():
            body(b, lambda: carried.yielded(dialect))
    b.emit(f"}}) : (i1) -> ({carried.signature})")
    carried.bind(results)


def switch(b):
    b.emit(f"scf.index_switch {b.recent(b.scope.indices)}")
    for case in [*(f"case {k}" for k in range(b.pick(1, 2))), "default"]:
        b.emit(case + " {")
        with b.nested():
            body(b, lambda: "scf.yield")
        b.emit("}")


def affine_branch(b):
    guard = b.chance(0.5)
    operand = "%n" if guard else b.recent(b.scope.affine)
    b.emit(f"affine.if affine_set<(d0) : (d0 - 1 >= 0)>({operand}) {{")
    with b.nested(guarded=guard):
        body(b)
    if b.chance(0.4):
        b.emit("} else {")
        with b.nested():
            body(b)
    b.emit("}")


def bounds(b):
    """Constant bounds, some with no trip, and whether a trip shows that %n is not zero."""
    if b.chance(0.3):
        return 0, "%n", True
    low, high = b.pick((0, 2), (0, 3), (1, 4), (0, 4), (0, 1), (0, "%i"), (2, 2), (3, 1))
    return low, high, not isinstance(high, str) and low >= high


def loop(b):
    name, dialect = b.pick(*[("scf.for", "scf")] * 6, ("my.repeat", "my"), ("other.loop", "other"))
    carried = Carried(b)
    low, high, guarded = bounds(b)
    results, inner, counter = carried.names(), carried.names(), b.fresh()
    high = high if isinstance(high, str) else f"%c{high}"
    step = b.pick("%c1", "%c1", "%c2")
    b.emit(f'{assign(results)}"{name}"(%c{low}, {high}, {step}{more(carried.values())}) ({{')
    b.emit(f"^bb0({counter}: index{carried.declared(inner)}):")
    with b.nested(guarded, owner=name):
        b.scope.indices.append(counter)
        carried.bind(inner)
        loop_body(b, lambda: carried.yielded(dialect))
    b.emit(f"}}) : (index, index, index{carried.more_types()}) -> ({carried.signature})")
    carried.bind(results)


def loop_body(b, terminator=None):
    if b.chance(0.6):
        b.pick(memory.load, memory.load, memory.read, memory.divide, memory.require)(b)
    body(b, terminator)


def affine_loop(b):
    low, high, guarded = bounds(b)
    counter = b.fresh()
    b.emit(f"affine.for {counter} = {low} to {high} {{")
    with b.nested(guarded):
        b.scope.indices.append(counter)
        b.scope.affine.append(counter)
        loop_body(b)
    b.emit("}")


def while_loop(b):
    carried, limit = Carried(b), b.pick("%n", "%c2", "%c0", "%j")
    results, before, after = (carried.names() for _ in range(3))
    counter, passed, types = b.fresh(), b.fresh(), f"index{carried.more_types()}"
    b.emit(f'{assign([b.fresh(), *results])}"scf.while"(%c0{more(carried.values())}) ({{')
    b.emit(f"^bb0({counter}: index{carried.declared(before)}):")
    with b.nested():
        b.scope.indices.append(counter)
        carried.bind(before)
        go = b.define(f"arith.cmpi ult, {counter}, {limit} : index")
        loop_body(b, lambda: f"scf.condition({go}) {counter}{more(carried.values())} : {types}")
    b.emit("}, {")
    b.emit(f"^bb0({passed}: index{carried.declared(after)}):")
    with b.nested(guarded=limit in ("%n", "%c0")):
        b.scope.indices.append(passed)
        carried.bind(after)
        following = b.define(f"arith.addi {passed}, %c1 : index")
        loop_body(b, lambda: f"scf.yield {following}{more(carried.values())} : {types}")
    b.emit(f"}}) : ({types}) -> ({types})")
    carried.bind(results)


def tally(b):
    """A loop with effects of its own, which happen before each run of its region."""
    counter, buffer = b.fresh(), b.buffer(PLAIN)
    b.emit(f'"my.tally"(%c0, %c2, %c1, {buffer.name}) ({{')
    b.emit(f"^bb0({counter}: index):")
    with b.nested():
        memory.remembered(b, buffer)
        body(b, lambda: '"my.yield"() : () -> ()')
    b.emit(f"}}) : (index, index, index, {PLAIN}) -> ()")


def parallel(b):
    """Iterations that write distinct elements of a new buffer, and so do not race."""
    out, counter = b.define(f"memref.alloc() : {PLAIN}"), b.fresh()
    b.emit(f"scf.parallel ({counter}) = (%c0) to (%c4) step (%c1) {{{NEEDED}")
    with b.nested():
        b.scope.indices.append(counter)
        total = b.define(f"arith.subi {memory.load(b)}, {memory.load(b)} : i32")
        b.emit(f"memref.store {total}, {out}[{counter}] : {PLAIN}{NEEDED}")
    b.emit("}")
    memory.load(b, memory.remembered(b, b.add_buffer(out)))


def region(b):
    carried = Carried(b)
    name, dialect = b.pick(
        ("scf.execute_region", "scf"), ("my.scope", "my"), ("other.scope", "other")
    )
    results = carried.names()
    b.emit(f'{assign(results)}"{name}"() ({{')
    with b.nested(owner=name):
        if b.chance(0.6):
            graph(b)
        body(b, lambda: carried.yielded(dialect))
    b.emit(f"}}) : () -> ({carried.signature})")
    carried.bind(results)


def stack_scope(b):
    b.emit('"memref.alloca_scope"() ({')
    with b.nested():
        memory.allocate(b)
        body(b, lambda: '"memref.alloca_scope.return"() : () -> ()')
    b.emit("}) : () -> ()")


def immediate_dominators(jumps):
    """Of blocks that each go to the next one and to `jumps[block]`. Block 0 is the entry."""
    blocks = range(len(jumps) + 1)
    dominators = [{0}, *(set(blocks) for _ in jumps)]
    for _ in blocks:
        for block in blocks[1:]:
            sources = [block - 1, *(k for k, target in enumerate(jumps) if target == block)]
            dominators[block] = {block} | set.intersection(*(dominators[k] for k in sources))
    return [max(dominators[block] - {block}, default=0) for block in blocks]


def graph(b):
    """Blocks with arbitrary edges, often irreducible. An edge that goes back spends fuel."""
    carried, labels = (
        Carried(b),
        [b.fresh("^b") for _ in range(b.pick(3, 4, 4, 5, 6, 4 + max(b.budget, 0) // 4))],
    )
    jumps = [b.random.randrange(1, len(labels)) for _ in labels[1:]]
    jumps[0] = b.pick(1, jumps[0])
    dominators, scopes, fuel = immediate_dominators(jumps), [], "%c4"

    def edge(target):
        return f"{labels[target]}({fuel}{more(carried.values())} : index{carried.more_types()})"

    for block, target in enumerate(jumps):
        b.show_numbers()
        go = b.condition()
        if target <= block:
            fuel = b.define(f"arith.subi {fuel}, %c1 : index")
            go = b.define(f"arith.cmpi sgt, {fuel}, {b.pick('%c0', '%i')} : index")
        b.emit(f"cf.cond_br {go}, {edge(target)}, {edge(block + 1)}")
        scopes.append(b.scope)

        fuel, names = b.fresh(), carried.names()
        b.lines.append(
            f"{'  ' * b.depth}{labels[block + 1]}({fuel}: index{carried.declared(names)}):"
        )
        b.scope = scopes[dominators[block + 1]].copy()
        carried.bind(names)
        if b.chance(0.4):
            # An element that changes from trip to trip, and is still named after the loop.
            b.scope.indices.append(b.define(f"arith.andi {fuel}, %c3 : index"))
            b.places.append((b.buffer(PLAIN), (b.scope.indices[-1],)))
            b.pick(memory.load, memory.store, memory.store)(b, b.places[-1])
        b.budget += 1
        statements(b, b.pick(1, 1, 2))


def scratch(b):
    """A buffer from its allocation to its free, and then no name for it."""
    buffers, descriptors = b.scope.buffers.copy(), b.scope.descriptors.copy()
    buffer = memory.allocate(b, freed=True)
    statements(b, b.pick(0, 1, 2, 4))
    if b.chance(0.5):
        memory.store(b, memory.remembered(b, buffer))
    memory.release(b, buffer)
    b.scope.buffers, b.scope.descriptors = buffers, descriptors


def sandwich(b):
    """Two accesses of one element, around something that may or may not interfere."""
    where = memory.place(b)
    b.pick(memory.load, memory.store)(b, where)
    statements(b, 1)
    b.pick(memory.load, memory.store)(b, where)


def rivals(b):
    """Two accesses of one element, around one by another name that may be the same element."""
    roll = b.random.random()
    if roll < 0.15:
        text = memory.reinterpret(base := b.buffer(PLAIN), "2, 2", "1, 1", FOLDED)
        folded = b.add_buffer(b.define(text), FOLDED, base.lasting)
        one, other = (folded, ("%c0", "%c1")), (folded, ("%c1", "%c0"))
    else:
        if roll < 0.5:
            name = f" {{name = @g{b.pick(0, 1)}}}"
            b.add_buffer(b.define(memory.described("my.address_of", [], PLAIN, name)))
        plain, at = [buffer for buffer in b.scope.buffers if buffer.type == PLAIN], (b.index(),)
        one, other = b.random.sample([(b.recent(plain), at), (b.random.choice(plain), at)], 2)
    for where in (one, other, one):
        b.pick(memory.load, memory.store)(b, where)


# The rest cannot be run, and shows only whether the IR stays valid.


def unreachable(b):
    b.emit('"scf.execute_region"() ({')
    with b.nested():
        body(b, lambda: "cf.br ^end")
    for label, target in (("^lost", "^loop"), ("^loop", b.pick("^lost", "^loop", "^end"))):
        b.emit(f"{label}:")
        with b.nested():
            body(b, lambda target=target: f"cf.br {target}")
    b.emit("^end:")
    with b.nested():
        body(b, lambda: "scf.yield")
    b.emit("}) : () -> ()")


def jump(b):
    b.emit('"scf.execute_region"() ({')
    with b.nested():
        body(b, lambda: f'"other.jump"({b.buffer(PLAIN).name})[^one, ^two] : ({PLAIN}) -> ()')
    for label, last in (("^one", '"other.jump"()[^one, ^two] : () -> ()'), ("^two", "scf.yield")):
        b.emit(f"{label}:")
        with b.nested():
            body(b, lambda last=last: last)
    b.emit("}) : () -> ()")


def netlist(b):
    """A graph region, whose ops use each other in a cycle."""
    b.emit(f'"{b.pick("my.netlist", "other.netlist")}"() ({{')
    with b.nested():
        late = b.fresh()
        b.scope.numbers.append(late)
        for _ in range(3):
            b.pick(memory.arithmetic, memory.repeat, memory.load, memory.store)(b)
        b.emit(f"{late} = arith.addi {b.number()}, {b.number()} : i32")
        b.show_numbers()
    b.emit("}) : () -> ()")


def task(b):
    token = b.fresh()
    b.emit(f"{token} = async.execute {{")
    with b.nested():
        body(b, lambda: "async.yield")
    b.emit("}")
    statements(b, 1)
    if b.chance(0.7):
        b.emit(f"async.await {token} : !async.token")


def launch(b):
    ids = [b.fresh() for _ in range(12)]
    sizes = [f"{name} = %c1" for name in ids[6:]]
    blocks = f"blocks({', '.join(ids[:3])}) in ({', '.join(sizes[:3])})"
    b.emit(f"gpu.launch {blocks} threads({', '.join(ids[3:6])}) in ({', '.join(sizes[3:])}) {{")
    with b.nested():
        body(b, lambda: "gpu.terminator")
    b.emit("}")


def kernel(b):
    """An isolated op with constants equal to the function's, which must stay its own."""
    zero, buffer, value = b.fresh(), b.fresh(), b.fresh()
    b.emit('"my.kernel"() ({')
    b.emit(f"  {zero} = arith.constant 0 : index")
    b.emit(f"  {buffer} = memref.alloc() : {PLAIN}")
    b.emit(f"  {value} = memref.load {buffer}[{zero}] : {PLAIN}")
    b.emit(f'  "my.yield"({value}) : (i32) -> ()')
    b.emit("}) : () -> ()")


FLAT = {
    memory.load: 14,
    memory.store: 14,
    sandwich: 10,
    rivals: 5,
    memory.repeat: 7,
    memory.arithmetic: 4,
    memory.divide: 2,
    memory.derive: 3,
    memory.read: 4,
    memory.write: 5,
    memory.state: 2,
    memory.opaque: 5,
    memory.escape: 3,
    memory.alias: 8,
    memory.allocate: 3,
    memory.pointer_access: 2,
    memory.resource_access: 1.5,
    memory.local_pointer: 0.5,
    scratch: 3,
}
NESTED = {
    branch: 6,
    switch: 1,
    affine_branch: 1,
    loop: 9,
    affine_loop: 3,
    while_loop: 2,
    tally: 0.7,
    parallel: 0.5,
    region: 2,
    stack_scope: 0.5,
}
EXACT = {memory.load, memory.store, sandwich, rivals, memory.derive, memory.allocate, scratch}
UNRUNNABLE = {unreachable: 3, jump: 3, netlist: 3, task: 3, launch: 2, kernel: 2}


def function(seed, runnable=True):
    """The text of the function @fSEED."""
    b = Builder(seed, size=11)
    if b.chance(0.05):
        b.budget = 50
    # Each function favours a few kinds of statement, so that rare kinds also meet each other.
    b.flat = {kind: weight * b.pick(0.1, 0.5, 1, 1, 4) for kind, weight in FLAT.items()}
    if b.chance(0.3):
        # With no calls in the way, the passes must follow facts far, and may go too far.
        b.flat = {kind: weight * (1 if kind in EXACT else 0.02) for kind, weight in FLAT.items()}
    nested = NESTED if runnable else NESTED | UNRUNNABLE
    b.table = b.flat | {kind: weight * b.pick(0.2, 1, 1, 4) for kind, weight in nested.items()}
    b.scope.buffers = [Buffer("%gp", POINTER), Buffer("%sp", POINTER), Buffer("%w", WIDE)]
    b.scope.buffers += [Buffer(name) for name in b.random.sample(["%a", "%b", "%z"], 3)]
    for k in range(5):
        b.emit(f"%c{k} = arith.constant {k} : index")
    b.emit("%four = arith.constant 4 : i32")
    if b.chance(0.5):
        memory.allocate(b)
    statements(b, b.pick(1, 2, 3))
    if b.chance(0.25):
        graph(b)
    statements(b, b.budget)
    memory.load(b)
    b.show_numbers()
    b.emit(f"return {b.number()} : i32")
    return "\n".join([f"func.func @f{seed}({PARAMETERS}) -> i32 {{", *b.lines, "}\n"])


def module(functions):
    return GLOBALS + "".join(functions)
