"""Random statements without regions. Most repeat, or nearly repeat, an earlier one."""

from .builder import FOLDED, NEEDED, PLAIN, POINTER, SLICE, SQUARE, STRIDED, WIDE

MEMREFS = (PLAIN, WIDE, SLICE, STRIDED, SQUARE, FOLDED)
BINARY = "addi subi muli xori andi maxsi minui".split()
DIVISIONS = "arith.divsi arith.divui arith.remsi arith.remui arith.floordivsi".split()
DIVISIONS += "arith.ceildivsi llvm.sdiv llvm.udiv llvm.srem llvm.urem my.div".split()


def described(name, operands, result="()", attributes=""):
    """An op in generic form. `operands` are pairs of a value and its type."""
    values, types = (", ".join(column) for column in zip(*operands or [("", "")], strict=True))
    return f'"{name}"({values}){attributes} : ({types}) -> {result}'


def typed(buffer):
    return buffer.name, buffer.type


def is_index(b, name):
    return name in b.scope.indices or name[:2] == "%c" or (name == "%far" and b.scope.guarded)


def subscripts(b, buffer):
    if buffer.type in (SQUARE, FOLDED):
        return tuple(b.pick("%c0", "%c1", "%c0", "%c1", "%bit") for _ in range(2))
    return (b.index(),)


def place(b):
    """A buffer and subscripts: an earlier pair, one that differs in a half, or a new one."""
    known = [
        (buffer, at)
        for buffer, at in b.places[-8:]
        if buffer in b.scope.buffers and all(i == "%bit" or is_index(b, i) for i in at)
    ]
    roll = b.random.random()
    if known and roll < 0.75:
        buffer, at = b.recent(known)
        if roll < 0.15:
            at = subscripts(b, buffer)
        elif roll < 0.3 and len(at) == 1:
            buffer = b.buffer(PLAIN, WIDE, SLICE, STRIDED)
    else:
        buffer = b.buffer(*MEMREFS)
        at = subscripts(b, buffer)
    b.places.append((buffer, at))
    return buffer, at


def affine_subscripts(b, at):
    """None if affine ops cannot take these."""
    if not all(i in b.scope.affine or i[:2] == "%c" for i in at):
        return None
    if len(at) == 2:
        return ", ".join(at[::-1] if b.chance(0.2) else at)
    forms = ["{}"] * 3 + ["3 - {}", "{} floordiv 2", "({} + %i) mod 4", "({} + 1) mod 4", "1"]
    return b.pick(*forms).format(at[0])


def load(b, where=None):
    buffer, at = where or place(b)
    style = b.random.random()
    if style < 0.2 and (mapped := affine_subscripts(b, at)):
        return b.compute(f"affine.load {buffer.name}[{mapped}] : {buffer.type}")
    if style < 0.6:
        hint = " {nontemporal = true}" if b.chance(0.05) else ""
        return b.compute(f"memref.load {buffer.name}[{', '.join(at)}]{hint} : {buffer.type}")
    return b.compute(described("my.load", [typed(buffer), *((i, "index") for i in at)], "i32"))


def store(b, where=None):
    buffer, at = where or place(b)
    value = b.number() if b.chance(0.7) else b.compute(f"arith.constant {b.names} : i32")
    style = b.random.random()
    if style < 0.2 and (mapped := affine_subscripts(b, at)):
        b.emit(f"affine.store {value}, {buffer.name}[{mapped}] : {buffer.type}")
    elif style < 0.6:
        b.emit(f"memref.store {value}, {buffer.name}[{', '.join(at)}] : {buffer.type}")
    else:
        b.emit(described("my.store", [(value, "i32"), typed(buffer), *((i, "index") for i in at)]))


def again(b, text, *needs):
    """Computes `text`, and remembers it for wherever the values that it needs are in scope."""
    b.expressions.append((text, needs))
    b.compute(text)


def repeat(b):
    s = b.scope
    live = {*s.numbers, *s.conditions, *(buffer.name for buffer in s.buffers)}
    live |= {"%d"} if s.guarded else set()
    if known := [text for text, needs in b.expressions[-8:] if live.issuperset(needs)]:
        b.compute(b.recent(known))
    else:
        b.pick(arithmetic, read)(b)


def arithmetic(b):
    left, right = b.number(), b.number()
    name = b.pick(*BINARY)
    for pair in [(left, right), (right, left)][: b.pick(1, 1, 2)]:
        if name == "andi":
            again(b, described("my.add", [(v, "i32") for v in pair], "i32"), *pair)
        else:
            again(b, f"arith.{name} {pair[0]}, {pair[1]} : i32", *pair)
    if b.chance(0.1):
        again(b, described("my.shuffle", [(left, "i32")], "i32"), left)


def divide(b):
    if not b.scope.guarded:
        return arithmetic(b)
    name, value = b.pick(*DIVISIONS, "affine"), b.pick("%x", "%y", b.number())
    if name == "affine":
        formula = f"affine_map<()[s0, s1] -> (s0 {b.pick('floordiv', 'ceildiv', 'mod')} s1)>"
        b.scope.indices.append(b.define(f"affine.apply {formula}()[%i, %n]"))
        return b.compute(f"arith.index_cast {b.scope.indices[-1]} : index to i32")
    if name == "my.div":
        return again(b, described(name, [(value, "i32"), ("%d", "i32")], "i32"), value, "%d")
    return again(b, f"{name} {value}, %d : i32", value, "%d")


def derive(b):
    """An index or a condition that depends on data."""
    if b.chance(0.5):
        test = f"arith.cmpi {b.pick('slt', 'sgt', 'ult', 'ne')}, {b.number()}, {b.number()} : i32"
        b.scope.conditions.append(b.define(test))
        return
    wide = b.define(f"arith.index_cast {b.number()} : i32 to index")
    b.scope.indices.append(b.define(f"arith.andi {wide}, %c3 : index"))
    if not b.depth:
        b.scope.affine.append(b.scope.indices[-1])


def read(b):
    buffer = b.buffer(PLAIN)
    if b.chance(0.15):
        again(b, described("my.get", [], "i32", f" {{name = @g{b.pick(0, 1)}}}"))
    elif b.chance(0.1):
        again(b, described(b.pick("my.recall", "my.draws"), [], "i32"))
    else:
        name = b.pick("my.sum", "my.sum", "my.first")
        again(b, described(name, [typed(buffer)], "i32"), buffer.name)


def write(b):
    buffer, other, value = b.buffer(PLAIN), b.buffer(PLAIN), (b.number(), "i32")
    match b.random.randrange(9):
        case 0 | 1:
            b.emit(described(b.pick("my.fill", "my.smear"), [value, typed(buffer)]))
        case 2:
            b.compute(described("my.swap", [value, typed(buffer)], "i32"))
        case 3:
            b.emit(described("my.copy", [typed(other), typed(buffer)]))
        case 4:
            b.emit(described("my.fill_both", [value, typed(other), typed(buffer)]))
        case 5:
            b.emit(described("my.set", [value], attributes=f" <{{name = @g{b.pick(0, 1)}}}>"))
        case 6:
            at = f"{buffer.name}[{b.index()}]"
            b.compute(f"memref.atomic_rmw addi {value[0]}, {at} : (i32, {PLAIN}) -> i32")
        case 7:
            b.emit(f"linalg.fill ins({value[0]} : i32) outs({buffer.name} : {PLAIN})")
        case 8:
            kinds = f"{PLAIN}, vector<2xi32>"
            pair = b.define(f"vector.load {other.name}[%c{b.pick(0, 1, 2)}] : {kinds}")
            b.emit(f"vector.store {pair}, {buffer.name}[%c{b.pick(0, 1, 2)}] : {kinds}")


def state(b):
    if b.chance(0.5):
        b.compute(described("my.rand", [], "i32"))
    else:
        b.emit(described(b.pick("my.reseed", "my.print"), [(b.number(), "i32")]))


def require(b):
    b.emit(described("my.require", [("%nonzero", "i1")]) + NEEDED)
    b.scope.guarded = True
    b.pick(divide, load)(b)


def opaque(b):
    """Calls and ops that may touch whatever has escaped."""
    buffer = b.buffer(PLAIN)
    match b.random.randrange(8):
        case 0 if b.scope.symbols:
            b.emit("func.call @my_disturb() : () -> ()")
        case 1:
            b.emit(described(b.pick("my.disturb", "my.fence", "other.disturb"), []))
        case 2 if b.scope.symbols:
            b.emit(f"func.call @my_smear({b.number()}, {buffer.name}) : (i32, {PLAIN}) -> ()")
        case 3:
            b.compute(described("other.swap", [(b.number(), "i32"), typed(buffer)], "i32"))
        case 4 | 5 if b.scope.descriptors:
            operands = [(b.recent(b.scope.descriptors), "index"), (b.number(), "i32")]
            b.compute(described("my.through", operands, "i32"))
        case 4 | 5:
            b.compute(described("my.recall", [], "i32"))
        case _:
            for _ in range(b.pick(1, 2)):
                b.emit(b.pick(described("my.barrier", []), "gpu.barrier"))


def escape(b):
    buffer = b.buffer(PLAIN)
    roll = b.random.random()
    if roll < 0.4 or not buffer.lasting:
        b.scope.descriptors.append(b.define(described("my.describe", [typed(buffer)], "index")))
    elif roll < 0.6 or not b.scope.symbols:
        b.emit(described("my.remember", [typed(buffer)]))
    elif roll < 0.7:
        b.emit(f"func.call @my_remember({buffer.name}) : ({PLAIN}) -> ()")
    else:
        box = b.define(f"memref.alloca() : memref<{PLAIN}>")
        b.emit(f"memref.store {buffer.name}, {box}[] : memref<{PLAIN}>{NEEDED}")
        b.add_buffer(b.define(f"memref.load {box}[] : memref<{PLAIN}>"))


def reinterpret(buffer, sizes, strides, result):
    layout = f"offset: [0], sizes: [{sizes}], strides: [{strides}]"
    return f"memref.reinterpret_cast {buffer.name} to {layout} : {buffer.type} to {result}"


def alias(b):
    """Another name for memory that has one."""
    one, other, wide = b.buffer(PLAIN), b.buffer(PLAIN), b.buffer(WIDE)
    lasting, kind, offset = one.lasting, PLAIN, b.index()
    match b.random.randrange(11):
        case 0 | 1 if wide:
            # Never wild, since my.first is declared safe to run on any plain buffer.
            offset = offset.replace("%far", "%j")
            text, lasting = (
                described("my.view", [typed(wide), (offset, "index")], kind),
                wide.lasting,
            )
        case 2 if wide:
            kind, lasting = SLICE, wide.lasting
            text = f"memref.subview {wide.name}[{offset}] [4] [1] : {WIDE} to {kind}"
        case 2:
            kind, text = SLICE, f"memref.cast {one.name} : {PLAIN} to {SLICE}"
        case 3:
            kind, text = STRIDED, reinterpret(one, "4", "%bit", STRIDED)
        case 4:
            kind, strides = b.pick((SQUARE, "2, 1"), (FOLDED, "1, 1"))
            text = reinterpret(one, "2, 2", strides, kind)
        case 5 if b.scope.symbols:
            text, lasting = f"memref.get_global @g{b.pick(0, 1)} : {PLAIN}", True
        case 6:
            text = described("my.address_of", [], kind, f" {{name = @g{b.pick(0, 1)}}}")
            lasting = True
        case 7:
            operands = [(b.condition(), "i1"), typed(one), typed(other)]
            text, lasting = described("my.either", operands, kind), lasting and other.lasting
        case 8:
            address = b.define(
                f"memref.extract_aligned_pointer_as_index {one.name} : {PLAIN} -> index"
            )
            number = b.define(f"arith.index_cast {address} : index to i64")
            b.add_buffer(b.define(f"llvm.inttoptr {number} : i64 to {POINTER}"), POINTER, lasting)
            return pointer_access(b)
        case _:
            text = f"arith.select {b.condition()}, {one.name}, {other.name} : {PLAIN}"
            lasting = lasting and other.lasting
    view = b.add_buffer(b.define(text), kind, lasting)
    return b.pick(load, store)(b, remembered(b, view))


def remembered(b, buffer):
    b.places.append((buffer, subscripts(b, buffer)))
    return b.places[-1]


def initialise(b, buffer):
    value = b.number()
    if buffer.type == WIDE or b.chance(0.1):
        b.emit(f"linalg.fill ins({value} : i32) outs({buffer.name} : {buffer.type}){NEEDED}")
    elif b.chance(0.2):
        source = b.buffer(PLAIN).name
        b.emit(f"memref.copy {source}, {buffer.name} : {PLAIN} to {PLAIN}{NEEDED}")
    else:
        b.emit(described("my.fill", [(value, "i32"), typed(buffer)]) + NEEDED)


def allocate(b, freed=False):
    """A buffer that will be `freed` comes from the heap."""
    kind = b.pick(PLAIN, PLAIN, PLAIN, WIDE)
    on_stack = not freed and b.chance(0.5)
    text = f"memref.{'alloca' if on_stack else 'alloc'}() : {kind}"
    if kind == PLAIN and not on_stack and b.chance(0.5):
        text = described("my.alloc", [], kind)
    buffer = b.add_buffer(b.define(text), kind, not freed and not (on_stack and b.depth))
    b.scope.buffers.pop()
    initialise(b, buffer)
    b.scope.buffers.append(buffer)
    b.pick(load, store)(b, remembered(b, buffer))
    return buffer


def release(b, buffer):
    roll = b.random.random()
    if buffer.type == PLAIN and roll < 0.15:
        grown = b.define(f"memref.realloc {buffer.name} : {PLAIN} to {WIDE}")
        b.compute(f"memref.load {grown}[{b.constant()}] : {WIDE}")
        b.emit(f"memref.dealloc {grown} : {WIDE}")
    elif buffer.type == PLAIN and roll < 0.3:
        b.compute(described("my.drain", [typed(buffer)], "i32"))
    elif buffer.type == PLAIN and roll < 0.65:
        b.emit(described("my.free", [typed(buffer)]))
    else:
        b.emit(f"memref.dealloc {buffer.name} : {buffer.type}")


def pointer_access(b):
    """Accesses of several widths, at offsets that only attributes tell apart."""
    base = b.buffer(POINTER).name
    for _ in range(b.pick(1, 2, 3)):
        pointer, value = (base, POINTER), (b.number(), "i32")
        where = f"offset = {b.pick(0, 0, 1)} : i32{b.pick('', ', cache = 1', ', cache = 2')}"
        where = f" <{{{where}}}>" if b.chance(0.8) else f" {{{where}}}"
        match b.random.randrange(9):
            case 0 | 1:
                again(b, described("my.peek", [pointer], "i32", where), base)
            case 2 | 3:
                mask = [(b.condition(), "i1")] if b.chance(0.3) else []
                b.emit(described("my.poke", [pointer, value, *mask], attributes=where))
            case 4:
                byte = b.define(f"arith.trunci {value[0]} : i32 to i8")
                b.emit(described("my.poke", [pointer, (byte, "i8")], attributes=where))
            case 5:
                again(b, f"llvm.load {base} : {POINTER} -> i32", base)
            case 6:
                b.emit(f"llvm.store {value[0]}, {base} : i32, {POINTER}")
            case 7:
                second = b.define(f"llvm.getelementptr {base}[1] : ({POINTER}) -> {POINTER}, i32")
                b.emit(f"llvm.store {value[0]}, {second} : i32, {POINTER}")
            case 8:
                volatile = " <{offset = 0 : i32, volatile = true}>"
                again(b, described("my.peek", [pointer], "i32", volatile), base)


def resource_access(b):
    """%gp points into the resource `global`, and %sp into `tile`."""
    for _ in range(b.pick(2, 3)):
        match b.pick("fetch", "fetch", "tile", "tile", "put", "stage", "flush"):
            case "flush":
                b.emit(described("my.flush", []))
            case "fetch" | "tile" as name:
                pointer = "%gp" if name == "fetch" else "%sp"
                again(b, described(f"my.{name}", [(pointer, POINTER)], "i32"))
            case name:
                pointer = "%gp" if name == "put" else "%sp"
                b.emit(described(f"my.{name}", [(pointer, POINTER), (b.number(), "i32")]))


def local_pointer(b):
    slot = b.define(f"llvm.alloca %four x i32 : (i32) -> {POINTER}")
    for offset in (0, 1):
        operands = [(slot, POINTER), (b.number(), "i32")]
        b.emit(
            described("my.poke", operands, attributes=f" <{{offset = {offset} : i32}}>") + NEEDED
        )
    b.add_buffer(slot, POINTER, lasting=False)
    pointer_access(b)
