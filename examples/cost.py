"""One cost interface, implemented in Python and in C, and summed from Python and by a pass in C.

cc -shared -fPIC examples/c/cost.c -o libcost.so $(opfx config --cflags --libs)
python examples/cost.py ./libcost.so
"""

import ctypes
import sys

import opfx
from opfx import ir
from opfx.interface import Int32, Interface, default

LANES = 4
KERNEL = """
func.func @kernel(%m: memref<8x16xf32>, %x: f32) -> f32 {
  %a = "my.reduce"(%m) : (memref<8x16xf32>) -> f32
  %b = "my.mul"(%a, %x) : (f32, f32) -> f32
  %c = "my.mul"(%a, %b, %x) : (f32, f32, f32) -> f32
  return %c : f32
}
"""


class Cost(Interface):
    @staticmethod
    @default(1)
    def cycles(op: ir.Operation, lanes: Int32) -> int:
        raise NotImplementedError


class ReduceCost(Cost):
    @staticmethod
    def cycles(op: ir.Operation, lanes: int) -> int:
        rows, columns = ir.MemRefType(op.operands[0].type).shape
        return rows * columns // lanes


def sum_in_python(module: ir.Module) -> int:
    costs = []

    def visit(op: ir.Operation) -> ir.WalkResult:
        costs.append(Cost.cycles(op, LANES))
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
    return sum(costs)


def sum_in_c(module: ir.Module, library: str) -> int:
    capsule = module.operation._CAPIPtr
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
        ("PyCapsule_GetName", ctypes.pythonapi)
    )(capsule)
    handle = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )(capsule, name)
    sum_cost = ctypes.CDLL(library).sumCost
    sum_cost.restype = ctypes.c_int64
    return int(sum_cost(ctypes.c_void_p(handle), LANES))


def main(library: str) -> int:
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        ReduceCost.attach("my.reduce")
        opfx.load(library)
        module = ir.Module.parse(KERNEL)
        totals = sum_in_python(module), sum_in_c(module, library)
    print("from Python: {}\nfrom the pass in C: {}".format(*totals))
    return 0 if totals[0] == totals[1] else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
