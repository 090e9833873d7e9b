"""Statements that pass buffers through memory, or to functions that the module only declares."""

from .accesses import use
from .builder import LASTING, LOCAL, Buffer
from .carried import passable


def pointer(b):
    """Of a buffer that outlives the boxes, or nearly always does."""
    return b.memory.passed(b, passable(b, LOCAL if b.is_main else LASTING))


def new_box(b):
    """Memory that holds a pointer."""
    if b.chance(0.25):
        box, _ = b.module.address_of(b, "cell")
    else:
        box = b.memory.allocate_box(b)
        if b.chance(0.2):
            b.memory.copy_box(b, b.recent(b.scope.boxes), box)
        else:
            b.memory.put(b, pointer(b), box)
    b.scope.boxes.append(box)
    return box


def put(b):
    b.memory.put(b, pointer(b), b.recent(b.scope.boxes))


def get(b):
    name = b.memory.get(b, b.recent(b.scope.boxes))
    use(b, Buffer(name, b.memory.type, b.memory.words, LOCAL))


def escape(b):
    if b.chance(0.25):
        b.module.call(b, "keep", [b.memory.passed(b, passable(b, LOCAL))])
    else:
        b.pick(new_box, new_box, put)(b)
        if b.chance(0.6):
            get(b)


def call_outside(b):
    name = b.pick("disturb", "replaced", "look", "square", "sum", "bump", "glance", "poke")
    if b.module.signatures[name][0] == [b.memory.type]:
        arguments = [b.memory.passed(b, passable(b))]
    else:
        arguments = [b.pick("%x", b.number())] * (name == "square")
    if result := b.module.call(b, name, arguments):
        b.add_number(result)
