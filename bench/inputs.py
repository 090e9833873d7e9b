"""Generated IR. Each function's text has about `size` ops."""

from collections.abc import Callable, Iterable, Iterator

BUFFER = "memref<?xindex>"


def function(body: Iterable[str], name: str = "f") -> str:
    """`body` ends with the value to return. %a and %b may alias; %z is apart."""
    *lines, result = body
    parameters = f"%a: {BUFFER}, %b: {BUFFER}, %z: {BUFFER} {{llvm.noalias}}"
    start = f"func.func @{name}({parameters}, %v0: index, %x: index, %p: i1) -> index {{"
    return "\n".join([start, *lines, f"return {result} : index", "}", ""])


def count_ops(text: str) -> int:
    """Every line but a label is an op; a closing brace stands for an implicit terminator."""
    return text.count("\n") - text.count("\n^")


def chain(op: str, size: int) -> Iterator[str]:
    """Distinct ops, each using the one before, which `op` calls {}."""
    for k in range(size):
        yield f"%v{k + 1} = {op.format(f'%v{k}')}"
    yield f"%v{size}"


def arithmetic(size: int, repeats: bool) -> Iterator[str]:
    """With `repeats`, a third of the ops repeat an earlier one."""
    names = ("addi", "muli", "subi", "xori", "shli")
    for k in range(size // 3):
        yield f"%s{k} = arith.{names[k % 5]} %v{k}, %x : index"
        yield f"%t{k} = arith.{names[(k + (not repeats)) % 5]} %v{k}, %x : index"
        yield f"%v{k + 1} = arith.ori %s{k}, %t{k} : index"
    yield f"%v{size // 3}"


def distant_repeats(reads: int) -> Iterator[str]:
    """Each read of the first half is repeated half the reads later."""
    half = reads // 2
    yield from (f"%c{k} = arith.constant {k} : index" for k in range(half))
    yield from (f"%r{k} = memref.load %a[%c{k % half}] : {BUFFER}" for k in range(reads))
    yield from (f"%v{k + 1} = arith.addi %v{k}, %r{k} : index" for k in range(reads))
    yield f"%v{reads}"


def long_block(size: int) -> Iterator[str]:
    yield from (f"%c{k} = arith.constant {k} : index" for k in range(16))
    steps = size // 8
    for k in range(steps):
        source, target = ("%a", "%b", "%z")[k % 3], ("%z", "%a", "%z", "%b")[k % 4]
        yield f"%r{k} = memref.load {source}[%v{k}] : {BUFFER}"
        yield f"%s{k} = memref.load {source}[%v{k}] : {BUFFER}"
        yield f"%t{k} = arith.addi %r{k}, %s{k} : index"
        yield f"memref.store %t{k}, {target}[%c{k % 16}] : {BUFFER}"
        yield f"%u{k} = memref.load %z[%c{k * 7 % 16}] : {BUFFER}"
        yield f"%unused{k} = arith.subi %u{k}, %x : index"
        yield f"%v{k + 1} = arith.xori %t{k}, %u{k} : index"
        yield f"memref.store %v{k + 1}, {target}[%c{k % 16}] : {BUFFER}"
    yield f"%v{steps}"


def many_blocks(size: int) -> Iterator[str]:
    """A row of diamonds, every fourth of them a loop."""
    steps = size // 10
    yield "cf.br ^head0"
    for k in range(steps):
        yield f"^head{k}:"
        yield f"%r{k} = memref.load %a[%v{k}] : {BUFFER}"
        yield f"cf.cond_br %p, ^left{k}, ^right{k}"
        yield f"^left{k}:"
        yield f"memref.store %r{k}, {'%b' if k % 8 == 7 else '%z'}[%x] : {BUFFER}"
        yield f"cf.br ^join{k}"
        yield f"^right{k}:"
        yield f"cf.br ^join{k}"
        yield f"^join{k}:"
        yield f"%s{k} = memref.load %a[%v{k}] : {BUFFER}"
        yield f"%t{k} = memref.load %b[%x] : {BUFFER}"
        yield f"%v{k + 1} = arith.addi %s{k}, %t{k} : index"
        yield f"memref.store %v{k + 1}, %z[%x] : {BUFFER}"
        yield f"cf.br ^head{k + 1}" if k % 4 else f"cf.cond_br %p, ^head{k}, ^head{k + 1}"
    yield f"^head{steps}:"
    yield f"%v{steps}"


def many_buffers(size: int) -> Iterator[str]:
    """All are live at once. Half are read where they were written, and half elsewhere."""
    count, kind = size // 5, "memref<8xindex>"
    for k in range(count):
        yield f"%m{k} = memref.alloc() : {kind}"
        yield f"memref.store %v0, %m{k}[%x] : {kind}"
    for k in range(count):
        yield f"%r{k} = memref.load %m{k}[{'%x' if k % 2 else '%v0'}] : {kind}"
        yield f"%v{k + 1} = arith.addi %v{k}, %r{k} : index"
    yield from (f"memref.dealloc %m{k} : {kind}" for k in range(count))
    yield f"%v{count}"


def many_stores(size: int) -> Iterator[str]:
    """Every element of one buffer is written, then read, then overwritten."""
    count = size // 5
    for k in range(count):
        yield f"%c{k} = arith.constant {k} : index"
        yield f"memref.store %x, %a[%c{k}] : {BUFFER}"
    for k in range(count):
        yield f"%r{k} = memref.load %a[%c{k}] : {BUFFER}"
        yield f"%v{k + 1} = arith.addi %v{k}, %r{k} : index"
    yield from (f"memref.store %v{k}, %a[%c{k}] : {BUFFER}" for k in range(count))
    yield f"%v{count}"


def many_barriers(size: int) -> Iterator[str]:
    """Half of the barriers are needed."""
    steps = size // 8
    for k in range(steps):
        yield f"memref.store %v{k}, %a[%x] : {BUFFER}"
        yield from ("gpu.barrier", "gpu.barrier")
        yield f"%r{k} = memref.load %a[%v{k}] : {BUFFER}"
        yield "gpu.barrier"
        yield f"%s{k} = memref.load %b[%v{k}] : {BUFFER}"
        yield f"%v{k + 1} = arith.addi %r{k}, %s{k} : index"
        yield "gpu.barrier"
    yield f"%v{steps}"


def many_nests(size: int) -> Iterator[str]:
    """Nests 500, 50 and 5 deep, in turn. Each level has an invariant read and a store."""
    yield from (f"%c{k} = arith.constant {k} : index" for k in range(3))
    nests = [500, 50, 5] * max(size // (555 * 6), 1)
    for k, depth in enumerate(nests):
        yield f"%v{k + 1} = arith.addi %v{k}, %x : index"
        for level in range(depth):
            before = f"%r{level - 1}" if level else f"%v{k + 1}"
            yield f"scf.for %i{level} = %c0 to %c2 step %c1 {{"
            yield f"%j{level} = arith.addi {before}, %x : index"
            yield f"%r{level} = memref.load %a[%j{level}] : {BUFFER}"
            yield f"%s{level} = arith.muli %r{level}, %i{level} : index"
            yield f"memref.store %s{level}, %z[%i{level}] : {BUFFER}"
        yield from "}" * depth
    yield f"%v{len(nests)}"


SHAPES: dict[str, Callable[[int], Iterator[str]]] = {
    "one long block": long_block,
    "many blocks": many_blocks,
    "many buffers": many_buffers,
    "many stores": many_stores,
    "many barriers": many_barriers,
    "many nests": many_nests,
}
