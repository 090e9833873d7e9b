"""Random programs in a dialect with control flow of its own, and an interpreter for them.

No line of the description holds for an op marked `odd`, and such an op does something else.
"""

import itertools
import operator
import random

DESCRIPTION = """
dialect my : jump my.br
state my.output
my.func when .weak                   : function, weak
my.func                              : function
my.call(args...) when not .odd       : call .callee
my.return                            : pure, exits function
my.global                            : global
my.address -> p                      : pure, view p of .symbol
my.loop(n, init...) when not .odd    : loop from 0 to n by 1, carries init, speculatable
my.threads                           : loop, parallel
my.thread_id                         : pure, per_thread
my.if(c) -> r... when not .odd       : branch on c, yields r, speculatable
my.yield when not .odd               : pure, terminator
my.break                             : pure, exits loop
my.continue                          : pure, exits iteration
my.br(args...) when not .odd         : pure, jumps [args]
my.cond_br(c, yes..., no...) when not .odd : pure, jumps [yes, no] on c
my.alloca -> p                       : allocate p
my.load(p) -> v when not .odd        : load p[]
my.store(v, p) when not .odd         : store p[] = v
my.square(a) -> r                    : pure
my.print(v)                          : write my.output
"""
CELL = "memref<i32>"


def generic(name, operands, results=(), middle="", types=None):
    types = types or ["i32"] * len(operands)
    signature = f"({', '.join(types)}) -> ({', '.join(['i32'] * len(results))})"
    assigned = f"{', '.join(results)} = " if results else ""
    return f'{assigned}"{name}"({", ".join(operands)}) {middle} : {signature}\n'


class Generator:
    """Every value is an i32 and every function is (i32, i32) -> i32. A scope is (values, cells)."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count()
        self.functions = []
        self.oddness = self.random.choice([0, 0, 0.15])

    def chance(self, share):
        return self.random.random() < share

    def name(self, sigil="%"):
        return f"{sigil}v{next(self.numbers)}"

    def odd(self):
        return " {odd}" if self.chance(self.oddness) else ""

    def pick(self, scope, count=1):
        return [self.random.choice(scope[0][-6:] + scope[0][:3]) for _ in range(count)]

    def define(self, scope, count=1):
        names = [self.name() for _ in range(count)]
        scope[0].extend(names)
        return names

    def condition(self, scope):
        name, (a, b) = self.name(), self.pick(scope, 2)
        if self.chance(0.4):
            return name, f"{name} = arith.constant {self.random.choice(['true', 'false'])}\n"
        return name, f"{name} = arith.cmpi slt, {a}, {b} : i32\n"

    def body(self, scope, depth, exits, end, arguments=()):
        """`exits` lists (op, number of operands) of the ways out; `end` is one such pair."""
        inner = ([*scope[0], *arguments], list(scope[1]))
        head = f"{self.name('^')}({', '.join(f'{a}: i32' for a in arguments)}):\n"
        text = self.statements(inner, depth + 1, exits)
        odd = self.odd() if end[0] == "my.yield" else ""
        return f"{{ {head}{text}{generic(end[0], self.pick(inner, end[1]), middle=odd)} }}"

    def branch(self, scope, depth, exits):
        (condition, text), count = self.condition(scope), self.random.randrange(3)
        is_native = self.chance(0.2)
        ends = [("scf.yield" if is_native else "my.yield", count)] * 2
        if exits and not is_native and self.chance(0.4):
            ends[self.random.randrange(2)] = self.random.choice(exits)
        if not count and not is_native and self.chance(0.5):
            ends.pop()
        regions = ", ".join(self.body(scope, depth, exits, end) for end in ends)
        name, odd = ("scf.if", "") if is_native else ("my.if", self.odd())
        results = self.define(scope, count)
        return text + generic(name, [condition], results, f"({regions}){odd}", ["i1"])

    def loop(self, scope, depth, exits):
        count = self.random.randrange(2)
        operands = [self.random.choice(["%zero", "%one", "%three"]), *self.pick(scope, count)]
        exits = [way for way in exits if way[0] == "my.return"]
        arguments = [self.name() for _ in range(count + 1)]
        if self.chance(0.2):
            region = self.body(scope, depth, exits, ("scf.yield", count), arguments)
            operands[:1] = ["%zero", operands[0], "%one"]
            return generic("scf.for", operands, self.define(scope, count), f"({region})")
        exits += [("my.break", count), ("my.continue", count)]
        region = self.body(scope, depth, exits, ("my.yield", count), arguments)
        return generic("my.loop", operands, self.define(scope, count), f"({region}){self.odd()}")

    def threads(self, scope, depth, exits):
        return generic("my.threads", [], middle=f"({self.body(scope, depth, [], ('my.yield', 0))})")

    def allocate(self, scope, *_):
        cell = self.name()
        scope[1].append(cell)
        if self.chance(0.2):
            return f'{cell} = "my.address"() <{{symbol = @g}}> : () -> {CELL}\n'
        if self.chance(0.7):
            return f'{cell} = "my.alloca"() : () -> {CELL}\n'
        return f"{cell} = memref.alloca() : {CELL}\nmemref.store %one, {cell}[] : {CELL}\n"

    def access(self, scope, *_):
        text = "" if scope[1] else self.allocate(scope)
        cell = self.random.choice(scope[1][-2:])
        dialect, odd = ("memref", "") if self.chance(0.2) else ("my", self.odd())
        if self.chance(0.6):
            operands = [*self.pick(scope), cell]
            return text + generic(f"{dialect}.store", operands, [], odd, ["i32", CELL])
        return text + generic(f"{dialect}.load", [cell], self.define(scope), odd, [CELL])

    def call(self, scope, *_):
        if not self.functions:
            return ""
        name, is_native = self.random.choice(self.functions)
        op, odd = ("func.call", "") if is_native and self.chance(0.6) else ("my.call", self.odd())
        callee = f"<{{callee = @{name}}}>{odd}"
        return generic(op, self.pick(scope, 2), self.define(scope), callee)

    def compute(self, scope, *_):
        name, count = self.random.choice(
            [("arith.addi", 2), ("arith.subi", 2), ("my.square", 1), ("my.thread_id", 0)]
        )
        return generic(name, self.pick(scope, count), self.define(scope))

    def show(self, scope, *_):
        return generic("my.print", self.pick(scope))

    def statements(self, scope, depth, exits):
        kinds = [self.compute] * 3 + [self.access] * 3 + [self.call, self.show, self.allocate]
        if depth < 3:
            kinds += [self.branch, self.branch, self.loop, self.threads][: 4 - depth]
        count = self.random.randrange(7 - 2 * depth) if depth < 3 else 1
        return "".join(self.random.choice(kinds)(scope, depth, exits) for _ in range(count))

    def diamond(self, scope, exits):
        (condition, text), dialect = self.condition(scope), self.random.choice(["my", "cf"])
        odd = self.odd if dialect == "my" else str
        left, right, join = (self.name("^") for _ in range(3))
        targets = f"[{left}, {right}] <{{operandSegmentSizes = array<i32: 1, 1, 1>}}>{odd()}"
        operands = [condition, *self.pick(scope, 2)]
        text += generic(f"{dialect}.cond_br", operands, [], targets, ["i1", "i32", "i32"])
        for block in (left, right):
            inner = (list(scope[0]), list(scope[1]))
            text += f"{block}({self.define(inner)[0]}: i32):\n{self.statements(inner, 1, exits)}"
            text += generic(f"{dialect}.br", self.pick(inner), middle=f"[{join}]{odd()}")
        return f"{text}{join}({self.define(scope)[0]}: i32):\n"

    def function(self, name):
        is_native = self.chance(0.4)
        scope = (["%a", "%b", "%one", "%zero", "%three"], [])
        exits = [("my.return", 1)] if self.chance(0.3) else []
        text = "".join(
            f"%{word} = arith.constant {number} : i32\n"
            for word, number in [("zero", 0), ("one", 1), ("three", 3)]
        )
        text += self.statements(scope, 0, exits)
        while self.chance(0.35):
            text += self.diamond(scope, exits) + self.statements(scope, 1, exits)
        if name == "main":
            text += self.call(scope) + self.call(scope) + self.show(scope)
        is_native_end = is_native and self.chance(0.8)
        text += generic("func.return" if is_native_end else "my.return", self.pick(scope))
        self.functions.append((name, is_native))
        visibility = "public" if name == "main" else "private"
        weak = "{weak}" if not is_native and name != "main" and self.chance(0.2) else ""
        return f""""{"func" if is_native else "my"}.func"() <{{sym_name = "{name}",
            function_type = (i32, i32) -> i32, sym_visibility = "{visibility}"}}> ({{
            ^entry(%a: i32, %b: i32):\n{text}}}) {weak} : () -> ()\n"""


def program(seed):
    generator = Generator(seed)
    functions = "".join(map(generator.function, ["f0", "f1", "f2", "main"]))
    return f'"my.global"() <{{sym_name = "g", sym_visibility = "private"}}> : () -> ()\n{functions}'


class Exit(Exception):
    """A break, a continue or a return, on its way out."""


ARITHMETIC = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "select": lambda condition, a, b: a if condition else b,
    "extui": lambda a: a & 1,
    "trunci": int,
    "extsi": int,
}
COMPARISONS = [operator.eq, operator.ne, *[operator.lt, operator.le, operator.gt, operator.ge] * 2]


def wrap(number, width=32):
    return (number + (1 << width - 1)) % (1 << width) - (1 << width - 1)


class Interpreter:
    def __init__(self, module):
        self.symbols = {op.attributes["sym_name"].value: op for op in module.body.operations}
        self.globals = {name: [5] for name in self.symbols}
        self.output = []
        self.thread = 0

    def call(self, name, arguments):
        function = self.symbols[name]
        if "weak" in function.attributes:
            return [wrap(arguments[0] + 100)]
        try:
            return self.region(function.regions[0], arguments, {})
        except Exit as way:
            return way.args[1]

    def region(self, region, arguments, values):
        block = next(iter(region.blocks), None)
        while block is not None:
            values.update(zip(block.arguments, arguments, strict=True))
            *body, last = block.operations
            for op in body:
                results = self.op(op, [values[v] for v in op.operands], values)
                values.update(zip(op.results, results, strict=True))
            arguments = [values[v] for v in last.operands]
            kind, is_odd = last.name.split(".")[1], "odd" in last.attributes
            block = last.successors[0] if last.successors else None
            if kind == "cond_br":
                split = 1 + len(block.arguments)
                is_first = bool(arguments[0]) != is_odd
                block = last.successors[not is_first]
                arguments = arguments[1:split] if is_first else arguments[split:]
            arguments = [wrap(number + 1) if is_odd else number for number in arguments]
            if kind in ("return", "break", "continue"):
                raise Exit(kind, arguments)
        return arguments

    def loop(self, op, steps, carried, values):
        for step in steps:
            try:
                carried = self.region(op.regions[0], [step, *carried], values)
            except Exit as way:
                kind, carried = way.args
                if kind == "return":
                    raise
                if kind == "break":
                    break
        return carried

    def op(self, op, operands, values):
        dialect, kind = op.name.split(".")
        odd = "odd" in op.attributes
        match kind:
            case "constant":
                return [wrap(int(op.attributes["value"].value), op.result.type.width)]
            case "cmpi":
                predicate = op.attributes["predicate"].value
                operands = (
                    [number % (1 << 32) for number in operands] if predicate > 5 else operands
                )
                return [-COMPARISONS[predicate](*operands)]
            case _ if dialect == "arith":
                return [wrap(ARITHMETIC[kind](*operands), op.result.type.width)]
            case "if":
                chosen = op.regions[bool(operands[0]) == odd :][:1]
                return self.region(chosen[0], [], values) if chosen else []
            case "loop":
                return self.loop(op, range(operands[0] + odd), operands[1:], values)
            case "for":
                return self.loop(op, range(*operands[:3]), operands[3:], values)
            case "threads":
                outer = self.thread
                for self.thread in (1, 2):
                    self.region(op.regions[0], [], values)
                self.thread = outer
            case "thread_id":
                return [self.thread]
            case "call":
                return self.call(op.attributes["callee"].value, [wrap(a + odd) for a in operands])
            case "address":
                return [self.globals[op.attributes["symbol"].value]]
            case "alloca":
                return [[7]]
            case "load":
                return [wrap(operands[0][0] + odd)]
            case "store":
                operands[1][0] = wrap(operands[0] + odd)
            case "square":
                return [wrap(operands[0] ** 2)]
            case "print":
                self.output += operands
            case _:
                raise NotImplementedError(op.name)
        return []


def behaviour(module):
    """What @main prints and returns, for a few arguments."""
    interpreter = Interpreter(module)
    results = [interpreter.call("main", list(pair)) for pair in [(2, 5), (4, -1), (0, 0)]]
    return interpreter.output, results, interpreter.globals.get("g", [5])
