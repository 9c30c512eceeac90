"""Each op's corrected time and its bound, beside the time that the op takes under --no-profile."""

import os
from dataclasses import dataclass
from pathlib import Path

from places import ROOT
from profile_csv import read_ops

KERNEL = "DEVICE KERNEL DURATION"


@dataclass
class Correction:
    op: str
    true_ns: int
    raw_ns: int
    corrected_ns: int
    bound_ns: int


def slow_kernels():
    """The public workloads, if OPSTAMP_TEST_DATA names the test files."""
    data = os.environ.get("OPSTAMP_TEST_DATA")
    return sorted(Path(data).parent.glob("cases/slow-kernels/*.toml")) if data else []


def examples():
    return [*sorted(ROOT.glob("examples/demo/*.toml")), *sorted(ROOT.glob("examples/pipeline/*.toml"))]


def corrections(opstamp, workload, out, *flags):
    def launches(*flags):
        opstamp("run", workload, "--only", "ops", "-o", out, *flags)
        return [op for op in read_ops(out) if op["OP TYPE"] == "tt_dnn_device"]

    columns = [f"{KERNEL}{kind} [ns]" for kind in ("", " CORRECTED", " CORRECTED ERROR")]
    return [
        Correction(op["OP CODE"], int(bare[columns[0]]), *(int(op[column]) for column in columns))
        for bare, op in zip(launches("--no-profile"), launches(*flags), strict=True)
    ]
