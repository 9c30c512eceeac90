"""What the tests of the installed tree share."""

import csv
import json
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OPSTAMP_CLI", ROOT / "build/bin/opstamp")).parents[1]
COLLATZ_STEPS_FROM_27 = 111


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}


def assert_profiled_collatz(folder, cores):
    assert json.loads((folder / "findings.json").read_text())["findings"] == []
    lines = (folder / "profile_log_device.csv").read_text().splitlines()
    rows = list(csv.DictReader(lines[1:], skipinitialspace=True))
    assert [int(row["data"]) for row in rows if row["zone name"] == "steps"] == [
        COLLATZ_STEPS_FROM_27
    ] * cores
    assert sum(row["zone name"] == "step" for row in rows) == 2 * COLLATZ_STEPS_FROM_27 * cores


def write_project(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.21)\nproject(user CXX)\n{text}")
