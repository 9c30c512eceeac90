"""Tenstorrent's tools, running: tt-perf-report on the same files, and tt-metal's script on our log."""

import csv
import json
import math
import re
import sys

import pytest
from wheels import TTNN, files_of

TT_METAL_TIMES = """
import json, sys, types
sys.modules["tracy"] = package = types.ModuleType("tracy")  # its __init__ needs the rest of ttnn
package.__path__ = [sys.argv[1]]
from tracy import device_post_proc_config, process_device_log
setup = device_post_proc_config.default_setup()
setup.deviceInputLog = sys.argv[2]
setup.timerAnalysis = {"kernel": setup.timerAnalysis["device_kernel_duration"]}
device = process_device_log.import_log_run_stats(setup)["devices"][0]
ops = device["cores"]["DEVICE"]["riscs"]["TENSIX"]["ops"]
print(json.dumps([int(op["analysis"]["kernel"]["series"][0]["duration_cycles"]) for op in ops]))
"""


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def agree(ours, theirs, tolerance=0):
    try:
        return math.isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=tolerance)
    except ValueError:
        # No conv in these files asks for a split reader.
        return ours == ("" if theirs == "nan" else theirs.replace(" SR]", "]"))


@pytest.mark.parametrize(
    ("stem", "flags"),
    [
        ("bh20_oft_integral_image_trace", ["--arch", "bh20"]),
        ("bh_64_clip_encoder_1", []),
        ("bh_p100_dlv3", ["--arch", "p100"]),
        ("segformer_2025_02", []),
        ("bh_8xp150_deepseek_v3_d_p", []),
        ("bh_8xp150_deepseek_v3_d_p", ["--no-merge-devices"]),
    ],
)
def test_every_figure_is_tt_perf_reports(opstamp, run, shared_data, tmp_path, stem, flags):
    words = [shared_data / f"ops-reports/{stem}.csv", "--ignore-signposts", *flags, "--csv"]
    tool = files_of("tt-perf-report==1.4.1", "tt_perf_report")
    start = "from tt_perf_report.perf_report import main; main()"
    run(
        sys.executable,
        "-c",
        start,
        *words,
        tmp_path / "theirs.csv",
        PYTHONPATH=str(tool),
        MPLCONFIGDIR=str(tmp_path),
    )
    opstamp("report", *words, tmp_path / "ours.csv")
    differences = []
    source = rows_of(words[0])
    for ours, theirs in zip(rows_of(tmp_path / "ours.csv"), rows_of(tmp_path / "theirs.csv"), strict=True):
        # It gives host ops a count of cores, and misses the block sizes of a MinimalMatmulOp.
        unlike = {"Advice"} | ({"Available Cores"} if ours["Cores"] == "" else set())
        if (stem, ours["ID"]) == ("segformer_2025_02", "782"):  # The first device op, after host ops.
            assert (ours["Op-to-Op Gap"], theirs.pop("Op-to-Op Gap")) == ("", "0.0")
        if " p=x " in theirs["OP Code"]:  # It cannot read an older file's padding.
            padding = re.search(r"pad_hw=\((\d+);(\d+)\)", source[int(ours["ID"]) - 2]["ATTRIBUTES"])
            theirs["OP Code"] = theirs["OP Code"].replace(" p=x ", f" p=({padding[1]},{padding[2]}) ")
        if ours["OP Code"].startswith("MinimalMatmul"):
            unlike |= {"Inner Dim Block Size", "Output Subblock H", "Output Subblock W"}
        differences += [
            (ours["ID"], key, ours[key], cell)
            for key, cell in theirs.items()
            if key not in unlike and not agree(ours[key], cell)
        ]
    stacks = {(row["Op Code"], row.get("Device")): row for row in rows_of(tmp_path / "ours_stacked.csv")}
    for theirs in rows_of(tmp_path / "theirs_stacked.csv"):
        ours = stacks.pop((theirs["Op Code"], theirs.get("Device")))
        # Their weighted mean is pooled over the devices.
        keys = [key for key in theirs if not ("Device" in theirs and key.startswith("Weighted"))]
        differences += [
            (ours["Op Code"], key, ours[key], theirs[key])
            for key in keys
            if not agree(ours[key], theirs[key], 0.011)
        ]
    assert differences == []
    assert stacks == {}


def test_tt_metals_script_reads_our_log_with_the_dispatchers_zones(opstamp, run, tmp_path):
    workload = tmp_path / "work.toml"
    workload.write_text(
        "device.grid = [2, 1]\nprofiler.dispatcher = true\ntensor.a.shape = [64, 32]\n"
        "[[step]]\nop = 'relu'\ninputs = ['a']\noutput = 'b'\nrepeat = 3\n"
    )
    opstamp("run", workload, "-o", tmp_path / "out")
    log = tmp_path / "out/profile_log_device.csv"
    assert "DISPATCH" in log.read_text()
    tracy = files_of(TTNN, "tracy") / "tracy"
    printed = run(sys.executable, "-c", TT_METAL_TIMES, tracy, log, TT_METAL_HOME=str(tmp_path))
    ours = [int(row["DEVICE KERNEL DURATION [ns]"]) for row in rows_of(tmp_path / "out/ops_perf_results.csv")]
    assert len(ours) == 3
    assert json.loads(printed.splitlines()[-1]) == ours
