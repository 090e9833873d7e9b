"""Describes a custom dialect with Python classes, and lets MLIR's own passes optimise it."""

from pathlib import Path

from opfx import ir
from opfx.passmanager import PassManager

KERNEL = Path(__file__).with_name("demo.mlir")
PIPELINE = "builtin.module(func.func(cse,loop-invariant-code-motion,canonicalize))"


class NoEffects(ir.MemoryEffectsOpInterface):
    @staticmethod
    def get_effects(op: ir.Operation) -> list[ir.MemoryEffectInstance]:
        return []


class LoadEffects(ir.MemoryEffectsOpInterface):
    @staticmethod
    def get_effects(op: ir.Operation) -> list[ir.MemoryEffectInstance]:
        return [ir.MemoryEffectInstance(ir.MemoryEffect.Read, op.op_operands[0])]


class StoreEffects(ir.MemoryEffectsOpInterface):
    @staticmethod
    def get_effects(op: ir.Operation) -> list[ir.MemoryEffectInstance]:
        return [ir.MemoryEffectInstance(ir.MemoryEffect.Write, op.op_operands[1])]


class NeverTraps(ir.ConditionallySpeculatable):
    @staticmethod
    def get_speculatability(op: ir.Operation) -> ir.Speculatability:
        return ir.Speculatability.Speculatable


class TrapsOnZero(ir.ConditionallySpeculatable):
    """An unsigned division is safe only if its divisor is a non-zero constant."""

    @staticmethod
    def get_speculatability(op: ir.Operation) -> ir.Speculatability:
        divisor = op.operands[1].owner
        if isinstance(divisor, ir.Operation) and divisor.name == "arith.constant":
            if divisor.attributes["value"].value != 0:
                return ir.Speculatability.Speculatable
        return ir.Speculatability.NotSpeculatable


def describe_dialect() -> None:
    LoadEffects.attach("img.load")
    StoreEffects.attach("img.store")
    NoEffects.attach("img.mul")
    NeverTraps.attach("img.mul")
    NoEffects.attach("img.div")
    TrapsOnZero.attach("img.div")


def count_per_pixel(module: ir.Module) -> int:
    """How many of the dialect's ops are in a loop."""
    ops: list[ir.Operation] = []
    module.operation.walk(ops.append)
    parents = [op.parent for op in ops if op.name.startswith("img.")]
    return sum(parent is not None and parent.name == "scf.for" for parent in parents)


def main() -> None:
    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        module = ir.Module.parseFile(KERNEL)
        passes = PassManager.parse(PIPELINE)
        print(f"// Before\n{module}")

        passes.run(module.operation)
        unaided = count_per_pixel(module)

        describe_dialect()
        passes.run(module.operation)
        print(f"// After {PIPELINE}\n{module}")
        print(
            f"// Ops per pixel: {unaided} with MLIR alone, "
            f"{count_per_pixel(module)} once it knows their effects"
        )


if __name__ == "__main__":
    main()
