"""csmith's programs print the same after opfx. `python -m differential.csmith` runs more."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))
from differential import csmith
from differential.passes import Tally


def test_checksums_are_equal():
    total = Tally()
    for tally in csmith.check_until(20, 1, csmith.check, jobs=2):
        total.add(tally)
    assert not total.faults
    assert total.totals["compared"] == 20
    assert total.counters["opfx-forward", "forwarded"] and total.counters["opfx-dse", "removed"]


def test_a_wrong_declaration_is_caught_and_its_files_are_kept(tmp_path):
    wrong = "llvm.load : pure, override"
    tallies = (csmith.check(seed, keep=tmp_path, declarations=wrong) for seed in range(1, 9))
    [fault] = next(tally.faults for tally in tallies if tally.faults)
    assert "became" in fault.what
    assert "llvm.func @main" in (tmp_path / f"{fault.seed}.mlir").read_text()
