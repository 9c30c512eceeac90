"""Sends three ops to the core, with the link draining its markers. run.py starts it."""

import struct
from pathlib import Path
from typing import Any

import cocotb
import opstamp
from cocotb.handle import Immediate
from cocotb.triggers import Timer

MAILBOX = 32 * 1024 - 64
POLL_CYCLES = 512


@cocotb.test(timeout_time=20, timeout_unit="ms")  # type: ignore[untyped-decorator]
async def three_ops(dut: Any) -> None:
    def read(address: int, count: int) -> bytes:
        words = [int(dut.ram[i].value) for i in range(address // 4, (address + count) // 4)]
        return struct.pack(f"<{len(words)}I", *words)

    def write(address: int, data: bytes) -> None:
        for i, (word,) in enumerate(struct.iter_unpack("<I", data), address // 4):
            dut.ram[i].value = Immediate(word)

    write(0, Path("firmware.bin").read_bytes().ljust(32 * 1024, b"\0"))
    await Timer(100, "ns")
    dut.resetn.value = 1

    cycle = 0
    with opstamp.Link("link.opstamp", poll_cycles=POLL_CYCLES) as link:
        link.add_hart(0, "firmware.elf", read, write)
        for op_id, count in ((1, 5), (2, 50), (3, 10)):
            link.expect(op_id, "squares")
            write(MAILBOX, struct.pack("<II", op_id, count))
            while read(MAILBOX, 4) != bytes(4):
                await Timer(10 * POLL_CYCLES, "ns")
                cycle += POLL_CYCLES
                link.tick(cycle)

    profile = opstamp.load("link.opstamp")
    assert profile.verdict.ok and profile.verdict.ids_checked, profile.verdict.text
    passes = profile.sql("SELECT op_id, count(*) FROM zones WHERE name = 'square' GROUP BY ALL ORDER BY ALL")
    assert passes.fetchall() == [(1, 5), (2, 50), (3, 10)]
