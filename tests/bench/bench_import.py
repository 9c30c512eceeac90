"""tt-metal's device log decoded with every output, and with `--only ops`."""

import sys

from harness import OPSTAMP, figure, interleaved
from tt_files import write_device_log

ROWS = 1_000_000
READ_CSV = "import pandas, sys; pandas.read_csv(sys.argv[1], skiprows=1)"


def measure(scratch, order, by_core):
    short, long = scratch / "short.csv", scratch / "long.csv"
    write_device_log(short, ROWS, by_core)
    write_device_log(long, 10 * ROWS, by_core)

    def decode(log):
        return [OPSTAMP, "decode", log, "--only", "ops", "-o", scratch / "out"]

    ours, lines = interleaved(decode(short), ["wc", "-l", short], rounds=11)
    ratio = ours.cpu_s / lines.cpu_s
    figure(
        f"1 million rows ({short.stat().st_size / 1e6:.0f} MB), {order}, --only ops",
        f"{ours.cpu_s:.3f} s of CPU, {ratio:.1f} times",
        f"{lines.cpu_s:.3f} s for wc -l",
        "at most 10 times",
        ratio <= 10,
    )
    figure("  memory", f"{ours.peak_mib:.0f} MiB", "", "under 100 MiB", ours.peak_mib < 100)
    every_output = [OPSTAMP, "decode", short, "-o", scratch / "all"]
    ours, pandas, grown, plain = interleaved(
        decode(short), [sys.executable, "-c", READ_CSV, short], decode(long), every_output, rounds=3
    )
    figure(
        "  a plain decode, with every output",
        f"{plain.cpu_s:.2f} s of CPU, {plain.wall_s:.2f} s in all, {plain.peak_mib:.0f} MiB",
    )
    figure(
        "  beside pandas.read_csv",
        f"{pandas.cpu_s / ours.cpu_s:.1f} times faster",
        f"{pandas.cpu_s:.2f} s and {pandas.peak_mib:.0f} MiB",
    )
    growth = grown.cpu_s / ours.cpu_s
    figure(
        "  10 million rows",
        f"{grown.cpu_s:.2f} s, {growth:.1f} times, in {grown.peak_mib:.0f} MiB",
        f"{ours.cpu_s:.3f} s for 1 million",
        "at most 12 times",
        growth <= 12,
    )


def run(scratch):
    measure(scratch, "core after core", by_core=True)
    measure(scratch, "launch after launch", by_core=False)
