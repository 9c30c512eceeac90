"""Time and memory at ten times the markers, and at ten times the launches

It takes 20 GB of disk. OPSTAMP_BENCH_MARKERS sets the larger count.
"""

import os

from harness import OPSTAMP, figure, interleaved, remove, timed
from workloads import ALL_RISCS, write_workload


def measure(scratch, workload, rounds):
    """The Usage of each command, and the size of report.html. `run` is timed once."""
    out, result = scratch / "out", scratch / "result"
    usages = {"run": timed(OPSTAMP, "run", workload, "-o", out, "--max-cycles", 10**11)}
    page_bytes = (out / "report.html").stat().st_size
    remove(out / "profile_log_device.csv", out / "graph.json")
    commands = {
        "decode": ("decode", out, "-o", result),
        "zones": ("zones", out),
        "export chrome": ("export", out, "--format", "chrome", "-o", result),
        "export perfetto": ("export", out, "--format", "perfetto", "-o", result),
    }
    medians = interleaved(
        *((OPSTAMP, *command) for command in commands.values()),
        rounds=rounds,
        before_each=lambda: remove(result),
    )
    remove(out, result)
    return {**usages, **dict(zip(commands, medians, strict=True))}, page_bytes


def compare(scratch, noun, count, workload_of):
    small, _ = measure(scratch, workload_of(count // 10), rounds=3)
    large, page_bytes = measure(scratch, workload_of(count), rounds=1)
    for command, usage in large.items():
        ratio = usage.cpu_s / small[command].cpu_s
        figure(
            f"{command}, {count:,} {noun}",
            f"{ratio:.1f} times the CPU time: {usage.cpu_s:.1f} s and {usage.peak_mib:.0f} MiB",
            f"{small[command].cpu_s:.2f} s and {small[command].peak_mib:.0f} MiB at a tenth",
            "12 times",
            ratio <= 12,
        )
    figure(f"report.html, {count:,} {noun}", f"{page_bytes / 1e6:.1f} MB", "", "25 MB", page_bytes < 25e6)


def run(scratch):
    markers = int(os.environ.get("OPSTAMP_BENCH_MARKERS", 100_000_000))
    compare(scratch, "markers", markers, lambda n: write_workload(scratch, "loop", n // 5, ALL_RISCS))
    compare(scratch, "launches", 100_000, lambda n: write_workload(scratch, "loop", 6, ALL_RISCS, 2048, n))
