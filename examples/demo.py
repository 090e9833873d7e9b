"""Optimises a kernel in a dialect that MLIR does not know, and runs it to count its accesses."""

import operator
from collections import Counter
from pathlib import Path
from typing import Any

import opfx
from opfx import ir
from opfx.passmanager import PassManager

DESCRIPTION = Path(__file__).with_name("demo.opfx")
KERNEL = Path(__file__).with_name("demo.mlir")
MLIRS_PASSES = "canonicalize,cse,loop-invariant-code-motion"
SIZE = 1000
ARITHMETIC = {"arith.addi": operator.add, "arith.subi": operator.sub, "arith.muli": operator.mul}


def optimized(pipeline: str) -> ir.Module:
    with ir.Context():
        opfx.load(DESCRIPTION)
        module = ir.Module.parseFile(KERNEL)
        PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
        return module


class Interpreter:
    """What the ops really do, whatever their description says. A buffer is a dict."""

    def __init__(self) -> None:
        self.values: dict[ir.Value, Any] = {}
        self.executed: Counter[str] = Counter()

    def run(self, region: ir.Region, arguments: list[Any]) -> list[Any]:
        """Returns the operands of the region's terminator."""
        [block] = region.blocks
        self.values.update(zip(block.arguments, arguments, strict=True))
        *ops, terminator = block.operations
        for op in ops:
            self.executed[op.name] += 1
            self.values.update(zip(op.results, self.execute(op), strict=True))
        return [self.values[value] for value in terminator.operands]

    def execute(self, op: ir.Operation) -> list[Any]:
        match op.name, [self.values[value] for value in op.operands]:
            case "toy.load", [buffer, *indices]:
                return [buffer[tuple(indices)]]
            case "toy.store", [value, buffer, *indices]:
                buffer[tuple(indices)] = value
                return []
            case "toy.for", [lower, upper, *carried]:
                for i in range(lower, upper):
                    carried = self.run(op.regions[0], [i, *carried])
                return carried
            case "toy.if", [condition]:
                region = op.regions[0 if condition else 1]
                return self.run(region, []) if region.blocks else []
            case "arith.constant", []:
                return [op.attributes["value"].value]
            case "arith.cmpi", [a, b] if "cmpi slt" in str(op):
                return [a < b]
            case name, operands:
                return [ARITHMETIC[name](*operands)]


def run(module: ir.Module, size: int) -> tuple[list[Any], Counter[str]]:
    """Calls the kernel. Returns the memory that it leaves, and how often each op ran."""
    x = {(i,): i * i % 17 for i in range(size)}
    y = {(i,): 1 for i in range(size)}
    memory = [x, {(): 3}, y, {(): 0}]
    interpreter = Interpreter()
    interpreter.run(module.body.operations[0].regions[0], [size, *memory])
    return memory, interpreter.executed


def main() -> None:
    versions = {
        "As written": optimized(""),
        "After MLIR's passes": optimized(MLIRS_PASSES),
        "After opfx-optimize": optimized("opfx-optimize"),
    }
    print(f"== MLIR has never heard of `toy`. {DESCRIPTION.name} describes it:\n")
    print(DESCRIPTION.read_text())
    print(f"== Before\n\n{KERNEL.read_text()}")
    print(f"== After opfx-optimize\n\n{versions['After opfx-optimize'].body.operations[0]}\n")

    print(f"== Executed for n = {SIZE}\n\n{'':20}  loads  stores    result")
    expected, _ = run(versions["As written"], SIZE)
    for title, module in versions.items():
        memory, executed = run(module, SIZE)
        print(f"{title:20} {executed['toy.load']:6} {executed['toy.store']:7} {memory[-1][()]:9}")
        if memory != expected:
            raise SystemExit("The results differ.")
    print(f"\nAll leave the same memory. MLIR's passes are {MLIRS_PASSES}.")
    print("For a dialect of your own, run `source .venv/bin/activate` and see docs/tutorial.md.")


if __name__ == "__main__":
    main()
