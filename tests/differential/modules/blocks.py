"""Control flow as a graph of blocks, in cf, the LLVM dialect or the described one."""

from .builder import generic
from .carried import Carried
from .regions import declared

PROGRESS = " {loop_annotation = #llvm.loop_annotation<mustProgress = true>}"


def immediate_dominators(jumps):
    """Of blocks that each go to the next one and to `jumps[block]`. Block 0 is the entry."""
    blocks = range(len(jumps) + 1)
    dominators = [{0}, *(set(blocks) for _ in jumps)]
    for _ in blocks:
        for block in blocks[1:]:
            sources = [block - 1, *(k for k, target in enumerate(jumps) if target == block)]
            dominators[block] = {block} | set.intersection(*(dominators[k] for k in sources))
    return [max(dominators[block] - {block}, default=0) for block in blocks]


def edge(label, values):
    if not values:
        return label
    names, types = zip(*values, strict=True)
    return f"{label}({', '.join(names)} : {', '.join(types)})"


class Blocks:
    """A target is a label, and the pairs of a value and its type that go there."""

    has_blocks = True

    def __init__(self, dialect):
        self.dialect = dialect

    def start(self, b, label, arguments=()):
        b.lines.append(f"{'  ' * b.depth}{label}{f'({declared(arguments)})' * bool(arguments)}:")

    def jump(self, b, label, values=(), note=""):
        if self.dialect == "my":
            b.emit(generic("my.br", values, "", f"[{label}]"))
        else:
            b.emit(f"{self.dialect}.br {edge(label, values)}{note}")

    def fork(self, b, condition, yes, no, note=""):
        if self.dialect == "my":
            sizes = f"operandSegmentSizes = array<i32: 1, {len(yes[1])}, {len(no[1])}>"
            operands = [(condition, "i1"), *yes[1], *no[1]]
            b.emit(generic("my.cond_br", operands, "", f"[{yes[0]}, {no[0]}] <{{{sizes}}}>"))
        elif b.chance(0.06):
            key = b.cast("zext", condition, "i1", "i32")
            cases = f"1: {edge(*yes)}, 2: {edge(*b.pick(yes, no))}"
            if self.dialect == "cf":
                b.emit(f"cf.switch {key} : i32, [default: {edge(*no)}, {cases}]")
            else:
                b.emit(f"llvm.switch {key} : i32, {edge(*no)} [{cases}]")
        else:
            b.emit(f"{self.dialect}.cond_br {condition}, {edge(*yes)}, {edge(*no)}{note}")

    def once(self, b, body):
        with b.nested():
            body()
            b.show_unseen()

    def branch(self, b, condition, then, otherwise=None, ending=None):
        carried, (yes, no, join) = Carried(b), (b.fresh("^b") for _ in range(3))
        self.fork(b, condition, (yes, []), (no, []) if otherwise else (join, carried.values()))
        for label, body, end in ((yes, then, ending), (no, otherwise, None))[: 1 + bool(otherwise)]:
            self.start(b, label)
            with b.nested():
                body()
                if end:
                    end()
                else:
                    self.jump(b, join, carried.last_values())
        self.start(b, join, results := carried.fresh())
        carried.bind(results)

    def counting(self, b, span):
        """The first value of a counter, its step, and a predicate and limit for going on."""
        low, high, order = span.low, span.high, span.order
        is_small = span.type == b.index_type
        if is_small and order == "s" and b.chance(0.15):
            return b.scaled("sub", high.name, 1), -span.step, "sge", low.name
        if is_small and order == "s" and b.chance(0.1):
            return low.name, span.step, "sle", b.scaled("sub", high.name, 1)
        if is_small and span.step == 1 and low.high <= high.low and b.chance(0.2):
            return low.name, 1, "ne", high.name
        return low.name, span.step, f"{order}lt", high.name

    def loop(self, b, span, body, before):
        carried, kind = Carried(b, is_loop=True), span.type
        first, step, predicate, limit = self.counting(b, span)
        head, inside, end = (b.fresh("^b") for _ in range(3))
        counter, arguments, results = b.fresh(), carried.fresh(), carried.fresh()
        is_rotated, note = b.chance(0.4), PROGRESS * (self.dialect == "llvm" and b.chance(0.6))
        runs = kind == b.index_type and span.low.high < span.high.low
        ends = []

        def test(value, yes, no, note=""):
            if b.chance(0.8):
                self.fork(b, b.compare(predicate, value, limit, kind), yes, no, note)
            else:
                self.fork(b, b.compare(OPPOSITE[predicate], value, limit, kind), no, yes, note)

        def go_on():
            values = carried.last_values()
            following = b.scaled("add", counter, step, kind, nsw=b.chance(0.5))
            target = head, [(following, kind), *values]
            ends.append("continue")
            if is_rotated:
                test(following, target, (end, values), note)
            else:
                self.jump(b, *target, note)

        def leave():
            ends.append("break")
            self.jump(b, end, carried.last_values())

        values = carried.values()
        if is_rotated and not runs:
            test(first, (head, [(first, kind), *values]), (end, values))
        else:
            self.jump(b, head, [(first, kind), *values])
        self.start(b, head, [(counter, kind), *arguments])
        if not is_rotated:
            # What the header defines is still named after the loop.
            endings, b.scope.endings = b.scope.endings, {}
            if kind == b.index_type:
                bounds = span.low.low, span.low.high, span.high.low - 1, span.high.high
                b.add_index(counter, min(bounds) - (step < 0) * 2, max(bounds) + (step > 1))
            before()
            b.scope.endings = endings
            test(counter, (inside, []), (end, arguments))
            self.start(b, inside)
        with b.nested():
            carried.bind(arguments)
            b.scope.endings |= {"continue": go_on, "break": leave}
            body(counter, False)
            go_on()
            inner = b.scope
        if is_rotated and runs and len(ends) == 1:
            # So is all that the last iteration defined.
            inner.endings, inner.unseen, b.scope = b.scope.endings, b.scope.unseen, inner
        self.start(b, end, results)
        carried.bind(results)

    def graph(self, b, body):
        """Blocks with arbitrary edges, often irreducible. An edge that goes back spends fuel."""
        carried, kind = Carried(b), b.index_type
        labels = [b.fresh("^b") for _ in range(b.pick(3, 4, 4, 5, 6))]
        jumps = [b.pick(*range(1, len(labels))) for _ in labels[1:]]
        jumps[0] = b.pick(1, jumps[0])
        dominators, scopes, fuel = immediate_dominators(jumps), [], b.constant(4)
        for block, target in enumerate(jumps):
            go = b.condition()
            if target <= block:
                fuel = b.scaled("sub", fuel, 1)
                go = b.compare("sgt", fuel, b.pick(b.constant(0), "%i"))
            values = [(fuel, kind), *carried.last_values()]
            others = values if b.chance(0.6) else [(fuel, kind), *carried.values()]
            self.fork(b, go, (labels[target], values), (labels[block + 1], others))
            scopes.append(b.scope)

            fuel, arguments = b.fresh(), carried.fresh()
            self.start(b, labels[block + 1], [(fuel, kind), *arguments])
            b.scope = scopes[dominators[block + 1]].copy()
            carried.bind(arguments)
            if b.chance(0.4):
                b.add_index(b.scaled("and", fuel, 3), 0, 3)
            body()


OPPOSITE = {"slt": "sge", "sge": "slt", "sle": "sgt", "ult": "uge", "ne": "eq"}
