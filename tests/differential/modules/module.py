"""The functions and globals of a random module."""

import itertools
import random

from opfx import _config

from . import callees, statements
from .accesses import update
from .blocks import Blocks
from .builder import Buffer, Builder, Index, Place, generic
from .memrefs import Memrefs
from .pointers import DescribedPointers, LlvmPointers
from .regions import Described, Structured, declared

SIZES = [3, 5, 5, 8, 8, 14] * 10 + [60]
FLAVOURS = ("structured", "llvm", "described", "blocks", "mixed")
MLIR_MAJOR = int(str(_config.MLIR_VERSION).split(".")[0])

# What a declaration promises, as the described dialect and LLVM say it: of other memory, that of
# its arguments, and state.
PROMISES = {
    "square": ("nothing", "none", "none", "none"),
    "look": ("reads", "read", "read", "read"),
    "sum": ("peeks", "none", "read", "none"),
    "bump": ("pokes", "none", "readwrite", "none"),
    "leave_if": (None, "none", "none", "readwrite"),
}
PARAMETER_MARKS = {
    "glance": "llvm.nocapture, llvm.readonly",
    "poke": "llvm.nocapture",
    "keep": "llvm.readonly",
}


class Module:
    def __init__(self, seed, flavour=None):
        flavour = flavour or FLAVOURS[seed % len(FLAVOURS)]
        self.random = random.Random(seed)
        choose = self.random.choice
        self.is_recent = MLIR_MAJOR >= 22
        self.dialect = {"llvm": "llvm", "described": "my"}.get(flavour, "func")
        is_dynamic, has_affine = choose((False, True)), flavour in ("structured", "blocks")
        if flavour == "mixed":
            self.memory = choose((LlvmPointers(), DescribedPointers(), Memrefs(is_dynamic, False)))
        elif has_affine:
            self.memory = Memrefs(is_dynamic, has_affine)
        else:
            self.memory = LlvmPointers() if flavour == "llvm" else DescribedPointers()
        structured, blocks = Structured(has_affine, self.is_recent), Blocks("cf")
        # Functions start in the first, and graphs are in the last.
        self.controls = {
            "structured": [structured, blocks],
            "blocks": [blocks, structured, blocks],
            "llvm": [Blocks("llvm")],
            "described": [choose([Described()] * 3 + [Blocks("my")]), Described(), Blocks("my")],
            "mixed": [choose((structured, Described())), Described(), structured, blocks],
        }[flavour]

        # Each module has its own habits, so that rare things also meet each other.
        self.repeats, self.carries = choose((0, 0.2, 0.7)), choose((0, 0.15, 0.4))
        self.variety, self.subscripts = choose((0, 0.3, 1)), choose((0, 0.3, 1))
        weights = {
            kind: weight * choose((0, 0.3, 1, 1, 3)) + 0.01
            for kind, weight in (statements.FLAT | statements.NESTED | callees.STATEMENTS).items()
        }
        totals = list(itertools.accumulate(weights.values()))
        self.statements = list(weights), totals
        self.flat = list(statements.FLAT), totals[: len(statements.FLAT)]

        pointer, index = self.memory.type, self.memory.index_type
        self.parameters = [("%a", pointer), ("%b", pointer), ("%x", "i32"), ("%i", index)]
        self.parameters += [("%n", index), ("%p", "i1"), ("%w", self.memory.box_type)]
        self.signatures = {name: ([], "") for name in ("disturb", "replaced", "exit", "longjmp")}
        self.signatures |= {"callback": ([], ""), "look": ([], "i32"), "square": (["i32"], "i32")}
        self.signatures |= {name: ([pointer], "i32") for name in ("sum", "bump", "glance", "poke")}
        self.signatures |= {"keep": ([pointer], ""), "free": ([pointer], "")}
        self.signatures |= {"leave_if": (["i1"], ""), "spin": (["i1"], "")}
        self.signatures["malloc"] = [index], pointer
        self.helpers = [f"h{number}" for number in range(choose((0, 0, 0, 1, 1, 2, 3)))]
        for name in self.helpers:
            types = [kind for _, kind in self.parameters]
            self.signatures[name] = types, choose(("i32", "i32", "i32", pointer))
        self.finished, self.symbols = set(), {}

    def text(self):
        functions = [self.function(name) for name in [*self.helpers, "f"]]
        if "hidden" in self.symbols and "disturb" in self.symbols and self.random.random() < 0.5:
            functions.append(self.callback())
        return "\n".join([*self.symbols.values(), *functions, ""])

    def address_of(self, b, name):
        contents = {"table": [j * j + 1 for j in range(16)], "g0_again": None}.get(name, 0)
        is_private = name in ("hidden", "table", "ticks")
        self.symbols[name] = self.memory.define_global(name, contents, is_private, name == "table")
        if name == "g0_again":
            self.symbols["g0"] = self.memory.define_global("g0", 0)
        return self.memory.address_of(b, name)

    def call(self, b, name, values):
        """The result, if there is one."""
        types, result = self.signatures[name]
        if name not in self.symbols and name not in self.helpers:
            self.symbols[name] = ""
            special = {"spin": self.spin, "replaced": self.replaced}.get(name)
            self.symbols[name] = special() if special else self.declaration(name)
        if self.dialect == "my":
            operands = list(zip(values, types, strict=True))
            text = generic("my.call", operands, result, f" <{{callee = @{name}}}>")
        else:
            text = f"{self.dialect}.call @{name}({', '.join(values)}) : {self.type_of(name)}"
        return b.define(text) if result else b.emit(text)

    def type_of(self, name):
        types, result = self.signatures[name]
        return f"({', '.join(types)}) -> ({result})"

    def call_helper(self, b, name, values):
        """Directly, through a pointer, or through a function that catches `longjmp`."""
        if self.dialect == "my" or b.chance(0.85):
            return self.call(b, name, values)
        kind = "!llvm.ptr" if b.is_llvm else self.type_of(name)
        pointer = b.pure(
            f"{'llvm.mlir.addressof' if b.is_llvm else 'func.constant'} @{name} : {kind}"
        )
        types, result = self.signatures[name]
        if result == "i32" and b.chance(0.6):
            self.signatures["attempt"] = [kind, *types], "i32"
            return self.call(b, "attempt", [pointer, *values])
        op, types = ("llvm.call", "!llvm.ptr, ") if b.is_llvm else ("func.call_indirect", "")
        return b.define(f"{op} {pointer}({', '.join(values)}) : {types}{self.type_of(name)}")

    def promises(self, name):
        described, other, argument, state = PROMISES[name]
        if self.dialect == "my" and described:
            return [f'promises = "{described}"']
        effects = f"other = {other}, argMem = {argument}, inaccessibleMem = {state}"
        if self.is_recent:
            effects += f", errnoMem = {other}, targetMem0 = {other}, targetMem1 = {other}"
        ends = ["no_unwind", "will_return"] if described else []
        return [f"memory_effects = #llvm.memory_effects<{effects}>", *ends]

    def declaration(self, name):
        types, result = self.signatures[name]
        marks = self.promises(name) if name in PROMISES else []
        if self.dialect == "my":
            return self.described(name, types, result, marks, "")
        attributes = f" attributes {{{', '.join(marks)}}}" * bool(marks)
        if name in PARAMETER_MARKS and types == ["!llvm.ptr"]:
            types = [f"!llvm.ptr {{{PARAMETER_MARKS[name]}}}"]
        returned = f" -> ({result}{' {llvm.noalias}' * (name == 'malloc')})" * bool(result)
        head = "llvm.func" if self.dialect == "llvm" else "func.func private"
        return f"{head} @{name}({', '.join(types)}){returned}{attributes}"

    def described(self, name, types, result, marks, body):
        marks = [
            f'sym_name = "{name}"',
            f"function_type = ({', '.join(types)}) -> ({result})",
            *marks,
        ]
        return f'"my.func"() <{{{", ".join(marks)}}}> ({{{body}}}) : () -> ()'

    def definition(self, b, name, parameters, result, linkage="external"):
        lines = [f"  {value} = {text}" for text, value in b.constants.items()]
        body = "\n".join(["", *lines, *b.lines, ""])
        if self.dialect == "my":
            marks = {"internal": ['sym_visibility = "private"'], "weak": ["weak"]}.get(linkage, [])
            each = ["{llvm.noalias}" if value == "%z" else "{}" for value, _ in parameters]
            marks += [f"arg_attrs = [{', '.join(each)}]"] * (name == "f")
            types = [kind for _, kind in parameters]
            return self.described(
                name, types, result, marks, f"\n^bb0({declared(parameters)}):{body}"
            )
        marked = [(value, kind + " {llvm.noalias}" * (value == "%z")) for value, kind in parameters]
        signature = f"@{name}({declared(marked)}){f' -> {result}' * bool(result)}"
        if self.dialect == "llvm":
            return f"llvm.func {linkage} {signature} {{{body}}}"
        weak = " attributes {llvm.linkage = #llvm.linkage<weak>}" * (linkage == "weak")
        return f"func.func {'private ' * (linkage == 'internal')}{signature}{weak} {{{body}}}"

    def give_back(self, b, values=(), dialect=None):
        b.emit(generic(f"{dialect or self.dialect}.return", values))

    def begin(self, name, budget):
        """A builder with the function's parameters in scope, and those parameters."""
        b, is_main = Builder(self, budget), name == "f"
        b.is_main, b.result = is_main, "i32" if is_main else self.signatures[name][1]
        scope, memory, parameters = b.scope, self.memory, self.parameters
        scope.numbers, scope.conditions, scope.boxes = ["%x"], ["%p"], ["%w"]
        scope.indices = [Index("%n", 0, 4, affine=True), Index("%i", 0, 4, affine=True)]
        words = 16 if is_main else memory.words
        scope.buffers = [Buffer(value, memory.type, words) for value in ("%a", "%b")]
        if is_main:
            parameters = parameters + self.add_main_parameters(b)
        else:
            b.emit(f"%nonzero = {b.comparison('sgt', '%n', b.constant(0))}")
        self.random.shuffle(scope.buffers)
        return b, parameters

    def reserve_function(self, result, buffer_types=()):
        """The name for a function with a helper's parameters, which can be called from now on."""
        name, types = f"s{len(self.signatures)}", [kind for _, kind in self.parameters]
        self.signatures[name] = [*buffer_types, *types[len(buffer_types) :]], result
        self.symbols[name] = ""
        return name

    def define_function(self, name, body):
        """`body` emits the statements, and gives the value to return if the function has one."""
        (b, parameters), (types, result) = self.begin(name, 0), self.signatures[name]
        value = body(b)
        if b.scope.unseen:
            b.emit(generic("my.print", [(b.take_unseen(), "i32")]))
        self.give_back(b, [(value, result)] * bool(result))
        self.finished.add(name)
        parameters = [(value, kind) for (value, _), kind in zip(parameters, types, strict=True)]
        self.symbols[name] = self.definition(b, name, parameters, result, "internal")

    def add_function(self, body, result, buffer_types=()):
        self.define_function(name := self.reserve_function(result, buffer_types), body)
        return name

    def function(self, name):
        choose, is_main = self.random.choice, name == "f"
        b, parameters = self.begin(name, choose(SIZES) if is_main else choose((1, 1, 2, 3, 5)))
        scope = b.scope
        if not isinstance(scope.control, Structured):
            dialect = "my" if isinstance(scope.control, Described) else None
            scope.endings["return"] = lambda: self.give_back(
                b, [(statements.finish(b), b.result)], dialect
            )
        statements.statements(b, b.budget)
        self.give_back(b, [(statements.finish(b), b.result)])
        self.finished.add(name)
        linkage = "external" if is_main else choose(("internal", "external"))
        return self.definition(b, name, parameters, b.result, linkage)

    def add_main_parameters(self, b):
        memory, index = self.memory, b.index_type
        b.scope.indices[1:] = [Index(name, 0, 3, affine=True) for name in ("%j", "%i")]
        b.scope.conditions.append("%q")
        b.scope.bytes.append("%k")
        b.scope.buffers.append(Buffer("%z", memory.type))

        def when_nonzero(scope):
            scope.buffers.append(Buffer("%o", memory.optional_type))
            scope.indices.append(Index("%far", 0, 3, affine=True))
            scope.divisors.append("%d")

        b.when_nonzero = when_nonzero
        numbers = [("%j", index), ("%m", index), ("%far", index), ("%d", "i32"), ("%k", "i8")]
        numbers += [("%l", "i8"), ("%q", "i1"), ("%nonzero", "i1"), ("%never", "i1")]
        numbers.append(("%aligned", "i1"))
        return [
            *numbers,
            ("%z", memory.type),
            ("%big", memory.big_type),
            ("%o", memory.optional_type),
        ]

    def bump(self, b, name):
        b.scope.numbers = [b.constant(1, "i32")]
        update(b, Place(Buffer(*self.address_of(b, name))))

    def spin(self):
        """A loop that ends at once or never. A loop with no effects could be removed."""
        b, blocks = Builder(self, 0), self.controls[-1]
        blocks.jump(b, "^again")
        blocks.start(b, "^again")
        self.bump(b, "ticks")
        blocks.fork(b, "%p", ("^again", []), ("^end", []))
        blocks.start(b, "^end")
        self.give_back(b)
        return self.definition(b, "spin", [("%p", "i1")], "", "internal")

    def replaced(self):
        """The machine runs another body."""
        self.give_back(b := Builder(self, 0))
        return self.definition(b, "replaced", [], "", "weak")

    def callback(self):
        """@disturb calls this, and so changes a private global."""
        self.bump(b := Builder(self, 0), "hidden")
        self.give_back(b)
        return self.definition(b, "callback", [], "")
