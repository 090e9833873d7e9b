"""The order of the folders of capi/, and what the passes may not know."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CAPI = ROOT / "capi"
TABLE = re.findall(r"^\| `capi/([\w/]+)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)
SOURCES = sorted(path for path in CAPI.rglob("*") if path.suffix in (".c", ".h", ".cpp", ".hpp"))


def rank(path):
    """The place in the table of the innermost folder that holds the file."""
    folders = [folder for folder in TABLE if path.startswith(folder + "/")]
    return TABLE.index(max(folders, key=len))


def test_the_table_has_every_folder():
    assert {path.name for path in CAPI.iterdir()} == {folder.split("/")[0] for folder in TABLE}


def test_a_folder_includes_only_those_above_it():
    upward = [
        f"{path.relative_to(CAPI)} includes {header}"
        for path in SOURCES
        for header in re.findall(r'^#include "(.*)"', path.read_text(), re.M)
        if (CAPI / header).exists() and rank(header) > rank(str(path.relative_to(CAPI)))
    ]
    assert upward == []


def test_only_the_bridge_is_in_cpp():
    assert {path.parent.name for path in SOURCES if path.suffix.endswith("pp")} == {"bridge"}


@pytest.mark.parametrize("folder", ["analysis", "passes", "report"])
def test_no_op_is_known_by_name(folder):
    dialects = "|".join(["builtin", *(path.stem for path in ROOT.glob("dialects/**/*.opfx"))])
    found = [
        f"{path.name}: {name}"
        for path in SOURCES
        if path.is_relative_to(CAPI / folder)
        for string in re.findall(r'"(?:[^"\\\n]|\\.)*"', re.sub("#include.*", "", path.read_text()))
        for name in re.findall(rf"\b(?:{dialects})\.\w+", string)
        # Advice may name this attribute, which any function may have.
        if name != "llvm.noalias"
    ]
    assert found == []
