"""Counts the instructions of each launch, from the retire trace in a tile's waveform."""

import os
import re
import struct
from itertools import pairwise, takewhile
from pathlib import Path

from harness import ROOT, output_of

FIRMWARE = Path(os.environ.get("OPSTAMP_SDK", ROOT / "build/share/opstamp")) / "firmware"
L1_BASE = 0x10000000
CLEAR_EVENT = 0x80002A23  # sw zero, EVENT_CLEAR
WFI = 0x10500073
RISCS = range(5)


def retired_pcs(waves):
    """A list for each RISC."""
    traces = [[] for _ in RISCS]
    with open(waves) as file:
        header = "".join(takewhile(lambda line: "$enddefinitions" not in line, file))
        names = ["clk_i", "retire_valid_o", *(f"retire_pc_o[{risc}]" for risc in RISCS)]
        clock, valid, *pcs = (
            re.search(rf"\$var wire +\d+ (\S+) {re.escape(name)} ", header)[1] for name in names
        )
        values = dict.fromkeys([valid, *pcs], 0)
        for line in file:
            if line[0] == "b":
                bits, code = line[1:].split()
                if code in values:
                    values[code] = int(bits, 2)
            elif line == f"0{clock}\n":
                for risc in RISCS:
                    if values[valid] >> risc & 1:
                        traces[risc].append(values[pcs[risc]])
    return traces


def instructions_by_launch(waves, image):
    """For each RISC, the count from the start of each launch to that of the next.

    A wait counts as if its first test passed, since how often it fails depends on the others.
    """
    code = (FIRMWARE / f"{image}.bin").read_bytes()
    words = {L1_BASE + 4 * i: word for i, word in enumerate(struct.unpack_from(f"<{len(code) // 4}I", code))}
    symbols = output_of("riscv64-unknown-elf-nm", "-C", FIRMWARE / f"{image}.elf")
    start_pc = int(re.search(r"(\w+) T opstamp::begin_launch", symbols)[1], 16)

    def split(trace):
        starts, count, before_wait = [], 0, 0
        for pc in trace:
            if pc == start_pc:
                starts.append(count)
            if words.get(pc) == CLEAR_EVENT:
                before_wait = count
            count = before_wait if words.get(pc) == WFI else count + 1
        return [later - earlier for earlier, later in pairwise(starts)]

    return [split(trace) for trace in retired_pcs(waves)]
