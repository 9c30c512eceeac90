"""The stamp unit's RTL: its proof, the bugs that must fail that, and the numbers that it shares with C."""

import re
import shutil

import pytest
from yosys_tools import UNIT, area_of_stream, sby

ROOT = UNIT.parent
# Each is a file, some text in it, and a bug for that.
BUGS = {
    "loss is not reported": ("writer", "status_is_stale_q <= 1'b1;", "status_is_stale_q <= 1'b0;"),
    "a marker is repeated": ("intake", "tag_o          <= second_q;", "tag_o          <= tag_o;"),
    "the ring wraps late": (
        "writer",
        "wraps = index_q + 18'd1 == ring_words_i",
        "wraps = index_q == ring_words_i",
    ),
}


def unit_with(tmp_path, bug=None):
    shutil.copytree(UNIT, tmp_path / "unit")
    if bug:
        part, right, wrong = BUGS[bug]
        source = tmp_path / f"unit/opstamp_stamp_{part}.sv"
        assert source.read_text().count(right) == 1
        source.write_text(source.read_text().replace(right, wrong))
    return tmp_path / "unit"


def test_the_proof_holds(tmp_path):
    assert "successful proof by k-induction" in sby(unit_with(tmp_path), "prove")


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_fails_it(tmp_path, bug):
    assert "Temporal induction failed!" in sby(unit_with(tmp_path, bug), "prove")


def test_a_property_itself_fails_on_a_trace_from_reset(tmp_path):
    assert "failed assertion proof.order_holds" in sby(unit_with(tmp_path, "a marker is repeated"), "search")


def test_it_synthesizes_with_no_latch(tmp_path):
    cells = area_of_stream(tmp_path)
    assert sum(cells.values()) > 1000 and not [name for name in cells if "LATCH" in name]


def test_the_package_has_the_headers_numbers():
    header = (ROOT / "firmware/profiler/opstamp/unit_format.h").read_text()
    ours = {
        name.replace("_", ""): int(number, 0)
        for name, number in re.findall(r"#define OPSTAMP_UNIT_(\w+) (\w+?)U?\b", header)
        if number[0].isdigit()
    }
    package = (UNIT / "opstamp_stamp_pkg.sv").read_text()
    theirs = {
        name.removeprefix("Reg").upper(): int(number, 16 if base == "h" else 10)
        * (4 if name.startswith("At") else 1)
        for name, base, number in re.findall(r"localparam .* (\w+) = (?:\d+'([hd]))?(\w+);", package)
    }
    assert len(ours.keys() & theirs.keys()) >= 25
    assert {name: ours[name] for name in theirs if name in ours} == {
        name: theirs[name] for name in theirs if name in ours
    }
