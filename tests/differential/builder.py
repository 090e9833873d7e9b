"""The state of one random function: its text, and the values in scope."""

import random
from contextlib import contextmanager
from dataclasses import dataclass, field

PLAIN = "memref<4xi32>"
WIDE = "memref<8xi32>"
SLICE = "memref<4xi32, strided<[1], offset: ?>>"
STRIDED = "memref<4xi32, strided<[?]>>"
SQUARE = "memref<2x2xi32>"
FOLDED = "memref<2x2xi32, strided<[1, 1]>>"
POINTER = "!llvm.ptr"

# Without a line that ends in this, the program would be undefined.
NEEDED = " // needed"


@dataclass(frozen=True)
class Buffer:
    """Initialised memory of at least four i32. A lasting one outlives every use."""

    name: str
    type: str = PLAIN
    lasting: bool = True


@dataclass
class Scope:
    numbers: list = field(default_factory=lambda: ["%x", "%y"])
    conditions: list = field(default_factory=lambda: ["%p", "%q"])
    # Every index is in 0..3. The affine ones may be operands of affine ops.
    indices: list = field(default_factory=lambda: ["%i", "%j"])
    affine: list = field(default_factory=lambda: ["%i", "%j"])
    buffers: list = field(default_factory=list)
    descriptors: list = field(default_factory=list)
    # Whether %n is known not to be zero, which makes %d a divisor and %far an index.
    guarded: bool = False
    # MLIR resolves no symbol from inside an op that it does not know.
    symbols: bool = True

    def copy(self):
        return Scope(**{k: v.copy() if isinstance(v, list) else v for k, v in vars(self).items()})


class Builder:
    def __init__(self, seed, size):
        self.random = random.Random(seed)
        self.budget = size
        self.lines = []
        self.depth = 0
        self.scope = Scope()
        self.names = 0
        # What was done before, in any scope, to be done again or nearly so.
        self.places = []
        self.expressions = []
        self.unseen = []

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def recent(self, items):
        """One of the items, most likely a late one."""
        return items[-1 - int(len(items) * self.random.random() ** 2)]

    def fresh(self, prefix="%v"):
        self.names += 1
        return f"{prefix}{self.names}"

    def emit(self, text):
        self.lines.append("  " * (self.depth + 1) + text)

    def define(self, text):
        name = self.fresh()
        self.emit(f"{name} = {text}")
        return name

    def add_number(self, name):
        self.scope.numbers.append(name)
        self.unseen.append(name)
        return name

    def compute(self, text):
        return self.add_number(self.define(text))

    def add_buffer(self, name, type=PLAIN, lasting=True):
        self.scope.buffers.append(Buffer(name, type, lasting))
        return self.scope.buffers[-1]

    def number(self):
        return self.recent(self.scope.numbers)

    def index(self):
        if self.scope.guarded and self.chance(0.3):
            return "%far"
        return self.constant() if self.chance(0.6) else self.recent(self.scope.indices)

    def constant(self):
        return self.pick("%c0", "%c0", "%c1", "%c1", "%c2", "%c3")

    def condition(self):
        return self.recent(self.scope.conditions)

    def buffer(self, *types, lasting=False):
        """None if no buffer fits; there is always a lasting plain one."""
        fitting = [
            b
            for b in self.scope.buffers
            if (not types or b.type in types) and (b.lasting or not lasting)
        ]
        if self.chance(0.5):
            fitting = [p[0] for p in self.places[-4:] if p[0] in fitting] or fitting
        return self.recent(fitting) if fitting else None

    def show_numbers(self):
        """Makes most results of the scope part of the output; the rest are dead code."""
        for name in self.unseen:
            if self.chance(0.85):
                self.emit(f'"my.print"({name}) : (i32) -> ()')
        self.unseen = []

    @contextmanager
    def nested(self, guarded=False, indent=1, owner=""):
        outer, unseen = self.scope, self.unseen
        self.scope, self.unseen = outer.copy(), []
        self.scope.guarded |= guarded
        self.scope.symbols &= not owner.startswith("other.")
        self.depth += indent
        yield
        self.depth -= indent
        self.scope, self.unseen = outer, unseen
