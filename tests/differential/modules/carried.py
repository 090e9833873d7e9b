"""The values that flow out of a branch, round a loop, or along an edge."""

from .builder import LOCAL, Buffer


class Number:
    """It takes in the unseen numbers, and in a loop its own earlier value."""

    type, current = "i32", ()

    def value(self, b):
        return b.take_unseen(*[name for name in self.current if name in b.scope.numbers])

    def bind(self, b, name):
        self.current = [b.add_number(name)]


class Subscript:
    def __init__(self, b):
        self.type = b.index_type

    def value(self, b):
        index = b.small_index().name
        return index if b.chance(0.5) else b.scaled("and", b.scaled("add", index, 1), 3)

    def bind(self, b, name):
        b.add_index(name, 0, 4)


class Pointer:
    """Any buffer, such as the one that this iteration allocated."""

    def __init__(self, b):
        self.type = b.memory.type

    def value(self, b):
        return b.memory.passed(b, passable(b, LOCAL))

    def bind(self, b, name):
        b.add_buffer(Buffer(name, self.type, b.memory.words, LOCAL))


class Cursor:
    """A pointer that a loop of at most six trips advances by a word."""

    def __init__(self, b):
        self.type, self.current = b.memory.type, None

    def value(self, b):
        if self.current:
            return b.memory.advanced(b, self.current)
        return b.memory.passed(b, passable(b, LOCAL))

    def bind(self, b, name):
        self.current = name
        b.add_buffer(Buffer(name, self.type, 2, LOCAL))


class Given:
    """A pointer that is `first` on the way in, and otherwise what `later` gives."""

    def __init__(self, b, first, later):
        self.type, self.first, self.later, self.buffer = b.memory.type, first, later, None

    def value(self, b):
        return b.memory.passed(b, self.first if self.first and not self.buffer else self.later())

    def bind(self, b, name):
        self.buffer = Buffer(name, self.type, b.memory.words, LOCAL)


def passable(b, life=0):
    """A buffer that can be given to a function, and lives at least so long."""
    return b.buffer(lambda m: m.writable and m.life >= life and b.memory.can_pass(m))


class Carried:
    def __init__(self, b, is_loop=False):
        self.b = b
        self.slots = [Number()] if b.chance(0.65) else []
        for _ in range(2):
            if b.chance(b.module.carries):
                can_advance = is_loop and b.memory.can_advance
                self.slots.append(b.pick(Subscript, Pointer, Cursor if can_advance else Pointer)(b))
        self.slots += b.wanted_slots
        b.wanted_slots = []
        self.types = [slot.type for slot in self.slots]

    def values(self):
        """Pairs of a value and its type."""
        return [(slot.value(self.b), slot.type) for slot in self.slots]

    def last_values(self):
        """The same at the end of a scope."""
        values = self.values()
        self.b.show_unseen()
        return values

    def fresh(self):
        return [(self.b.fresh(), kind) for kind in self.types]

    def bind(self, values):
        for slot, (name, _) in zip(self.slots, values, strict=True):
            slot.bind(self.b, name)
