"""Short ways to write IR in the dialect of `described`, and to run MLIR's passes on it."""

import helpers
import opfx
from described import CELL, DESCRIPTION
from helpers import find_ops
from opfx import ir

LICM = "loop-invariant-code-motion"
YIELD = '"my.yield"() : () -> ()'


def op(name, *operands, results="", middle=""):
    """%c is an i1, %p and %q are cells, and the other values are i32."""
    kinds = {"%c": "i1", "%p": CELL, "%q": CELL}
    types = ", ".join(kinds.get(value, "i32") for value in operands)
    head = f'"my.{name}"({", ".join(operands)}) {middle} : ({types})'
    return f"{results} = {head} -> {kinds.get(results, 'i32')}\n" if results else f"{head} -> ()\n"


def function(body, name="f", visibility="public", attributes="", op_name="my.func"):
    """Takes %x, %y and %c, and returns an i32."""
    return f""""{op_name}"() <{{function_type = (i32, i32, i1) -> i32, sym_name = "{name}",
      sym_visibility = "{visibility}"}}> ({{ ^entry(%x: i32, %y: i32, %c: i1): {body} }})
      {attributes} : () -> ()\n"""


def returning(value, *lines):
    return "\n".join(lines) + op("return", value)


def loop(body, name="loop", counter="%i"):
    return op(name, "%y", middle=f"({{ ^body({counter}: i32): {body} {YIELD} }})")


def when(*bodies, results="", attributes=""):
    regions = ", ".join(f"{{ {body} }}" for body in bodies)
    return op("if", "%c", results=results, middle=f"({regions}) {attributes}")


def returned(module):
    """What defines the value that the last function returns: an integer, or a name."""
    value = find_ops(module, "my.return")[-1].operands[0]
    if isinstance(value, ir.BlockArgument):
        return (
            "xyc"[value.arg_number]
            if value.owner == value.owner.owner.regions[0].blocks[0]
            else "phi"
        )
    owner = value.owner
    return owner.attributes["value"].value if owner.name == "arith.constant" else owner.name


def with_opfx(passes, text, more=""):
    opfx.declare(DESCRIPTION)
    opfx.declare(more)
    return helpers.run_passes(ir.Module.parse(text), passes)


SQUARE = op("square", "%x", results="%v") + op("print", "%v")
ADD = "%s = arith.addi %x, %y : i32\n"
NATIVE_CALL = "%r = func.call @g(%x, %y, %c) : (i32, i32, i1) -> i32\n"


def call(attributes="", name="call"):
    return op(name, "%x", "%y", "%c", results="%r", middle=f"<{{callee = @g}}> {attributes}")


def calling(body, site=None, **callee):
    return function(body, "g", "private", **callee) + function(returning("%r", site or call()))


PLAIN = returning("%s", ADD)
ALLOCA = op("alloca", results="%p")
STORE = op("store", "%x", "%p")
LOAD = op("load", "%p", results="%v")
NUMBERS = "%one = arith.constant 1 : i32\n%two = arith.constant 2 : i32\n"
ONE, TWO = op("yield", "%one"), op("yield", "%two")
ALL_PASSES = f"inline,symbol-dce,mem2reg,sccp,{LICM}"
