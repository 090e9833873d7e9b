"""Puts MLIR into a wheel, with the licences of all that comes along.

usage: bundle.py WHEEL FOLDER
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

UNUSED = ("libz3.so", "libedit.so", "libxml2.so")
"""What LLVM's SMT solver, line editor and Windows manifests need. opfx reaches none of them."""

STAND_IN = "libopfx_unused.so"


def run(*command: str | Path, check: bool = True) -> str:
    return subprocess.run(command, check=check, stdout=subprocess.PIPE, text=True).stdout


def unpack(wheel: Path, folder: Path) -> Path:
    run("wheel", "unpack", "--dest", folder, wheel)
    [root] = folder.iterdir()
    return root


def dependencies(library: Path) -> dict[str, Path]:
    """All that the library loads, by soname."""
    found = re.findall(r"(\S+) => (/.*) \(0x", run("ldd", library))
    return {name: Path(path) for name, path in found}


def symbols(library: Path, which: str) -> dict[str, str]:
    """The version of each dynamic symbol, by name; empty if it has none."""
    listing = run("nm", "--dynamic", "--format=just-symbols", which, library)
    return dict(re.findall(r"^([^@\n]+)@*(.*)$", listing, re.MULTILINE))


def replace_unused(llvm: Path, unused: dict[str, Path], scratch: Path) -> None:
    """Makes `llvm` take its symbols of those libraries from one in which each is a trap."""
    wanted = symbols(llvm, "--undefined-only")
    by_version = defaultdict(list)
    for path in unused.values():
        for symbol in sorted(wanted.keys() & symbols(path, "--defined-only").keys()):
            by_version[wanted[symbol]].append(symbol)
    # In one run, since each adds a copy of the string table to the file.
    replacements = [word for name in unused for word in ("--replace-needed", name, STAND_IN)]
    run("patchelf", *replacements, llvm)
    source, script = scratch / "unused.c", scratch / "unused.map"
    with source.open("w") as code, script.open("w") as versions:
        versions.write("OPFX {};\n")
        for version, names in by_version.items():
            code.writelines(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in names)
            if version:
                versions.write(f"{version} {{ {'; '.join(names)}; }};\n")
    options = f"-Wl,-soname,{STAND_IN},--version-script={script}"
    run("cc", "-shared", "-fPIC", "-nostdlib", options, source, "-o", llvm.parent / STAND_IN)


def debian_licences(library: Path) -> list[Path]:
    if not library.is_relative_to("/usr") or not shutil.which("dpkg-query"):
        return []
    owners = run("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}", check=False)
    notice = Path("/usr/share/doc", owners.partition(":")[0], "copyright")
    if not owners or not notice.is_file():
        return []
    # Debian keeps the text of a common licence in one place, and refers to it.
    text = notice.read_text("utf-8")
    shared = re.findall(r"/usr/share/common-licenses/[\w.+-]*\w", text)
    # LLVM's notice names the licence of Berkeley's regular expressions, and has no text for it.
    if "License: BSD-3" in text and "Redistributions of source code" not in text:
        shared.append("/usr/share/common-licenses/BSD")
    return [notice, *map(Path, sorted(set(shared)))]


def conda_licences(library: Path) -> list[Path]:
    for record in library.parent.parent.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        if f"lib/{library.name}" in package["files"]:
            folder = Path(package["extracted_package_dir"], "info/licenses")
            return [path for path in folder.rglob("*") if path.is_file()]
    return []


def licences(name: str, library: Path) -> list[Path]:
    given = Path("licenses", name)
    texts = list(given.glob("*")) or conda_licences(library) or debian_licences(library)
    if not texts:
        sys.exit(f"no package has the licence of {library}; put its text in {given}/")
    return texts


def bundle(wheel: Path, folder: Path, scratch: Path) -> None:
    loaded = dependencies(unpack(wheel, scratch / "plain") / "opfx/lib/libopfx.so")
    unused = {name: path for name, path in loaded.items() if name.startswith(UNUSED)}
    excluded = [f"--exclude={name}" for name in unused]
    run("auditwheel", "repair", *excluded, "--wheel-dir", scratch, wheel)
    [repaired] = scratch.glob("*.whl")
    root = unpack(repaired, scratch / "repaired")
    [metadata] = root.glob("*.dist-info")

    # auditwheel puts a hash into the name of each copy.
    originals = {path.resolve().name: path.resolve() for path in loaded.values()}
    for copy in sorted(root.glob("opfx.libs/*")):
        original = originals[re.sub(r"-[0-9a-f]{8}(?=\.)", "", copy.name)]
        name = original.name.partition(".so")[0]
        target = metadata / "licenses" / name
        target.mkdir(parents=True)
        for text in licences(name, original):
            shutil.copyfile(text, target / text.name)
        if unused.keys() & set(run("patchelf", "--print-needed", copy).split()):
            replace_unused(copy, unused, scratch)
    print(run("wheel", "pack", "--dest-dir", folder, root), end="", file=sys.stderr)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        bundle(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
