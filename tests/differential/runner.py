"""Lowers random functions with stock mlir-opt and runs them with mlir-runner. Uses no opfx."""

import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

from .builder import PLAIN

RUNTIME = (Path(__file__).parent / "runtime.mlir").read_text()
LOWERING = (
    "builtin.module(func.func(convert-linalg-to-loops,lower-affine,arith-expand,"
    "convert-scf-to-cf),convert-vector-to-llvm,finalize-memref-to-llvm,"
    "convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-arith-to-llvm,convert-cf-to-llvm,"
    "reconcile-unrealized-casts)"
)
# -O0 alone leaves the code generator optimising, which doubles the time of a run.
UNOPTIMIZED = 'attributes {passthrough = ["noinline", "optnone"]}'
RENAMED = {
    "my.add": "arith.subi",  # Not commutative, since its declaration does not say so.
    "my.div": "arith.divui",
    "my.load": "memref.load",
    "my.store": "memref.store",
    "my.free": "memref.dealloc",
    "my.either": "arith.select",
    "my.yield": "scf.yield",
    "other.yield": "scf.yield",
    "my.when": "scf.if",
    "my.repeat": "scf.for",
    "other.loop": "scf.for",
    "my.scope": "scf.execute_region",
    "other.scope": "scf.execute_region",
}
CALLED = {
    "my.tile": "my_fetch",
    "my.stage": "my_put",
    "my.fence": "my_disturb",
    "other.disturb": "my_disturb",
    "other.swap": "my_swap",
}
RENAMABLE = re.compile('"(' + "|".join(map(re.escape, RENAMED)) + ')"')
DESCRIBED = re.compile(
    r'^ *(?P<result>%\S+ = )?"(?P<name>(?:my|other)\.\w+)"\((?P<operands>.*?)\)'
    r"(?P<attributes>.*) : \((?P<types>.*)\) -> (?P<type>.*)$",
    re.M,
)
TALLY = re.compile(r'^( *)"my.tally"\((.*), (\S+)\) \(\{\n(.*\n)((?:.*\n)*?)\1\}\) : .*', re.M)
REALLOC = re.compile(r"memref\.realloc (\S+) : (\S+) to")
SUBVIEW = re.compile(r"memref\.subview (\S+)\[(\S+)\] \[4\] \[1\]")


def tool(*names):
    for name in names:
        if found := shutil.which(name):
            return Path(found).resolve()
    raise FileNotFoundError(f"{names[0]} is not on the PATH")


def lower_op(op, temporaries):
    result, name, operands, types = op["result"] or "", op["name"], op["operands"], op["types"]
    temporary = f"%t{next(temporaries)}"
    symbol = re.search(r"@\w+", op["attributes"])
    offset = re.search(r"offset = (\d+)", op["attributes"])
    match name:
        case "my.barrier":
            return ""
        case "my.require":
            # A branch, because within one block LLVM may move a division above a call.
            return f"scf.if {operands} {{\n}} else {{\nfunc.call @leave() : () -> ()\n}}"
        case "my.alloc":
            return f"{result}memref.alloc() : {PLAIN}"
        case "my.shuffle":
            return f"{result}arith.muli {operands}, {operands} : i32"
        case "my.address_of":
            return f"{result}memref.get_global {symbol[0]} : {PLAIN}"
        case "my.get" | "my.set":
            setup = f"{temporary} = memref.get_global {symbol[0]} : {PLAIN}\n"
            callee, extra = "my_sum" if name == "my.get" else "my_fill", [(temporary, PLAIN)]
        case "my.peek" | "my.poke":
            setup = f"{temporary} = arith.constant {offset[1]} : i32\n"
            callee, extra = "my_peek", [(temporary, "i32")]
            if name == "my.poke":
                callee = f"poke_{types.split(', ')[1]}"
                if not types.endswith("i1"):
                    setup += f"{temporary}_all = arith.constant true\n"
                    extra.insert(0, (f"{temporary}_all", "i1"))
        case _:
            setup, callee, extra = "", CALLED.get(name, name.replace(".", "_")), []
    operands = ", ".join(filter(None, [operands, *(value for value, _ in extra)]))
    types = ", ".join(filter(None, [types, *(kind for _, kind in extra)]))
    return f"{setup}{result}func.call @{callee}({operands}) : ({types}) -> {op['type']}"


def lower_tally(op, temporaries):
    indent, bounds, buffer, label, body = op.groups()
    one = f"%t{next(temporaries)}"
    own = f"{one} = arith.constant 1 : i32\n"
    own += f"func.call @my_swap({one}, {buffer}) : (i32, {PLAIN}) -> i32\n"
    return f'{indent}"scf.for"({bounds}) ({{\n{label}{own}{body}}}) : (index, index, index) -> ()'


def lower_stack_scopes(text):
    """MLIR cannot lower an alloca_scope that holds control flow; a plain region will do."""
    while scope := re.search(r"^( *)memref\.alloca_scope +\{\n", text, re.M):
        end = text.index(f"\n{scope[1]}}}", scope.end() - 1)
        inside = text[scope.end() - 1 : end]
        text = f"{text[: scope.start()]}scf.execute_region {{{inside}\nscf.yield{text[end:]}"
    return text


def lower(function, name):
    """A function as MLIR prints it, in upstream dialects only and called `name`."""
    temporaries = itertools.count()
    text = re.sub(r"@f\w+", f"@{name}", function, count=1).replace(" {llvm.noalias}", "")
    text = text.replace("{\n", UNOPTIMIZED + " {\n", 1)
    while '"my.tally"' in text:
        text = TALLY.sub(lambda op: lower_tally(op, temporaries), text)
    text = lower_stack_scopes(text).replace("gpu.barrier", "")
    text = SUBVIEW.sub(
        r"memref.reinterpret_cast \1 to offset: [\2], sizes: [4], strides: [1]", text
    )
    text = REALLOC.sub(r"func.call @grow(\1) : (\2) ->", text)
    text = RENAMABLE.sub(lambda op: f'"{RENAMED[op[1]]}"', text)
    return DESCRIBED.sub(lambda op: lower_op(op, temporaries), text)


def split(module):
    """The functions of a printed module, each with its attribute aliases written out."""
    aliases = dict(re.findall(r"^(#\w+) = (.*)$", module, re.M))
    functions = re.findall(r"^  func\.func @f.*?^  \}$", module, re.M | re.S)
    return [re.sub(r"#(?:map|set)\d*\b", lambda a: aliases[a[0]], text) for text in functions]


def execute(functions):
    """Each function's output. A function that crashes or hangs has that as its output."""
    if not functions:
        return []
    calls = "".join(
        f"  %f{k} = func.constant @f{k} : !function\n  call @drive(%f{k}) : (!function) -> ()\n"
        for k in range(len(functions))
    )
    bodies = "\n".join(lower(text, f"f{k}") for k, text in enumerate(functions))
    program = f"{RUNTIME}{bodies}\nfunc.func @main() {{\n{calls}  return\n}}\n"
    opt = tool("mlir-opt")
    options = [f"--pass-pipeline={LOWERING}", "--mlir-disable-threading", "--verify-each=false"]
    lowered = subprocess.run(
        [opt, *options], input=program.encode(), capture_output=True, check=False
    )
    if lowered.returncode:
        raise RuntimeError(lowered.stderr.decode()[:3000])
    library = min((opt.parent.parent / "lib").glob("libmlir_c_runner_utils.so*"))
    command = [tool("mlir-runner", "mlir-cpu-runner"), "-O0", "--entry-point-result=void"]
    try:
        done = subprocess.run(
            [*command, "--optimize-regalloc=false", "--regalloc=fast", f"--shared-libs={library}"],
            input=lowered.stdout,
            env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},  # A crash is then quick.
            capture_output=True,
            timeout=60 + 2 * len(functions),
            check=False,
        )
        if done.returncode > 0:
            raise RuntimeError(done.stderr.decode()[:3000])
        if not done.returncode:
            return done.stdout.decode().split()
        failure = f"signal {-done.returncode}"
    except subprocess.TimeoutExpired:
        failure = "no end"
    if len(functions) == 1:
        return [failure]
    half = len(functions) // 2
    return execute(functions[:half]) + execute(functions[half:])
