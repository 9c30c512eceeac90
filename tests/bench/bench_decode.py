"""Pages to zones, and a capture to its log"""

from harness import BIN, OPSTAMP, figure, interleaved, output_of, remove
from workloads import write_workload


def run(scratch):
    out = scratch / "out"
    for shape, target in (("loop", 15), ("random", 10)):
        for buffer_bytes in (65536, 2048):
            workload = write_workload(scratch, shape, 2_000_000, buffer_bytes=buffer_bytes)
            output_of(OPSTAMP, "run", workload, "-o", out, "--only", "ops", "--max-cycles", 10**10)
            size, zones, ours, copy = map(
                float, output_of(BIN / "pages_bench", out / "capture.opstamp").split()
            )
            figure(
                f"pages to zones, {shape}, {buffer_bytes // 1024} KiB buffer",
                f"{100 * copy / ours:.1f}% of memcpy, {zones / ours / 1e6:.0f} million zones/s",
                f"memcpy at {size / copy / 1e9:.1f} GB/s",
                f"{target}%",
                100 * copy / ours >= target,
            )

    workload = write_workload(scratch, "loop", 2_500_000, riscs=("brisc", "ncrisc", "trisc0", "trisc1"))
    output_of(OPSTAMP, "run", workload, "-o", out, "--max-cycles", 10**10)
    log, again, copy = out / "profile_log_device.csv", scratch / "again", scratch / "copy.csv"
    ours, cp = interleaved(
        (OPSTAMP, "decode", out, "-o", again),
        ("cp", "--reflink=never", log, copy),
        rounds=7,
        before_each=lambda: remove(again, copy),
    )
    figure(
        f"decode of 10 million markers, with every output ({log.stat().st_size / 1e6:.0f} MB of log)",
        f"{ours.wall_s / cp.wall_s:.2f} times cp, {ours.wall_s:.2f} s, {ours.cpu_s:.2f} s of CPU",
        f"cp in {cp.wall_s:.2f} s",
        "2 times",
        ours.wall_s <= 2 * cp.wall_s,
    )
