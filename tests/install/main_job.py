"""Uses an installed opfx as its users do, then prints the files that the process has mapped."""

from pathlib import Path

import opfx
from opfx import ir
from opfx.passmanager import PassManager

KERNEL = """
func.func @f(%x: i32) {
  %a = "my.add"(%x, %x) : (i32, i32) -> i32
  %b = "my.add"(%x, %x) : (i32, i32) -> i32
  %c = "my.unused"() : () -> i32
  "my.ret"(%a, %b) : (i32, i32) -> ()
}
"""


class NoEffects(ir.MemoryEffectsOpInterface):
    @staticmethod
    def get_effects(op):
        return []


for pipeline in ["cse,canonicalize", "opfx-optimize"]:
    with ir.Context():
        opfx.declare("my.add : pure\nmy.ret : pure, terminator")
        NoEffects.attach("my.unused")
        module = ir.Module.parse(KERNEL)
        PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
        counts = [str(module).count(name) for name in ["my.add", "my.unused", "my.ret"]]
        assert counts == [1, 0, 1], module

print(Path("/proc/self/maps").read_text())
