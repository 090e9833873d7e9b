"""opfx.optimize on a live module of jaxlib, beside sending that module through `opfx opt`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import inputs
from bench_providers import install_jaxlib
from harness import BUILD, Row, Session, output, ratio


def small_loops(size: int) -> str:
    """Each gets a guard and a carried value, so the host's ops are made anew."""
    body = [
        "scf.for %i = %v0 to %x step %x {",
        f"%r = memref.load %z[%x] : {inputs.BUFFER}",
        f"%s = memref.load %a[%i] : {inputs.BUFFER}",
        "%t = arith.addi %r, %s : index",
        f"memref.store %t, %z[%x] : {inputs.BUFFER}",
        "}",
        "%v0",
    ]
    return "".join(inputs.function(body, f"f{k}") for k in range(size // 8))


def stablehlo(size: int) -> str:
    """The host answers for every op, and a third of them repeat. `opfx opt` changes nothing."""
    lines = ["func.func @f(%v0: tensor<f32>) -> tensor<f32> {"]
    for k in range(size // 3):
        lines += [f"%{name}{k} = stablehlo.sine %v{k} : tensor<f32>" for name in "st"]
        lines.append(f"%v{k + 1} = stablehlo.add %s{k}, %t{k} : tensor<f32>")
    return "\n".join([*lines, f"return %v{size // 3} : tensor<f32>", "}"])


def long_block(size: int) -> str:
    return inputs.function(inputs.long_block(size))


def seconds(python: Path, path: Path, route: str) -> float:
    script = Path(__file__).with_name("live_host.py")
    return float(output(python, script, path, route, env={"PYTHONPATH": str(BUILD / "python")}))


def bench_jaxlib(session: Session) -> Iterator[Row]:
    run, size = partial(seconds, install_jaxlib(session)), session.size(100_000, quick=500)
    large, small = session.scratch / "large.mlir", session.scratch / "small.mlir"
    shapes = {"one long block": long_block, "small loops": small_loops, "StableHLO": stablehlo}
    for shape, make in shapes.items():
        large.write_text(make(size))
        small.write_text(make(size // 10))
        times = session.interleave(
            3,
            False,
            live=partial(run, large, "live"),
            text=partial(run, large, "text"),
            small=partial(run, small, "live"),
        )
        yield ratio(f"live module / through text: {shape}", times["live"], times["text"], at_most=3)
        yield ratio(f"live module, 10x the ops: {shape}", times["live"], times["small"], at_most=12)
