"""Describes three ops through ctypes, then optimises and prints the file that it is given.

OPFX_LIB_DIR=$(opfx config --cmake-dir)/../.. python optimize_ctypes.py ../client.mlir
"""

import sys
from pathlib import Path

from opfx_ctypes import Context, Effect, Kind, Speculatability

if len(sys.argv) != 2:
    sys.exit("give an MLIR file")

with Context() as context:
    context.attach_effects("my.peek", lambda op: [Effect(Kind.READ, operand=0)])
    context.attach_effects("my.poke", lambda op: [Effect(Kind.WRITE, operand=0)])
    context.attach_effects("my.add", lambda op: [])
    context.attach_speculatability("my.add", lambda op: Speculatability.SPECULATABLE)
    text = Path(sys.argv[1]).read_text()
    print(context.run(text, "builtin.module(func.func(cse),opfx-optimize)"), end="")
