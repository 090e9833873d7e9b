"""Small functions that do one thing, each called among accesses that depend on that thing.

A random helper does so much that leaving one effect out of its summary seldom shows.
"""

from . import statements
from .accesses import access, allocate, load, store, update
from .builder import SCOPED, Buffer, Place, generic
from .carried import passable


def call(b, name, buffers=(), /, **given):
    """`given` has the values of other parameters, by name."""
    values = {"x": "%x", "i": "%i", "n": "%n", "p": "%p", "w": "%w", "a": "%a", "b": "%b"}
    values |= {key: b.memory.passed(b, buffer) for key, buffer in zip("ab", buffers, strict=False)}
    values |= given
    return b.module.call(b, name, [values[value[1:]] for value, _ in b.module.parameters])


def define(b, body, result=""):
    """The name of a function with that body, or of one that only calls it."""
    name = b.module.add_function(body, result)
    return b.module.add_function(lambda c: call(c, name), result) if b.chance(0.25) else name


def through_cycle(b, name):
    """A function that recurses %n times and then calls `name`. Each time its buffers swap."""
    members = [b.module.reserve_function("") for _ in range(b.pick(1, 1, 2, 3))]

    def body(c, following, is_last):
        def deeper():
            call(c, following, a="%b", b="%a", n=c.scaled("sub", "%n", 1))

        c.scope.control.branch(c, "%nonzero", deeper, (lambda: call(c, name)) if is_last else None)

    for at, member in enumerate(members):
        following = members[(at + 1) % len(members)]
        b.module.define_function(member, lambda c, f=following: body(c, f, f == members[0]))
    return members[0]


def parameter(c, name):
    return Buffer(name, c.memory.type, c.memory.words)


def some_buffer(b):
    return allocate(b, 16) if b.chance(0.6) else passable(b)


def box_of(b, buffer):
    """A box that no other statement knows, and so may hold a buffer of any life."""
    box = b.memory.allocate_box(b)
    b.memory.put(b, b.memory.passed(b, buffer), box)
    return box


def taken_from(b, box):
    return Buffer(b.memory.get(b, box), b.memory.type, b.memory.words, SCOPED)


def around(b, places, action):
    """Accesses that could merge, go or leave a loop, were it not for `action`."""
    first, second = b.pick(
        (store, store), (store, store), (store, load), (load, load), (None, None)
    )

    def body(_=None):
        for place in places:
            (first or update)(b, place)
        action()
        for place in places * bool(second):
            second(b, place)

    if first:
        body()
    else:
        statements.loop(b, body)
    for place in places * b.chance(0.5):
        load(b, place)


def touches(b):
    """The callee reads or writes one word of an argument, a global or what a box points to."""
    buffers, offset = [some_buffer(b), some_buffer(b)], b.pick(0, 1)
    where, use = b.pick("%a", "%b", "%w", "g1", "hidden"), b.pick(load, load, store, update)
    box = box_of(b, buffers[0]) if where == "%w" else "%w"

    def buffer_in(c):
        if where in ("%a", "%b"):
            return parameter(c, where)
        return taken_from(c, where) if where == "%w" else Buffer(*c.module.address_of(c, where))

    name = define(b, lambda c: use(c, Place(buffer_in(c), None, offset)))
    name = through_cycle(b, name) if b.chance(0.4) else name
    watched = buffers if where.startswith("%") else [buffer_in(b)]
    places = [Place(buffer, None, offset) for buffer in watched]
    around(b, places, lambda: call(b, name, buffers, w=box))


def overlap(b, one, other):
    """Two buffers that are the same, though that is hard to see."""
    one, other = b.pick((one, other), (other, one))
    around(b, [Place(one)], lambda: update(b, Place(other)))


def captures(b):
    buffer, box = allocate(b, 16), box_of(b, passable(b))
    name = define(b, lambda c: c.memory.put(c, "%a", "%w"))
    name = through_cycle(b, name) if b.chance(0.3) else name
    call(b, name, [buffer, buffer], w=box)
    overlap(b, buffer, taken_from(b, box))


def returns(b):
    """The result is an argument, or a new buffer that the callee may also put in a box."""
    which, kind = b.pick("%a", "%b", "%b", "either", "new", "kept", "kept"), b.memory.type

    def body(c):
        if which.startswith("%"):
            return which
        if which == "either":
            return c.select("%p", "%a", "%b", kind)
        made = c.memory.passed(c, allocate(c, 16, on_stack=False))
        if which == "kept":
            c.memory.put(c, made, "%w")
        return made

    name, buffers = define(b, body, kind), [some_buffer(b), some_buffer(b)]
    box = box_of(b, passable(b))

    def result():
        return Buffer(call(b, name, buffers, w=box), kind, b.memory.words, SCOPED)

    first = result()
    if which == "new":
        return overlap(b, first, result())
    return overlap(b, first, taken_from(b, box) if which == "kept" else buffers[which != "%a"])


def frees(b):
    """A load in a loop cannot trap only while the callee has not freed its buffer."""
    known, control = b.scope.buffers.copy(), b.scope.control
    buffer, is_kept = allocate(b, 16, on_stack=False), b.condition()
    b.scope.buffers = known

    def body(c):
        c.scope.control.branch(c, "%p", lambda: None, lambda: c.memory.free(c, parameter(c, "%a")))

    call(b, define(b, body), [buffer], p=is_kept)
    statements.loop(b, lambda _: control.branch(b, is_kept, lambda: load(b, Place(buffer))))


def traps(b):
    """The callee has no effects, but divides by a number that may be zero."""
    name = define(b, lambda c: c.binary("sdiv", c.constant(99, "i32"), "%x", "i32"), "i32")
    divisor = b.cast("trunc", "%n", b.index_type, "i32")

    def divide():
        b.add_number(call(b, name, x=divisor))

    statements.loop(b, lambda _: b.scope.control.branch(b, "%nonzero", divide))


def stops(b):
    """The callee may not return, and touches none of the memory around its call."""
    way = b.pick("leave_if", "leave_if", "spin")
    name = define(b, lambda c: c.module.call(c, way, ["%p"]))
    place = Place(b.buffer(lambda m: m.writable))
    test = b.binary("and", b.condition(), b.compare("eq", "%i", b.constant(1)), "i1")
    around(b, [place], lambda: call(b, name, p=test))


def synchronises(b):
    """Another thread reads and writes the caller's memory meanwhile."""
    name = define(b, lambda c: c.emit(generic("my.sync", [])))
    around(b, [Place(parameter(b, b.pick("%a", "%b")))], lambda: call(b, name))


def spaces(b):
    """One buffer is passed twice, in two memory spaces that nothing describes."""
    if not b.memory.type.startswith("memref"):
        return touches(b)
    kinds = [f"{b.memory.type[:-1]}, {space}>" for space in (1, 2)]

    def body(c):
        one, other = (Buffer(*each) for each in zip(("%a", "%b"), kinds, strict=True))
        for buffer in (one, other, one):
            access(c, Place(buffer))

    name, passed = b.module.add_function(body, "", kinds), b.memory.passed(b, passable(b))
    cast = f"memref.memory_space_cast {passed} : {b.memory.type} to "
    return call(b, name, a=b.pure(cast + kinds[0]), b=b.pure(cast + kinds[1]))


STATEMENTS = {
    touches: 5,
    captures: 1,
    returns: 3,
    frees: 1.5,
    traps: 0.7,
    stops: 1,
    synchronises: 0.7,
    spaces: 1,
}
