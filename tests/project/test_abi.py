"""Holds everything that opfx promises against tests/abi.txt. `./dev abi` rewrites that list."""

import argparse
import importlib
import inspect
import pkgutil
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import opfx
import pytest
from opfx import _config, cli
from pycparser import CParser, c_ast, c_generator

ROOT = Path(__file__).resolve().parents[2]
LIST = ROOT / "tests/abi.txt"
LIB = Path(_config.async_runtime()).parent
HEADERS = sorted(path.relative_to(ROOT / "include") for path in ROOT.glob("include/**/*.h"))
INCLUDES = "".join(f'#include "{header}"\n' for header in HEADERS)
CC = ["cc", f"-I{ROOT}/include", *shlex.split(_config.cflags()), "-x", "c", "-"]


def output_of(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def exports(library):
    table = output_of("nm", "--dynamic", "--defined-only", LIB / library)
    names = {line.split()[-1] for line in table.splitlines()}
    return {name for name in names if not name.startswith(("__start_", "__stop_", "__odr_asan"))}


def declarations():
    """What our headers declare, apart from what they include."""
    pieces = re.split(r'^# \d+ "(.*)".*$', output_of(*CC, "-E", text=INCLUDES), flags=re.M)
    ours = [
        text
        for file, text in zip(pieces[1::2], pieces[2::2], strict=True)
        if file.startswith(f"{ROOT}/include/")
    ]
    source = "".join(ours).replace('__attribute__((visibility("default")))', "")
    foreign = set(re.findall(r"\b(?:Mlir[A-Z]\w*|\w+_t)\b", source))
    foreign -= set(re.findall(r"\w+", " ".join(re.findall(r"enum\s*\w*\s*{([^}]*)}", source))))
    prelude = "".join(f"typedef int {name};" for name in foreign)
    return CParser().parse(prelude + source).ext[len(foreign) :]


def walk(node):
    yield node
    for child in node:
        yield from walk(child)


def spell(node):
    """The type of a declaration, without the names of parameters, which are no promise."""
    for part in walk(node.type):
        if isinstance(part, c_ast.TypeDecl):
            part.declname = None
    return c_generator.CGenerator().visit(node.type).replace("_Bool", "bool")


def is_function(node):
    return isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl)


def c_promises():
    """Prototypes as spelt, and layouts and values as the compiler has them."""
    lines, probes = set(), set()
    for node in declarations():
        if is_function(node):
            lines.add(f"function {node.name}: {spell(node)}")
            continue
        if isinstance(node, c_ast.FuncDef):
            lines.add(f"inline {node.decl.name}: {spell(node.decl)}")
            continue
        body = node.type.type if isinstance(node.type, c_ast.TypeDecl) else node.type
        if isinstance(body, c_ast.Enum):
            for value in body.values.enumerators if body.values else []:
                probes.add((f"enum {value.name} = %lld", value.name))
        elif isinstance(body, c_ast.Struct | c_ast.Union):
            name = node.name or body.name
            tag = node.name or f"{type(body).__name__.lower()} {body.name}"
            if body.decls:
                probes.add((f"struct {name} size %lld", f"sizeof({tag})"))
            for field in body.decls or []:
                line = f"struct {name} at %03lld {field.name}: {spell(field)}"
                probes.add((line, f"offsetof({tag}, {field.name})"))
        else:
            lines.add(f"typedef {node.name}: {spell(node)}")

    prints = "".join(f'printf("{line}\\n", (long long){value});' for line, value in probes)
    program = f"{INCLUDES}#include <stdio.h>\nint main(void) {{ {prints} }}"
    with tempfile.TemporaryDirectory() as folder:
        output_of(*CC, "-o", f"{folder}/probe", text=program)
        return lines | set(output_of(f"{folder}/probe").splitlines())


def is_ours(thing):
    return (getattr(thing, "__module__", None) or "opfx").partition(".")[0] == "opfx"


def describe(path, thing):
    function = getattr(thing, "__func__", thing)
    if inspect.isfunction(function):
        bare = [
            p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...)
            for p in inspect.signature(function).parameters.values()
        ]
        yield path + str(inspect.Signature(bare)).replace("=Ellipsis", "=...")
        return
    yield path
    if inspect.isclass(thing):
        for base in filter(is_ours, thing.__mro__):
            for name, member in vars(base).items():
                if not name.startswith("_") and inspect.getattr_static(thing, name) is member:
                    yield from describe(f"{path}.{name}", member)


def python_promises():
    submodules = [info.name for info in pkgutil.iter_modules(opfx.__path__)]
    public = [f"opfx.{name}" for name in submodules if name[0] != "_" and name != "lib"]
    lines = set()
    for module in map(importlib.import_module, ["opfx", *public]):
        for name in getattr(module, "__all__", []):
            lines.update(describe(f"python {module.__name__}.{name}", getattr(module, name)))
    return lines


def command_promises():
    lines = set()
    for name in cli.COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"opfx.cli.{name}").add_arguments(parser)
        flags = [flag for action in parser._actions for flag in action.option_strings]
        lines |= {f"command {name}", *(f"command {name} {flag}" for flag in flags)}
    return lines


# The plugin's passes are registered by functions of their own, and for good, so in a child.
FIND_PASSES = """
import contextlib, ctypes, sys
from opfx import ir, passmanager
library = ctypes.CDLL(sys.argv[1])
for register in sys.argv[2].split():
    library[register]()
with ir.Context():
    for name in sys.argv[3].split():
        with contextlib.suppress(ValueError):
            passmanager.PassManager.parse(f"builtin.module({name})")
            print("pass", name)
"""


def pass_promises():
    """The names that are in the library, and that a pipeline may have."""
    library = LIB / "libopfx.so"
    names = b" ".join(re.findall(rb"(opfx-[a-z-]+)\0", library.read_bytes())).decode()
    registers = " ".join(re.findall(r"\bopfxRegister\w*Pass\w*", " ".join(exports(library))))
    found = output_of(sys.executable, "-c", FIND_PASSES, library, registers, names)
    return set(found.splitlines())


def with_earlier_sizes(lines):
    """A struct that starts with its size may grow, and is still taken at the sizes it had."""
    sizes = dict(re.findall(r"^struct (\w+) size (\d+)$", "\n".join(lines), re.M))
    earlier = re.findall(r"^struct (\w+) size (\d+)$", LIST.read_text(), re.M)
    return lines | {
        f"struct {name} size {size}"
        for name, size in earlier
        if f"struct {name} at 000 size: size_t" in lines and int(size) < int(sizes[name])
    }


def promises():
    runtime = {f"async-runtime {name}" for name in exports("libopfx_async_runtime.so")}
    return (
        with_earlier_sizes(c_promises())
        | python_promises()
        | command_promises()
        | pass_promises()
        | runtime
    )


def test_promises_match_the_list():
    listed, actual = set(LIST.read_text().splitlines()), promises()
    assert sorted(listed - actual) == [], "removed or changed, which breaks users"
    assert sorted(actual - listed) == [], "new: if it is meant to be public, run ./dev abi"


def test_the_library_exports_its_headers_and_mlir_s_c_api_alone():
    declared = {node.name for node in declarations() if is_function(node)}
    exported = exports("libopfx.so")
    assert sorted(declared - exported) == []
    others = exported - declared
    assert sorted(name for name in others if not name.startswith("mlir")) == []
    if _config.HOST_BINDINGS:
        assert "mlirContextCreate" not in others
    else:
        assert {"mlirContextCreate", "mlirRegisterAllDialects"} <= others


def test_the_plugin_exports_its_entry_alone():
    if _config.HOST_BINDINGS:
        pytest.skip("this build has no plugin")
    assert exports("libopfx_plugin.so") == {"mlirGetPassPluginInfo"}


if __name__ == "__main__":
    LIST.write_text("".join(f"{line}\n" for line in sorted(promises())))
