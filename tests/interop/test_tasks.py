"""Standalone firmware with tasks, with zones that end out of turn, and with clocks of any kind."""

import json

import pytest
from standalone import CURSORS, PORT, dump, instructions_in, offset_of

pytest_plugins = ["standalone"]

TASKS = "-DOPSTAMP_PORT_TASKS=3"
NAMES = ["sensor", '<b>log, "2"']
INSTRUCTION_NS = 1024
WORK = 40_000  # instructions in a pass of tasks.c
SPIN = 2_000  # and in named_by_its_function


@pytest.fixture
def profile(build, decode):
    def run(program, *flags, status=0, **options):
        elf = build(program, *flags, port=PORT, **options)
        return decode(dump(elf, shift=10, mib=5), elf, status=status)

    return run


def instructions(zones, column="cycles"):
    return [int(zone[column]) / INSTRUCTION_NS for zone in zones]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_each_task_has_a_track_with_elapsed_and_running_times(opstamp, profile, compiler, tmp_path):
    out = profile("tasks.c", TASKS, compiler=compiler)
    assert out.kinds == {}
    assert [track["name"] for track in out.table("tracks")] == ["hart 0", *NAMES]
    work = out.zones("work")
    assert [(zone["track"], zone["op_id"], zone["depth"]) for zone in work] == [("1", "1", "1")] * 5 + [
        ("2", "1", "1")
    ] * 5
    assert all(WORK < running < 1.015 * WORK for running in instructions(work, "running_cycles"))
    assert min(instructions(work)) > WORK + 2 * 30_000
    assert "Running" in opstamp("zones", out.folder)
    opstamp("export", out.folder, "--format", "chrome", "-o", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert set(NAMES) <= {event.get("name") for event in events}
    exported = [event["args"]["running_ns"] for event in events if event.get("name") == "work"]
    assert sorted(exported) == sorted(int(zone["running_cycles"]) for zone in work)


def test_zones_by_task_have_the_names_that_the_firmware_gave(opstamp, profile):
    out = profile("tasks.c", TASKS, '-DOPSTAMP_PORT_HART_NAME(hart)="dsp"')
    text = opstamp("zones", out.folder, "--by", "task")
    assert all(f"dsp, {name}" in text for name in ["main line", *NAMES]), text


def test_the_page_shows_tasks_by_name(profile, open_page):
    page = open_page(profile("tasks.c", TASKS).folder / "report.html")
    page.get_by_text("none lost").wait_for()
    for text in ["Running", *NAMES, "Kernel time on each hart"]:
        page.get_by_text(text, exact=True).first.wait_for()
    assert "(0,0)" not in page.inner_text("body")


@pytest.mark.parametrize(
    ("arch", "cursor", "ops"), [("rv32imac", "memory", []), ("rv64imac", "tp", ["-DOWN_OPS"])]
)
def test_preemption_at_each_instruction_spoils_no_task(profile, tmp_path, arch, cursor, ops):
    out = profile("tasks.c", TASKS, "-DSWEEP", *CURSORS[cursor], *ops, arch=arch)
    assert out.kinds == {}
    for task in ("TASK_1", "TASK_2"):
        rows = [row for row in out.rows if (row["RISC processor type"], row["zone name"]) == (task, "pass")]
        assert [int(row["data"]) for row in rows] == list(range(6000))
    work = out.zones("work")
    assert len(work) == 12000 and {zone["state"] for zone in work} == {"exact"}
    assert {zone["op_id"] for zone in work} == ({"101", "102"} if ops else {"1"})
    # A zone is away for no time, or for the other two tasks' slices at least.
    away = {
        round(a - b) for a, b in zip(instructions(work), instructions(work, "running_cycles"), strict=True)
    }
    assert min(away) == 0 and min(away - {0}) > 2 * 320

    elf = tmp_path / "firmware.elf"
    preempted_at = (tmp_path / "firmware.bin").read_bytes()[offset_of(elf, "preempted_at") :]
    wanted = instructions_in(elf, "each_marker")
    assert len(wanted) > 30 and all(preempted_at[pc & 0xFFFF] for pc in wanted)


def test_tasks_in_a_full_buffer_count_their_loss_and_keep_their_outer_zones(profile):
    out = profile("tasks.c", TASKS, "-DSWEEP", "-DBUFFER_BYTES=16384")
    assert set(out.kinds) == {"markers_dropped"}
    assert out.verdict["markers"] + out.verdict["markers_lost"] == 4 + 2 * (3 + 4 * 6000)
    assert [zone["state"] for zone in out.zones("task")] == ["exact"] * 2


def test_a_task_may_be_switched_out_for_longer_than_a_markers_clock_lasts(profile):
    out = profile("tasks.c", TASKS, "-DSLOW")
    assert out.kinds == {}
    work = out.zones("work")
    assert [round(length / 5e6) for length in instructions(work)] == [1] * 4
    assert all(WORK < running < 1.015 * WORK for running in instructions(work, "running_cycles"))


def test_a_task_that_waits_in_a_zone_is_only_a_warning(profile):
    out = profile("tasks.c", TASKS, "-DWAITS")
    assert out.kinds == {"waiting_task": 2}
    assert 'task sensor: in op 1, the zone "blocked"' in out.messages


def test_tasks_without_a_track_are_counted_and_leave_running_time_unknown(profile):
    out = profile("tasks.c")
    assert "lost 44 markers in tasks that have no track" in out.messages
    assert [zone["running_cycles"] for zone in out.zones("BRISC-KERNEL")] == [""]


def test_a_switch_with_no_hook_is_found_out(profile):
    out = profile("tasks.c", TASKS, "-DUNHOOKED", status=1)
    assert '"work"' in out.messages and "a task switch without opstamp_task_switch()" in out.messages
    assert min(instructions(out.zones("work"))) > WORK + 2 * 30_000


def test_a_longjmp_costs_only_the_zone_that_it_left(opstamp, profile):
    out = profile("zones.c", "-DLONGJMP", status=1)
    assert out.kinds == {"open_zone": 1}
    assert 'the zone "parse"' in out.messages and "a longjmp" in out.messages
    assert SPIN < instructions(out.zones("request"))[0] < SPIN + 100
    assert "none lost" not in opstamp("decode", out.folder, "-o", out.folder.with_name("again"), status=1)


@pytest.mark.parametrize("cursor", CURSORS)
def test_a_handler_without_its_guard_is_found_out(profile, cursor):
    out = profile("zones.c", "-DUNGUARDED", *CURSORS[cursor], status=1)
    assert "a handler without OPSTAMP_INTERRUPT()" in out.messages


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_named_ends_function_zones_and_a_pause(profile, compiler, level, language):
    out = profile("zones.c", level, compiler=compiler, language=language)
    assert out.kinds == {}
    assert [zone["depth"] for zone in out.zones("named_by_its_function")] == ["3", "2"]
    assert 2 * SPIN < instructions(out.zones("transfer"))[0] < 4 * SPIN


def test_the_corrected_time_leaves_the_markers_out(profile):
    zone = profile("zones.c").zones("named_by_its_function")[:1]
    assert instructions(zone, "corrected_cycles")[0] == pytest.approx(SPIN, abs=3)
    assert instructions(zone)[0] > SPIN + 5


def test_open_zones_outlast_a_buffer_that_has_gone_round(profile):
    out = profile("zones.c", "-DWRAP", status=1)
    assert 'the zone "outer"' in out.messages and "hang" in out.kinds
    assert out.verdict["markers"] + out.verdict["markers_lost"] == 2 + 1 + 2 + 2 * 20_000
    assert instructions(out.zones("transfer"))[0] > 20 * 20_000


@pytest.mark.parametrize("hz", [32_768, 62_500_000])
@pytest.mark.parametrize("bits", [32, 64])
def test_a_clock_of_any_rate_and_width(profile, hz, bits):
    out = profile("zones.c", "-DLONG", f"-DOPSTAMP_PORT_CLOCK_HZ={hz}", f"-DOPSTAMP_PORT_CLOCK_BITS={bits}")
    assert out.kinds == {}
    assert [round(int(zone["cycles"]) / 1e9, 2) for zone in out.zones("second")] == [1] * 12
    (cycles,) = (int(zone["cycles"]) for zone in out.zones("BRISC-KERNEL"))
    assert 12e9 < cycles < 12.1e9
    assert int(out.ops[0]["DEVICE KERNEL DURATION [ns]"]) == pytest.approx(cycles * 1e9 / hz, abs=1)
