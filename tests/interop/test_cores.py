"""Ibex and PicoRV32 in our tile."""

import json
import re
from collections import Counter

import pytest
from profile_csv import of_type, read_log, read_ops

OTHERS = ["ibex", "picorv32"]


@pytest.fixture(params=OTHERS)
def core(request):
    return request.param


@pytest.fixture
def run(opstamp, tmp_path):
    """Runs a kernel on one tile, and returns the output folder. Its first line is line 2 of kernel.cpp."""

    def run_kernel(core, source, *flags, status=0, profiler="", step=""):
        (tmp_path / "kernel.cpp").write_text("#include <opstamp/kernel.hpp>\n" + source)
        workload = tmp_path / "workload.toml"
        workload.write_text(
            f"[device]\ngrid = [1, 1]\n[profiler]\n{profiler}\n"
            f"[[step]]\nop = 'probe'\nbrisc = 'kernel.cpp'\n{step}\n"
        )
        opstamp("run", workload, "-o", tmp_path / core, "--core", core, *flags, status=status)
        return tmp_path / core

    return run_kernel


def findings(folder):
    return json.loads((folder / "findings.json").read_text())["findings"]


def messages(folder, kind):
    return [found["message"] for found in findings(folder) if found["kind"] == kind]


def data(folder):
    return {row["zone name"]: int(row["data"]) for row in read_log(folder) if row["type"] == "TS_DATA"}


def markers(folder):
    """All but the stalls, which depend on how fast a core is."""
    keys = ["run host ID", "core_x", "core_y", "RISC processor type", "zone name", "type", "source line"]
    rows = [row for row in read_log(folder) if "STALL" not in row["zone name"].upper()]
    return Counter(tuple(row[key] for key in keys) for row in rows)


def kernel_cycles(folder):
    return sum(int(op["DEVICE KERNEL DURATION [ns]"]) for op in of_type(read_ops(folder), "tt_dnn_device"))


def test_threads_change_no_marker(opstamp, tmp_path, core):
    (tmp_path / "kernel.cpp").write_text(
        "#include <opstamp/kernel.hpp>\n"
        'void kernel_main() { for (int i = 0; i < 200; ++i) { OPSTAMP_ZONE("step"); } }'
    )
    workload = tmp_path / "workload.toml"
    workload.write_text("[device]\ngrid = [3, 2]\n[[step]]\nop = 'probe'\nbrisc = 'kernel.cpp'\n")
    for threads in ("1", "2"):
        opstamp("run", workload, "-o", tmp_path / threads, "--core", core, "--audit", "--threads", threads)
    assert read_log(tmp_path / "1") == read_log(tmp_path / "2")


def test_the_demo_has_the_same_ops_zones_and_results(opstamp, demo, tmp_path, core):
    summary = opstamp("run", "-o", tmp_path, "--core", core, "--audit")
    assert "Audit passed" in summary
    assert "10 of 10 results match the host's computation" in summary
    assert findings(tmp_path) == []
    keys = ["OP CODE", "OP TYPE", "GLOBAL CALL COUNT", "CORE COUNT"]
    ours, theirs = ([[op[key] for key in keys] for op in read_ops(folder)] for folder in (demo, tmp_path))
    assert theirs == ours
    assert markers(tmp_path) == markers(demo)
    assert kernel_cycles(tmp_path) != kernel_cycles(demo)

    # The peak follows the core, from the capture as from the CSV.
    for source in (tmp_path / "capture.opstamp", tmp_path / "ops_perf_results.csv"):
        assert f"Chip: opstamp with {core}," in opstamp("report", source)
    peak = {"ibex": 1, "picorv32": 1 / 3}[core] * core_peak(opstamp, demo)
    assert core_peak(opstamp, tmp_path) == pytest.approx(peak, rel=0.02)


def core_peak(opstamp, folder):
    matmul = next(
        op for op in json.loads(opstamp("report", folder, "--json"))["ops"] if op.get("flops_percent")
    )
    return matmul["tflops"] / matmul["flops_percent"]


@pytest.mark.parametrize("name", ["opstamp", *OTHERS])
def test_counters_count_and_a_long_sleep_is_skipped(run, name):
    # To simulate these cycles one by one would take hours.
    source = """void kernel_main() {
      uint32_t a, b, high;
      asm volatile("rdinstret %0; .rept 100; addi zero, zero, 0; .endr; csrr %1, instret" : "=r"(a), "=r"(b));
      OPSTAMP_DATA("instructions", b - a);
      asm volatile("rdcycle %0; .rept 100; addi zero, zero, 0; .endr; csrr %1, cycle" : "=r"(a), "=r"(b));
      OPSTAMP_DATA("cycles", b - a);
      { OPSTAMP_ZONE("nap"); opstamp::sleep(5'000'000'000); }
      asm volatile("rdcycle %0; rdcycleh %1; rdinstreth %2" : "=r"(a), "=r"(high), "=r"(b));
      OPSTAMP_DATA("uptime", uint64_t{high} << 32 | a);
      OPSTAMP_DATA("instret high", b);
    }"""
    values = data(run(name, source, "--audit", "--max-cycles", 10**10))
    assert values["instructions"] == 101
    assert values["instret high"] == 0
    # The report's peak rests on these.
    assert values["cycles"] // 100 == (3 if name == "picorv32" else 1)
    assert 5 * 10**9 < values["uptime"] < 5 * 10**9 + 200_000


def test_a_fence_on_ibex_waits_for_the_store_queue(run):
    # PicoRV32 is too slow to get ahead of the queue.
    source = """uint32_t time_stores(uint32_t* words) {
      uint32_t a, b;
      asm volatile("fence; rdcycle %0; .rept 4; sw zero, 0(%2); .endr; fence; rdcycle %1"
                   : "=&r"(a), "=&r"(b) : "r"(words) : "memory");
      return b - a;
    }
    uint32_t in_l1;
    void kernel_main() {
      uint32_t local;
      OPSTAMP_DATA("l1", time_stores(&in_l1));
      OPSTAMP_DATA("local", time_stores(&local));
    }"""
    values = data(run("ibex", source))
    assert values["local"] < 4 * 5 < values["l1"]


def test_sums_and_events_pass_the_audit_across_a_clock_wrap(run, core):
    source = """void kernel_main() {
      for (int i = 0; i < 900; ++i) { OPSTAMP_SUM_ZONE("a"); OPSTAMP_SUM_ZONE("b"); OPSTAMP_EVENT("e"); }
    }"""
    folder = run(core, source, "--audit", "--start-cycle", 2**32 - 70_000)
    cycles = [int(row["time[cycles since reset]"]) for row in read_log(folder) if row["zone name"] == "e"]
    assert len(cycles) == 900
    assert cycles[0] < 2**32 < cycles[-1]


def test_ibex_can_be_halted_while_its_trap_handler_traps(run):
    source = 'void kernel_main() { asm volatile("csrw mtvec, %0; ebreak" :: "r"(0x100)); }'
    assert any(
        "pc 0x00000100" in text
        for text in messages(run("ibex", source, "--max-cycles", 9000, status=1), "hang")
    )


TRAPS = {
    "load": "(void)*opstamp::at<volatile uint32_t>(0x40);",
    "store": "*opstamp::at<volatile uint8_t>(0x43) = 1;",
    "illegal": 'asm volatile(".word 0xFFFFFFFF");',
    "csr": 'asm volatile("csrr zero, 0x123");',
    "ebreak": "__builtin_trap();",
    "ecall": 'OPSTAMP_DATA("missing", opstamp::arg(3));',
    "jump": "opstamp::at<void()>(0x40)();",
    "stack": 'asm volatile("1: addi sp, sp, -256; sw zero, 0(sp); j 1b");',
    "transfer": "OPSTAMP_REGISTER(DMA_COMMAND) = 0x0707;",
}


def trapping(statement):
    return f'void kernel_main() {{\n  OPSTAMP_ZONE("doomed");\n  {statement}\n}}\n'


@pytest.mark.parametrize("kind", TRAPS)
def test_a_trap_reads_as_on_our_core(run, kind):
    def report(name):
        folder = run(name, trapping(TRAPS[kind]), "--audit", status=1)
        assert not messages(folder, "audit_mismatch")
        if kind != "transfer":  # which does not stop the RISC
            assert ["doomed" in message for message in messages(folder, "open_zone")].count(True) == 1
        (message,) = messages(folder, "trap")
        return re.sub(r"cycle [\d,]+|[\d,]+ cycles", "", message)

    ours = report("opstamp")
    assert re.search(r"pc 0x[0-9a-f]{8} .*\.[ch]pp:\d+", ours)
    assert [report(name) for name in OTHERS] == [ours, ours]


def test_picorv32_traps_on_a_misaligned_store_and_ibex_splits_it(run):
    source = """uint32_t words[2];
    void kernel_main() {
      asm volatile("sw %0, 2(%1)" :: "r"(0x11223344), "r"(words) : "memory");
      OPSTAMP_DATA("words", uint64_t{words[1]} << 32 | words[0]);
    }"""
    assert data(run("ibex", source))["words"] == 0x0000_1122_3344_0000
    (message,) = messages(run("picorv32", source, status=1), "trap")
    assert "misaligned store" in message
    assert "kernel.cpp:4" in message


@pytest.mark.parametrize("statement", ["for (;;) {}", 'for (;;) asm volatile("wfi");'])
def test_a_hang_has_its_line_and_open_zones(run, core, statement):
    folder = run(core, trapping(statement), "--audit", "--max-cycles", 20_000, status=1)
    assert any(re.search(r"pc 0x2000[0-9a-f]{4} .*kernel\.cpp:4", text) for text in messages(folder, "hang"))
    assert any("doomed" in text for text in messages(folder, "open_zone"))
    assert not messages(folder, "audit_mismatch")


def test_a_sleeper_is_halted_at_its_wfi(run):
    def place(name):
        folder = run(name, trapping("opstamp::sleep(1'000'000);"), "--max-cycles", 50_000, status=1)
        return re.search(r"at pc .*", messages(folder, "hang")[0])[0]

    assert [place(name) for name in OTHERS] == [place("opstamp")] * 2


def test_a_halt_anywhere_in_a_marker_agrees_with_the_trace(run, core):
    source = 'void kernel_main() { for (uint32_t i = 0;; ++i) { OPSTAMP_ZONE("z"); OPSTAMP_DATA("i", i); } }'
    stops = set()
    for seed in range(1, 17):
        flags = ["--audit", "--seed", seed, "--max-cycles", 12_000 + 411 * seed]
        folder = run(core, source, *flags, status=1)
        assert {found["kind"] for found in findings(folder)} <= {"hang", "open_zone"}
        stops.add(re.search(r"pc (0x\w+)", messages(folder, "hang")[0])[1])
    assert len(stops) > 4


WORK = 'void kernel_main() { OPSTAMP_ZONE("work"); for (int i = 0; i < 500; ++i) asm volatile(""); }'


@pytest.mark.parametrize("dispatch", ["slow", "fast"])
def test_an_injected_id_is_found(run, core, dispatch):
    flags = ["--dispatch", dispatch, "--audit"]
    assert findings(run(core, WORK, *flags, step="repeat = 3")) == []
    folder = run(core, WORK, *flags, "--inject", "wrong-risc-id@2", step="repeat = 3", status=1)
    (found,) = findings(folder)
    assert (found["kind"], found["risc"], found["expected"], found["actual"]) == (
        "op_id_mismatch",
        "NCRISC",
        2,
        1,
    )


def test_no_profile_times_a_kernel_from_the_trace(run, core):
    profiled = kernel_cycles(run(core, WORK))
    assert 0.9 * profiled < kernel_cycles(run(core, WORK, "--no-profile")) < profiled


def test_waves_show_the_trace_and_change_no_time(run, tmp_path, core):
    source = 'void kernel_main() { OPSTAMP_ZONE("brief"); }'
    plain = read_log(run(core, source))
    assert read_log(run(core, source, "--waves", tmp_path / "tile.vcd")) == plain
    waves = (tmp_path / "tile.vcd").read_text()
    valid = re.search(r"\$var wire +1 (\S+) rvfi_valid ", waves)[1]
    assert waves.count(f"\n1{valid}\n") > 100


EMPTY_ZONE = """
__attribute__((noinline)) void with_zone() { OPSTAMP_ZONE("empty"); }
__attribute__((noinline)) void without() { asm volatile(""); }

template <typename Body>
__attribute__((noipa)) uint64_t measure(Body body) {
  uint32_t instructions[2], cycles[2];
  asm volatile("rdinstret %0; rdcycle %1" : "=r"(instructions[0]), "=r"(cycles[0]));
  for (int i = 0; i < 1000; ++i) body();
  asm volatile("rdinstret %0; rdcycle %1" : "=r"(instructions[1]), "=r"(cycles[1]));
  return uint64_t{cycles[1] - cycles[0]} << 32 | (instructions[1] - instructions[0]);
}

void kernel_main() {
  const uint64_t call = measure(with_zone) - measure(without);
  const uint64_t loop = measure([] { OPSTAMP_ZONE("empty"); }) - measure([] { asm volatile(""); });
  OPSTAMP_DATA("function", call);
  OPSTAMP_DATA("loop", loop);
}"""


@pytest.mark.parametrize("buffer_bytes", [65536, 2048])
@pytest.mark.parametrize("name", ["opstamp", *OTHERS])
def test_an_empty_zone_keeps_its_budget(run, name, buffer_bytes):
    values = data(run(name, EMPTY_ZONE, "--audit", profiler=f"buffer_bytes = {buffer_bytes}"))
    for place, budget in [("function", 16), ("loop", 13)]:
        cycles, instructions = (half / 1000 for half in divmod(values[place], 2**32))
        print(f"{name}, {buffer_bytes} bytes, in a {place}: {instructions} instructions, {cycles} cycles")
        assert 11 <= instructions <= budget


def test_an_unknown_core_lists_the_names(opstamp, tmp_path):
    text = opstamp("run", "-o", tmp_path / "out", "--core", "z80", status=2)
    assert "opstamp, ibex, picorv32" in text
    assert not (tmp_path / "out").exists()
