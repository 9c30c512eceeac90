"""The testbench link, in examples/simple_system and examples/picorv32_pair, and from plain C."""

import json
import re
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from manual import check_page
from places import CLI, ROOT
from profile_csv import read_log, read_ops

EXAMPLES = ROOT / "examples"
LIBRARY = CLI.resolve().parents[1] / "lib"


def run_program(*command, status=0, cwd=None):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=900, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def verdict_in(printed):
    return re.search(r"^(OK|FAILED).*?(?=\n\n|\n?\Z)", printed, re.M | re.S)[0].splitlines()


class Profile:
    def __init__(self, folder, printed):
        self.folder = folder
        self.printed = printed
        self.verdict = verdict_in(printed)
        self.summary = json.loads((folder / "findings.json").read_text())
        self.findings = self.summary["findings"]
        self.kinds = {finding["kind"] for finding in self.findings}

    def places(self, *kinds):
        """The kind, hart and op of each finding, or of each of these kinds."""
        places = [(found["kind"], found.get("hart"), found.get("op_id")) for found in self.findings]
        return [place for place in places if not kinds or place[0] in kinds]


def run_example(name, folder, *flags, status=0):
    return Profile(folder, run_program(EXAMPLES / name / "run.sh", folder, *flags, status=status))


@pytest.fixture(scope="module")
def background():
    with ThreadPoolExecutor(1) as pool:
        yield pool


@pytest.fixture(scope="module", autouse=True)
def coremark_job(request, background, tmp_path_factory):
    """Ibex's model takes longest to build. It is built while the pair's tests run, so its tests come last."""
    if not any("coremark" in item.fixturenames for item in request.session.items):
        return None
    return background.submit(run_example, "simple_system", tmp_path_factory.mktemp("ibex"), "--trace")


@pytest.fixture
def coremark(coremark_job):
    return coremark_job.result()


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """The example's folder, with its model and both kinds of firmware."""
    folder = tmp_path_factory.mktemp("pair")
    for flags in ([], ["--no-serial"]):
        run_example("picorv32_pair", folder, "--launches", 5, *flags)
    return folder


def test_the_manual_shows_what_the_example_prints(pair, tmp_path):
    (tmp_path / "pair").symlink_to(pair)
    check_page("docs/testbench.md", tmp_path)


@pytest.fixture
def capture(tmp_path):
    return tmp_path / "link.opstamp"


@pytest.fixture
def testbench(pair, capture):
    """The command that run.sh would run, once it had compiled the firmware again."""
    return [pair / "build/model/testbench", pair / "build", capture]


@pytest.fixture
def decode(opstamp, capture, tmp_path):
    def run(status=0):
        return Profile(tmp_path / "out", opstamp("decode", capture, "-o", tmp_path / "out", status=status))

    return run


@pytest.fixture(params=["serial", "op id"])
def joined_by(request):
    return request.param


@pytest.fixture
def simulate(testbench, decode, joined_by):
    def run(*flags, status=0):
        run_program(*testbench, *flags, *(["--no-serial"] if joined_by == "op id" else []))
        return decode(status)

    return run


def test_each_hart_runs_its_own_image_on_the_launches_sent_to_it(simulate, joined_by):
    profile = simulate("--launches", 10)
    assert profile.verdict == [
        "OK: 10 launches, 84 markers, none lost. Every op id matches the host's.",
        f"Op ids and their order were checked on each hart: 12 runs of 10 listed launches, "
        f"joined by {joined_by}.",
        "Audit passed: 84 markers match the retire trace, cycle for cycle.",
    ]
    names = {int(op["GLOBAL CALL COUNT"]): op["OP CODE"] for op in read_ops(profile.folder)}
    assert names == dict(enumerate(["square", "odd part", "square", "odd part", "both"] * 2, start=1001))
    values = {}
    for row in read_log(profile.folder):
        if row["type"] == "TS_DATA":
            values.setdefault((row["core_x"], row["zone name"]), {})[int(row["run host ID"])] = int(
                row["data"]
            )
    assert values == {
        ("0", "squared"): {1001: 1, 1003: 9, 1005: 25, 1006: 36, 1008: 64, 1010: 100},
        ("1", "odd part"): {1002: 1, 1004: 1, 1005: 5, 1007: 7, 1009: 9, 1010: 5},
    }


def test_rows_are_in_the_order_of_time_and_not_of_draining(simulate):
    starts = [int(op["DEVICE FW START CYCLE"]) for op in read_ops(simulate("--launches", 300).folder)]
    assert len(starts) == 300 and starts == sorted(starts)


def test_no_audit_is_claimed_without_retirements(testbench, decode):
    run_program(*testbench, "--launches", 10, "--no-audit")
    profile = decode()
    assert profile.verdict[0] == "OK: 10 launches, 84 markers, none lost. Every op id matches the host's."
    assert "Audit" not in profile.printed


def test_100000_launches_lose_nothing_in_flat_memory(testbench, decode, tmp_path):
    def peak_kib(launches):
        # A child of this process would start from this one's peak.
        run_program("/usr/bin/time", "-f", "%M", "-o", tmp_path / "peak", *testbench, "--launches", launches)
        return int((tmp_path / "peak").read_text())

    few, many = peak_kib(2_000), peak_kib(100_000)
    assert many - few < 512  # keeping 6 bytes for each launch would take more
    assert decode().verdict == [
        "OK: 100,000 launches, 840,000 markers, none lost. Every op id matches the host's.",
        "Op ids and their order were checked on each hart: 120,000 runs of 100,000 listed launches, "
        "joined by serial.",
        "Audit passed: 840,000 markers match the retire trace, cycle for cycle.",
    ]


SKIPPED = (
    'hart 1: expected op 1007 "odd part", but there is no record that it ran; it went from op 1005 to op 1009'
)


@pytest.mark.parametrize(
    ("fault", "kind", "message"),
    [
        ("skip", "missing_launch", SKIPPED),
        ("repeat", "duplicate_launch", 'hart 1: op 1007 "odd part" was sent once, and ran again'),
        ("swap", "launch_order", 'hart 1: op 1007 "odd part" ran after op 1009, but was sent before it'),
        (
            "stale-id",
            "op_id_mismatch",
            'hart 1: expected op 1007 "odd part", but the firmware stamped op 1005',
        ),
    ],
    ids=["skip", "repeat", "swap", "stale-id"],
)
def test_a_dispatch_fault_is_one_error_that_names_the_hart_and_the_op(simulate, fault, kind, message):
    profile = simulate("--launches", 20, "--fault", fault, "--fault-at", 7, status=1)
    assert profile.places() == [(kind, 1, 1007)]
    assert f"error: {kind}: {message}\n" in profile.printed
    assert profile.verdict[-1].startswith("Audit passed")


def test_a_launch_on_the_wrong_hart_is_an_error_on_both(simulate):
    profile = simulate("--launches", 20, "--fault", "wrong-hart", "--fault-at", 7, status=1)
    assert profile.places() == [("unexpected_launch", 0, 1007), ("missing_launch", 1, 1007)]
    unexpected, missing = (finding["message"] for finding in profile.findings)
    assert re.fullmatch(
        r'hart 0: ran op 1007( as launch 7)?, but op 1007 "odd part" was sent to hart 1', unexpected
    )
    assert missing == SKIPPED


def test_a_hart_that_never_boots_misses_each_of_its_launches(simulate):
    profile = simulate("--launches", 5, "--fault", "no-boot", status=1)
    assert profile.places("missing_launch") == [("missing_launch", 1, op) for op in (1002, 1004, 1005)]
    assert (
        'hart 1: expected op 1002 "odd part", but there is no record that it ran; '
        "it never called opstamp_start()" in profile.printed
    )


def test_a_hang_names_the_hart_the_op_and_the_zone(simulate):
    profile = simulate("--launches", 10, "--fault", "hang", "--fault-at", 7, status=1)
    assert profile.places("hang") == [("hang", 1, 1007)]
    assert profile.places("missing_launch") == [("missing_launch", 1, 1009), ("missing_launch", 1, 1010)]
    assert 'error: hang: hart 1: op 1007 "odd part" was still running' in profile.printed
    assert re.search(r"in halve until odd \(.*hart1\.c:7\), open for", profile.printed)


@pytest.mark.parametrize(
    ("fault", "late_cycles", "value"), [("wrong-cycle", 1, 1007), ("wrong-value", 0, 1006)]
)
def test_the_audit_fails_on_one_cycle_or_one_bit(simulate, fault, late_cycles, value):
    profile = simulate("--launches", 20, "--fault", fault, "--fault-at", 7, status=1)
    assert profile.places() == [("audit_mismatch", 1, 1007)]
    begin = min(
        int(row["time[cycles since reset]"])
        for row in read_log(profile.folder)
        if row["run host ID"] == "1007"
    )
    assert profile.findings[0]["message"] == (
        f"hart 1: in op 1007, the profile has an op's begin at cycle {begin} with the value 1007, "
        f"where the retire trace has an op's begin at cycle {begin + late_cycles} with the value {value}"
    )
    assert profile.verdict[-1] == "Audit FAILED with 1 mismatch."


def test_the_audit_checks_the_values_of_data_markers(simulate):
    profile = simulate("--launches", 20, "--fault", "wrong-data", "--fault-at", 7, status=1)
    assert profile.places() == [("audit_mismatch", 1, 1007)]
    assert re.search(
        r"a data marker at cycle (\d+) with the value 7, where .* at cycle \1 with the value 4294967302$",
        profile.findings[0]["message"],
    )


# 600 runs of 7 markers. A buffer fills several times over between two polls.
SLOW_POLL = ["--launches", 500, "--poll-cycles", 50_000]


def test_stall_loses_nothing_to_a_slow_poll(simulate):
    profile = simulate(*SLOW_POLL, "--on-full", "stall")
    stalls = sum(row["zone name"] == "PROFILER-STALL" for row in read_log(profile.folder))
    assert stalls > 0
    assert (profile.summary["markers"] - stalls, profile.summary["markers_lost"]) == (4200, 0)
    assert profile.summary["launches"] == 500
    assert profile.verdict[-1].startswith("Audit passed")


@pytest.mark.parametrize("policy", ["drop", "overwrite"])
def test_loss_is_counted_exactly_and_is_no_missing_launch(simulate, policy):
    profile = simulate(*SLOW_POLL, "--on-full", policy)
    assert profile.kinds == {"markers_dropped"}
    assert profile.verdict[-1].startswith("Audit passed")
    kept, lost = profile.summary["markers"], profile.summary["markers_lost"]
    assert kept > 1000 and lost > 100
    assert kept + lost == 4200


def test_a_testbench_that_crashes_leaves_a_readable_capture(pair):
    profile = run_example("picorv32_pair", pair, "--launches", 1000, "--abort-at", 500, status=1)
    assert "error: truncated: the capture is cut short" in profile.printed
    assert profile.kinds <= {"truncated", "open_zone"}
    assert profile.verdict[-1].startswith("Audit passed")
    timed = {int(op["GLOBAL CALL COUNT"]) for op in read_ops(pair) if op["DEVICE KERNEL DURATION [ns]"]}
    # The link writes at least every 16,384 cycles, which is about 20 launches, and each hart has a page open.
    assert set(range(1001, 1461)) <= timed <= set(range(1001, 1500))


def test_watch_shows_ops_during_the_run_and_ends_with_the_verdict_of_decode(testbench, capture, decode):
    flags = ["--launches", "6000", "--fault", "skip", "--fault-at", "5002"]
    with subprocess.Popen([*testbench, *flags], stdout=subprocess.DEVNULL) as simulation:
        while simulation.poll() is None and not (capture.exists() and capture.stat().st_size > 200_000):
            time.sleep(0.005)
        # Held part way, so that whatever is shown now is shown before the end.
        simulation.send_signal(signal.SIGSTOP)
        try:
            watch = subprocess.Popen(
                ["timeout", "120", CLI, "watch", capture], stdout=subprocess.PIPE, text=True
            )
            first = [watch.stdout.readline() for _ in range(2)]
            was_running = simulation.poll() is None
        finally:
            simulation.send_signal(signal.SIGCONT)
        with watch:
            rest = watch.stdout.read()
    assert was_running
    assert [line.split(":")[0] for line in first] == [
        'op 1001 "square" on hart 0',
        'op 1002 "odd part" on hart 1',
    ]
    assert (simulation.returncode, watch.returncode) == (0, 1)
    assert 'error: missing_launch: hart 1: expected op 6002 "odd part"' in rest
    assert verdict_in(rest) == decode(status=1).verdict
    assert verdict_in(rest)[0] == "FAILED with 1 error: 5,999 launches, 50,393 markers, none lost."


# Writes each call's result to a file, so that anything printed is the library's.
C_PROGRAM = r"""
#include <opstamp/link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int read_zeros(void* context, uint64_t address, void* bytes, size_t count) {
  (void)context;
  (void)address;
  memset(bytes, 0, count);
  return 0;
}

// CAPTURE KEY VALUE ELF SECOND-HART
int main(int argc, char** argv) {
  FILE* results = fopen("results", "w");
  if (argc != 6 || !results) return 2;
  const uint32_t second_hart = (uint32_t)atoi(argv[5]);
  struct opstamp_link* link = opstamp_link_open(argv[1]);
  fprintf(results, "%d", opstamp_link_set(link, argv[2], argv[3]));
  fprintf(results, " %d", opstamp_link_add_hart(link, 0, argv[4], read_zeros, NULL, NULL));
  fprintf(results, " %d", opstamp_link_add_hart(link, second_hart, argv[4], read_zeros, NULL, NULL));
  fprintf(results, " %u", (unsigned)opstamp_link_expect(link, 7, NULL, 1));
  fprintf(results, " %d", opstamp_link_tick(link, 0));
  fprintf(results, " %d\n", opstamp_link_finish(link));
  if (opstamp_link_error(link)) fputs(opstamp_link_error(link), results);
  opstamp_link_free(link);
  return fclose(results);
}
"""


@pytest.fixture(scope="module")
def c_program(tmp_path_factory):
    program = tmp_path_factory.mktemp("c") / "program"
    program.with_suffix(".c").write_text(C_PROGRAM)
    run_program(
        *("cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{ROOT}/host/include"),
        *(
            program.with_suffix(".c"),
            f"-L{LIBRARY}",
            f"-Wl,-rpath,{LIBRARY}",
            "-lopstamp_link",
            "-o",
            program,
        ),
    )
    return program


# The results are those of set, add_hart, add_hart, expect, tick and finish.
C_CASES = {
    "no error": ({}, "0 0 0 1 0 0", ""),
    "unknown setting": (
        {"key": "pol_cycles"},
        "-1 -1 -1 0 -1 -1",
        'unknown setting "pol_cycles"; did you mean "poll_cycles"?',
    ),
    "bad number": (
        {"value": "0"},
        "-1 -1 -1 0 -1 -1",
        'poll_cycles is "0", and must be a whole number from 1 to 4294967295',
    ),
    "bad policy": (
        {"key": "on_full", "value": "dorp"},
        "-1 -1 -1 0 -1 -1",
        'on_full cannot be "dorp"; did you mean "drop"?',
    ),
    "stall with no write": (
        {"key": "on_full", "value": "stall"},
        "0 0 0 1 -1 -1",
        "hart 0 has no function that writes its memory, so on_full must be overwrite",
    ),
    "missing ELF": (
        {"elf": "absent.elf"},
        "0 -1 -1 0 -1 -1",
        "absent.elf: cannot read: No such file or directory",
    ),
    "hart added twice": ({"hart": 0}, "0 0 -1 0 -1 -1", "hart 0 was added twice"),
    "hart 64": ({"hart": 64}, "0 0 -1 0 -1 -1", "hart 64 is past the last, which is 63"),
    "capture is a folder": (
        {"capture": "folder"},
        "-1 -1 -1 0 -1 -1",
        "folder: cannot write: Is a directory",
    ),
    "capture is under a file": (
        {"capture": "results/link.opstamp"},
        "-1 -1 -1 0 -1 -1",
        "./results: cannot create the folder: Not a directory",
    ),
}


@pytest.mark.parametrize("case", C_CASES)
def test_the_c_api_keeps_its_first_error_and_prints_nothing(c_program, pair, tmp_path, case):
    changes, results, error = C_CASES[case]
    elf = pair / "build/hart0.elf"
    arguments = {
        "capture": "link.opstamp",
        "key": "poll_cycles",
        "value": 64,
        "elf": elf,
        "hart": 1,
    } | changes
    (tmp_path / "folder").mkdir()
    assert run_program(c_program, *arguments.values(), cwd=tmp_path) == ""
    assert (tmp_path / "results").read_text().replace(str(tmp_path), ".") == f"{results}\n{error}"


def test_coremark_on_ibex_has_its_ids_checked_and_passes_the_audit(coremark):
    assert "[0]crcfinal      : 0x72be\nCorrect operation validated." in coremark.printed
    assert coremark.verdict == [
        "OK: 4 launches, 980 markers, none lost. Every op id matches the host's.",
        "Op ids and their order were checked on each hart: 4 runs of 4 listed launches, joined by op id.",
        "Audit passed: 980 markers match the retire trace, cycle for cycle.",
    ]
    ops = read_ops(coremark.folder)
    assert [op["OP CODE"] for op in ops] == ["set up", "iteration", "iteration", "check results"]
    assert "check results" in (coremark.folder / "reports/time.txt").read_text()
    assert (coremark.folder / "report.html").read_text().lower().startswith("<!doctype html>")
    zones = Counter(row["zone name"] for row in read_log(coremark.folder) if row["type"] == "ZONE_START")
    assert (zones["list"], zones["matrix"], zones["state"]) == (4, 8, 8)


def test_the_iterations_take_the_cycles_that_coremark_measured_itself(coremark):
    ticks = int(re.search(r"Total ticks +: (\d+)", coremark.printed)[1])
    first, second = read_ops(coremark.folder)[1:3]
    cycles = int(second["DEVICE FW END CYCLE"]) - int(first["DEVICE FW START CYCLE"])
    # CoreMark starts its count before the first op's begin, and ends it before the second op's end.
    assert ticks == pytest.approx(cycles, abs=500)


def test_the_dpi_package_gives_the_error_of_the_link(coremark, tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "build/coremark.hex").symlink_to(coremark.folder / "build/coremark.hex")
    testbench = coremark.folder / "build/model/testbench"
    # $fatal aborts.
    printed = run_program("prlimit", "--core=0", testbench, cwd=tmp_path, status=-signal.SIGABRT)
    assert "build/coremark.elf: cannot read: No such file or directory" in printed
    assert int(re.search(r"Simulated (\d+) cycles", printed)[1]) <= 1


def test_adding_the_link_takes_under_30_lines():
    module = (EXAMPLES / "simple_system/profiling.sv").read_text().splitlines()
    testbench = (EXAMPLES / "simple_system/testbench.sv").read_text().splitlines()
    code = [line for line in module if line.strip() and not line.startswith("//")]
    assert not any("opstamp_" in line for line in testbench)
    assert len(code) + sum("u_profiling" in line for line in testbench) < 30


def test_ibexs_own_log_gives_the_links_hotspots(opstamp, coremark):
    log = [coremark.folder / "trace_core_00000000.log", "--elf", coremark.folder / "build/coremark.elf"]
    for flags in ([], ["--op", "2"], ["--zone", "matrix"]):
        linked = json.loads(opstamp("hotspots", coremark.folder, "--json", *flags))
        logged = json.loads(opstamp("hotspots", *log, "--json", *flags))
        assert not linked["findings"] and not logged["findings"]
        assert {row["function"]: row for row in linked["rows"]} == {
            row["function"]: row for row in logged["rows"]
        }
        assert linked["cycles"] > 50_000
    assert "core_state_transition" in coremark.printed
    by_name = json.loads(opstamp("hotspots", coremark.folder, "--json", "--op", "iteration"))
    assert by_name == json.loads(opstamp("hotspots", coremark.folder, "--json", "--op", "2-3"))
