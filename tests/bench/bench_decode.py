"""A capture to the store's zones, and to its log"""

from harness import BIN, OPSTAMP, figure, interleaved, output_of, remove
from workloads import ALL_RISCS, write_workload


def read_zones(scratch, workload):
    """Bytes, zones, and the seconds of memcpy, of one thread, of two, and of one without AVX2."""
    output_of(OPSTAMP, "run", workload, "-o", scratch / "out", "--only", "ops", "--max-cycles", 10**10)
    return map(float, output_of(BIN / "zones_bench", scratch / "out/capture.opstamp").split())


def run(scratch):
    for shape, target in (("loop", 20), ("random", 8)):
        for buffer_bytes in (2048, 65536):
            workload = write_workload(scratch, shape, 2_000_000, buffer_bytes=buffer_bytes)
            size, zones, copy, one, _, plain = read_zones(scratch, workload)
            figure(
                f"capture to zones on one thread, {shape}, {buffer_bytes // 1024} KiB buffer",
                f"{100 * copy / one:.1f}% of memcpy, {zones / one / 1e6:.0f} million zones/s",
                f"memcpy at {size / copy / 1e9:.1f} GB/s; {100 * copy / plain:.1f}% without AVX2",
                f"{target}%",
                100 * copy / one >= target,
            )

    workload = write_workload(scratch, "loop", 100_000, ALL_RISCS, 2048, grid=(2, 2))
    _, zones, _, one, two, _ = read_zones(scratch, workload)
    figure(
        "capture to zones on two threads, 20 tracks a device",
        f"{one / two:.2f} times as fast, {zones / two / 1e6:.0f} million zones/s",
        f"{zones / one / 1e6:.0f} million on one",
        "1.6 times",
        one / two >= 1.6,
    )

    out = scratch / "out"
    workload = write_workload(scratch, "loop", 2_500_000, riscs=ALL_RISCS[:4])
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
