"""`report` on an ops CSV of 50,000 ops, beside tt-perf-report with the same flags."""

import statistics

from harness import OPSTAMP, VENV, figure, timed
from tt_files import write_ops_csv

OPS = 50_000


def run(scratch):
    sheet = scratch / "ops.csv"
    write_ops_csv(sheet, OPS)
    for what, flags in [("printed", []), ("with --csv", ["--csv", scratch / "report.csv"])]:
        # One run of theirs is long enough to even out noise, so it stands in the middle of six of ours.
        runs = [timed(OPSTAMP, "report", sheet, *flags) for _ in range(3)]
        theirs = timed(VENV / "tt-perf-report", sheet, *flags)
        runs += [timed(OPSTAMP, "report", sheet, *flags) for _ in range(3)]
        cpu_s = statistics.median(run.cpu_s for run in runs)
        figure(
            f"{OPS:,} ops ({sheet.stat().st_size / 1e6:.0f} MB), {what}",
            f"{cpu_s:.3f} s of CPU and {runs[0].peak_mib:.0f} MiB, {theirs.cpu_s / cpu_s:.0f} times faster",
            f"{theirs.cpu_s:.1f} s and {theirs.peak_mib:.0f} MiB",
            "at least 30 times",
            theirs.cpu_s >= 30 * cpu_s,
        )
