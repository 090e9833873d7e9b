"""A model check of opfx-barriers, which one thread cannot check by running.

A random function is built together with its graph of events. Removing a barrier is wrong if some
path from an access to a conflicting one goes through it and through nothing that is left and is
certain to order as wide a scope.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass

PLAIN = "memref<4xi32>"
SHARED = "memref<4xi32, 3>"
THREAD, SUBGROUP, WORKGROUP, DEVICE = range(4)
DECLARATIONS = """
my.subgroup_barrier : barrier subgroup
my.barrier          : barrier workgroup
my.grid_barrier     : barrier device
my.wait             : sync thread..device
my.fence            : sync workgroup..device
my.sum(mem) -> v    : read mem
my.fill(val, mem)   : write mem
my.free(mem)        : free mem
my.scan() -> v      : read
my.view(mem) -> v   : pure, view v of mem
my.repeat           : recursive
my.tally(mem)       : recursive, write mem
my.yield            : pure, terminator
"""
GLOBALS = f"memref.global @g0 : {PLAIN} = dense<0>\nmemref.global @g1 : {PLAIN} = dense<0>\n"
BARRIERS = {
    "my.subgroup_barrier": SUBGROUP,
    "my.barrier": WORKGROUP,
    "gpu.barrier": WORKGROUP,
    "my.grid_barrier": DEVICE,
}

# The memory that each value may point into.
MEMORY = {
    "%a": {"argument", "g0", "g1"},
    "%b": {"argument", "g0", "g1"},
    "%z": {"z"},
    "%g0": {"g0"},
    "%g1": {"g1"},
    "%s0": {"s0"},
    "%s1": {"s1"},
    "%view": {"s0"},
    "%either": {"s0", "s1"},
}
EVERYTHING = frozenset().union(*MEMORY.values())
SETUP = f"""\
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %g0 = memref.get_global @g0 : {PLAIN}
  %g1 = memref.get_global @g1 : {PLAIN}
  %s0 = memref.alloc() : {SHARED}
  %s1 = memref.alloc() : {SHARED}
  %view = "my.view"(%s0) : ({SHARED}) -> {SHARED}
  %either = arith.select %p, %s0, %s1 : {SHARED}"""


@dataclass(frozen=True)
class Event:
    reads: frozenset = frozenset()
    writes: frozenset = frozenset()
    orders: int = THREAD
    barrier: bool = False


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.events = []
        self.following, self.preceding = defaultdict(list), defaultdict(list)
        self.names = 0
        self.buffers = self.random.sample(list(MEMORY), self.random.choice((1, 2, 4)))
        parameters = f"%a: {PLAIN}, %b: {PLAIN}, %z: {PLAIN} {{llvm.noalias}}"
        self.lines = [f"func.func @f{seed}({parameters}, %x: i32, %n: index, %p: i1) {{", SETUP]
        self.here = []
        # The caller's accesses can race with a function's, but not with a kernel's.
        kernel = self.random.random() < 0.4
        ends = Event() if kernel else Event(EVERYTHING, EVERYTHING)
        self.add(ends)
        if kernel:
            self.emit(
                "gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) "
                "threads(%tx, %ty, %tz) in (%wx = %n, %wy = %n, %wz = %n) {"
            )
        self.statements(0, 2, 5)
        if self.random.random() < 0.3:
            self.graph(0)
        self.statements(0, 2, 5)
        self.add(ends)
        self.emit("gpu.terminator\n}\nreturn\n}\n" if kernel else "return\n}\n")
        self.text = "\n".join(self.lines)

    def emit(self, text):
        self.lines.append(f"  {text}")

    def fresh(self, prefix="%v"):
        self.names += 1
        return f"{prefix}{self.names}"

    def link(self, target):
        for source in self.here:
            self.following[source].append(target)
            self.preceding[target].append(source)

    def add(self, event=None):
        self.events.append(event or Event())
        self.link(len(self.events) - 1)
        self.here = [len(self.events) - 1]
        return self.here[0]

    def statements(self, depth, least=0, most=3):
        kinds = [self.barrier] * 9 + [self.access] * 9 + [self.other]
        kinds += [self.branch, self.branch, self.loop, self.loop, self.region] * (depth < 2)
        for _ in range(self.random.randint(least, most)):
            self.random.choice(kinds)(depth + 1)

    def barrier(self, _):
        name = self.random.choice([*BARRIERS, "my.barrier", "my.barrier"])
        event = self.add(Event(orders=BARRIERS[name], barrier=True))
        self.emit(f'"{name}"() {{event = {event}}} : () -> ()')

    def buffer(self):
        name = self.random.choice(self.buffers)
        return name, PLAIN if MEMORY[name].isdisjoint({"s0", "s1"}) else SHARED

    def access(self, _):
        name, kind = self.buffer()
        element = f"{name}[%c{self.random.randrange(3)}] : {kind}"
        reads = [f"memref.load {element}", f'"my.sum"({name}) : ({kind}) -> i32']
        writes = [f"memref.store %x, {element}", f'"my.fill"(%x, {name}) : (i32, {kind}) -> ()']
        if self.random.random() < 0.6:
            self.emit(f"{self.fresh()} = {self.random.choice(reads)}")
            self.add(Event(reads=frozenset(MEMORY[name])))
        else:
            self.emit(self.random.choice([*writes, *writes, f'"my.free"({name}) : ({kind}) -> ()']))
            self.add(Event(writes=frozenset(MEMORY[name])))

    def other(self, _):
        name = self.random.choice(("my.wait", "my.fence", "other.op", "my.scan"))
        if name == "my.scan":
            self.emit(f'{self.fresh()} = "my.scan"() : () -> i32')
            self.add(Event(reads=EVERYTHING))
            return
        self.emit(f'"{name}"() : () -> ()')
        self.add(Event(orders=WORKGROUP) if name == "my.fence" else Event(EVERYTHING, EVERYTHING))

    def branch(self, depth):
        start = self.here
        self.emit("scf.if %p {")
        self.statements(depth, 1)
        taken, self.here = self.here, start
        self.emit("} else {")
        self.statements(depth, 0, 2)
        self.emit("}")
        self.here = self.here + taken

    def loop(self, depth):
        style = self.random.choice(("%n", "%n", "%c2", "while", "my.repeat", "my.tally"))
        name, kind = self.buffer()
        head = self.add(Event(writes=frozenset(MEMORY[name])) if style == "my.tally" else None)
        leave = [head]
        if style == "while":
            self.emit("scf.while : () -> () {")
            self.statements(depth, 0, 2)
            leave = self.here
            self.emit("scf.condition(%p)\n} do {")
            end = "scf.yield\n}"
        elif style.startswith("my."):
            operand, types = (name, kind) if style == "my.tally" else ("", "")
            self.emit(f'"{style}"({operand}) ({{')
            end = f'"my.yield"() : () -> ()\n}}) : ({types}) -> ()'
        else:
            # Within a loop to the same bound, this one would be certain to run.
            bound = self.fresh()
            self.emit(f"{bound} = arith.maxsi {style}, %c0 : index")
            bound = bound if style == "%n" else style
            self.emit(f"scf.for {self.fresh()} = %c0 to {bound} step %c1 {{")
            end = "}"
        self.statements(depth, 1, 5)
        self.emit(end)
        self.link(head)
        if style != "%c2":
            self.here = leave

    def region(self, depth):
        self.emit("scf.execute_region {")
        self.graph(depth)
        self.emit("scf.yield\n}")

    def graph(self, depth):
        """Blocks with arbitrary edges; each can be reached, and can reach the last."""
        start, labels = self.here, [self.fresh("^b") for _ in range(self.random.randint(2, 4))]
        heads = []
        for _ in labels:
            self.here = []
            heads.append(self.add())
        self.here = start
        for position, label in enumerate(labels):
            other = self.random.randrange(len(labels))
            self.emit(f"cf.cond_br %p, {label}, {labels[other]}\n{label}:")
            self.link(heads[position])
            self.link(heads[other])
            self.here = [heads[position]]
            self.statements(depth + 1)

    def exposed(self, barrier, edges, kept):
        """What is read and written on the paths from `barrier` that nothing kept orders."""
        scope, reads, writes = self.events[barrier].orders, set(), set()
        seen, pending = set(), list(edges[barrier])
        while pending:
            at = pending.pop()
            event = self.events[at]
            if at in seen or (event.orders >= scope and (at in kept or not event.barrier)):
                continue
            seen.add(at)
            reads |= event.reads
            writes |= event.writes
            pending += edges[at]
        return reads, writes

    def needed(self, barrier, kept):
        read, written = self.exposed(barrier, self.preceding, kept)
        reads, writes = self.exposed(barrier, self.following, kept)
        return bool(written & (reads | writes) or read & writes)

    def judge(self, text):
        """The barriers that `text` lacks, and those of them that were needed."""
        kept = {int(event) for event in re.findall(r"event = (\d+)", text)}
        gone = [at for at, event in enumerate(self.events) if event.barrier and at not in kept]
        return gone, [at for at in gone if self.needed(at, kept)]
