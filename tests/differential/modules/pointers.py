"""Memory as untyped pointers, of the LLVM dialect or of the described one."""

from .builder import BYTES, LASTING, LOCAL, PAIR, QUAD, SCOPED, Buffer, Place, generic

RECORD = "!llvm.struct<(i32, i16, i64, array<12 x i32>)>"
ALIGNED = " <{alignment = 1 : i32}>"
PACKED = "!llvm.struct<packed (i32, i64, array<12 x i32>)>"


class Pointers:
    words, can_advance = 8, True

    def can_span(self, buffer, words):
        return buffer.words >= words

    def can_pass(self, buffer):
        return buffer.words >= self.words

    def passed(self, b, buffer):
        return buffer.name

    def advanced(self, b, name):
        return self.address(b, Place(Buffer(name, self.type), None, 1))

    def view(self, b, place):
        words = place.buffer.words - place.offset - (place.index.high if place.index else 0)
        return place.buffer._replace(name=self.address(b, place._replace(skew=0)), words=words)

    def put(self, b, name, box):
        self.store(b, Place(Buffer(box, self.type), type=self.type), name)

    def get(self, b, box):
        return self.load(b, Place(Buffer(box, self.type), type=self.type))

    def allocate_box(self, b):
        return self.allocate(b, 2, on_stack=True).name

    def copy_box(self, b, source, target):
        self.copy(b, Place(Buffer(source, self.type)), Place(Buffer(target, self.type)), 2, False)

    def length(self, b, words):
        """So many words in bytes or, unless all 16 must be covered, at times a byte less."""
        return b.constant(4 * words - (2 < words < 16 and b.chance(0.15)))


class LlvmPointers(Pointers):
    index_type = "i64"
    type = optional_type = big_type = box_type = "!llvm.ptr"

    def allows(self, place):
        return not place.mask or (place.type in (PAIR, QUAD) and not place.volatile)

    def define_global(self, name, contents, is_private=False, is_constant=False):
        marks = ("internal" if is_private else "external") + " constant" * is_constant
        value = "" if contents is None else f"dense<{contents}> : tensor<16xi32>"
        return f"llvm.mlir.global {marks} @{name}({value}) : !llvm.array<16 x i32>"

    def address_of(self, b, name):
        return b.pure(f"llvm.mlir.addressof @{name} : !llvm.ptr"), self.type

    def allocate(self, b, words, on_stack):
        if not on_stack:
            name = b.module.call(b, "malloc", [b.constant(4 * words)])
            return Buffer(name, self.type, words, LASTING)
        count, kind = b.pick((words, "i32"), (1, f"!llvm.array<{words} x i32>"), (4 * words, "i8"))
        name = b.define(f"llvm.alloca {b.constant(count)} x {kind} : (i64) -> !llvm.ptr")
        return Buffer(name, self.type, words, SCOPED if b.regions else LOCAL)

    def free(self, b, buffer):
        b.module.call(b, "free", [buffer.name])

    def step(self, b, base, indices, element, is_inside=True, index_type="i64"):
        types = f", {index_type}" * indices.count("%")
        op = "llvm.getelementptr" + " inbounds" * (is_inside and b.chance(0.6))
        return b.pure(f"{op} {base}[{indices}] : (!llvm.ptr{types}) -> !llvm.ptr, {element}")

    def constant_address(self, b, base, offset):
        roll = b.random()
        if not offset and roll < 0.8:
            return base
        if roll < 0.15:
            return self.step(b, base, str(4 * offset), "i8")
        if roll < 0.3 and offset >= 0:
            field = {0: "0", 1: "1", 2: "2"}.get(offset, f"3, {offset - 4}")
            return self.step(b, base, f"0, {field}", RECORD)
        if roll < 0.35 and offset >= 0:
            field = {0: "0", 1: "1"}.get(offset, f"2, {offset - 3}")
            return self.step(b, base, f"0, {field}", PACKED)
        if roll < 0.45:
            # A subscript need not stay within its array.
            row = b.pick(0, offset // 4)
            return self.step(b, base, f"{row}, {offset - 4 * row}", "!llvm.array<4 x i32>")
        if roll < 0.5:
            return self.step(b, base, b.constant(offset + (1 << 62)), "i32", is_inside=False)
        return self.step(b, base, b.pick(str(offset), b.constant(offset)), "i32")

    def indexed_address(self, b, base, index, offset):
        roll, is_inside = b.random(), index.low >= 0 and offset >= 0
        if roll < 0.2:
            first = self.step(b, base, index.name, "i32", is_inside)
            return self.step(b, first, str(offset), "i32", is_inside) if offset else first
        if roll < 0.3 and is_inside:
            return self.step(b, self.constant_address(b, base, offset), index.name, "i32")
        if roll < 0.4:
            size = b.scaled(*b.pick(("shl", index.name, 2), ("mul", index.name, 4)))
            return self.step(b, base, b.scaled("add", size, 4 * offset), "i8")
        if roll < 0.5:
            return self.step(b, base, f"0, 3, {b.subscript(index, offset - 4)}", RECORD, False)
        if roll < 0.6:
            narrow = b.scaled("add", b.cast("trunc", index.name, "i64", "i32"), offset, "i32")
            return self.step(b, base, narrow, "i32", index_type="i32")
        return self.step(b, base, b.subscript(index, offset), "i32")

    def address(self, b, place):
        if place.index:
            name = self.indexed_address(b, place.buffer.name, place.index, place.offset)
        else:
            name = self.constant_address(b, place.buffer.name, place.offset)
        return self.step(b, name, str(place.skew), "i8") if place.skew else name

    def alignment(self, place):
        if place.alignment or place.volatile or place.skew or BYTES.get(place.type, 8) > 4:
            return f" {{alignment = {place.alignment or (1 if place.skew else 4)} : i64}}"
        return ""

    def load(self, b, place):
        address, kind = self.address(b, place), place.type
        if place.mask:
            other = b.lanes([b.pick("7", "7", "8")] * (BYTES[kind] // 4))
            operands = [(address, self.type), b.mask(place), (other, kind)]
            return b.define(generic("llvm.intr.masked.load", operands, kind, ALIGNED))
        op = "llvm.load" + " volatile" * place.volatile
        if place.volatile and place.is_word() and b.chance(0.4):
            op, address = "llvm.load", f"{address} atomic acquire"
        return b.define(f"{op} {address}{self.alignment(place)} : !llvm.ptr -> {kind}")

    def store(self, b, place, value):
        address, kind = self.address(b, place), place.type
        if place.mask:
            operands = [(value, kind), (address, self.type), b.mask(place)]
            return b.emit(generic("llvm.intr.masked.store", operands, "", ALIGNED))
        op = "llvm.store" + " volatile" * place.volatile
        if place.volatile and place.is_word() and b.chance(0.4):
            op, address = "llvm.store", f"{address} atomic release"
        return b.emit(f"{op} {value}, {address}{self.alignment(place)} : {kind}, !llvm.ptr")

    def intrinsic(self, b, name, place, source, words):
        operands = [(self.address(b, place), self.type), source, (self.length(b, words), "i64")]
        volatile = f" <{{isVolatile = {str(place.volatile).lower()}}}>"
        b.emit(generic(f"llvm.intr.{name}", operands, "", volatile))

    def fill(self, b, place, words):
        byte = b.constant(b.pick(0, 1, -1), "i8") if b.chance(0.6) else None
        self.intrinsic(b, "memset", place, (byte or b.from_number(b.number(), "i8"), "i8"), words)

    def copy(self, b, source, target, words, may_overlap):
        name = "memmove" if may_overlap else "memcpy"
        self.intrinsic(b, name, target, (self.address(b, source), self.type), words)


class DescribedPointers(Pointers):
    index_type = "index"
    type = optional_type = big_type = box_type = "!my.ptr"

    def allows(self, place):
        return not (place.mask and place.volatile)

    def define_global(self, name, contents, is_private=False, is_constant=False):
        marks = ', sym_visibility = "private"' * is_private + ", constant" * is_constant
        marks += ", external" * (contents is None)
        return f'"my.global"() <{{sym_name = "{name}", type = vector<16xi32>{marks}}}> : () -> ()'

    def address_of(self, b, name):
        return b.pure(generic("my.address_of", [], self.type, f" <{{name = @{name}}}>")), self.type

    def allocate(self, b, words, on_stack):
        if on_stack:
            name, size = "my.slot", f" <{{elem_type = !llvm.array<{words} x i32>}}>"
        else:
            name, size = "my.alloc", f" <{{bytes = {4 * words}}}>"
        life = LASTING if not on_stack else SCOPED if b.regions else LOCAL
        return Buffer(b.define(generic(name, [], self.type, size)), self.type, words, life)

    def free(self, b, buffer):
        b.emit(generic("my.free", [(buffer.name, self.type)]))

    def step(self, b, name, base, amount):
        return b.pure(generic(name, [(base, self.type), (amount, "index")], self.type))

    def address(self, b, place):
        name, index, offset, roll = place.buffer.name, place.index, place.offset, b.random()
        if not index and not offset and roll < 0.7:
            if roll < 0.1:
                name = b.pure(generic("my.same", [(name, self.type)], self.type))
        elif roll < 0.25:
            name = self.step(b, "my.advance", name, index.name) if index else name
            return self.step(b, "my.offset", name, b.constant(4 * offset + place.skew))
        else:
            op = "my.view" if roll > 0.93 else "my.advance"
            if roll < 0.5 and not b.module.variety and place.type == "i32":
                op = "my.next"
            name = self.step(b, op, name, b.subscript(index, offset))
        return self.step(b, "my.offset", name, b.constant(place.skew)) if place.skew else name

    def access(self, b, place):
        """Whether it takes a subscript, and its operands but for a stored value."""
        if place.is_word() and not place.volatile and b.chance(b.module.subscripts):
            base, at = place.buffer.name, b.subscript(place.index, place.offset)
            if b.chance(0.7):
                return True, [(base, self.type), (at, "index")]
            return False, [(self.step(b, "my.element", base, at), self.type)]
        operands = [(self.address(b, place), self.type)]
        if place.mask:
            operands.append(b.mask(place) if place.type in (PAIR, QUAD) else (place.mask, "i1"))
        return False, operands

    def load(self, b, place):
        (is_subscripted, operands), kind = self.access(b, place), place.type
        if is_subscripted:
            return b.define(generic("my.load", operands, kind))
        if masked := int(bool(place.mask)):
            operands.append((b.from_number(b.constant(b.pick(7, 7, 8), "i32"), kind), kind))
        marks = f"operandSegmentSizes = array<i32: 1, {masked}, {masked}>"
        marks = f" <{{{marks}{', volatile' * place.volatile}}}>"
        return b.define(generic("my.read", operands, kind, marks))

    def store(self, b, place, value):
        is_subscripted, operands = self.access(b, place)
        name = "my.store" if is_subscripted else "my.write"
        b.emit(
            generic(name, [(value, place.type), *operands], "", " <{volatile}>" * place.volatile)
        )

    def fill(self, b, place, words):
        byte, target = (b.from_number(b.number(), "i8"), "i8"), (self.address(b, place), self.type)
        b.emit(generic("my.clear", [byte, target, (self.length(b, words), "index")]))

    def copy(self, b, source, target, words, may_overlap):
        operands = [(self.address(b, place), self.type) for place in (source, target)]
        b.emit(generic("my.move", [*operands, (self.length(b, words), "index")]))
