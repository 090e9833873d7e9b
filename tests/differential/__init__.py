"""Random programs that check the passes: `python -m differential --help`, from tests/.

In every kind of check the result must verify, and a second opfx-optimize must change nothing.

machine   modules/ makes a module, and machine/ interprets it. The module goes through
          opfx-optimize, and afresh through two passes that its seed chooses. Its function @f is
          called with 16 sets of arguments before and after; a call that was undefined or too long
          is left out. These must not change: how the call ends; its result, its output, its
          volatile accesses and what outside functions read; the memory that the caller sees; and
          which bytes of that memory it does not write. To cover a new op, give it a meaning in
          machine/decode.c and emit it from modules/.
run       programs.py makes a function that is free of undefined behaviour, with effects that the
          machine lacks. The result of each pass is lowered by stock mlir-opt and called 64 times by
          mlir-runner. Its output and the memory that it leaves must equal the original's. To cover
          a new op, describe it in my.opfx, give it a meaning in runtime.mlir, and emit it from
          memory.py.
valid     The same functions, with graph regions, unreachable blocks, isolated ops, async.execute
          and gpu.launch besides. They are not run.
barriers  See barriers.py.

csmith.py has clang compile each program without optimising it. By its seed, LLVM then leaves it
alone, runs sroa, or also inlines and simplifies. lli runs it before and after the way through
opfx-optimize, and the checksums must be equal. A program that takes over 40 ms is left out.

The strength of these checks was measured by planting one bug at a time. Of 49 in the rules for
locations, calls, promotion and guards, the machine's quick set missed four, which its slow set
caught: narrow arithmetic that never wraps, a subscript that keeps its value round a loop, a load
past the end of a buffer, and stale memory before a call that may not return. Of 8 in the analysis,
`run` and `barriers` caught seven within 100 functions, and not that subscript within 500.
"""
