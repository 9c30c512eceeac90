"""Reads an output folder's CSV files, with none of opstamp's own readers."""

import csv


def read_ops(folder):
    with open(folder / "ops_perf_results.csv", newline="") as file:
        return list(csv.DictReader(file))


def read_log(folder):
    with open(folder / "profile_log_device.csv", newline="") as file:
        next(file)
        return list(csv.DictReader(file, skipinitialspace=True))


def of_type(ops, kind):
    return [op for op in ops if op["OP TYPE"] == kind]
