"""What the testbench link adds to a simulation's time, in both examples."""

import contextlib
import os
import re

from harness import ROOT, figure, output_of, timed

ROUNDS = 9
LAUNCHES = 5_000
ITERATIONS = 3


def compare(what, alone, linked, audited):
    """Other work on the machine can only add time, so each command's figure is its best."""
    commands = (alone, linked, audited)
    cycles = [int(re.search(r"Simulated (\d+) cycles", output_of(*command))[1]) for command in commands]
    rounds = [[timed(*command).cpu_s for command in commands] for _ in range(ROUNDS)]
    best_s = [min(own) for own in zip(*rounds, strict=True)]
    for index, mode, limit_percent in ((1, "the link", 10), (2, "the audit", 25)):
        added_percent = 100 * (best_s[index] / best_s[0] - 1)
        # Firmware takes longer to turn a ring page when a host drains it, and those cycles count too.
        figure(
            f"{what}, with {mode}",
            f"{best_s[index]:.2f} s of CPU, {added_percent:+.1f}%, "
            f"for {100 * (cycles[index] / cycles[0] - 1):.1f}% more cycles",
            f"{best_s[0]:.2f} s and {cycles[0]:,} cycles with no link",
            f"at most +{limit_percent}%",
            added_percent <= limit_percent,
        )


def simple_system(folder):
    output_of(ROOT / "examples/simple_system/run.sh", folder, "--iterations", ITERATIONS)
    testbench = [folder / "build/model/testbench", f"+iterations={ITERATIONS}", "+ibex_tracer_enable=0"]
    with contextlib.chdir(folder):
        compare("CoreMark on Ibex", [*testbench, "+link=0"], [*testbench, "+audit=0"], testbench)


def picorv32_pair(folder):
    output_of(ROOT / "examples/picorv32_pair/run.sh", folder, "--launches", LAUNCHES)
    build = folder / "build"
    testbench = [build / "model/testbench", build, folder / "link.opstamp", "--launches", LAUNCHES]
    compare(
        f"{LAUNCHES:,} launches on two PicoRV32s",
        [*testbench, "--no-link"],
        [*testbench, "--no-audit"],
        testbench,
    )


def run(scratch):
    os.environ.setdefault("OPSTAMP_CORES", str(ROOT / "build/cores"))
    simple_system(scratch / "simple_system")
    picorv32_pair(scratch / "picorv32_pair")
