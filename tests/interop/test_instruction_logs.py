"""Stacks from QEMU's logs and from `exec`, and the same instructions in each format of log."""

import gzip
import json
import re
import subprocess

import pytest
from standalone import CLI, EXAMPLE, PORT, PROGRAMS, ROOT

pytest_plugins = ["standalone"]

CALLS = {
    ("hart_main", "pointer_caller"): 10,
    ("pointer_caller", "tail_caller"): 10,
    ("tail_caller", "leaf"): 10,
    ("inlined", "leaf"): 10,
    ("hart_main", "recursive"): 10,
    ("recursive", "recursive"): 50,
    ("hart_main", "remainder_of"): 10,
    ("hart_main", "catcher"): 10,
    ("catcher", "jumper"): 10,
    ("catcher", "leaf"): 10,
    ("hart_main", "trapper"): 10,
    ("trapper", "leaf"): 10,
    ("on_trap", "in_handler"): 10,
    ("hart_main", "inlined"): 10,
    ("_start", "hart_main"): 1,
}


def compiled(folder, arch, *flags, source="calls.c"):
    abi = "lp64" if arch.startswith("rv64") else "ilp32"
    elf = folder / f"{arch}{''.join(flags)}.elf"
    subprocess.run(
        ["riscv64-unknown-elf-gcc", f"-march={arch}", f"-mabi={abi}", "-mcmodel=medany", "-O2", "-g", *flags]
        + [
            "-ffreestanding",
            "-nostdlib",
            f"-I{PORT}",
            f"-I{ROOT}/firmware/profiler",
            "-T",
            EXAMPLE / "link.ld",
        ]
        + [EXAMPLE / "start.S", PROGRAMS / source, "-lgcc", "-o", elf],
        check=True,
    )
    return elf


def qemu_log(elf, *flags, items="exec,nochain"):
    log = elf.with_suffix(f".{len(flags)}.log")
    subprocess.run(
        [f"qemu-system-riscv{elf.name[2:4]}", "-machine", "virt", "-bios", "none", "-kernel", elf]
        + ["-display", "none", "-nic", "none", "-d", items, "-D", log, *flags],
        check=True,
        timeout=60,
    )
    return log


def hotspots(*arguments, status=0, piped=None):
    done = subprocess.run(
        [CLI, "hotspots", *arguments, "--json"], input=piped, capture_output=True, check=False
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def calls_in(found):
    return {(row["function"], to["function"]): to["calls"] for row in found["rows"] for to in row["callees"]}


def own(found, figure="instructions"):
    return {row["function"]: row[figure] for row in found["rows"]}


def kinds(found):
    return {finding["kind"] for finding in found["findings"]}


@pytest.mark.parametrize(
    ("arch", "flags"),
    [
        ("rv32imac", []),
        ("rv64imac", []),
        ("rv32i", ["-msave-restore"]),
        ("rv64imac", ["-Os", "-msave-restore"]),
    ],
)
def test_stacks_hold_through_each_kind_of_call(tmp_path, arch, flags):
    elf = compiled(tmp_path, arch, *flags)
    found = hotspots(qemu_log(elf), "--elf", elf)
    assert found["cycles"] is None and not found["findings"]
    assert {edge: count for edge, count in calls_in(found).items() if "__" not in edge[1]} == CALLS
    assert not any(name.startswith("__riscv") for name in own(found))
    assert calls_in(found).get(("remainder_of", "__umodsi3")) == (10 if arch == "rv32i" else None)
    rows = {row["function"]: row for row in found["rows"]}
    assert rows["recursive"]["total_instructions"] == rows["recursive"]["instructions"]
    roots = sum(row["total_instructions"] for row in found["rows"] if not row["callers"])
    assert roots == found["instructions"] == sum(own(found).values())
    stepped = qemu_log(elf, "-singlestep")
    # QEMU's boot code is in no ELF file, so a block of it counts as one instruction.
    # It exits inside the last block, which is counted whole.
    exact = own(hotspots(stepped, "--elf", elf))
    extra = {name: count - exact[name] for name, count in own(found).items() if count != exact[name]}
    assert extra.keys() == {"(unknown code)", "hart_main"} and 0 < extra["hart_main"] < 8


def test_long_blocks_nested_symbols_and_a_handlers_own_return_address(tmp_path):
    elf = compiled(tmp_path, "rv32i", source="odd_calls.c")
    found = hotspots(qemu_log(elf), "--elf", elf)
    assert own(found)["long_block"] == 3 * 701
    roots = {row["function"] for row in found["rows"] if not row["callers"]}
    assert roots == {"(unknown code)", "_start", "on_trap", "in_handler", "after_trap"}
    assert calls_in(found)["hart_main", "__divsi3"] == calls_in(found)["__divsi3", "__udivsi3"] == 3
    assert "__umodsi3" not in own(found)


def test_a_missing_call_is_not_taken_for_a_trap(trace, tmp_path):
    lines = trace.lines("pcs")
    calls = [
        i for i, (_, _, word) in enumerate(trace.steps) if int(word, 16) & 0xE003 == 0x2001 and len(word) == 4
    ]
    found = trace.read(tmp_path, lines[: calls[-1]] + lines[calls[-1] + 1 :], status=1)
    assert (kinds(found), calls_in(found)) == ({"symbols_mismatch"}, CALLS)


def test_a_wild_last_cycle_is_a_finding(trace, tmp_path):
    lines = [*trace.lines("ibex")[:400], FORMATS["ibex"](999999, *trace.steps[400][1:]) + "\n"]
    assert kinds(trace.read(tmp_path, lines, "--strict", status=1)) == {"clock_anomaly"}


def test_exec_gives_each_of_its_cycles_to_a_function(opstamp, tmp_path):
    elf = compiled(tmp_path, "rv32im", "-msave-restore")
    printed = opstamp("exec", elf, "--explain", "-o", tmp_path / "out")
    counts = re.search(r"([\d,]+) instructions in ([\d,]+) cycles", printed).groups()
    found = hotspots(tmp_path / "out")
    assert [found["instructions"], found["cycles"]] == [int(count.replace(",", "")) for count in counts]
    assert calls_in(found) == CALLS
    assert all(sum(row["causes"].values()) == row["cycles"] for row in found["rows"])


@pytest.mark.parametrize("flags", [[], ["-DUNHOOKED"]])
def test_each_task_keeps_its_own_stack(build, opstamp, tmp_path, flags):
    elf = build("tasks.c", "-g", "-DOPSTAMP_PORT_TASKS=3", *flags, port=PORT)
    log = tmp_path / "qemu.log"
    command = [EXAMPLE / "dump.sh", elf, tmp_path / "dump", "-icount", "shift=10,sleep=off", "-smp", "1"]
    subprocess.run([*command, "-d", "exec,nochain", "-D", log], check=True)
    stacks = [
        line.rsplit(" ", 1)[0] for line in opstamp("hotspots", log, "--elf", elf, "--folded").splitlines()
    ]
    assert {stack for stack in stacks if stack.endswith("spin_[i]")} == {"task_main;each_marker;spin_[i]"}
    assert {stack for stack in stacks if stack.endswith("schedule")} == {"on_tick;schedule"}
    assert calls_in(hotspots(log, "--elf", elf))["task_main", "each_marker"] == 10


class Trace:
    """What QEMU ran, to be written as other tools would. An instruction has a cycle for each byte."""

    def __init__(self, folder):
        self.elf = compiled(folder, "rv32imac")
        listing = subprocess.check_output(["riscv64-unknown-elf-objdump", "-d", self.elf], text=True)
        words = {int(pc, 16): word for pc, word in re.findall(r"^ *(\w+):\t(\w+) ", listing, re.M)}
        log = qemu_log(self.elf, "-singlestep").read_text()
        pcs = [int(pc, 16) for pc in re.findall(r"^Trace .*?\[\w+/(\w+)/", log, re.M)]
        self.steps, cycle = [], 100
        for pc in filter(words.get, pcs):
            cycle += len(words[pc]) // 2
            self.steps.append((cycle, pc, words[pc]))

    def lines(self, form):
        return [FORMATS[form](*step) + "\n" for step in self.steps]

    def read(self, folder, lines, *flags, name="run.log", status=0):
        (folder / name).write_text("".join(lines))
        return hotspots(folder / name, "--elf", self.elf, *flags, status=status)


FORMATS = {
    "pcs": lambda _, pc, word: f"0x{pc:08X}",
    "spike": lambda _, pc, word: f"core   0: 3 0x{pc:08x} (0x{word}) x5  0x00000001",
    "spike -l": lambda _, pc, word: f"core   0: 0x{pc:08x} (0x{word:0>8}) insn",
    "spike both": lambda *step: FORMATS["spike -l"](*step) + "\n" + FORMATS["spike"](*step),
    "commits": lambda _, pc, word: f"3 0x{pc:016x} (0x{word:0>8}) x 5 p12 0xXXXXXXXX\nx 5 p12 0x1",
    "execlog": lambda _, pc, word: f'0, {pc:#x}, {int(word, 16):#x}, "insn"',
    "ibex": lambda cycle, pc, word: (
        f"{2 * cycle:15}\t{cycle:10}\t{pc:08x}\t{word}\tinsn\tx1,x2\t x2:0x00000001"
    ),
    "cv32e40p": lambda cycle, pc, word: (
        f"{cycle:9}.000 ns {cycle:15} {pc:08x} {word if len(word) == 8 else '00000013'} insn"
    ),
    "cva6": lambda cycle, pc, word: f"{cycle:8}ns {cycle:8} M {pc:016x} 0 {word:0>8} insn",
    "cva6 dasm": lambda cycle, pc, word: f"{cycle} {pc:#x} M (0x{word:0>8}) DASM({word:0>8})",
    "rocket": lambda cycle, pc, word: "\n".join(
        f"C0: {(cycle - 3000) % 2**32:10} [{retired}] pc=[ffffffff{pc:08x}] "
        f"W[r 0=0][1] R[r 0=0] inst=[{word:0>8}] DASM()"
        for retired in (0, 1)
    ),
}
TIMED = {"ibex", "cv32e40p", "cva6", "cva6 dasm", "rocket"}


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    return Trace(tmp_path_factory.mktemp("trace"))


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_gives_the_same_profile(trace, tmp_path, form):
    found = trace.read(tmp_path, trace.lines(form))
    assert (found["instructions"], found["findings"], found["notes"]) == (len(trace.steps), [], [])
    assert calls_in(found) == CALLS
    assert found["cycles"] == (trace.steps[-1][0] - trace.steps[0][0] + 1 if form in TIMED else None)


@pytest.mark.parametrize("form", ["pcs", "spike", "ibex", "rocket"])
def test_a_garbled_or_cut_line_costs_only_itself(trace, tmp_path, form):
    lines = trace.lines(form)
    whole = own(trace.read(tmp_path, lines))
    for place in range(300, 400, 3):
        spoiled = lines[place][:-1].rsplit("\n", 1)[-1][:20][:-3] + "?\n"
        found = trace.read(tmp_path, [*lines[:place], spoiled, *lines[place + 1 :]], status=1)
        assert kinds(found) == {"corrupt_data"}
        assert sorted(whole[name] - count for name, count in own(found).items())[-2:] == [0, 1]
        assert set(calls_in(found)) == set(CALLS)
    found = trace.read(tmp_path, [*lines[:500], lines[500].lstrip()[:7]], status=1)
    assert (found["instructions"], kinds(found)) == (500, {"truncated"})


@pytest.mark.parametrize("wrong", [7, 999999999])
def test_one_wrong_cycle_changes_no_total(trace, tmp_path, wrong):
    lines = trace.lines("ibex")
    whole = trace.read(tmp_path, lines)
    lines[400] = FORMATS["ibex"](wrong, *trace.steps[400][1:]) + "\n"
    found = trace.read(tmp_path, lines, status=1)
    assert (found["cycles"], own(found)) == (whole["cycles"], own(whole))
    assert "the cycle is out of order in 1 line, line 401" in found["findings"][0]["message"]


def test_a_log_may_be_packed_piped_or_mixed_with_other_text(trace, tmp_path):
    lines = trace.lines("spike")
    whole = trace.read(tmp_path, lines)
    text = "".join(lines)
    for piped in (text.encode(), gzip.compress(text.encode()), text.replace("\n", "\r\n").encode("utf-16")):
        assert hotspots("-", "--elf", trace.elf, piped=piped) == whole
    mixed = trace.read(
        tmp_path, [line if i % 50 else "hello\nno line end" + line for i, line in enumerate(lines)]
    )
    assert mixed["rows"] == whole["rows"] and "lines of other text, from line 1" in mixed["notes"][0]
    packed = gzip.compress(text.encode())
    assert kinds(hotspots("-", "--elf", trace.elf, piped=packed[:-200], status=1)) == {"corrupt_data"}


def test_spikes_traps_and_repeats_are_counted_as_they_retired(trace, tmp_path):
    lines = []
    for line, (_, pc, word) in zip(trace.lines("spike -l"), trace.steps, strict=True):
        lines += [line, f"core   0: exception trap_machine_ecall, epc {pc:#010x}\n" * (word == "00000073")]
    found = trace.read(tmp_path, lines)
    assert (found["instructions"], calls_in(found)) == (len(trace.steps) - 10, CALLS)
    looping = ["core   0: 0x00001000 (0x0000006f) j pc + 0\n", "core   0: Executed 70 times\n"]
    assert own(trace.read(tmp_path, looping + lines))["(unknown code)"] == 70


def test_harts_are_told_apart_by_line_or_by_file_name(trace, tmp_path):
    lines = trace.lines("spike")
    both = [each for line in lines for each in (line, line.replace("core   0", "core   3"))]
    assert trace.read(tmp_path, both, "--hart", "3") == trace.read(tmp_path, lines)
    first = tmp_path / "trace_core_00000000.log"
    first.write_text("".join(trace.lines("ibex")))
    found = trace.read(
        tmp_path, trace.lines("ibex")[:100], first, "--hart", "10", name="trace_core_0000000a.log"
    )
    assert found["instructions"] == 100


@pytest.mark.parametrize("form", ["pcs", "spike", "ibex"])
def test_another_builds_elf_is_a_finding(trace, tmp_path, form):
    (tmp_path / "log").write_text("".join(trace.lines(form)))
    found = hotspots(tmp_path / "log", "--elf", compiled(tmp_path, "rv32imac", "-O1"), status=1)
    assert "symbols_mismatch" in kinds(found) and found["instructions"] == len(trace.steps)


def test_what_is_no_whole_log_is_named(opstamp, trace, tmp_path):
    assert "-d exec,nochain" in opstamp(
        "hotspots", qemu_log(trace.elf, items="exec"), "--elf", trace.elf, status=1
    )
    assert "no line is an instruction" in opstamp(
        "hotspots", PROGRAMS / "calls.c", "--elf", trace.elf, status=2
    )
    (tmp_path / "log").write_text("".join(trace.lines("spike")))
    assert "needs --elf" in opstamp("hotspots", tmp_path / "log", status=2)
    assert "every figure counts instructions" in opstamp("hotspots", tmp_path / "log", "--elf", trace.elf)


def test_a_log_decodes_to_a_folder_with_a_flame_graph(opstamp, trace, tmp_path, open_page):
    found = trace.read(tmp_path, trace.lines("spike"))
    opstamp("decode", tmp_path / "run.log", "--elf", trace.elf, "-o", tmp_path / "out")
    assert hotspots(tmp_path / "out") == found
    page = open_page(tmp_path / "out/report.html")
    assert page.inner_text("#code-total") == f"{len(trace.steps):,} instructions"
