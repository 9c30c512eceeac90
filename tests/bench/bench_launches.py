"""Many launches with every output, and long logs

OPSTAMP_BENCH_RELEASE may name the released opstamp, to compare with it.
"""

import os

from harness import OPSTAMP, figure, interleaved, output_of, remove, timed
from tt_files import CORES, write_device_log
from workloads import ALL_RISCS, write_workload


def decode_capture(scratch):
    out, result = scratch / "out", scratch / "result"
    workload = write_workload(scratch, "loop", 6, ALL_RISCS, 2048, launches=100_000)
    output_of(OPSTAMP, "run", workload, "-o", out, "--only", "ops")
    programs = [OPSTAMP, *filter(None, [os.environ.get("OPSTAMP_BENCH_RELEASE")])]
    ours, *released = interleaved(
        *((program, "decode", out, "-o", result) for program in programs),
        rounds=3,
        before_each=lambda: remove(result),
    )
    figure(
        "decode of 100,000 launches",
        f"{ours.peak_mib:.0f} MiB, {ours.wall_s:.2f} s, {ours.cpu_s:.2f} s of CPU",
        "",
        "150 MiB",
        ours.peak_mib <= 150,
    )
    for theirs in released:
        figure(
            "  beside the release",
            f"{theirs.wall_s / ours.wall_s:.2f} times as fast",
            f"{theirs.peak_mib:.0f} MiB, {theirs.wall_s:.2f} s, {theirs.cpu_s:.2f} s of CPU",
            "2 times",
            theirs.wall_s >= 2 * ours.wall_s,
        )


def decode_log(scratch):
    log, result = scratch / "log.csv", scratch / "result"
    write_device_log(log, 40_000 * 22, by_core=True, cores=CORES[:1])
    ours, lines = interleaved(
        (OPSTAMP, "decode", log, "-o", result),
        ("wc", "-l", log),
        rounds=7,
        before_each=lambda: remove(result),
    )
    ratio = ours.cpu_s / lines.cpu_s
    figure(
        f"decode of a log with 40,000 launches ({log.stat().st_size / 1e6:.0f} MB)",
        f"{ratio:.0f} times, {ours.cpu_s:.2f} s of CPU; {ours.wall_s / lines.wall_s:.0f} times in wall time",
        f"{lines.cpu_s:.3f} s for wc -l",
        "at most 50 times",
        ratio <= 50,
    )
    figure("  memory", f"{ours.peak_mib:.0f} MiB", "", "100 MiB", ours.peak_mib <= 100)


def long_logs(scratch):
    """One launch on one core, so that only the markers grow."""
    log = scratch / "log.csv"
    peaks = {}
    for markers in (3_000_000, 12_000_000):
        write_device_log(log, markers, by_core=True, zones=markers // 2, cores=CORES[:1], patterns=1)
        for command in (("zones", log), ("diff", log, log)):
            peaks.setdefault(command[0], []).append(timed(OPSTAMP, *command).peak_mib)
    for command, (small, large) in peaks.items():
        figure(
            f"{command} on a log of 12 million markers",
            f"{large:.0f} MiB",
            f"{small:.0f} MiB at 3 million",
            "flat, to within a tenth",
            large <= 1.1 * small,
        )


def run(scratch):
    decode_capture(scratch)
    decode_log(scratch)
    long_logs(scratch)
