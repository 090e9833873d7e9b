"""Memory as memrefs: the ops of memref, affine, vector and linalg."""

from .builder import BYTES, LASTING, LOCAL, PAIR, QUAD, SCOPED, Buffer, generic

PLAIN, SQUARE = "memref<16xi32>", "memref<4x4xi32>"
TRANSPOSED = "memref<4x4xi32, strided<[1, 4]>>"
FOLDED = "memref<4x4xi32, strided<[1, 1]>>"
MATRIX = "memref<?x?xi32>"
LOOSE = "memref<4x4xi32, strided<[?, 1]>>"
SQUARES = (SQUARE, TRANSPOSED, FOLDED, MATRIX, LOOSE)
ANY = "memref<?xi32, strided<[1], offset: ?>>"


def strided(words, stride=1):
    return f"memref<{words}xi32, strided<[{stride}], offset: ?>>"


def is_row(buffer):
    """Whether its words are adjacent, and have one subscript."""
    return buffer.type not in SQUARES and ("strided" not in buffer.type or "[1]" in buffer.type)


class Memrefs:
    index_type = "index"
    optional_type, big_type = "memref<?xi32>", "memref<640xi32>"

    def __init__(self, is_dynamic, has_affine):
        # The type of buffers that are passed on, and the words that they are known to have.
        self.type, self.words = (ANY, 8) if is_dynamic else (PLAIN, 16)
        self.box_type = f"memref<{self.type}>"
        self.can_advance, self.has_affine = is_dynamic, has_affine

    def allows(self, place):
        if place.skew or place.volatile:
            return False
        if place.type in (PAIR, QUAD):
            return is_row(place.buffer)
        return not place.mask and (place.type == "i32" or bool(place.buffer.raw))

    def can_pass(self, buffer):
        return buffer.type == self.type or (self.can_advance and self.can_span(buffer, 8))

    def can_span(self, buffer, words):
        return is_row(buffer) and buffer.words >= words

    def passed(self, b, buffer):
        if buffer.type == self.type:
            return buffer.name
        return b.pure(f"memref.cast {buffer.name} : {buffer.type} to {self.type}")

    def advanced(self, b, name):
        size = b.scaled("sub", b.pure(f"memref.dim {name}, {b.constant(0)} : {ANY}"), 1)
        return b.pure(f"memref.subview {name}[1] [{size}] [1] : {ANY} to {ANY}")

    def define_global(self, name, contents, is_private=False, is_constant=False):
        kind = {"cell": self.box_type, "ticks": "memref<1xi32>"}.get(name, PLAIN)
        marks = '"private" ' * is_private + "constant " * is_constant
        value = " = uninitialized" if name == "cell" else f" = dense<{contents}>"
        return f"memref.global {marks}@{name} : {kind}{value * (contents is not None)}"

    def address_of(self, b, name):
        kind = {"cell": self.box_type, "ticks": "memref<1xi32>"}.get(name, PLAIN)
        return b.pure(f"memref.get_global @{name} : {kind}"), kind

    def allocate(self, b, words, on_stack):
        life = LASTING if not on_stack else SCOPED if b.regions else LOCAL
        op, kind = f"memref.alloc{'a' * on_stack}()", f"memref<{words}xi32>"
        if words < 16 or not on_stack or b.chance(0.7):
            return Buffer(b.define(f"{op} : {kind}"), kind, words, life)
        raw = b.define(f"{op} : memref<64xi8>")
        name = b.define(f"memref.view {raw}[{b.constant(0)}][] : memref<64xi8> to {kind}")
        return Buffer(name, kind, words, life, raw=raw)

    def free(self, b, buffer):
        b.emit(f"memref.dealloc {buffer.name} : {buffer.type}")

    def allocate_box(self, b):
        return b.define(f"memref.alloca() : {self.box_type}")

    def put(self, b, name, box):
        b.emit(f"memref.store {name}, {box}[] : {self.box_type}")

    def get(self, b, box):
        return b.define(f"memref.load {box}[] : {self.box_type}")

    def copy_box(self, b, source, target):
        b.emit(f"memref.copy {source}, {target} : {self.box_type} to {self.box_type}")

    def window(self, b, place, words, stride=1):
        buffer, start, kind = place.buffer, place.offset, strided(words, stride)
        if place.index or "strided" not in buffer.type:
            # The type must say so if the offset is known.
            if place.index or b.chance(0.4):
                start = b.subscript(place.index, place.offset)
            else:
                kind = kind.replace("offset: ?", f"offset: {start}")
        elif "?>" not in buffer.type:
            start = b.constant(start)
        text = f"memref.subview {buffer.name}[{start}] [{words}] [{stride}] : {buffer.type} to "
        return buffer._replace(name=b.pure(text + kind), type=kind, words=words, raw=None)

    def reshaped(self, b, buffer, op, kind, words=16, joint="to"):
        name = b.pure(f"memref.{op.format(buffer.name)} : {buffer.type} {joint} {kind}")
        return buffer._replace(name=name, type=kind, words=words, raw=None)

    def reinterpreted(self, b, buffer, sizes, strides, kind, words=16):
        """This counts from the start of the whole buffer, so it may leave a window."""
        op = f"reinterpret_cast {{}} to offset: [0], sizes: [{sizes}], strides: [{strides}]"
        return self.reshaped(b, buffer, op, kind, words)

    def folded(self, b, buffer):
        return self.reinterpreted(b, buffer, "4, 4", "1, 1", FOLDED)

    def reshapings(self, b, buffer):
        """Two views that have one type, but differ in the length of their rows."""
        shapes = [(b.constant(rows), b.constant(16 // rows)) for rows in (4, 2)]
        flat = self.reshaped(b, buffer, "cast {}", "memref<?xi32>")
        op = "expand_shape {{}} [[0, 1]] output_shape [{}, {}]"
        return [self.reshaped(b, flat, op.format(*shape), MATRIX, joint="into") for shape in shapes]

    def square(self, b, buffer):
        """Four rows of four, which may overlap."""
        roll = b.random()
        if roll < 0.15:
            return self.folded(b, buffer)
        if roll < 0.3:
            return self.reinterpreted(b, buffer, "4, 4", f"{b.small_index().name}, 1", LOOSE)
        op = "expand_shape {} [[0, 1]] output_shape [4, 4]"
        square = self.reshaped(b, buffer, op, SQUARE, joint="into")
        return self.reshaped(b, square, "cast {}", MATRIX) if roll < 0.55 else square

    def view_of_square(self, b, buffer):
        roll, at = b.random(), b.small_index()
        at = at.name if at.high < 4 else b.constant(1)
        if roll < 0.35:
            return self.reshaped(b, buffer, f"subview {{}}[{at}, 0] [1, 4] [1, 1]", strided(4), 4)
        if roll < 0.6:
            op = f"subview {{}}[0, {at}] [4, 1] [1, 1]"
            return self.reshaped(b, buffer, op, strided(4, 4), 4)
        if roll < 0.75:
            return self.reshaped(b, buffer, "collapse_shape {} [[0, 1]]", PLAIN, joint="into")
        return self.reshaped(b, buffer, "transpose {} (i, j) -> (j, i)", TRANSPOSED)

    def view(self, b, place):
        """Some of the buffer from `place` on, or another shape for it. None if there is none."""
        buffer, roll = place.buffer, b.random()
        if buffer.type == SQUARE:
            return self.view_of_square(b, buffer)
        if not is_row(buffer):
            return None
        if buffer.type == PLAIN and roll < 0.1:
            kind = "memref<4xi32, strided<[?]>>"
            return self.reinterpreted(b, buffer, "4", b.small_index().name, kind, 4)
        if buffer.type == PLAIN and roll < 0.5:
            return self.square(b, buffer)
        if roll > 0.9 and buffer.words >= 4:
            return self.reinterpreted(b, buffer, "4", "1", "memref<4xi32>", 4)
        room = buffer.words - place.offset - (place.index.high if place.index else 0)
        stride = b.pick(1, 1, 1, 2)
        return self.window(b, place, min(8, (room + stride - 1) // stride), stride)

    def subscripts(self, b, place):
        index, offset = place.index, place.offset
        if place.buffer.type not in SQUARES:
            return [b.subscript(index, offset)]
        row, column = divmod(offset, 4)
        if index and not (offset >= 0 and index.low + column >= 0 and index.high + column < 4):
            flat = b.subscript(index, offset)
            return [b.scaled("lshr", flat, 2), b.scaled("and", flat, 3)]
        first = b.small_index()
        first = first.name if first.high < 4 and b.chance(0.3) else b.constant(row)
        return [first, b.subscript(index, column)][:: b.pick(1, 1, -1)]

    def is_affine(self, place):
        is_valid = not place.index or place.index.affine
        return self.has_affine and is_valid and place.buffer.type not in SQUARES

    def formula(self, b, place):
        """An affine subscript. One that divides may be another place than was asked for."""
        if not place.index:
            return str(place.offset)
        formula = f"{{}} + {place.offset}"
        if b.chance(0.15):
            formula = f"({formula}) {b.pick('floordiv 2', 'mod 2', 'mod 3', 'ceildiv 2')}"
        if b.chance(0.7):
            return formula.format(place.index.name)
        mapping = f"affine_map<(d0) -> ({formula.format('d0')})>"
        return b.pure(f"affine.apply {mapping}({place.index.name})")

    def element(self, b, place):
        """The dialect of an access to a scalar, its memref and subscripts, and its type."""
        buffer, index = place.buffer, place.index
        if place.type != "i32":
            shift = b.scaled("mul", b.subscript(index, place.offset), 4)
            kind = f"memref<1x{place.type}>"
            name = b.pure(f"memref.view {buffer.raw}[{shift}][] : memref<64xi8> to {kind}")
            return "memref", name, [b.constant(0)], kind
        if self.is_affine(place) and b.chance(0.35):
            return "affine", buffer.name, [self.formula(b, place)], buffer.type
        dialect = "my" if b.chance(0.2) else "memref"
        return dialect, buffer.name, self.subscripts(b, place), buffer.type

    def load(self, b, place):
        kind = place.type
        if kind in (PAIR, QUAD):
            buffer, [at] = place.buffer, self.subscripts(b, place)
            where = f"{buffer.name}[{at}]"
            if place.mask:
                mask, mask_type = b.mask(place)
                other = b.lanes([b.pick("7", "7", "8")] * (BYTES[kind] // 4))
                types = f"{buffer.type}, {mask_type}, {kind} into {kind}"
                return b.define(f"vector.maskedload {where}, {mask}, {other} : {types}")
            if self.is_affine(place) and b.chance(0.2):
                where = f"{buffer.name}[{self.formula(b, place)}]"
                return b.define(f"affine.vector_load {where} : {buffer.type}, {kind}")
            if b.chance(0.7):
                return b.define(f"vector.load {where} : {buffer.type}, {kind}")
            rest = f"{b.constant(0, 'i32')}{' {in_bounds = [true]}' * b.chance(0.6)}"
            return b.define(f"vector.transfer_read {where}, {rest} : {buffer.type}, {kind}")
        dialect, name, at, memref = self.element(b, place)
        if dialect == "my":
            return b.define(generic("my.load", [(name, memref), *((i, "index") for i in at)], kind))
        return b.define(f"{dialect}.load {name}[{', '.join(at)}] : {memref}")

    def store(self, b, place, value):
        kind = place.type
        if kind in (PAIR, QUAD):
            buffer, [at] = place.buffer, self.subscripts(b, place)
            where = f"{buffer.name}[{at}]"
            if place.mask:
                mask, mask_type = b.mask(place)
                types = f"{buffer.type}, {mask_type}, {kind}"
                return b.emit(f"vector.maskedstore {where}, {mask}, {value} : {types}")
            if self.is_affine(place) and b.chance(0.2):
                where = f"{buffer.name}[{self.formula(b, place)}]"
                return b.emit(f"affine.vector_store {value}, {where} : {buffer.type}, {kind}")
            if b.chance(0.7):
                return b.emit(f"vector.store {value}, {where} : {buffer.type}, {kind}")
            inside = " {in_bounds = [true]}" * b.chance(0.6)
            return b.emit(f"vector.transfer_write {value}, {where}{inside} : {kind}, {buffer.type}")
        dialect, name, at, memref = self.element(b, place)
        if dialect == "my":
            operands = [(value, kind), (name, memref), *((i, "index") for i in at)]
            return b.emit(generic("my.store", operands))
        return b.emit(f"{dialect}.store {value}, {name}[{', '.join(at)}] : {memref}")

    def span(self, b, place, words):
        is_whole = place.buffer.type == f"memref<{words}xi32>"
        return place.buffer if is_whole else self.window(b, place, words)

    def fill(self, b, place, words):
        target = self.span(b, place, words)
        b.emit(f"linalg.fill ins({b.number()} : i32) outs({target.name} : {target.type})")

    def copy(self, b, source, target, words, may_overlap):
        source, target = self.span(b, source, words), self.span(b, target, words)
        if b.chance(0.2):
            outs = f"outs({target.name} : {target.type})"
            b.emit(f"linalg.copy ins({source.name} : {source.type}) {outs}")
        else:
            b.emit(f"memref.copy {source.name}, {target.name} : {source.type} to {target.type}")
