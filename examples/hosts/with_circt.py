"""opfx on a live module of CIRCT, which needs no description."""

# mypy: disable-error-code="import-not-found"

import circt
import opfx
from circt import ir

context = ir.Context()
circt.register_dialects(context)
module = ir.Module.parse(
    """
    hw.module @twice(in %a: i8, in %b: i8, out y: i8) {
      %y = comb.xor %p, %q : i8
      %p = comb.add %a, %b : i8
      %q = comb.add %a, %b : i8
      hw.output %y : i8
    }""",
    context,
)

opfx.optimize(module)
assert str(module).count("comb.add") == 1
