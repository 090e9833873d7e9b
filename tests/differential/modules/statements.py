"""Statements with control flow, and the choice among all statements."""

from . import accesses, escapes
from .accesses import access, load, near, some_place, store, update
from .builder import LASTING, SCOPED, Buffer, Index, Place
from .carried import Given, passable
from .regions import Span

MAX_DEPTH = 3


def statements(b, count):
    for _ in range(count):
        if b.budget <= 0:
            return
        b.budget -= 1
        kinds, weights = b.module.flat if b.depth >= MAX_DEPTH else b.module.statements
        b.module.random.choices(kinds, cum_weights=weights)[0](b)


def some(b):
    b.budget += 1
    statements(b, b.pick(1, 1, 2, 2, 3))


def few(b):
    statements(b, b.pick(0, 0, 1))


def condition(b):
    return accesses.derive_condition(b) if b.chance(0.4) else b.condition()


def guarded(b):
    """Uses what would trap if %n were zero."""
    b.when_nonzero(b.scope)
    if b.is_main and b.chance(0.75):
        place = b.pick(Place(b.scope.buffers[-1], None, 1), Place(b.buffer(), b.scope.indices[-1]))
        if place.fits():
            b.pick(load, access, update if place.buffer.writable else load)(b, place)
    elif b.is_main:
        accesses.arithmetic(b)


def is_nonzero(b):
    """A condition that holds only if %n is not zero."""
    predicate, number = b.pick(("sgt", 0), ("ne", 0), ("uge", 1), ("sgt", 1), (None, 0))
    return b.compare(predicate, "%n", b.constant(number)) if predicate else "%nonzero"


def branch(b):
    is_guard = b.chance(0.25)

    def then():
        if is_guard:
            guarded(b)
        some(b)

    otherwise = (lambda: some(b)) if b.chance(0.4) else None
    b.scope.control.branch(b, is_nonzero(b) if is_guard else condition(b), then, otherwise)


def diamond(b):
    """A place is known on one side of a branch or on both, and wanted after it."""
    place = some_place(b, writes=True)

    def side():
        few(b)
        b.pick(load, store, store, update)(b, near(b, place, True) if b.chance(0.15) else place)
        few(b)

    if b.chance(0.4):
        access(b, place)
    b.scope.control.branch(b, condition(b), side, b.pick(side, side, None, lambda: few(b)))
    few(b)
    b.pick(load, load, store, update)(b, place)


def partly_known(b):
    """A place is known after one side of a branch, and a later load of it may not run."""
    if not b.is_main:
        return diamond(b)
    place, control = Place(Buffer("%o", b.memory.optional_type), None, 1), b.scope.control
    control.branch(b, b.binary("and", "%nonzero", b.condition(), "i1"), lambda: store(b, place))
    return control.branch(b, is_nonzero(b), lambda: load(b, place))


def some_span(b):
    """The trips of a loop, and whether one of them shows that %n is not zero."""
    roll, step = b.random(), b.pick(1, 1, 1, 1, 2)
    n = Index("%n", 0, 4, affine=True)
    if roll < 0.08 and b.scope.bytes:
        return Span(Index("%k", 0, 0), Index("%l", 0, 0), 1, "i8", b.pick("s", "u")), False
    if roll < 0.45:
        low, high = b.fixed(b.pick(0, 0, 1)), n
    elif roll < 0.7:
        low, high = map(b.fixed, b.pick((0, 3), (1, 4), (0, 2), (0, 1), (0, 4), (2, 2), (3, 1)))
    else:
        ends = [b.small_index(), b.small_index(), b.fixed(0), b.fixed(4)]
        ends += [Index("%m", -2, 3, affine=True)] * b.is_main
        low, high = b.pick(ends[0], ends[2], ends[-1]), b.pick(ends[1], ends[3], ends[-1])
    order = "u" if min(low.low, high.low) >= 0 and b.chance(0.12) else "s"
    shows = (high.name == "%n" and low.low >= 0) or low.low >= high.high
    return Span(low, high, step, b.index_type, order), shows


def loop(b, body=None, trips=None):
    """`body` is given the counter as an index. `trips` is an answer of some_span."""
    span, is_guard = trips or some_span(b)

    def inside(name, is_affine):
        if span.type == "i8":
            b.scope.bytes.append(name)
            counter = b.add_index(
                b.scaled("and", b.cast("zext", name, "i8", b.index_type), 3), 0, 3
            )
        else:
            low = span.low.low
            counter = b.add_index(name, low, max(low, span.high.high - 1), is_affine)
        if b.chance(0.15):
            b.pick(leave, may_not_return)(b)
        if is_guard and b.chance(0.5):
            guarded(b)
        if body:
            body(counter)
        else:
            some(b)

    b.scope.control.loop(b, span, inside, lambda: few(b) if b.depth < 2 else None)


def three_trips(b, body):
    """A loop with nothing in it but `body`."""
    b.scope.control.loop(b, Span(b.fixed(0), b.fixed(3), 1, b.index_type), body, lambda: None)


def optional(b):
    """A loop that may not run, with little in it but what would trap if it did not."""
    order, n = b.pick("s", "s", "s", "u"), Index("%n", 0, 4, affine=True)
    trips = Span(b.fixed(0), n, 1, b.index_type, order), False

    def body(_):
        if is_inner:
            b.scope.control.branch(b, is_nonzero(b), lambda: guarded(b))
        else:
            guarded(b)
        few(b)

    if b.chance(0.25):
        # A test that says nothing, or not enough, about the loop.
        limit = b.pick("%n", "%n", "%i"), b.constant(b.pick(0, 0, 1, -1))
        test, is_inner = b.compare(b.pick("sge", "sle", "ne", "sgt", "slt"), *limit), False
        b.scope.control.branch(b, test, lambda: loop(b, body, trips), lambda: loop(b, body, trips))
    else:
        is_inner = b.chance(0.25)
        loop(b, body, None if is_inner else trips)


def accumulate(b):
    """A loop that could keep a place in a value, were it not for what else it does."""
    place = some_place(b, writes=True)

    def change():
        b.pick(update, update, update, store, load)(b, place)

    def body(counter):
        few(b)
        if b.chance(0.3):
            otherwise = b.pick(None, None, change, lambda: load(b, place))
            b.scope.control.branch(b, condition(b), change, otherwise)
        elif b.chance(0.15) and b.depth < MAX_DEPTH:
            loop(b, lambda _: change())
        else:
            change()
        if b.chance(0.5):
            rival = near(b, place)._replace(**{"index": counter} if b.chance(0.4) else {})
            access(b, rival if rival.fits() else place)
        if b.chance(0.3):
            b.pick(leave, may_not_return, call, escapes.call_outside)(b)
        few(b)
        if b.chance(0.2):
            change()

    if b.chance(0.4):
        access(b, place)
    loop(b, body)
    if b.chance(0.5):
        access(b, place)


def bare_accumulator(b):
    """Only a condition on its store, or a way out of the loop, keeps a place in memory."""
    if not b.is_main:
        return accumulate(b)
    # Few other statements write this buffer, so that an added store shows.
    place = Place(Buffer("%big", b.memory.big_type, 640), None, int(600 * b.random()))
    ending = b.pick("break", "break", "return", "continue")

    def body(counter, _):
        control, endings = b.scope.control, b.scope.endings
        if ending in endings and b.chance(0.7):
            update(b, place)
            test = b.compare("eq", counter, "%i")
            control.branch(b, test, lambda: None, None, endings[ending])
            update(b, place)
        else:
            load(b, place)
            control.branch(b, b.pick("%p", "%q"), lambda: store(b, place))

    return three_trips(b, body)


def recur(b):
    """A loop that reads what an earlier iteration read or wrote, or nearly."""
    base = some_place(b, writes=True)

    def body(counter):
        here = base._replace(index=counter, offset=b.pick(1, 2, 2) - min(counter.low, 0))
        behind = here._replace(offset=here.offset - b.pick(1, 1, 1, 2, -1))
        if not (here.fits() and behind.fits()):
            return some(b)
        number = load(b, near(b, behind) if b.chance(0.15) else behind)
        few(b)
        sum_ = b.binary("add", number, b.distinct("i32"), "i32")
        if b.chance(0.15):
            b.scope.control.branch(b, condition(b), lambda: store(b, here, sum_))
        elif b.chance(0.7):
            store(b, here, sum_)
        else:
            load(b, here)
        if b.chance(0.3):
            store(b, near(b, here, writes=True))
        return few(b)

    loop(b, body)


def changing_root(b):
    """A loop carries a pointer that starts in one new buffer and goes on to another."""
    first, later = (accesses.allocate(b, 16, on_stack=False) for _ in range(2))
    b.wanted_slots = [slot := Given(b, first, lambda: later)]

    def body(_):
        carried = Place(slot.buffer)
        store(b, Place(later))
        update(b, carried)
        load(b, Place(later))

    loop(b, body)


def outliving(b):
    """A buffer is allocated and written in a region, and read after it."""
    if b.scope.control.has_blocks:
        return changing_root(b)
    made = []
    b.wanted_slots = [slot := Given(b, None, made.pop)]

    def body():
        made.append(accesses.allocate(b, 16, on_stack=False))
        store(b, Place(made[0]))

    b.scope.control.once(b, body)
    return load(b, Place(slot.buffer))


def leave(b):
    """A break, a continue or a return, under a condition."""
    if not b.scope.endings:
        return may_not_return(b)
    name, is_guard = b.pick(*b.scope.endings), b.chance(0.3)
    test = b.compare("eq", "%n", b.constant(0)) if is_guard else condition(b)
    b.scope.control.branch(b, test, lambda: few(b), None, b.scope.endings[name])
    if is_guard:
        guarded(b)
    return None


def may_not_return(b):
    """A call that may exit, jump out or run for ever."""
    is_guard, name = b.chance(0.4), b.pick("leave_if", "spin", "exit", "longjmp")
    test = b.compare("eq", "%n", b.constant(0)) if is_guard else condition(b)
    if not is_guard and not b.depth:
        # Let most runs reach the rest of the function.
        test = b.binary("and", test, b.condition(), "i1")
    if name in ("leave_if", "spin"):
        b.module.call(b, name, [test])
    else:
        is_marked = b.is_llvm and b.chance(0.7)
        ending = (lambda: b.emit("llvm.unreachable")) if is_marked else None
        b.scope.control.branch(b, test, lambda: b.module.call(b, name, []), None, ending)
    if is_guard:
        guarded(b)


def call(b):
    """Calls a helper. A call that may close a cycle counts %n down."""
    module = b.module
    if not module.helpers:
        return escapes.call_outside(b)
    name = b.pick(*module.helpers)

    def emit(count):
        buffers = passable(b), passable(b)
        arguments = [b.memory.passed(b, buffer) for buffer in buffers]
        arguments += [b.number(), b.small_index().name, count, b.condition()]
        arguments.append(escapes.new_box(b) if b.chance(0.3) else b.recent(b.scope.boxes))
        result = module.call_helper(b, name, arguments)
        if module.signatures[name][1] == "i32":
            b.add_number(result)
        else:
            life = min(buffer.life for buffer in buffers)
            accesses.use(b, Buffer(result, b.memory.type, b.memory.words, life))

    if name in module.finished:
        return emit("%n")
    return b.scope.control.branch(b, is_nonzero(b), lambda: emit(b.scaled("sub", "%n", 1)))


def sandwich(b):
    """Two accesses of one place, around something that may or may not interfere."""
    place = some_place(b)
    access(b, place)
    if b.chance(0.35):
        b.pick(call, call, escapes.call_outside, may_not_return, accesses.fill, accesses.copy)(b)
    else:
        b.budget += 1
        statements(b, 1)
    access(b, place)


def scratch(b):
    """A buffer from its allocation to its free. It may be freed early on some paths."""
    buffers, control = b.scope.buffers.copy(), b.scope.control
    buffer = accesses.allocate(b, on_stack=False)._replace(life=SCOPED)
    b.scope.buffers = [*buffers, buffer]
    b.places.append(place := Place(buffer))
    statements(b, b.pick(0, 1, 2))
    b.scope.buffers = buffers
    if b.chance(0.6):
        return b.memory.free(b, buffer)
    is_kept = b.condition()
    control.branch(b, is_kept, lambda: None, lambda: b.memory.free(b, buffer))
    loop(b, lambda _: control.branch(b, is_kept, lambda: b.pick(load, update)(b, place)))
    return control.branch(b, is_kept, lambda: b.memory.free(b, buffer))


def reuse_slot(b):
    """A stack buffer that is alive for a part of each iteration."""
    if not (b.is_llvm and b.module.is_recent):
        return scratch(b)
    slot = b.memory.allocate(b, b.pick(1, 2, 16), on_stack=True)._replace(life=SCOPED)

    def body(_):
        buffers, endings, b.scope.endings = b.scope.buffers.copy(), b.scope.endings, {}
        b.emit(f"llvm.intr.lifetime.start {slot.name} : !llvm.ptr")
        accesses.initialise(b, slot)
        some(b)
        b.emit(f"llvm.intr.lifetime.end {slot.name} : !llvm.ptr")
        b.scope.buffers, b.scope.endings = buffers, endings

    return b.pick(loop, loop, lambda b, body: body(None))(b, body)


def aligned(b):
    """An access that promises more alignment than holds where it does not run."""
    if not (b.is_main and b.memory.type == "!llvm.ptr"):
        return diamond(b)
    place = Place(Buffer("%a", b.memory.type), None, b.pick(0, 4))

    def promise():
        b.pick(load, store, update)(b, place._replace(alignment=16))
        b.places[-1] = place

    def body(_):
        if b.chance(0.5):
            access(b, place)
        b.scope.control.branch(b, "%aligned", promise, b.pick(None, lambda: access(b, place)))
        b.pick(access, update)(b, place)

    def bare(*_):
        b.scope.control.branch(b, "%aligned", lambda: store(b, place._replace(alignment=16)))
        update(b, place)

    if b.chance(0.5):
        return three_trips(b, bare)
    return b.pick(loop, loop, lambda b, body: body(None))(b, body)


def forbidden(b):
    """An access just outside its buffer, or to a constant, in a loop that never reaches it."""
    if not b.is_main:
        return accumulate(b)
    buffer = b.pick(accesses.allocate, lambda b: Buffer(*b.module.address_of(b, "g1")))(b)
    inside = Place(buffer, None, buffer.words - 1)
    place = b.pick(
        inside._replace(offset=b.pick(-1, buffer.words)),
        inside._replace(type=b.pick("i64", "vector<2xi32>")),
        inside._replace(skew=1),
        inside._replace(index=Index("%i", 0, 3, affine=True)),
        Place(Buffer(*b.module.address_of(b, "table"))),
    )
    if not b.memory.allows(place):
        place = inside._replace(offset=buffer.words)

    def trap():
        b.pick(load, load, update)(b, place)

    return loop(b, lambda _: b.scope.control.branch(b, "%never", trap))


def with_control(b, control, body):
    def inside():
        b.scope.control, b.scope.endings = control, {}
        body()

    b.scope.control.once(b, inside)


def other_control(b):
    with_control(b, b.pick(*b.module.controls), lambda: some(b))


def graph(b):
    def block():
        b.budget += 1
        statements(b, b.pick(1, 1, 2))

    if b.scope.control.has_blocks:
        b.scope.control.graph(b, block)
    else:
        with_control(b, b.module.controls[-1], lambda: b.scope.control.graph(b, block))


def finish(b):
    """The value that a function returns."""
    if b.result == "i32":
        return b.take_unseen()
    b.show_unseen()
    return b.memory.passed(b, passable(b, LASTING))


FLAT = {
    load: 12,
    store: 12,
    update: 5,
    accesses.move: 2,
    accesses.rivals: 7,
    accesses.wrapping: 2,
    accesses.wrapping_product: 0.7,
    accesses.misleading_layout: 2.5,
    accesses.arithmetic: 2,
    accesses.derive_index: 4,
    accesses.view: 5,
    accesses.choose: 3,
    accesses.promise_apart: 0.3,
    accesses.global_buffer: 4,
    accesses.fill: 1.5,
    accesses.copy: 1.5,
    accesses.allocate: 3,
    escapes.escape: 3,
    escapes.put: 0.7,
    escapes.get: 1.5,
    escapes.call_outside: 2,
    may_not_return: 1,
    call: 5,
}
NESTED = {
    sandwich: 9,
    branch: 4,
    diamond: 5,
    partly_known: 1,
    loop: 7,
    accumulate: 9,
    bare_accumulator: 4,
    recur: 4,
    changing_root: 1,
    outliving: 0.7,
    optional: 4,
    leave: 2.5,
    scratch: 1.2,
    forbidden: 1,
    reuse_slot: 0.7,
    aligned: 2,
    other_control: 1.5,
    graph: 1.5,
}
