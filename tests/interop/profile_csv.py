"""Reads an output folder's CSV files, with none of opstamp's own readers."""

import csv
import re


def read_ops(folder):
    with open(folder / "ops_perf_results.csv", newline="") as file:
        return list(csv.DictReader(file))


def read_log(folder):
    with open(folder / "profile_log_device.csv", newline="") as file:
        next(file)
        return list(csv.DictReader(file, skipinitialspace=True))


def name_in_log(row):
    """A NoC event has its name in its meta data, as in tt-metal's logs."""
    event = re.search(r'"type":"(\w+)"', row["meta data"] or "")
    return event[1] if event else row["zone name"]


def of_type(ops, kind):
    return [op for op in ops if op["OP TYPE"] == kind]
