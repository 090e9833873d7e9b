"""The state of one random function: its text, and what is known of the values in scope."""

import itertools
from contextlib import contextmanager
from typing import NamedTuple

# How long a buffer lives: to the end of its region, to the end of the call, or for ever.
SCOPED, LOCAL, LASTING = range(3)

PAIR, QUAD = "vector<2xi32>", "vector<4xi32>"
BYTES = {"i8": 1, "i16": 2, "i32": 4, "f32": 4, "i64": 8, PAIR: 8, QUAD: 16}


class Index(NamedTuple):
    """A value from `low` through `high`. Affine ops can take it if it is `affine`."""

    name: str
    low: int
    high: int
    affine: bool = False


class Buffer(NamedTuple):
    """Initialised memory of at least so many words of four bytes."""

    name: str
    type: str
    words: int = 16
    life: int = LASTING
    writable: bool = True
    # The same memory as a memref of bytes, if it has such a name.
    raw: str | None = None


class Place(NamedTuple):
    """A value of some type, `index + offset` words and `skew` bytes into a buffer."""

    buffer: Buffer
    index: Index | None = None
    offset: int = 0
    type: str = "i32"
    skew: int = 0
    mask: str | None = None
    volatile: bool = False
    alignment: int = 0

    def is_word(self):
        return self.type == "i32" and not self.skew and not self.mask

    def fits(self):
        low, high = self.index[1:3] if self.index else (0, 0)
        end = 4 * (high + self.offset) + self.skew + BYTES[self.type]
        return low + self.offset >= 0 and end <= 4 * self.buffer.words


class Scope:
    def __init__(self, control):
        self.control = control
        self.numbers, self.conditions, self.indices, self.buffers = [], [], [], []
        self.bytes, self.divisors, self.boxes = [], [], []
        # The numbers that nothing has used for the output yet.
        self.unseen = []
        # The values of pure ops, by their text.
        self.known = {}
        # Functions that end a block by leaving the constructs around it.
        self.endings = {}

    def copy(self):
        other = Scope.__new__(Scope)
        other.__dict__ = {k: v if k == "control" else v.copy() for k, v in vars(self).items()}
        other.unseen = []
        return other


def generic(name, operands, results="", middle=""):
    """An op in generic form. `operands` are pairs of a value and its type."""
    values = ", ".join([value for value, _ in operands])
    types = ", ".join([kind for _, kind in operands])
    return f'"{name}"({values}){middle} : ({types}) -> ({results})'


class Builder:
    def __init__(self, module, budget):
        self.module, self.random, self.budget = module, module.random.random, budget
        self.memory, self.index_type = module.memory, module.memory.index_type
        self.is_llvm = module.dialect == "llvm"
        self.scope = Scope(module.controls[0])
        self.lines, self.constants, self.names = [], {}, 0
        # How many constructs the next statement is in, and how many of those are regions.
        self.depth = self.regions = 0
        self.places = []
        # What the next loop or branch must carry.
        self.wanted_slots = []
        self.is_main, self.result = False, ""
        # What a statement may use once it has tested that %n is not zero.
        self.when_nonzero = lambda scope: None

    def chance(self, probability):
        return self.random() < probability

    def pick(self, *choices):
        return choices[int(self.random() * len(choices))]

    def recent(self, items):
        """One of the items, most likely a late one."""
        return items[-1 - int(len(items) * self.random() ** 2)]

    def fresh(self, prefix="%v"):
        self.names += 1
        return f"{prefix}{self.names}"

    def emit(self, text):
        self.lines.append("  " * (self.depth + 1) + text)

    def define(self, text):
        name = self.fresh()
        self.emit(f"{name} = {text}")
        return name

    def pure(self, text):
        """Often an earlier value of the same op."""
        if text not in self.scope.known or self.chance(self.module.repeats):
            self.scope.known[text] = self.define(text)
        return self.scope.known[text]

    @contextmanager
    def nested(self, is_region=False):
        outer, self.scope = self.scope, self.scope.copy()
        self.depth += 1
        self.regions += is_region
        yield
        self.depth -= 1
        self.regions -= is_region
        self.scope = outer

    # Arithmetic, in the LLVM dialect or in arith. A missing type is that of an index.

    def literal(self, value, kind=None):
        kind = kind or self.index_type
        if self.is_llvm:
            return f"llvm.mlir.constant({value} : {kind}) : {kind}"
        return f"arith.constant {value} : {kind}"

    def constant(self, value, kind=None):
        text = self.literal(value, kind)
        if text not in self.constants:
            self.constants[text] = self.fresh("%c")
        return self.constants[text]

    def fixed(self, value):
        return Index(self.constant(value), value, value, affine=True)

    def binary(self, name, left, right, kind=None, nsw=False, nuw=False):
        """`name` is that of the LLVM dialect."""
        kind, flags = kind or self.index_type, ", ".join(["nsw"] * nsw + ["nuw"] * nuw)
        flags = flags and f" overflow<{flags}>"
        if name == "add" and self.module.dialect == "my" and self.chance(0.3):
            return self.pure(generic("my.plus", [(left, kind), (right, kind)], kind))
        op = f"llvm.{name}" if self.is_llvm else f"arith.{ARITH.get(name, name + 'i')}"
        return self.pure(f"{op} {left}, {right}{flags} : {kind}")

    def scaled(self, name, value, number, kind=None, nsw=False, nuw=False):
        return self.binary(name, value, self.constant(number, kind), kind, nsw, nuw)

    def comparison(self, predicate, left, right, kind=None):
        op = f'llvm.icmp "{predicate}"' if self.is_llvm else f"arith.cmpi {predicate},"
        return f"{op} {left}, {right} : {kind or self.index_type}"

    def compare(self, *arguments):
        return self.pure(self.comparison(*arguments))

    def select(self, condition, yes, no, kind):
        if self.is_llvm:
            return self.pure(f"llvm.select {condition}, {yes}, {no} : i1, {kind}")
        return self.pure(f"arith.select {condition}, {yes}, {no} : {kind}")

    def cast(self, name, value, source, target):
        if source == target:
            return value
        if "index" in (source, target):
            op = "arith.index_castui" if name == "zext" else "arith.index_cast"
        else:
            op = f"llvm.{name}" if self.is_llvm else f"arith.{ARITH[name]}"
        return self.pure(f"{op} {value} : {source} to {target}")

    def subscript(self, index, offset):
        """`index + offset`, in one of several spellings."""
        if index is None:
            return self.constant(offset)
        roll = self.random()
        if roll < 0.08 and index.high < 1000:
            narrow = self.cast("trunc", index.name, self.index_type, "i32")
            moved = self.scaled("add", narrow, offset, "i32", nsw=self.chance(0.7))
            return self.cast("sext", moved, "i32", self.index_type)
        if roll < 0.11:
            far = self.scaled("add", index.name, offset + (1 << 62))
            return self.scaled("sub", far, 1 << 62)
        if roll < 0.14:
            # Terms that cancel.
            others = [self.recent(self.scope.indices).name for _ in range(self.pick(1, 1, 2, 7))]
            total = self.scaled("add", index.name, offset)
            for name, other in itertools.product(("add", "sub"), others):
                total = self.binary(name, total, other)
            return total
        if not offset:
            return index.name
        if roll < 0.25:
            return self.scaled("sub", index.name, -offset, nsw=self.chance(0.5))
        nuw = min(index.low, offset) >= 0 and self.chance(0.3)
        return self.scaled("add", index.name, offset, nsw=self.chance(0.5), nuw=nuw)

    def lanes(self, numbers, element="i32"):
        return self.constant(f"dense<[{', '.join(numbers)}]>", f"vector<{len(numbers)}x{element}>")

    def distinct(self, kind):
        """A constant that differs from most others."""
        self.names += 1
        if kind in (PAIR, QUAD):
            return self.lanes([str(self.names * 9 + lane) for lane in range(BYTES[kind] // 4)])
        return self.constant(self.names * 0x0102030405 % (1 << 8 * BYTES[kind] - 1), kind)

    def mask(self, place):
        """The mask of a vector, and its type."""
        count = BYTES[place.type] // 4
        sides = ["true", "false", "true", "true"], ["false", "true", "false", "false"]
        yes, no = (self.lanes(side[:count], "i1") for side in sides)
        return self.select(place.mask, yes, no, f"vector<{count}xi1>"), f"vector<{count}xi1>"

    def to_number(self, value, kind):
        if kind in (PAIR, QUAD):
            lanes = [self.lane(value, kind, lane) for lane in range(BYTES[kind] // 4)]
            return self.combine(lanes)
        if kind == "i64":
            folded = self.binary("xor", value, self.scaled("lshr", value, 31, kind), kind)
            return self.cast("trunc", folded, kind, "i32")
        return self.cast("bitcast" if kind == "f32" else "sext", value, kind, "i32")

    def lane(self, vector, kind, lane):
        if self.is_llvm:
            return self.pure(f"llvm.extractelement {vector}[{self.constant(lane)} : i64] : {kind}")
        return self.pure(f"vector.extract {vector}[{lane}] : i32 from {kind}")

    def from_number(self, number, kind):
        if kind in (PAIR, QUAD):
            rest = self.distinct(kind)
            if self.is_llvm:
                at = self.constant(1)
                return self.define(f"llvm.insertelement {number}, {rest}[{at} : i64] : {kind}")
            return self.define(f"vector.insert {number}, {rest}[1] : i32 into {kind}")
        return self.cast({"f32": "bitcast", "i64": "sext"}.get(kind, "trunc"), number, "i32", kind)

    # The values in scope.

    def add_number(self, name):
        self.scope.numbers.append(name)
        self.scope.unseen.append(name)
        return name

    def add_index(self, name, low, high, affine=False):
        self.scope.indices.append(Index(name, low, high, affine or not self.regions))
        return self.scope.indices[-1]

    def add_buffer(self, buffer):
        self.scope.buffers.append(buffer)
        self.places.append(Place(buffer, None, self.pick(0, 0, 1) % buffer.words))
        return buffer

    def number(self):
        return self.recent(self.scope.numbers)

    def condition(self):
        return self.recent(self.scope.conditions)

    def small_index(self):
        """An index from 0 through 4."""
        return self.recent([i for i in self.scope.indices if i.low >= 0 and i.high <= 4])

    def buffer(self, test=None):
        """Most often one that was just accessed."""
        fitting = list(filter(test, self.scope.buffers))
        if self.chance(0.6):
            fitting = [p.buffer for p in self.places[-3:] if p.buffer in fitting] or fitting
        return self.recent(fitting)

    def combine(self, numbers):
        """A number that changes if any one of these does."""
        total = numbers[0]
        for number in numbers[1:]:
            total = self.binary("add", self.scaled("mul", total, 3, "i32"), number, "i32")
        return total

    def take_unseen(self, *others):
        """A number that stands for the unseen ones and for `others`."""
        numbers, self.scope.unseen = [*others, *self.scope.unseen], []
        return self.combine(list(dict.fromkeys(numbers)) or [self.number()])

    def show_unseen(self):
        """Makes the unseen numbers part of the output, or else leaves them as dead code."""
        if self.scope.unseen and self.chance(0.8):
            self.emit(generic("my.print", [(self.take_unseen(), "i32")]))


ARITH = {"sext": "extsi", "zext": "extui", "trunc": "trunci", "bitcast": "bitcast"}
ARITH |= {"lshr": "shrui", "sdiv": "divsi", "udiv": "divui", "srem": "remsi", "urem": "remui"}
