"""The manual's ten questions. Each answer is worked out again here, from the CSV outputs or the workload."""

import csv
import json
import re
import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from manual import check_page
from profile_csv import of_type, read_log, read_ops

MANUAL = (Path(__file__).resolve().parents[2] / "docs/python.md").read_text()
QUERIES = dict(re.findall(r"^### (\d+)\. .*\?\n\n```sql\n([^`]+)```", MANUAL, re.MULTILINE))
STEPS_OF_OP = {1: 20, 2: 50, 3: 50, 5: 80}


@pytest.fixture
def answer(profile):
    return lambda number: profile.sql(QUERIES[str(number)]).fetchall()


@pytest.fixture(scope="module")
def launches(out):
    return {int(op["GLOBAL CALL COUNT"]): op for op in of_type(read_ops(out), "tt_dnn_device")}


@pytest.fixture(scope="module")
def passes(out):
    """For each zone's name, its (op id, core, begin, end). No zone here is inside itself."""
    begins, found = {}, defaultdict(list)
    for row in read_log(out):
        core, cycle = (int(row["core_x"]), int(row["core_y"])), int(row["time[cycles since reset]"])
        key = (core, row["RISC processor type"], row["zone name"])
        if row["type"] == "ZONE_START":
            begins[key] = cycle
        elif row["type"] == "ZONE_END":
            found[row["zone name"]].append((int(row["run host ID"]), core, begins.pop(key), cycle))
    return found


def test_there_are_ten():
    assert list(QUERIES) == [str(number) for number in range(1, 11)]


def test_p99_on_each_core(answer, passes):
    lengths = defaultdict(list)
    for op_id, core, begin, end in passes["step"]:
        if STEPS_OF_OP[op_id] == 50:
            lengths[core].append(end - begin)
    assert [len(own) for own in lengths.values()] == [100] * 4
    p99 = {core: statistics.quantiles(own, n=100, method="inclusive")[98] for core, own in lengths.items()}
    assert answer(1) == [(*core, pytest.approx(p99[core])) for core in sorted(p99)]


def test_ops_by_time(answer, launches):
    def total(op_ids):
        return pytest.approx(sum(int(launches[op_id]["DEVICE KERNEL DURATION [ns]"]) for op_id in op_ids))

    assert answer(2) == [("steps", 4, total(STEPS_OF_OP)), ("Relu", 1, total([4]))]


def test_longest_gaps(answer, launches):
    gaps = [(op_id, op["OP CODE"], int(op["OP TO OP LATENCY [ns]"])) for op_id, op in launches.items()]
    assert answer(3) == sorted(gaps, key=lambda gap: -gap[2])[:3]


def test_last_core(answer, passes):
    kernels = [one for name, own in passes.items() if name.endswith("-KERNEL") for one in own]
    last_of_relu = max((end, core) for op_id, core, _, end in kernels if op_id == 4)[1]
    assert answer(4) == [(1, 1, 1), (2, 1, 1), (3, 1, 1), (4, *last_of_relu), (5, 1, 1)]


def test_slowest_pass(answer, passes):
    assert answer(5) == [(3, max(end - begin for _, _, begin, end in passes["step"]), "index", 37)]


def test_growth_with_the_argument(answer, launches):
    times = [int(launches[op_id]["DEVICE KERNEL DURATION [ns]"]) for op_id in STEPS_OF_OP]
    slope = statistics.linear_regression(list(STEPS_OF_OP.values()), times).slope
    assert answer(6) == [("steps", pytest.approx(slope))]


def test_the_profilers_share(answer, out):
    with open(out / "zone_summary.csv", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["ZONE"] == "step"]
    whole, corrected = (sum(int(row[f"TOTAL {kind}[cycles]"]) for row in rows) for kind in ("", "CORRECTED "))
    assert corrected < whole
    assert dict(answer(7))["step"] == pytest.approx(1 - corrected / whole)


def test_costliest_lines(answer, cli, out):
    rows = json.loads(cli("hotspots", out, "--by", "line", "--json").stdout)["rows"]
    lines = [
        (row["function"], row["path"], row["line"], row["cycles"] - row["causes"].get("sleep", 0))
        for row in rows
    ]
    assert answer(8) == sorted(lines, key=lambda line: -line[3])[:3]


def test_who_waits_for_whom(answer):
    """relu's reader and TRISC_0 share a buffer, its writer waits for TRISC_2, and the TRISCs keep in step."""
    pairs = {(waiter, waker) for waiter, waker, _, _ in answer(9)}
    outer = {pair for pair in pairs if not all(name.startswith("TRISC") for name in pair)}
    assert outer == {("TRISC_0", "NCRISC"), ("NCRISC", "TRISC_0"), ("BRISC", "TRISC_2")}
    assert ("TRISC_1", "TRISC_0") in pairs


def test_bytes_by_bank(answer):
    """relu reads 16 tiles of 4 KiB and writes 16, which lie on the banks by turns."""
    banks = len(answer(10))
    tiles = Counter(tile % banks for tile in range(16))
    assert banks > 1
    assert [row[:2] for row in answer(10)] == [(bank, 2 * 4096 * tiles[bank]) for bank in range(banks)]


def test_the_manuals_first_query_prints_what_it_shows(cli, tmp_path):
    cli("run", "-o", tmp_path / "out")
    check_page("docs/python.md", tmp_path, Path(sys.executable).parent)
