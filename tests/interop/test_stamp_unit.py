"""`run --stamp unit`, held to software markers and to the retire trace."""

import json

import pytest
from marker_programs import SEEDS, random_body
from places import BUILD
from unit_tables import Tables

RISCS = ["brisc", "ncrisc", "trisc0", "trisc1", "trisc2"]
POLICIES = {
    "stall": "drain_interval_cycles = 3000",
    "drop": "on_full = 'drop'",
    "drop, slowly": "on_full = 'drop'\ndrain_interval_cycles = 3000",
    "drop, at the end": "on_full = 'drop'\ndrain = 'end'",
    "overwrite": "on_full = 'overwrite'",
    "overwrite, slowly": "on_full = 'overwrite'\ndrain_interval_cycles = 3000",
    "overwrite, at the end": "on_full = 'overwrite'\ndrain = 'end'",
}
LOSSY = [name for name in POLICIES if name != "stall"]


@pytest.fixture
def profile(opstamp, tmp_path):
    def run(body, *flags, profiler="", riscs=RISCS[:1], stamp="unit", status=0, step="", before=""):
        source = f"#include <opstamp/kernel.hpp>\n{before}\nvoid kernel_main() {{\n{body}\n}}\n"
        (tmp_path / "k.cpp").write_text(source)
        kernels = "".join(f"{risc} = 'k.cpp'\n" for risc in riscs)
        (tmp_path / "w.toml").write_text(
            f"device.grid = [1, 1]\n[profiler]\nstamp = '{stamp}'\n{profiler}\n"
            f"[[step]]\nop = 'one'\n{kernels}{step}"
        )
        out = tmp_path / f"out{len(list(tmp_path.glob('out*')))}"
        printed = opstamp("run", tmp_path / "w.toml", "--audit", "-o", out, *flags, status=status)
        assert "Audit passed" in printed
        return Tables(opstamp, out, status)

    return run


def program(seed):
    return f"uint32_t seed = opstamp::risc_index();\nfor (int k = 0; k < 6; ++k) {{ {random_body(seed)} }}"


@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs_give_the_zones_of_software_markers(profile, seed):
    options = {"riscs": RISCS[: 1 + seed % 5], "step": "repeat = 2"}
    software = profile(program(seed), stamp="software", **options)
    assert software.verdict["markers"] > 300
    for core in "opstamp", "ibex", "picorv32":
        unit = profile(program(seed), "--core", core, **options)
        assert unit.kinds() == set() and unit.shape() == software.shape()


@pytest.mark.parametrize("seed", SEEDS)
def test_kept_and_lost_add_up_under_each_policy(profile, seed):
    body = f'OPSTAMP_ZONE("all"); for (int n = 0; n < 3; ++n) {{ {program(seed)} }}'
    options = {"riscs": RISCS[: 1 + seed % 3], "step": "repeat = 2"}
    whole = profile(body, profiler="buffer_bytes = 262144", **options)
    core = ["opstamp", "ibex", "picorv32"][seed % 3]
    size = [1024, 2048, 3072][seed // 2 % 3]
    for policy, settings in POLICIES.items():
        small = profile(body, "--core", core, profiler=f"buffer_bytes = {size}\n{settings}", **options)
        assert small.kinds() <= {"markers_dropped"} and small.stamped() == whole.stamped()
        for name in "all", "BRISC-KERNEL", "BRISC-FW":
            assert len(small.rows("zones", name=name, state="exact")) == len(whole.rows("zones", name=name))
        if policy == "stall":
            assert small.shape() == whole.shape()
        if policy.endswith("at the end"):
            assert small.verdict["markers_lost"] > 0


STEPS = 'for (uint32_t i = 0; i < 1500; ++i) { OPSTAMP_ZONE("step"); OPSTAMP_DATA("index", i); }'


def test_a_stall_is_a_zone_and_loses_nothing(profile):
    tables = profile(STEPS, profiler=POLICIES["stall"])
    assert [int(row["value"]) for row in tables.rows("points")] == list(range(1500))
    stalls = sum(int(row["cycles"]) for row in tables.rows("zones", role="stall"))
    (kernel,) = tables.rows("zones", role="kernel")
    assert stalls > 0.7 * int(kernel["cycles"]) > int(kernel["corrected_cycles"])


def test_drop_keeps_the_oldest_and_overwrite_the_newest(profile):
    for policy, first in ("drop", lambda count: 0), ("overwrite", lambda count: 1500 - count):
        kept = [
            int(row["value"])
            for row in profile(STEPS, profiler=POLICIES[f"{policy}, at the end"]).rows("points")
        ]
        assert len(kept) > 50 and kept == list(range(first(len(kept)), first(len(kept)) + len(kept)))


def test_a_long_zone_keeps_its_begin_though_others_follow_it(profile):
    body = f'{{ OPSTAMP_ZONE("long"); {STEPS} }} for (int i = 0; i < 20; ++i) {{ OPSTAMP_ZONE("short"); }}'
    tables = profile(body, profiler=POLICIES["overwrite, at the end"])
    assert len(tables.rows("zones", name="long", state="exact")) == 1


@pytest.mark.parametrize("policy", LOSSY)
def test_the_outermost_sixteen_zones_outlast_loss(profile, policy):
    before = """__attribute__((noinline)) void descend(int left) {
      OPSTAMP_ZONE("level"); for (int i = 0; i < 300; ++i) OPSTAMP_EVENT("in");
      if (left > 1) descend(left - 1);
      for (int i = 0; i < 30; ++i) OPSTAMP_EVENT("out"); }"""  # fmt: skip
    tables = profile("descend(20);", profiler=POLICIES[policy], before=before)
    assert tables.kinds() <= {"markers_dropped"} and tables.stamped() == 20 * 332 + 12
    if policy == "overwrite, at the end":
        assert len(tables.rows("zones", name="level", state="exact")) >= 12


@pytest.mark.parametrize("core", ["opstamp", "ibex", "picorv32"])
@pytest.mark.parametrize("policy", POLICIES)
def test_a_hang_names_its_open_zones(profile, policy, core):
    body = f'OPSTAMP_ZONE("outer"); {STEPS} OPSTAMP_ZONE("inner"); for (;;) {{ OPSTAMP_ZONE("spin"); }}'
    flags = ["--core", core, "--max-cycles", "250000"]
    tables = profile(body, *flags, profiler=POLICIES[policy], status=1)
    assert "hang" in tables.kinds() and tables.kinds() <= {"hang", "open_zone", "markers_dropped"}
    assert [row["name"] for row in tables.rows("zones", role="user", state="open")][:2] == ["outer", "inner"]


def test_a_trap_keeps_the_last_marker(profile):
    tables = profile('OPSTAMP_ZONE("z"); OPSTAMP_DATA("last", 7U); asm volatile(".word 0");', status=1)
    assert [row["value"] for row in tables.rows("points")] == ["7"] and "trap" in tables.kinds()


@pytest.mark.parametrize("start", [0, 2**32 - 30000, 2**47 - 30000])
@pytest.mark.parametrize("policy", ["stall", "drop, at the end", "overwrite, at the end"])
def test_times_are_exact_across_wraps_and_silences(profile, start, policy):
    """These sleeps call no opstamp_mark_clock(), and software markers would flag them."""
    nap = "for (int i = 0; i < 1300; ++i) opstamp::sleep(4000000);"
    body = f'OPSTAMP_ZONE("all"); {{ OPSTAMP_ZONE("nap"); {nap} }} {STEPS} {nap} OPSTAMP_EVENT("late");'
    flags = ["--start-cycle", start, "--max-cycles", 2**36]
    tables = profile(body, *flags, profiler=POLICIES[policy])
    (zone,) = tables.rows("zones", name="all", state="exact")
    assert tables.kinds() <= {"markers_dropped"} and 0 < int(zone["cycles"]) - 2 * 1300 * 4000000 < 10**6


def test_totals_are_kept_or_counted(profile):
    body = STEPS + "".join(f'{{ OPSTAMP_SUM_ZONE("s{i}"); }}' for i in range(60))
    assert len(profile(body).rows("sums")) == 60
    for policy in "drop, at the end", "overwrite, at the end":
        tables = profile(body, profiler=POLICIES[policy])
        assert 8 <= len(tables.rows("sums")) < 60 and tables.stamped() == 4500 + 60 + 12


def test_an_empty_zone_is_two_instructions_and_a_far_site_one_more(profile):
    lines = [f'{{ OPSTAMP_ZONE("z{i}"); }} asm volatile("nop; nop; nop");' for i in range(700)]
    tables = profile("\n".join(lines), profiler="buffer_bytes = 16384")
    zones = tables.rows("zones", role="user")
    assert [zone["name"] for zone in zones] == [f"z{i}" for i in range(700)]
    steps = [
        int(next_["begin_cycle"]) - int(zone["begin_cycle"]) - 3
        for zone, next_ in zip(zones, zones[1:], strict=False)
    ]
    assert sorted(steps[:230])[200] == 2 and sorted(steps[250:])[400] == 3


def test_hotspots_and_explain_read_it(opstamp, pytestconfig, tmp_path):
    for core in "opstamp", "picorv32":
        workload = pytestconfig.rootpath / "examples/pipeline/slow.toml"
        opstamp("run", workload, "--stamp", "unit", "--core", core, "--explain", "--audit", "-o", tmp_path)
        (op,) = json.loads(opstamp("explain", tmp_path, "--json"))["ops"]
        (row,) = Tables(opstamp, tmp_path).rows("ops")
        assert op["cycles"] == op["predicted_cycles"] == float(row["kernel_ns"])
        assert "smooth" in opstamp("hotspots", tmp_path)


def test_the_op_library_passes_under_slow_dispatch(opstamp, pytestconfig, tmp_path):
    workload = pytestconfig.rootpath / "examples/demo/fixed.toml"
    printed = opstamp("run", workload, "--stamp", "unit", "--dispatch", "slow", "--audit", "-o", tmp_path)
    assert "none lost" in printed and "Audit passed" in printed and "10 of 10 results match" in printed


def test_replays_and_the_dispatchers_markers_keep_their_ids(opstamp, tmp_path):
    (tmp_path / "k.cpp").write_text(
        '#include <opstamp/kernel.hpp>\nvoid kernel_main() { OPSTAMP_ZONE("z"); }'
    )
    (tmp_path / "w.toml").write_text("""device.grid = [2, 1]
        profiler.dispatcher = true
        step = [{ begin_trace = "t" }, { op = "a", brisc = "k.cpp" }, { end_trace = "t" },
                { replay = "t", repeat = 12 }]
    """)
    logs = []
    for stamp in "software", "unit":
        opstamp("run", tmp_path / "w.toml", "--stamp", stamp, "--audit", "-o", tmp_path / stamp)
        rows = [
            line.split(",")
            for line in (tmp_path / stamp / "profile_log_device.csv").read_text().splitlines()[2:]
        ]
        logs.append(sorted([*row[1:4], *row[7:12]] for row in rows))
    assert logs[0] == logs[1] and "DISPATCH-GO" in str(logs[1])


def test_a_kernel_that_writes_over_the_ring_is_flagged(opstamp, tmp_path):
    scribble = (
        "for (uint32_t at = 0x10006600; at < 0x10006700; at += 4) *opstamp::at<volatile uint32_t>(at) = 0;"
    )
    (tmp_path / "k.cpp").write_text(
        f"#include <opstamp/kernel.hpp>\n"
        f'void kernel_main() {{ for (int i = 0; i < 150; ++i) {{ OPSTAMP_ZONE("z"); }} {scribble} }}'
    )
    (tmp_path / "w.toml").write_text(
        "device.grid = [1, 1]\nprofiler = { on_full = 'drop', drain = 'end' }\n"
        "[[step]]\nop = 'a'\nbrisc = 'k.cpp'"
    )
    printed = opstamp("run", tmp_path / "w.toml", "--stamp", "unit", "-o", tmp_path / "out", status=1)
    tables = Tables(opstamp, tmp_path / "out", 1)
    assert "corrupt_data" in printed and len(tables.rows("zones", name="z")) > 60


def test_firmware_of_the_other_kind_is_refused(opstamp, pytestconfig, tmp_path):
    firmware = BUILD / "share/opstamp/firmware/tile.elf"
    printed = opstamp("run", "--stamp", "unit", "--firmware", firmware, "-o", tmp_path, status=2)
    assert 'the firmware is built for stamp = "software"' in printed


def test_overwrite_counts_its_loss_after_the_count_of_laps_has_wrapped(profile):
    body = 'for (uint32_t i = 0; i < 600000; ++i) { OPSTAMP_DATA("i", i); asm volatile("nop;nop;nop;nop"); }'
    tables = profile(body, profiler=POLICIES["overwrite"])
    assert tables.kinds() == {"markers_dropped"} and tables.stamped() == 600000 + 12
