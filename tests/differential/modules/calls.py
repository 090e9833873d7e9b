"""The arguments that @f is called with. Each is an object of the machine and a number."""

import random

from ..machine import APART, BIG, CELL, FIRST, G0, G1, NULL, OBJECTS, READ_ONLY, SECOND

NAMES = "a b x i n p w j m far d k l q nonzero never aligned z big o".split()
BUFFERS = {"a", "b", "w", "z", "big", "o"}
SHARED = [(FIRST, 4 * words) for words in (0, 0, 0, 0, 1, 1, 2, 4, 8)]
SHARED += [(SECOND, 0), (SECOND, 0), (G0, 0), (G0, 0), (G1, 0)]


def arguments(seed):
    choose = random.Random(seed).choice
    n, k = choose((0, 0, 1, 2, 3, 3, 4)), choose((0, 1, 5, 125, 126, 127, 127, -128, -2, -1, -1))
    values = {
        "a": choose(SHARED),
        "b": choose(SHARED),
        "w": (CELL, 0),
        "z": (APART, 0),
        "big": (BIG, 0),
        "x": choose(range(99)),
        "i": choose(range(4)),
        "j": choose(range(4)),
        "m": choose(range(-2, 4)),
        "p": choose((0, 1)),
        "q": choose((0, 1)),
        "never": 0,
        # Bytes, between which signed or unsigned arithmetic often wraps.
        "k": k,
        "l": k + choose(range(4)),
        # If n is zero, using any of the last three traps.
        "n": n,
        "nonzero": int(n > 0),
        "o": choose(SHARED) if n else (choose((NULL, READ_ONLY)), 0),
        "far": choose(range(4)) if n else 1 << 20,
        "d": 7 * n,
    }
    values["aligned"] = int(values["a"][1] % 16 == 0)
    return [values[name] if name in BUFFERS else (0, values[name]) for name in NAMES]


def describe(call):
    return " ".join(
        f"{name}={f'{OBJECTS[place]}+' * (name in BUFFERS)}{number}"
        for name, (place, number) in zip(NAMES, call, strict=True)
    )
