"""Statements without control flow. Most accesses repeat, or nearly repeat, an earlier one."""

from .builder import BYTES, PAIR, QUAD, Buffer, Index, Place
from .carried import passable


def is_valid(b, place, writes):
    scope = b.scope
    return (
        place.buffer in scope.buffers
        and (place.buffer.writable or not writes)
        and (place.index is None or place.index in scope.indices)
        and (place.mask is None or place.mask in scope.conditions)
        and place.fits()
        and b.memory.allows(place)
    )


def near(b, place, writes=False):
    """A place that differs in one way, if that is valid."""
    roll, varies = b.random(), b.module.variety
    if roll < 0.3:
        other = place._replace(offset=place.offset + b.pick(-1, -1, 1, 1, 2, -2))
    elif roll < 0.45:
        other = place._replace(index=b.pick(None, b.recent(b.scope.indices)))
    elif roll < 0.7 or not b.chance(varies):
        other = place._replace(buffer=b.pick(*b.scope.buffers))
    elif roll < 0.85:
        offset = place.offset - b.pick(0, 0, 1)
        other = place._replace(type=b.pick(*BYTES, PAIR, "i32"), offset=offset, mask=None)
    elif roll < 0.9:
        other = place._replace(skew=b.pick(0, 1, 2, 3), type=b.pick(place.type, "i8", "i16"))
    elif roll < 0.97:
        other = place._replace(mask=b.pick(None, b.condition(), b.condition()))
    else:
        other = place._replace(volatile=not place.volatile)
    return other if is_valid(b, other, writes) else place


def new_place(b, writes=False, buffer=None):
    buffer = buffer or b.buffer(lambda m: m.writable or not writes)
    index = b.recent(b.scope.indices) if b.chance(0.5) else None
    plain = Place(buffer, index, b.pick(0, 0, 0, 1, 1, 2, 3, 4, -1, buffer.words - 1))
    plain = plain if plain.fits() else plain._replace(offset=-index.low if index else 0)
    plain = plain if plain.fits() else Place(buffer)
    if b.chance(b.module.variety * 0.4):
        mask = b.condition() if b.chance(0.25) else None
        other = plain._replace(type=b.pick(*BYTES, PAIR, QUAD), mask=mask)
        if is_valid(b, other, writes):
            return other
    return plain


def some_place(b, writes=False):
    roll = b.random()
    if roll < 0.8:
        for _ in range(3):
            if b.places and is_valid(b, place := b.recent(b.places[-6:]), writes):
                return near(b, place, writes) if roll < 0.35 else place
    return new_place(b, writes)


def load(b, place=None):
    b.places.append(place := place or some_place(b))
    return b.add_number(b.to_number(b.memory.load(b, place), place.type))


def store(b, place=None, number=None):
    b.places.append(place := place or some_place(b, writes=True))
    roll = b.random()
    if not number and roll < 0.3 and place.type != "f32":
        return b.memory.store(b, place, b.distinct(place.type))
    if not number:
        number = b.number()
        if roll < 0.75:
            number = b.binary("add", number, b.distinct("i32"), "i32")
    return b.memory.store(b, place, b.from_number(number, place.type))


def access(b, place):
    b.pick(load, store if place.buffer.writable else load)(b, place)


def update(b, place=None):
    """Adds to a place, as an accumulator does."""
    b.places.append(place := place or some_place(b, writes=True))
    if place.type == "f32":
        return store(b, place, b.binary("add", load(b, place), b.distinct("i32"), "i32"))
    amount = b.from_number(b.number(), place.type) if b.chance(0.5) else b.distinct(place.type)
    return b.memory.store(b, place, b.binary("add", b.memory.load(b, place), amount, place.type))


def move(b):
    """Stores what it loads, at times to where it came from."""
    source = some_place(b, writes=True)
    value = b.memory.load(b, source)
    target = near(b, source, writes=True)
    if b.chance(0.5):
        store(b, near(b, source, writes=True))
    b.memory.store(b, target if target.type == source.type else source, value)
    b.places += [source, target]


def rivals(b):
    """Two accesses of one place, around one that may overlap it."""
    one = some_place(b)
    for place in (one, near(b, near(b, one)), one):
        access(b, place)


def wrapping(b):
    """Subscripts that are equal, or apart, only if narrow arithmetic does not wrap."""
    if not b.scope.bytes:
        return rivals(b)
    byte, big = b.recent(b.scope.bytes), Buffer("%big", b.memory.big_type, 640)
    factor, total, places = b.pick(1, 1, 1, 2, -1), b.pick(0, 1, 1, -1, 2), []
    for _ in range(2):
        extension = b.pick("sext", "zext") if not places or b.chance(0.3) else places[0][1]
        outer = b.pick(0, 0, total, total, 1, -1)
        value = byte if factor == 1 else b.scaled("mul", byte, factor, "i8", b.chance(0.1))
        if inner := total - outer + b.pick(0, 0, 0, 1):
            name, inner = b.pick(("add", inner), ("sub", -inner))
            value = b.scaled(name, value, inner, "i8", nsw=b.chance(0.15), nuw=b.chance(0.15))
        if b.chance(0.15):
            wide = b.cast(b.pick("sext", "zext"), value, "i8", "i32")
            value = b.cast("trunc", b.scaled("add", wide, 256, "i32", nsw=True), "i32", "i8")
        low = -128 if extension == "sext" else 0
        index = b.add_index(b.cast(extension, value, "i8", b.index_type), low, low + 255)
        place = Place(big, index, 256 + outer + b.pick(0, 0, 0, 256, -256))
        places.append((place if place.fits() else place._replace(offset=256 + outer), extension))
    b.scope.buffers.insert(0, big)
    for place, _ in (*places, places[0]):
        access(b, place)
    return None


def wrapping_product(b):
    """`3 * i` and `3 * j + 1` are one subscript, if the product wraps in 64 bits."""
    third, i, buffer = pow(3, -1, 1 << 64) - (1 << 64), b.small_index(), passable(b)
    j = b.scaled("xor", b.scaled("sub", i.name, third), 0)
    one = Place(buffer, Index(b.scaled("mul", i.name, 3), 3 * i.low, 3 * i.high))
    other = Place(buffer, Index(b.scaled("mul", j, 3), 3 * i.low - 1, 3 * i.high - 1), 1)
    for place in (one, other, one) * one.fits():
        access(b, place)


def misleading_layout(b):
    """Different subscripts of one element where rows overlap, or the same ones of two elements."""
    if "memref" not in b.memory.type:
        return rivals(b)
    buffer = allocate(b, 16)
    if b.chance(0.5):
        square = b.memory.folded(b, buffer)
        one, other = Place(square, None, 1), Place(square, None, 4)
    else:
        one, other = (Place(view, None, 5) for view in b.memory.reshapings(b, buffer))
    for _ in range(2):
        store(b, one)
        store(b, other)
        load(b, one)
    return None


def arithmetic(b):
    name = b.pick("add", "sub", "mul", "xor")
    if b.scope.divisors and b.chance(0.7):
        name, dividend = b.pick("sdiv", "udiv", "srem", "urem"), b.pick("%x", b.number())
        b.add_number(b.binary(name, dividend, b.recent(b.scope.divisors), "i32"))
    else:
        b.add_number(b.binary(name, b.number(), b.number(), "i32"))


def derive_condition(b):
    roll, predicate = b.random(), b.pick("slt", "sgt", "ult", "ne", "eq", "sle")
    if roll < 0.4:
        condition = b.compare(
            "ne", b.scaled("and", b.number(), 2, "i32"), b.constant(0, "i32"), "i32"
        )
    elif roll < 0.5 and b.is_llvm:
        condition = b.compare(b.pick("eq", "ne"), b.buffer().name, b.buffer().name, "!llvm.ptr")
    else:
        other = b.pick(b.constant(b.pick(0, 1, 2)), b.small_index().name)
        condition = b.compare(predicate, b.small_index().name, other)
    b.scope.conditions.append(condition)
    return condition


def derive_index(b):
    one, other, roll = b.small_index(), b.small_index(), b.random()
    if roll < 0.4:
        number = load(b) if b.chance(0.5) else b.number()
        index = b.add_index(b.scaled("and", b.cast("sext", number, "i32", b.index_type), 3), 0, 3)
    elif roll < 0.55:
        name = b.scaled(*b.pick(("mul", one.name, 2), ("shl", one.name, 1)), nsw=b.chance(0.5))
        index = b.add_index(name, 2 * one.low, 2 * one.high)
    elif roll < 0.62:
        # This adds one only if the index is even.
        if b.chance(0.5) and b.is_llvm and b.module.is_recent:
            name = b.pure(f"llvm.or disjoint {b.scaled('and', one.name, 6)}, {b.constant(1)} : i64")
        else:
            name = b.scaled(b.pick("or", "xor"), one.name, 1)
        index = b.add_index(name, 0, 5)
    elif roll < 0.72:
        name = b.binary("add", one.name, other.name, nsw=b.chance(0.5))
        index = b.add_index(name, one.low + other.low, one.high + other.high)
    elif roll < 0.85:
        index = b.add_index(b.binary("sub", b.constant(4), one.name), 4 - one.high, 4 - one.low)
    else:
        index = b.add_index(b.select(b.condition(), one.name, other.name, b.index_type), 0, 4)
    place = some_place(b)._replace(index=index)
    if place.fits():
        access(b, place)


def use(b, buffer):
    """Puts a buffer in scope, and accesses it."""
    b.add_buffer(buffer)
    access(b, new_place(b, buffer=buffer))
    return buffer


def view(b):
    place = some_place(b)
    if buffer := b.memory.view(b, place):
        b.add_buffer(buffer)
        for each in (place, new_place(b, buffer=buffer), place)[b.pick(0, 1) :]:
            access(b, each)


def choose(b):
    """At times among more buffers than an analysis may keep track of."""
    for _ in range(b.pick(0, 0, 0, 0, 1, 9)):
        b.add_buffer(either(b))
    use(b, either(b))


def either(b):
    one, other = b.buffer(b.memory.can_pass), b.pick(*filter(b.memory.can_pass, b.scope.buffers))
    names = b.memory.passed(b, one), b.memory.passed(b, other)
    name, life = b.select(b.condition(), *names, b.memory.type), min(one.life, other.life)
    return Buffer(name, b.memory.type, b.memory.words, life, one.writable and other.writable)


def promise_apart(b):
    """A new buffer and an old one, under names that are promised not to overlap."""
    if "memref" not in b.memory.type or not b.module.is_recent:
        return choose(b)
    buffers, names = (passable(b), allocate(b, 16)), (b.fresh(), b.fresh())
    operands, types = (", ".join(column) for column in list(zip(*buffers, strict=True))[:2])
    b.emit(f"{', '.join(names)} = memref.distinct_objects {operands} : {types}")
    for name, buffer in zip(names, buffers, strict=True):
        use(b, buffer._replace(name=name))
    return None


def global_buffer(b):
    name = b.pick("g0", "g0", "g1", "hidden", "hidden", "table", "g0_again")
    use(b, Buffer(*b.module.address_of(b, name), writable=name != "table"))


def span(b, words, writes=False):
    """A place with so many words after it."""
    buffer = b.buffer(lambda m: (m.writable or not writes) and b.memory.can_span(m, words))
    place = new_place(b, buffer=buffer)._replace(type="i32", mask=None)
    last = place._replace(offset=place.offset + words - 1)
    return place if last.fits() else Place(buffer)


def fill(b):
    words = b.pick(1, 2, 3, 4, 8, b.memory.words)
    b.places.append(target := span(b, words, writes=True))
    b.memory.fill(b, target, words)
    b.places.append(target._replace(offset=target.offset + words - b.pick(0, 1)))


def copy(b):
    words = b.pick(1, 2, 3, 4, 8, b.memory.words)
    source, target = span(b, words), span(b, words, writes=True)
    if source.buffer != target.buffer or "memref" not in b.memory.type:
        b.memory.copy(b, source, target, words, may_overlap=True)
        b.places += [source, target]


def allocate(b, words=None, on_stack=None):
    words = words or b.pick(16, 16, 16, 2, 1)
    on_stack = b.chance(0.65) if on_stack is None else on_stack
    return initialise(b, b.memory.allocate(b, words, on_stack))


def initialise(b, buffer):
    words = buffer.words
    sources = [m for m in b.scope.buffers if b.memory.can_span(m, words)]
    if words < 16:
        for offset in range(words):
            store(b, Place(buffer, None, offset))
    elif sources and b.chance(0.45):
        # A private copy, whose source may change before it is read.
        source, offset = b.recent(sources), b.pick(0, 1, 2)
        b.memory.copy(b, Place(source), Place(buffer), words, may_overlap=False)
        b.add_buffer(buffer)
        b.places += [Place(source, None, offset), Place(buffer, None, offset)]
        if source.writable and b.chance(0.4):
            store(b, near(b, b.places[-2], writes=True))
        return buffer
    else:
        b.memory.fill(b, Place(buffer), words)
    return use(b, buffer)
