"""Builds IR with upstream's `mlir` package, describes a call in Python, and optimises in place.

This needs an opfx that was installed in an environment with upstream's bindings.
"""

import opfx
from mlir import ir
from mlir.dialects import arith, func, memref
from mlir.passmanager import PassManager


class CallEffects(opfx.ir.MemoryEffectsOpInterface):
    """`checksum` only reads its argument. Other functions may do anything."""

    @staticmethod
    def get_effects(op: opfx.ir.Operation) -> list[opfx.ir.MemoryEffectInstance] | opfx.Unknown:
        if op.attributes["callee"].value != "checksum":
            return opfx.UNKNOWN
        return [opfx.ir.MemoryEffectInstance(opfx.ir.MemoryEffect.Read, op.op_operands[0])]


def build() -> ir.Module:
    module = ir.Module.create()
    i32 = ir.IntegerType.get_signless(32)
    buffer = ir.MemRefType.get([16], i32)
    with ir.InsertionPoint(module.body):
        checksum = func.FuncOp("checksum", ([buffer], [i32]), visibility="private")
        stamp = func.FuncOp("stamp", ([buffer, i32], [i32]))
    with ir.InsertionPoint(stamp.add_entry_block()):
        data, serial = stamp.arguments
        zero = arith.ConstantOp(ir.IndexType.get(), 0)
        memref.StoreOp(serial, data, [zero])
        first = func.CallOp(checksum, [data])
        reloaded = memref.LoadOp(data, [zero])
        second = func.CallOp(checksum, [data])
        func.ReturnOp([arith.AddIOp(arith.AddIOp(first, reloaded), second)])
    return module


def main() -> None:
    with ir.Context(), ir.Location.unknown():
        module = build()
        print(f"// Before\n{module}")

        CallEffects.attach("func.call")  # To mlir.ir.Context.current.
        opfx.optimize(module)
        PassManager.parse("builtin.module(opfx-dce,canonicalize)").run(module.operation)
        print(f"// After\n{module}")


if __name__ == "__main__":
    main()
