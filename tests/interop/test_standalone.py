"""firmware/profiler in firmware of its own, under QEMU, decoded from raw dumps."""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from standalone import CLI, CURSORS, EXAMPLE, PORT, PROGRAMS, ROOT, Decoded, dump, instructions_in, offset_of

pytest_plugins = ["standalone"]

MAGIC = b"\x89OPSTAMP-BUF"
# What markers.c stamps in one op.
MARKERS = {
    **dict.fromkeys(["BRISC-FW", "BRISC-KERNEL", "in this file", "in the other file", "tt zone"], 2),
    **dict.fromkeys(["sum", "tt sum 1", "tt sum 2", "tt data", "event number"], 1),
    '50% "deep"': 100,
    "wide": 20,
    "event": 20,
}


def run_example(folder, *flags):
    done = subprocess.run([EXAMPLE / "run.sh", folder, *flags], capture_output=True, text=True, check=False)
    return done.returncode, Decoded(folder)


def test_the_example_gives_three_ops_on_two_harts(opstamp, tmp_path):
    status, out = run_example(tmp_path)
    assert (status, out.kinds, out.verdict["ids_checked"]) == (0, {}, True)
    assert [(op["OP CODE"], op["CORE COUNT"]) for op in out.ops] == [
        (f"{amount} primes", "2") for amount in ("few", "more", "most")
    ]
    assert out.values("primes") == [168, 303, 430, 303, 550, 783]
    assert "trial division" in opstamp("zones", tmp_path)
    for op in out.ops:
        assert 0 < int(op["DEVICE KERNEL DURATION CORRECTED [ns]"]) < int(op["DEVICE KERNEL DURATION [ns]"])
    assert "16.00 KB" in (tmp_path / "reports/memory.txt").read_text()


def test_the_example_after_a_hang(tmp_path):
    status, out = run_example(tmp_path, "-DHANG")
    assert (status, set(out.kinds)) == (1, {"hang", "open_zone"})
    assert {(tuple(f["core"]), f["op_id"]) for f in out.verdict["findings"]} == {((1, 0), 3)}
    assert re.search(r'"wait for a lock" \(.*main.c:\d+\)', out.messages)
    assert len(out.values("primes")) == len(out.values("trial division")) == 6


@pytest.mark.parametrize("cursor", CURSORS)
@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize(
    ("compiler", "arch"),
    [("gcc", arch) for arch in ("rv32im", "rv32ec", "rv64imac")]
    + [("clang", "rv32imac"), ("clang", "rv64im")],
)
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os", "-flto"])
def test_every_build_gives_the_same_markers(build, decode, level, compiler, arch, language, cursor):
    collects = ["-ffunction-sections", "-Wl,--gc-sections"] if arch.endswith("c") else []
    elf = build(
        "markers.c", level, *CURSORS[cursor], *collects, arch=arch, language=language, compiler=compiler
    )
    out = decode(dump(elf), elf)
    assert out.kinds == {}
    for op_id in (0xFFFF0000, 0xFFFF0001):
        assert Counter(row["zone name"] for row in out.rows if int(row["run host ID"]) == op_id) == MARKERS
    assert out.values("wide") == [0xFEDCBA9876543200 + i % 4 for i in range(20)] * 2
    assert out.values("tt data") == out.values("event number") == [7, 7]


def test_firmware_without_probes_gives_the_same_markers(build, decode):
    elf = build("markers.c", "-DOPSTAMP_PORT_NO_PROBES")
    assert b".opstamp.probes" not in elf.read_bytes()
    out = decode(dump(elf), elf)
    assert out.kinds == {} and out.verdict["markers"] == 2 * sum(MARKERS.values())


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("arch", ["rv32im", "rv64imac"])
def test_data_extends_the_sign_of_an_integer_but_not_of_a_pointer(build, decode, arch, language):
    elf = build("values.c", arch=arch, language=language)
    out = decode(dump(elf), elf)
    assert out.values("pointer") == [0x80001234, 0x80001235]
    assert [address >> 28 for address in out.values("address")] == [8, 8]
    assert out.values("integer") == [2**64 - 1, 2**64 - 2, 0x80000000, 2**64 - 2**32]


@pytest.mark.parametrize("arch", ["rv32im", "rv64imac"])
@pytest.mark.parametrize(
    "clock",
    [
        "#define OPSTAMP_PORT_CLOCK_CSR mcycle\n#define OPSTAMP_PORT_CURSOR_IN_TP",
        "OPSTAMP_INLINE uint32_t opstamp_port_clock_low(void) { return *(volatile uint32_t*)0x0200bff8; }\n"
        "OPSTAMP_INLINE uint32_t opstamp_port_clock_high(void) { return 5; }",
    ],
    ids=["csr", "functions"],
)
def test_other_clocks(build, decode, tmp_path, clock, arch):
    port = f"#pragma once\n#define OPSTAMP_PORT_CLOCK_MHZ 1000\n{clock}\n#include <opstamp/standalone.h>\n"
    (tmp_path / "opstamp_port.h").write_text(port)
    elf = build("markers.c", arch=arch, port=tmp_path)
    out = decode(dump(elf), elf)
    cycles = [int(row["time[cycles since reset]"]) for row in out.rows]
    assert (out.kinds, len(cycles)) == ({}, 2 * sum(MARKERS.values()))
    assert cycles == sorted(cycles) and cycles[0] < cycles[-1]
    assert cycles[0] >> 32 == (0 if "CSR" in clock else 5)


def test_compiled_out_it_leaves_nothing(opstamp, build, tmp_path):
    elf = build("markers.c", "-DOPSTAMP_PROFILE=0")
    assert b"opstamp_" not in elf.read_bytes()
    assert "no buffer" in opstamp("decode", dump(elf), "--elf", elf, "-o", tmp_path / "out", status=2)


@pytest.mark.parametrize("cursor", CURSORS)
@pytest.mark.parametrize(("ops", "rows"), [(1, 1), (5, 5), (40, 6)])
def test_a_full_buffer_keeps_the_newest_and_counts_the_rest(build, decode, cursor, ops, rows):
    elf = build("markers.c", "-DBUFFER_BYTES=4096", f"-DOPS={ops}", "-DSTRAYS", *CURSORS[cursor])
    out = decode(dump(elf), elf)
    assert set(out.kinds) == {"markers_dropped"}
    assert out.verdict["markers"] + out.verdict["markers_lost"] == ops * sum(MARKERS.values()) + 3
    assert "lost 3 markers outside any op" in out.messages
    assert len(out.ops) in (rows, rows - (ops == 40))
    assert int(out.ops[-1]["GLOBAL CALL COUNT"]) == 0xFFFF0000 + ops - 1
    assert all(int(op["DEVICE KERNEL DURATION [ns]"]) > 0 for op in out.ops)


def test_sum_zones_without_a_slot_are_named(build, decode):
    elf = build("markers.c", "-DOPSTAMP_PORT_SUMS=1")
    out = decode(dump(elf), elf)
    missing = {finding["zone"] for finding in out.verdict["findings"]}
    assert len(missing) == 2
    assert {row["zone name"] for row in out.rows} == set(MARKERS) - missing


@pytest.mark.parametrize(("arch", "cursor"), [("rv32imac", "memory"), ("rv32im", "tp"), ("rv64imac", "tp")])
def test_an_interrupt_at_each_instruction_spoils_neither_stream(opstamp, build, decode, arch, cursor):
    elf = build("interrupts.c", *CURSORS[cursor], arch=arch)
    out = decode(dump(elf, shift=10, mib=7), elf)
    assert "lost 3 markers in interrupts that had no buffer" in out.messages
    assert out.kinds == {"markers_dropped": 1}
    assert [int(op["GLOBAL CALL COUNT"]) for op in out.ops] == list(range(1, 2601))
    counts = Counter((row["RISC processor type"], row["zone name"]) for row in out.rows)
    assert [counts["BRISC", name] for name in ("zone", "event", "sum", "handler")] == [67600, 33800, 2600, 0]
    assert out.values("data") == list(range(13)) * 2600
    assert (counts["IRQ_1", "handler"], counts["IRQ_2", "handler"]) == (5202, 2)
    assert re.search(r"handler sum.* 2,?602 ", opstamp("zones", out.folder))

    hit = set(out.values("pc"))
    wanted = instructions_in(elf, "each_marker")
    assert len(wanted) > 30 and wanted <= hit
    assert instructions_in(elf, "opstamp_out_of_line") <= hit
    # The sweep went past the op's end, and a handler's markers carry the id of the op that it interrupted.
    handled = [row for row in out.rows if (row["zone name"], row["RISC processor type"]) == ("pc", "IRQ_1")]
    handled.sort(key=lambda row: int(row["time[cycles since reset]"]))
    ids = [int(row["run host ID"]) for row in handled]
    assert all(op_id in (0, trial) for trial, op_id in enumerate(ids, 1))
    assert ids[99:1000] == list(range(100, 1001)) and not any(ids[2500:])


def test_a_dump_at_each_instruction_loses_nothing_uncounted(build, tmp_path):
    elf = build("snapshots.c")
    memory = dump(elf, shift=10, mib=12).read_bytes()
    first = offset_of(elf, "snapshots")
    totals = []
    seen = set()
    for trial in range(2100):
        snapshot = memory[first + 4096 * trial :][:4096]
        # Many instructions store nothing. A slot's first word, unlike a time, is the same in every trial.
        shape = snapshot[1::8] + snapshot[3::8]
        if (shape, trial // 4) in seen:
            continue
        seen.add((shape, trial // 4))
        (tmp_path / "snapshot").write_bytes(snapshot)
        command = [
            CLI,
            "decode",
            tmp_path / "snapshot",
            "--elf",
            elf,
            "-o",
            tmp_path / "out",
            "--only",
            "ops",
        ]
        assert subprocess.run(command, capture_output=True, check=False).returncode in (0, 1)
        verdict = json.loads((tmp_path / "out/findings.json").read_text())
        kinds = {finding["kind"] for finding in verdict["findings"]}
        assert kinds <= {"markers_dropped", "hang", "open_zone"}, (trial, verdict)
        totals.append(verdict["markers"] + verdict["markers_lost"])
    assert totals == sorted(totals)
    # An op's firmware and kernel zones begin in one step, and end in one.
    assert set(totals) == {9 * 36, *range(9 * 36 + 2, 10 * 36 - 1), 10 * 36}


@pytest.mark.parametrize("cursor", CURSORS)
@pytest.mark.parametrize(("cause", "kind"), [("TRAP", "trap"), ("WATCHDOG", "hang")])
def test_a_handler_can_say_where_it_stopped(build, decode, cursor, cause, kind):
    elf = build("stops.c", "-g", f"-D{cause}", *CURSORS[cursor], arch="rv64imac")
    out = decode(dump(elf), elf, status=1)
    lines = (PROGRAMS / "stops.c").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.endswith(f"if {cause}"))
    assert set(out.kinds) == {kind, "open_zone"}
    assert re.search(rf"op 42 .*pc 0x8000\w+ in hart_main at .*stops.c:{line}\b", out.messages)
    assert '"doomed"' in out.messages and len(out.values("sum")) == 1


@pytest.mark.parametrize("has_code", [True, False], ids=["whole", "buffer alone"])
@pytest.mark.parametrize("change", ['-DFIRST_NAME="in that file"', "-O1"], ids=["renamed", "rebuilt"])
def test_a_stale_elf_is_found_out_and_gives_no_wrong_name(build, decode, change, has_code):
    elf = build("markers.c")
    path = dump(elf)
    if not has_code:
        memory = path.read_bytes()
        path.write_bytes(memory[memory.index(MAGIC) - 19 :])
    right = [row["zone name"] for row in decode(path, elf).rows]
    out = decode(path, build("markers.c", change, name="stale.elf"), status=1)
    assert out.kinds == {"symbols_mismatch": 1}
    assert "stale.elf is not the firmware that ran" in out.messages
    for row, name in zip(out.rows, right, strict=True):
        assert row["zone name"] == name or row["zone name"].startswith("unknown site")


def test_an_elf_of_quite_another_firmware_still_gives_the_times(build, decode):
    other = Path(CLI).parents[1] / "share/opstamp/firmware/tile.elf"
    out = decode(dump(build("markers.c")), other, status=1)
    assert (out.kinds, len(out.rows)) == ({"symbols_mismatch": 1}, 2 * sum(MARKERS.values()))


def test_expect_checks_the_ids(build, decode, tmp_path):
    elf = build("markers.c")
    (tmp_path / "ops.csv").write_text(f"GLOBAL CALL COUNT,DEVICE ID,OP CODE\n{0xFFFF0000},0,a\n9,0,b\n")
    assert not decode(dump(elf), elf).verdict["ids_checked"]
    out = decode(dump(elf), elf, "--expect", tmp_path / "ops.csv", status=1)
    assert out.kinds == {"missing_launch": 1, "unexpected_launch": 1}


def test_a_cut_or_damaged_dump_costs_only_what_it_touched(opstamp, decode, tmp_path):
    run_example(tmp_path)
    elf, path = tmp_path / "firmware.elf", tmp_path / "memory.bin"
    assert "--elf" in opstamp("report", path, status=2)
    memory = bytearray(path.read_bytes())
    second = memory.rindex(MAGIC) - 16
    pages = second + int.from_bytes(memory[second + 112 :][:4], "little")
    for damaged, kind, ops in [
        (memory[:second], "truncated", 3),
        (memory[: pages + 2100], "truncated", 6),
        (memory[:pages] + b"\xff" * 8 + memory[pages + 8 :], "corrupt_data", 3),
        (memory[: pages + 72] + b"\xff" * 4 + memory[pages + 76 :], "corrupt_data", 6),
        (memory[: second + 48] + b"\xff" * 4 + memory[second + 52 :], "corrupt_data", 3),
    ]:
        path.write_bytes(damaged)
        out = decode(path, elf, status=1)
        assert (kind in out.kinds, len(out.values("primes"))) == (True, ops), out.messages


@pytest.mark.parametrize(
    ("port", "flags", "budgets"),
    [
        ("cursor in memory", [], {"zone": (25, 200), "op": (200, 350), "interrupt": (100, 200)}),
        ("cursor in tp", CURSORS["tp"], {"zone": (17.25, 200), "op": (200, 350), "interrupt": (125, 225)}),
        ("three tasks", ["-DOPSTAMP_PORT_TASKS=3"], {"zone": (25, 200), "switch": (60, 175)}),
    ],
)
def test_costs(build, decode, port, flags, budgets):
    """Each budget is a mean and a worst case, in instructions."""
    elf = build("cost.c", *flags, port=PORT)
    out = decode(dump(elf), elf)
    for name, (mean_budget, worst_budget) in {"zone, full": budgets["zone"], **budgets}.items():
        mean, worst = out.values(f"{name} total")[0] / 4000, out.values(f"{name} worst")[0]
        print(f"\ncost of {name}; {port}: {mean:.1f} instructions, at worst {worst}")
        assert 10 < mean <= mean_budget and worst <= worst_budget


def test_the_porting_guide_works_as_written(profiler, tmp_path):
    guide = (ROOT / "docs/porting.md").read_text()
    files = re.findall(r"```c\n// (\S+)\n(.*?)```", guide, re.S)
    commands = re.search(r"```sh\n(.*?)```", guide, re.S)[1]
    for name, text in files:
        (tmp_path / name).write_text(text)
    (tmp_path / "profiler").symlink_to(profiler)
    (tmp_path / "qemu").symlink_to(EXAMPLE)
    path = f"{Path(CLI).parent}:{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", commands], cwd=tmp_path, env={**os.environ, "PATH": path}, check=True)
    assert [op["MARKERS"] for op in Decoded(tmp_path / "out").ops] == ["6"] * 3
    assert sum(text.count("\n") for _, text in files) + commands.count("\n") < 50


def test_the_guides_linker_lines_serve_a_script_that_discards_the_rest(build, decode, tmp_path):
    lines = re.search(r"```\n(\.opstamp.*?)```", (ROOT / "docs/porting.md").read_text(), re.S)[1]
    script = (EXAMPLE / "link.ld").read_text().rstrip().removesuffix("}") + lines + "/DISCARD/ : { *(*) } }"
    (tmp_path / "strict.ld").write_text(script)
    elf = build("markers.c", script=tmp_path / "strict.ld")
    assert {row["zone name"] for row in decode(dump(elf), elf).rows} == set(MARKERS)
