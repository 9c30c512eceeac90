"""The speed of the model, from whole runs of the CLI."""

import csv
import os

from harness import OPSTAMP, figure, interleaved, output_of

KERNEL = """#include <opstamp/kernel.hpp>

volatile uint32_t in_l1;

void kernel_main() {
  volatile uint32_t local[16];
  for (uint32_t i = 0; i < 16; ++i) local[i] = i;
  uint32_t before, after, sum = 1;
  asm volatile("rdinstret %0" : "=r"(before));
  for (uint32_t i = 0, passes = opstamp::arg(0); i < passes; ++i) {
    sum = sum * local[i % 16] + i;
    local[(i + 5) % 16] = sum;
    in_l1 = sum;
  }
  asm volatile("rdinstret %0" : "=r"(after));
  OPSTAMP_DATA("instructions", after - before);
}
"""
RISCS = ["brisc", "ncrisc", "trisc0", "trisc1", "trisc2"]
PASSES = 100_000


def loop(scratch, name, *flags, side=1, busy_side=1, passes=PASSES):
    """A command that runs the kernel on every RISC of a square of tiles. It ends with the output folder."""
    workload = scratch / f"{name}.toml"
    workload.write_text(
        f"[device]\ngrid = [{side}, {side}]\n[[step]]\nop = 'loop'\nargs = [{passes}]\n"
        f"cores = [[0, 0, {busy_side - 1}, {busy_side - 1}]]\n"
        + "".join(f"{risc} = 'loop.cpp'\n" for risc in RISCS)
    )
    return [OPSTAMP, "run", workload, *flags, "-o", scratch / name]


def log_of(command):
    return (command[-1] / "profile_log_device.csv").read_text().splitlines()[1:]


def instructions_of(command):
    rows = csv.DictReader(log_of(command), skipinitialspace=True)
    return sum(int(row["data"]) for row in rows if row["zone name"] == "instructions")


def one_thread(scratch):
    commands = [loop(scratch, core, "--core", core, "--threads", 1) for core in ("opstamp", "picorv32")]
    ours, theirs = (
        instructions_of(command) / usage.cpu_s / 1e6
        for command, usage in zip(commands, interleaved(*commands, rounds=3), strict=True)
    )
    figure(
        "five RISCs in a loop",
        f"{ours:.1f} million instructions/s, {ours / theirs:.1f} times",
        f"{theirs:.2f} million with --core picorv32",
        "at least 5 times",
        ours >= 5 * theirs,
    )


def two_threads(scratch):
    if len(os.sched_getaffinity(0)) < 2:
        figure("a 4x4 grid on 2 threads", "not measured, for want of a second processor")
        return
    commands = [
        loop(scratch, f"threads{n}", "--threads", n, side=4, busy_side=4, passes=PASSES // 5) for n in (1, 2)
    ]
    one, two = interleaved(*commands)
    if log_of(commands[0]) != log_of(commands[1]):
        raise RuntimeError("the device logs of 1 and 2 threads differ")
    figure(
        "a 4x4 grid on 2 threads",
        f"{two.wall_s:.2f} s, {one.wall_s / two.wall_s:.2f} times as fast, with the same cycles",
        f"{one.wall_s:.2f} s with --threads 1",
        "at least 1.6 times",
        one.wall_s >= 1.6 * two.wall_s,
    )


def idle_tiles(scratch):
    small, large, small_empty, large_empty = interleaved(
        *(
            loop(scratch, f"idle{side}-{passes}", side=side, passes=passes)
            for passes in (PASSES, 0)
            for side in (1, 8)
        )
    )
    figure(
        "an 8x8 grid with one busy tile",
        f"{large.wall_s:.2f} s, {large.wall_s / small.wall_s:.2f} times as long",
        f"{small.wall_s:.2f} s for 1x1",
        "at most 2 times",
        large.wall_s <= 2 * small.wall_s,
    )
    figure(
        "the same with an empty loop",
        f"{large_empty.wall_s:.2f} s and {large_empty.peak_mib:.0f} MiB",
        f"{small_empty.wall_s:.2f} s and {small_empty.peak_mib:.0f} MiB for 1x1",
    )


def run(scratch):
    (scratch / "loop.cpp").write_text(KERNEL)
    output_of(*loop(scratch, "fill-kernel-cache", passes=0))
    one_thread(scratch)
    two_threads(scratch)
    idle_tiles(scratch)
