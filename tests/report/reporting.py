"""Short ways to write IR for the tests of the reports."""

import re

import opfx
from helpers import CASES
from opfx import ir

ARGUMENTS = "%m: !m, %n: !m, %z: !m {llvm.noalias}, %x: i32, %i: index, %j: index, %c: i1, %y: i32"
SHORTHANDS = [
    (r"(?<= )load (%\w+)\[(%\w+)\]", r'"my.load"(\1, \2) : (!m, index) -> i32'),
    (r"\bstore (%\w+)\[(%\w+)\]", r'"my.store"(%x, \1, \2) : (i32, !m, index) -> ()'),
    (r"\bput (%\w+)\[(%\w+)\]", r'"my.store"(%y, \1, \2) : (i32, !m, index) -> ()'),
    (r"\bsum (%\w+)", r'"my.sum"(\1) : (!m) -> i32'),
    (r"\bfill (%\w+)", r'"my.fill"(%x, \1) : (i32, !m) -> ()'),
    (r"\bfree (%\w+)", r'"my.free"(\1) : (!m) -> ()'),
    (r"\bview (%\w+)", r'"my.view"(\1) : (!m) -> !m'),
    (r"\bprint (%\w+)", r'"my.print"(\1) : (i32) -> ()'),
    (r"\bpass (%\w+)", r'"other.take"(\1) : (!m) -> ()'),
    (r"= alloc$", '= "my.alloc"() : () -> !m'),
    (r"^barrier$", '"my.barrier"() : () -> ()'),
    (r"^flush$", '"my.flush"() : () -> ()'),
    (r"^log$", '"other.log"() : () -> ()'),
    (r"^loop \{", "scf.for %k = %c0 to %c8 step %c1 {"),
    (r"^maybe_loop \{", "scf.for %k = %c0 to %j step %c1 {"),
    (r"^if \{", "scf.if %c {"),
]


def expand(statement):
    for pattern, replacement in SHORTHANDS:
        statement = re.sub(pattern, replacement, statement)
    return statement


def function(body, attributes=""):
    """A function whose statements, separated by `;`, are on lines 2, 3 and so on."""
    constants = " ".join(f"%c{k} = arith.constant {k} : index" for k in (0, 1, 8))
    start = f"!m = memref<8xi32> func.func @f({ARGUMENTS}) {attributes} {{ {constants}"
    return "\n".join([start, *(expand(part.strip()) for part in body.split(";")), "return }"])


def parse(text, declarations=""):
    """In a context of its own, with the `my` dialect and any more declarations."""
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        context.enable_multithreading(False)
        opfx.load(CASES / "my.opfx")
        opfx.declare(declarations, source_name="more.opfx")
        return ir.Module.parse(text, source_name="k.mlir", verify=False)
