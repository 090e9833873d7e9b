"""Control flow as ops with regions: those of scf and affine, or described ones.

A `body` is a function that emits statements. That of a loop is given the counter, and whether
affine ops can take it.
"""

from typing import NamedTuple

from .builder import Index, generic
from .carried import Carried


class Span(NamedTuple):
    """A counter goes from `low` up to `high`, in an order that is "s" for signed or "u"."""

    low: Index
    high: Index
    step: int
    type: str
    order: str = "s"


def declared(values):
    return ", ".join([f"{name}: {kind}" for name, kind in values])


def open_op(b, name, operands, results, properties="", attributes=""):
    """Starts an op with regions, and returns its last line."""
    head, _, types = generic(name, operands, ", ".join(t for _, t in results)).partition(" : ")
    assigned = f"{', '.join(name for name, _ in results)} = " * bool(results)
    b.emit(f"{assigned}{head}{properties} ({{")
    return f"}}){attributes} : {types}"


class Regions:
    has_blocks = False

    def region(self, b, carried, body, ending=None, dialect=None):
        with b.nested(is_region=True):
            body()
            if ending:
                ending()
            else:
                b.emit(generic(f"{dialect or self.dialect}.yield", carried.last_values()))

    def two_regions(self, b, head, carried, then, otherwise, ending=None, dialect=None):
        results = carried.fresh()
        last = open_op(b, *head[:2], results, *head[2:])
        self.region(b, carried, then, ending, dialect)
        b.emit("}, {")
        if otherwise or results:
            self.region(b, carried, otherwise or (lambda: None), None, dialect)
        b.emit(last)
        carried.bind(results)

    def branch(self, b, condition, then, otherwise=None, ending=None):
        head = f"{self.dialect}.if", [(condition, "i1")]
        self.two_regions(b, head, Carried(b), then, otherwise, ending)

    def once(self, b, body):
        carried = Carried(b)
        results = carried.fresh()
        last = open_op(b, self.once_op, [], results)
        self.region(b, carried, body)
        b.emit(last)
        carried.bind(results)

    def counted(self, b, name, bounds, span, body, attributes="", dialect=None):
        carried = Carried(b, is_loop=True)
        first, results, inner, counter = (
            carried.values(),
            carried.fresh(),
            carried.fresh(),
            b.fresh(),
        )
        last = open_op(
            b, name, [*bounds, *first], results, attributes.replace("#", str(len(first)))
        )
        b.emit(f"^bb0({declared([(counter, span.type), *inner])}):")

        def inside():
            carried.bind(inner)
            self.add_endings(b, carried.last_values)
            body(counter, dialect == "affine")

        self.region(b, carried, inside, None, dialect)
        b.emit(last)
        carried.bind(results)

    def for_loop(self, b, span, body):
        names = span.low.name, span.high.name, b.constant(span.step, span.type)
        unsigned = " <{unsignedCmp}>" * (span.order == "u")
        bounds = [(name, span.type) for name in names]
        self.counted(b, f"{self.dialect}.for", bounds, span, body, unsigned)

    def while_loop(self, b, span, body, before):
        carried = Carried(b, is_loop=True)
        first = [(span.low.name, span.type), *carried.values()]
        results, tested, inner = ([(b.fresh(), span.type), *carried.fresh()] for _ in range(3))
        last = open_op(b, f"{self.dialect}.while", first, results)
        b.emit(f"^bb0({declared(tested)}):")
        with b.nested(is_region=True):
            b.scope.endings = {}
            before()
            b.show_unseen()
            go = b.compare(f"{span.order}lt", tested[0][0], span.high.name, span.type)
            b.emit(generic(f"{self.dialect}.condition", [(go, "i1"), *tested]))
        b.emit("}, {")
        b.emit(f"^bb0({declared(inner)}):")
        self.stepped(b, span, carried, inner, body)
        b.emit(last)
        carried.bind(results[1:])

    def stepped(self, b, span, carried, arguments, body):
        """The region of a loop whose first argument is a counter that it must advance."""

        def following():
            counter = b.scaled("add", arguments[0][0], span.step, span.type)
            return [(counter, span.type), *carried.last_values()]

        with b.nested(is_region=True):
            carried.bind(arguments[1:])
            self.add_endings(b, following)
            body(arguments[0][0], False)
            b.emit(generic(f"{self.dialect}.yield", following()))


class Structured(Regions):
    dialect, once_op = "scf", "scf.execute_region"

    def __init__(self, has_affine, has_unsigned):
        self.has_affine, self.has_unsigned = has_affine, has_unsigned

    def add_endings(self, b, following):
        pass

    def branch(self, b, condition, then, otherwise=None, ending=None):
        if condition == "%nonzero" and self.has_affine and b.chance(0.3):
            test = " {condition = affine_set<(d0) : (d0 - 1 >= 0)>}"
            head = "affine.if", [("%n", "index")], "", test
            self.two_regions(b, head, Carried(b), then, otherwise, dialect="affine")
        elif b.chance(0.06):
            key = b.select(condition, b.constant(0, "index"), b.constant(1, "index"), "index")
            head = "scf.index_switch", [(key, "index")], " <{cases = array<i64: 1>}>"
            self.two_regions(b, head, Carried(b), then, otherwise or (lambda: None))
        else:
            super().branch(b, condition, then, otherwise)

    def loop(self, b, span, body, before):
        is_affine = self.has_affine and span.type == "index" and span.order == "s"
        if is_affine and span.low.affine and span.high.affine and b.chance(0.4):
            self.affine_loop(b, span, body)
        elif b.chance(0.2) or (span.order == "u" and not self.has_unsigned):
            self.while_loop(b, span, body, before)
        else:
            self.for_loop(b, span, body)

    def affine_loop(self, b, span, body):
        maps, bounds, counts = [], [], []
        for bound, extra in ((span.low, span.low.low + 1), (span.high, span.high.high - 1)):
            is_fixed = bound.low == bound.high
            results = f"d0, {extra}" if b.chance(0.2) else "d0"
            maps.append(f"() -> ({bound.low})" if is_fixed else f"(d0) -> ({results})")
            bounds += [(bound.name, "index")] * (not is_fixed)
            counts.append(int(not is_fixed))
        attributes = (
            f" <{{lowerBoundMap = affine_map<{maps[0]}>, upperBoundMap = affine_map<{maps[1]}>, "
            f"step = {span.step} : index, operandSegmentSizes = array<i32: {counts[0]}, "
            f"{counts[1]}, #>}}>"
        )
        self.counted(b, "affine.for", bounds, span, body, attributes, "affine")


class Described(Regions):
    dialect, once_op = "my", "my.once"

    def add_endings(self, b, following):
        b.scope.endings["continue"] = lambda: b.emit(generic("my.continue", following()))
        b.scope.endings["break"] = lambda: b.emit(generic("my.break", following()))

    def loop(self, b, span, body, before):
        roll = b.random()
        if roll < 0.15:
            self.while_loop(b, span, body, before)
        elif roll < 0.3:
            self.endless_loop(b, span, body, before)
        elif roll < 0.6 and span.order == "s" and span.type == b.index_type:
            bounds, step = [span.low.name, b.scaled("sub", span.high.name, 1)], b.pick(1, 1, -1)
            names = *bounds[::step], b.constant(step * span.step)
            self.counted(b, "my.count", [(name, span.type) for name in names], span, body)
        else:
            self.for_loop(b, span, body)

    def endless_loop(self, b, span, body, before):
        carried = Carried(b, is_loop=True)
        first = [(span.low.name, span.type), *carried.values()]
        results, inner = ([(b.fresh(), span.type), *carried.fresh()] for _ in range(2))
        last = open_op(b, "my.forever", first, results)
        b.emit(f"^bb0({declared(inner)}):")

        def tested(counter, is_affine):
            endings, b.scope.endings = b.scope.endings, {}
            before()
            b.scope.endings = endings
            done = b.compare(f"{span.order}ge", counter, span.high.name, span.type)
            self.branch(b, done, lambda: None, None, lambda: b.emit(generic("my.break", inner)))
            body(counter, is_affine)

        self.stepped(b, span, carried, inner, tested)
        b.emit(last)
        carried.bind(results[1:])
