"""The stamp unit under standalone firmware: on examples/picorv32_pair, with kernels and ports of our own."""

import shutil
import struct
import subprocess

import pytest
from manual import check_page
from marker_programs import SEEDS, random_body
from places import BUILD, CLI, ROOT
from unit_tables import Tables

EXAMPLE = ROOT / "examples/picorv32_pair"
UNIT = "#define OPSTAMP_PORT_UNIT_ADDRESS 0x40000000\n"
PORTS = {
    "gp": UNIT + "#define OPSTAMP_PORT_UNIT_IN_GP",
    "plain": UNIT,
    "small window": UNIT + "#define OPSTAMP_PORT_UNIT_BYTES 64",
    "software": "#define OPSTAMP_PORT_CLOCK_CSR cycle",
}
STEPS = 'for (uint32_t i = 0; i < 400; ++i) { OPSTAMP_ZONE("step"); OPSTAMP_DATA("index", i); }'
WIRE = 0x4000  # where a drain's bytes go, after their count


@pytest.fixture(scope="module")
def example(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    variables = {"OPSTAMP_CLI": str(CLI), "OPSTAMP_CORES": str(BUILD / "cores")}
    return folder, run(EXAMPLE / "run.sh", folder, "--stamp", "unit", "--launches", 2000, **variables)


class Pair:
    """Both harts run one kernel. Hart 0 is on OBI, and hart 1 on APB."""

    def __init__(self, opstamp, testbench, folder):
        self.opstamp, self.testbench, self.folder = opstamp, testbench, folder
        self.elf, self.dump = folder / "hart0-unit.elf", folder / "memory.bin"

    def build(
        self, body, port="gp", before="", compiler=("riscv64-unknown-elf-gcc", "-misa-spec=2.2", "-O2")
    ):
        firmware = self.folder / "firmware"
        shutil.copytree(EXAMPLE / "firmware", firmware, dirs_exist_ok=True)
        (firmware / "opstamp_port.h").write_text(
            f"#define OPSTAMP_PORT_CLOCK_MHZ 100\n{PORTS[port]}\n#include <opstamp/standalone.h>\n"
        )
        (firmware / "k.c").write_text(
            f"#include <opstamp/profiler.h>\n{before}\nvoid kernel(uint32_t seed) {{\n{body}\n}}\n"
        )
        sources = [
            *(firmware / name for name in ("start.S", "main.c", "k.c")),
            ROOT / "firmware/profiler/opstamp.c",
        ]
        flags = [
            "-march=rv32im",
            "-mabi=ilp32",
            "-g",
            "-ffreestanding",
            "-nostdlib",
            "-Wall",
            "-Wextra",
            "-Werror",
        ]
        flags += [
            "-Wno-unused-parameter",
            f"-I{firmware}",
            f"-I{ROOT}/firmware/profiler",
            f"-T{firmware}/link.ld",
        ]
        done = subprocess.run(
            [*compiler, *flags, *sources, "-o", self.elf], capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        subprocess.run(
            ["riscv64-unknown-elf-objcopy", "-Obinary", self.elf, self.elf.with_suffix(".bin")], check=True
        )
        for suffix in ".elf", ".bin":
            shutil.copy(self.elf.with_suffix(suffix), self.folder / f"hart1-unit{suffix}")
        return self

    def simulate(self, launches, *flags):
        command = [
            self.testbench,
            self.folder,
            self.folder / "link.opstamp",
            "--stamp",
            "unit",
            "--dump",
            self.dump,
        ]
        subprocess.run(
            [*map(str, [*command, "--launches", launches, *flags])], check=True, capture_output=True
        )

    def decode(self, *inputs, status=0):
        out = self.folder / f"out{len(list(self.folder.glob('out*')))}"
        self.printed = self.opstamp("decode", *inputs, "-o", out, status=status)
        return Tables(self.opstamp, out, status)

    def linked(self, launches, *flags, status=0):
        self.simulate(launches, *flags)
        tables = self.decode(self.folder / "link.opstamp", status=status)
        assert "Audit passed" in self.printed, self.printed
        return tables

    def dumped(self, launches, status=0):
        self.simulate(launches, "--no-link")
        return self.decode(self.dump, "--elf", self.elf, status=status)


@pytest.fixture
def pair(opstamp, example, tmp_path):
    return Pair(opstamp, example[0] / "build/model-unit/testbench", tmp_path)


def test_the_manual_shows_what_the_example_prints(example, tmp_path, monkeypatch):
    monkeypatch.setenv("OPSTAMP_CORES", str(BUILD / "cores"))
    (tmp_path / "pair").symlink_to(example[0])
    check_page("docs/stamp-unit-design.md", tmp_path)


def test_the_example_loses_nothing(example):
    assert "OK: 2,000 launches, 16,800 markers, none lost" in example[1] and "cycle for cycle" in example[1]


@pytest.mark.parametrize(
    "fault, kind",
    [
        ("skip", "missing_launch"),
        ("stale-id", "op_id_mismatch"),
        ("hang", "hang"),
        ("wrong-cycle", "audit_mismatch"),
        ("wrong-data", "audit_mismatch"),
    ],
)
def test_the_examples_faults_are_found(opstamp, example, tmp_path, fault, kind):
    build = example[0] / "build"
    flags = ["--stamp", "unit", "--launches", "20", "--fault", fault]
    subprocess.run([build / "model-unit/testbench", build, tmp_path / "link.opstamp", *flags], check=True)
    assert f"error: {kind}: hart 1" in opstamp(
        "decode", tmp_path / "link.opstamp", "-o", tmp_path / "out", status=1
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs_give_the_zones_of_software_markers(pair, seed):
    # The policy starts at the link's first poll.
    body = "for (volatile int i = seed < 3 ? 1000 : 0; i > 0; --i) {}\n"
    body += f"for (int k = 0; k < 3; ++k) {{ {random_body(seed, 30)} }}"
    software = pair.build(body, "software").linked(5, "--poll-cycles", 30000)
    assert software.verdict["markers"] > 200
    for port in "gp", "plain", "small window":
        unit = pair.build(body, port).linked(5, "--poll-cycles", 20000 if port == "gp" else 2000)
        assert unit.kinds() == set() and unit.shape() == software.shape()
        assert port != "gp" or unit.rows("zones", role="stall")


@pytest.mark.parametrize(
    "compiler",
    [
        ["riscv64-unknown-elf-gcc", "-O0"],
        ["riscv64-unknown-elf-gcc", "-Os", "-flto"],
        ["clang", "--target=riscv32", "-fuse-ld=lld", "-mno-relax", "-O2"],
    ],
)
def test_other_compilers_give_the_same(pair, compiler):
    body = "OPSTAMP_FUNCTION_ZONE();" + random_body(4, 25)
    assert (
        pair.build(body, "plain", compiler=compiler).linked(5).shape() == pair.build(body).linked(5).shape()
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("policy", ["drop", "overwrite"])
def test_kept_and_lost_add_up(pair, seed, policy):
    pair.build(f'OPSTAMP_ZONE("all"); for (uint32_t k = seed % 7; k < 7; ++k) {{ {random_body(seed, 20)} }}')
    whole = pair.linked(40)
    for cycles in 3000, 20000, 150000:
        small = pair.linked(40, "--on-full", policy, "--poll-cycles", cycles)
        assert small.kinds() <= {"markers_dropped"} and small.stamped() == whole.stamped(), pair.printed
    assert small.verdict["markers_lost"] > 0


def test_a_dump_keeps_the_last_four_ops_and_counts_the_rest(pair):
    tables = pair.build(f'OPSTAMP_ZONE("all"); {STEPS} {{ OPSTAMP_SUM_ZONE("sum"); }}').dumped(10)
    assert [row["op_id"] for row in tables.rows("ops") if row["kernel_ns"]] == [
        "1005",
        "1006",
        "1008",
        "1010",
    ]
    assert tables.stamped() == 6 * (4 + 2 + 1200 + 1)
    assert [row["op_id"] for row in tables.rows("zones", name="all", state="exact")] == ["1010"]
    assert tables.rows("points")[-1]["value"] == "399" and len(tables.rows("sums")) == 1


@pytest.mark.parametrize("way", ["dump", "stall", "drop", "overwrite"])
def test_a_hang_names_its_open_zones_and_its_sums(pair, way):
    pair.build(
        f'OPSTAMP_ZONE("outer"); {{ OPSTAMP_SUM_ZONE("sum"); }} {STEPS}'
        f'OPSTAMP_BEGIN("inner"); {STEPS} for (;;);'
    )
    flags = ["--on-full", way, "--poll-cycles", 40000]
    tables = pair.dumped(1, status=1) if way == "dump" else pair.linked(1, *flags, status=1)
    assert [row["name"] for row in tables.rows("zones", role="user", state="open")] == ["outer", "inner"]
    assert "hang" in tables.kinds() and [row["count"] for row in tables.rows("sums")] == ["1"]


def test_snapshots_are_joined(pair):
    pair.build(random_body(1, 8))
    for launches in 12, 4, 8:
        pair.simulate(launches, "--no-link")
        pair.dump.rename(pair.folder / f"{launches}.bin")
    tables = pair.decode(*(pair.folder / f"{launches}.bin" for launches in (12, 4, 8)), "--elf", pair.elf)
    assert tables.kinds() == set() and len(tables.rows("ops")) == 7


DRAIN = f"""static void put(void* context, const void* bytes, size_t count) {{
  volatile uint32_t* wire = (uint32_t*){WIRE};
  for (size_t i = 0; i < count / 4; ++i) wire[++wire[0]] = ((const uint32_t*)bytes)[i];
}}"""


@pytest.mark.parametrize("steps", [60, 400])
def test_a_stream_has_what_each_drain_found(pair, steps):
    body = f'{{ OPSTAMP_ZONE("all"); {STEPS.replace("400", str(steps))} }}'
    body += "opstamp_op_end(); opstamp_drain(put, 0);"
    pair.build(body, before=DRAIN).simulate(5, "--no-link", "--poll-cycles", 10**6)
    memory = pair.dump.read_bytes()
    (words,) = struct.unpack_from("<I", memory, WIRE)
    (pair.folder / "wire.bin").write_bytes(memory[WIRE + 4 :][: 4 * words])
    tables = pair.decode(pair.folder / "wire.bin", "--elf", pair.elf)
    assert tables.stamped() == 3 * (6 + 3 * steps) and (tables.verdict["markers_lost"] > 0) == (steps == 400)
    assert len(tables.rows("zones", name="all", state="exact")) == 3


def test_named_zones_that_overlap_keep_their_own_times(pair):
    body = 'OPSTAMP_BEGIN("a"); { OPSTAMP_ZONE("scope"); OPSTAMP_BEGIN("b"); }'
    body += 'OPSTAMP_END("a"); OPSTAMP_END("b");'
    tables = pair.build(body).linked(1, status=1)
    ends = {
        row["name"]: int(row["begin_cycle"]) + int(row["cycles"]) for row in tables.rows("zones", role="user")
    }
    assert sorted(ends, key=ends.get) == ["scope", "a", "b"] and tables.kinds() == {"unpaired_marker"}


def test_a_handler_inside_a_wide_data_marker_costs_it_and_gives_no_wrong_value(pair):
    handler = '{ OPSTAMP_INTERRUPT(); OPSTAMP_DATA("handler", (uint64_t)seed << 40); }'
    halves = """OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_VALUE_HIGH) = 5; HANDLER
        OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_SITES_OFFSET + OPSTAMP_UNIT_AT_WIDE_DATA) = 6;"""
    tables = pair.build('OPSTAMP_ZONE("work");' + halves.replace("HANDLER", handler)).dumped(1)
    assert [(row["name"], row["value"]) for row in tables.rows("points")] == [("handler", str(1 << 40))]
    assert tables.verdict["markers_lost"] == 1
    zones = tables.rows("zones", role="user")
    assert [(row["name"], row["running_cycles"]) for row in zones] == [("work", ""), ("interrupt", "")]


def test_markers_outside_an_op_are_counted(pair):
    tables = pair.build('opstamp_op_end(); OPSTAMP_ZONE("outside");').linked(1)
    assert tables.verdict["markers_lost"] == 2 and "outside any op" in pair.printed


def test_a_damaged_ring_is_flagged_and_the_rest_is_read(pair):
    whole = pair.build(STEPS.replace("400", "12")).dumped(5)
    memory = bytearray(pair.dump.read_bytes())
    start = memory.index(b"\x89OPSTAMP-BUF") - 16
    (ring,) = struct.unpack_from("<I", memory, start + 112)
    memory[start + ring + 480 : start + ring + 496] = bytes(16)
    pair.dump.write_bytes(memory)
    tables = pair.decode(pair.dump, "--elf", pair.elf, status=1)
    assert "corrupt_data" in tables.kinds()
    assert tables.rows("points")[-12:] == whole.rows("points")[-12:] and len(tables.rows("ops")) == 3


@pytest.mark.parametrize("call", ["opstamp_pause();", "opstamp_task_switch(1);"])
def test_what_the_unit_lacks_does_not_compile(pair, call):
    with pytest.raises(AssertionError, match="the stamp unit has no tasks, and cannot pause"):
        pair.build(call)


def test_a_pass_that_outlasts_its_op_is_in_no_later_op(pair):
    slow = "for (volatile uint32_t i = 0; i < (seed == 1 ? 500 : 1); i++) {}"
    body = f'for (int k = 0; k < 2; ++k) {{ OPSTAMP_SUM_ZONE("z"); if (k) {{ opstamp_op_end(); {slow} }} }}'
    sums = pair.build(body).linked(5).rows("sums")
    assert len(sums) == 6  # the fifth launch runs on both harts
    assert all(row["count"] == "1" and int(row["cycles"]) < 200 for row in sums)


@pytest.mark.parametrize(
    "body",
    [
        'OPSTAMP_BEGIN("a"); { OPSTAMP_ZONE("s"); OPSTAMP_END("a"); FLOOD }',
        'OPSTAMP_ZONE("a"); { OPSTAMP_ZONE("s"); OPSTAMP_END("q"); FLOOD }',
    ],
)
def test_an_end_that_does_not_nest_is_flagged_though_it_was_lost(pair, body):
    pair.build(body.replace("FLOOD", 'for (int i = 0; i < 1500; i++) OPSTAMP_EVENT("e");'))
    assert "unpaired_marker" in pair.dumped(1, status=1).kinds()


def test_dropped_names_leave_room_for_the_outer_zone_and_the_total(pair):
    body = 'for (volatile int i = 0; i < 12000; i++) {} { OPSTAMP_SUM_ZONE("sum"); } OPSTAMP_ZONE("outer");'
    body += 'for (int i = 0; i < 500; i++) { OPSTAMP_BEGIN("b"); OPSTAMP_END("b"); }'
    tables = pair.build(body).linked(1, "--on-full", "drop", "--poll-cycles", 200000)
    assert len(tables.rows("zones", name="outer", state="exact")) == len(tables.rows("sums")) == 1
