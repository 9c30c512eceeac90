"""What --explain adds to a simulation, and how fast instruction logs are read."""

import re
import subprocess

from bench_simulation import KERNEL, loop
from harness import OPSTAMP, ROOT, figure, interleaved, output_of, remove, timed

# A loop of calls, branches and loads, for QEMU to run.
PROGRAM = """
static volatile unsigned data[64];
__attribute__((noinline)) unsigned step(unsigned x) {
  for (unsigned i = 0; i < 8 + x % 8; ++i) x = x & 4 ? x * 5 + data[i] : x / 3 + 77;
  return x;
}
void hart_main(void) {
  for (unsigned i = 0; i < 10000; ++i) data[i % 64] = step(i);
  *(volatile unsigned*)0x100000 = 0x5555;
}
"""
FORMATS = {
    "Spike's commit log": "core   0: 3 0x{pc:08x} (0x{word}) x15 0x{cycle:08x}\n",
    "Ibex's tracer": "{cycle:15}\t{cycle:10}\t{pc:08x}\t{word}\taddi\tx15,x15,1"
    "\t x15:0x00000000 x15=0x00000001\n",
    "a list of PCs": "0x{pc:08x}\n",
}


def simulation(scratch):
    (scratch / "loop.cpp").write_text(KERNEL)
    demo = [OPSTAMP, "run", "-o", scratch / "demo"]
    for name, command in (
        ("five RISCs in a loop", loop(scratch, "loop", passes=300_000)),
        ("the demo", demo),
    ):
        output_of(*command)
        plain, explained = interleaved(command, [*command, "--explain"], rounds=7)
        added = 100 * (explained.wall_s / plain.wall_s - 1)
        figure(
            f"--explain, {name}",
            f"{explained.wall_s:.2f} s, {added:+.1f}%",
            f"{plain.wall_s:.2f} s without",
            "at most 25%",
            added <= 25,
        )


def qemu_steps(scratch, elf):
    example = ROOT / "examples/qemu"
    (scratch / "p.c").write_text(PROGRAM)
    output_of(
        "riscv64-unknown-elf-gcc",
        "-march=rv32imac",
        "-mabi=ilp32",
        "-O2",
        "-g",
        "-nostdlib",
        "-T",
        example / "link.ld",
        example / "start.S",
        scratch / "p.c",
        "-o",
        elf,
    )
    output_of(
        "qemu-system-riscv32",
        "-machine",
        "virt",
        "-bios",
        "none",
        "-kernel",
        elf,
        "-display",
        "none",
        "-nic",
        "none",
        "-singlestep",
        "-d",
        "exec,nochain",
        "-D",
        scratch / "qemu.log",
    )
    listing = output_of("riscv64-unknown-elf-objdump", "-d", elf)
    words = {int(pc, 16): word for pc, word in re.findall(r"^ *(\w+):\t(\w+) ", listing, re.M)}
    pcs = [
        int(pc, 16) for pc in re.findall(r"^Trace .*?\[\w+/(\w+)/", (scratch / "qemu.log").read_text(), re.M)
    ]
    # From one call of step() to the last, so that the part can be repeated.
    step = int(re.search(r"(\w+) <step>:", listing)[1], 16)
    calls = [i for i, pc in enumerate(pcs) if pc == step]
    return [(pc, words[pc]) for pc in pcs[calls[0] : calls[-1]]]


def write_log(path, form, steps, lines):
    with path.open("w") as log:
        for i in range(lines):
            pc, word = steps[i % len(steps)]
            log.write(form.format(pc=pc, word=word, cycle=i + i // 3))


def logs(scratch):
    elf, log = scratch / "p.elf", scratch / "log"
    steps = qemu_steps(scratch, elf)
    lines = 10_000_000 // len(steps) * len(steps) + len(steps)
    for name, form in FORMATS.items():
        write_log(log, form, steps, lines)
        ours, wc = interleaved([OPSTAMP, "hotspots", log, "--elf", elf], ["wc", "-l", log])
        figure(
            f"{name}, {lines / 1e6:.0f} million lines",
            f"{ours.wall_s:.2f} s, {ours.wall_s / wc.wall_s:.1f} times",
            f"{wc.wall_s:.3f} s for wc -l",
            "at most 10 times",
            ours.wall_s <= 10 * wc.wall_s,
        )
    with subprocess.Popen(["cat", *[log] * 10], stdout=subprocess.PIPE) as cat:
        long = timed(OPSTAMP, "hotspots", "-", "--elf", elf, stdin=cat.stdout)
    figure(
        "ten times that list, piped",
        f"{long.peak_mib:.1f} MiB",
        f"{ours.peak_mib:.1f} MiB",
        "no growth",
        long.peak_mib <= ours.peak_mib + 1,
    )
    remove(log)


def run(scratch):
    simulation(scratch)
    logs(scratch)
