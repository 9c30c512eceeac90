"""Perfetto's trace processor must find in both exports what the run's CSV files hold."""

import json
import re
from collections import Counter, defaultdict, namedtuple
from pathlib import Path

import pytest
from pipelines import Pipeline, explained, record
from profile_csv import name_in_log, of_type, read_log, read_ops
from standalone import CLI
from trace_processor import TraceProcessor

GOLDEN = Path(__file__).resolve().parents[1] / "golden/v1"
NASTY = '</script>"\\'
TIME = "time[cycles since reset]"

KERNEL = r"""
#include <opstamp/kernel.hpp>

void kernel_main() {
  OPSTAMP_ZONE("outer");
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) {
    OPSTAMP_ZONE("step");
    OPSTAMP_DATA("index", i);
  }
  OPSTAMP_DATA("huge", ~0ULL);
  OPSTAMP_EVENT("done");
  for (volatile uint32_t forever = opstamp::arg(1); forever;) {
  }
}
"""

Slice = namedtuple("Slice", "id track name op_id ts dur depth finding")

# A track is named by its thread in JSON, and arguments have a prefix that depends on the format.
SLICES = """
  SELECT slice.id, coalesce(thread.name, track.name), slice.name,
         coalesce(extract_arg(slice.arg_set_id, 'args.op_id'), extract_arg(slice.arg_set_id, 'debug.op_id')),
         ts, dur, depth,
         coalesce(extract_arg(slice.arg_set_id, 'args.finding'),
                  extract_arg(slice.arg_set_id, 'debug.finding'))
  FROM slice JOIN track ON track.id = track_id
  LEFT JOIN thread_track ON thread_track.id = track_id LEFT JOIN thread ON thread.utid = thread_track.utid
  ORDER BY ts, slice.id"""


class Trace:
    def __init__(self, processor):
        assert not processor.query("SELECT name, value FROM stats WHERE severity != 'info' AND value > 0")
        self.slices = [Slice(*row) for row in processor.query(SLICES)]
        by_id = {one.id: one for one in self.slices}
        self.flows = [
            (by_id[a], by_id[b]) for a, b in processor.query("SELECT slice_out, slice_in FROM flow")
        ]
        self.counters = defaultdict(list)
        for name, value in processor.query(
            "SELECT name, value FROM counter JOIN counter_track ON counter_track.id = track_id ORDER BY ts"
        ):
            self.counters[name.removeprefix("data ")].append(value)

    def on(self, track):
        return [one for one in self.slices if re.search(track, one.track)]


@pytest.fixture(scope="module")
def processor():
    started = TraceProcessor()
    yield started
    started.close()


@pytest.fixture(params=["chrome", "perfetto"])
def export(request, opstamp, processor, tmp_path):
    def load(source, status=0):
        opstamp("export", source, "--format", request.param, "-o", tmp_path / "trace", status=status)
        processor.load(tmp_path / "trace")
        return Trace(processor)

    return load


@pytest.fixture(scope="module")
def run(opstamp, tmp_path_factory):
    """Runs a workload whose steps may use kernel.cpp, once for both formats."""
    folders = {}

    def run_once(workload, *flags, status=0):
        if (workload, flags) not in folders:
            folder = tmp_path_factory.mktemp("run")
            (folder / "kernel.cpp").write_text(KERNEL)
            (folder / "workload.toml").write_text(workload)
            opstamp("run", folder / "workload.toml", "-o", folder / "out", *flags, status=status)
            folders[workload, flags] = folder / "out"
        return folders[workload, flags]

    return run_once


def track_of(row):
    return f"device {row['PCIe slot']}, core ({row['core_x']},{row['core_y']}), {row['RISC processor type']}"


def check_markers(trace, folder):
    """Every marker is there with its op id, depth and length, and nothing else but notes of trouble."""
    ns_per_cycle = 1000 / int(re.search(r"MHz\]: (\d+)", (folder / "profile_log_device.csv").read_text())[1])
    wanted, lengths, counters, stacks = Counter(), defaultdict(list), defaultdict(list), defaultdict(list)
    for row in read_log(folder):
        track, name = track_of(row), name_in_log(row)
        key = (track, name or "(unnamed)", int(row["run host ID"]))
        if row["type"] == "ZONE_END":
            begin = stacks[track].pop()
            lengths[(*key, len(stacks[track]))].append((int(row[TIME]) - begin) * ns_per_cycle)
            continue
        wanted[key] += 1
        if row["type"] == "ZONE_START":
            stacks[track].append(int(row[TIME]))
        elif row["type"] == "TS_DATA" and row["zone name"]:
            counters[f"{track}: {name}"].append(float(row["data"]))
    found = [one for one in trace.on(", core ") if one.name not in ("markers lost", "zones left open")]
    assert wanted
    assert Counter((one.track, one.name, one.op_id) for one in found) == wanted
    assert trace.counters == counters
    drawn = defaultdict(list)
    for one in found:
        drawn[one.track, one.name, one.op_id, one.depth].append(one.dur)
    for key, durations in lengths.items():
        # Each end of a zone is rounded to a ns, which at 1 GHz changes nothing.
        assert drawn[key][: len(durations)] == pytest.approx(durations, abs=0 if ns_per_cycle == 1 else 1), (
            key
        )


def check_ops(trace, folder):
    ops = of_type(read_ops(folder), "tt_dnn_device")
    assert ops
    for device in {op["DEVICE ID"] for op in ops}:
        own = [op for op in ops if op["DEVICE ID"] == device]
        own.sort(key=lambda op: int(op["DEVICE FW START CYCLE"]))
        spans = trace.on(f"^device {device}, ops")
        assert [(one.name, one.op_id) for one in spans] == [
            (op["OP CODE"], int(op["GLOBAL CALL COUNT"])) for op in own
        ]
        for span, op in zip(spans, own, strict=True):
            if op["DEVICE FW DURATION [ns]"]:
                assert abs(span.dur - int(op["DEVICE FW DURATION [ns]"])) <= 1


def check_flows(trace):
    """One arrow reaches each op's span, from its own enqueue."""
    assert sorted(span for _, span in trace.flows) == sorted(trace.on(", ops"))
    for enqueue, span in trace.flows:
        assert enqueue.track == "host"
        assert enqueue.ts < span.ts
        assert enqueue.dur > 0
        if enqueue.name != "replay trace 1":
            assert (enqueue.name, enqueue.op_id) == (f"enqueue {span.name}", span.op_id)


def check_run(trace, folder):
    check_markers(trace, folder)
    check_ops(trace, folder)
    check_flows(trace)


def test_demo(export, demo):
    trace = export(demo)
    check_run(trace, demo)
    assert len(trace.flows) == 10
    host = sorted(trace.on("^(host|signposts)$"), key=lambda one: (one.ts, one.dur))
    assert [one.name.removeprefix("enqueue ") for one in trace.on("^host$")] == [
        op["OP CODE"] for op in read_ops(demo) if op["OP TYPE"] != "signpost"
    ]
    warm_up, measured = trace.on("signposts")
    assert (warm_up.name, warm_up.ts, measured.name) == ("warm-up", 0, "measured")
    # The host waits for the device before a host op, and passes the signpost after it.
    argmax = next(one for one in host if one.name == "Argmax")
    last, following = trace.on(", ops")[4:6]
    assert last.ts + last.dur < argmax.ts <= argmax.ts + argmax.dur == measured.ts < following.ts


def test_waits_have_arrows_and_buffers_have_counters(export, tmp_path):
    out = record(CLI, tmp_path, [Pipeline((2, 1), 10, (2,), (20, 100), (0, 0))])
    (op,) = explained(CLI, out)
    trace = export(out)
    waits = [
        one for one in trace.on(r"core \(0,0\), BRISC, waits") if one.name == "wait for room in buffer 0"
    ]
    arrows = [(a, b) for a, b in trace.flows if a.name == "room in buffer 0" and "(0,0)" in a.track]
    assert len(waits) == len(arrows) == 8
    assert all("NCRISC, signals" in a.track and "BRISC, waits" in b.track and a.ts <= b.ts for a, b in arrows)
    pages = trace.counters["device 0, core (0,0): pages in buffer 0"]
    assert (len(pages), max(pages), pages[-1]) == (20, 2, 0)
    assert sum(one.dur for one in trace.on("critical path")) == op["cycles"]


def test_a_hung_op_and_its_open_zones_run_to_the_halt(export, run):
    folder = run(
        """step = [{ op = "fine", brisc = "kernel.cpp", args = [2, 0] },
                   { op = "stuck", brisc = "kernel.cpp", args = [2, 1] }]
           device.grid = [1, 1]""",
        *("--max-cycles", 20000),
        status=1,
    )
    trace = export(folder, status=1)
    check_run(trace, folder)
    (halt,) = [one for one in trace.on("BRISC") if one.name == "zones left open"]
    ends = {one.name: one.ts + one.dur for one in trace.slices if one.op_id == 2}
    assert ends["stuck"] == ends["outer"] == halt.ts > 20000
    assert "hang" in trace.on(", ops")[1].finding


def test_loss_on_two_devices(export, run, processor):
    folder = run(
        """step = [{ op = "flood", brisc = "kernel.cpp", args = [400, 0], repeat = 2 }]
           device = { count = 2, grid = [2, 1] }
           profiler = { on_full = "drop", drain = "end" }"""
    )
    trace = export(folder)
    check_run(trace, folder)
    assert [enqueue.op_id for enqueue, _ in sorted(trace.flows)] == [1, 1, 2, 2]
    findings = json.loads((folder / "findings.json").read_text())["findings"]
    lost = sum(finding["count"] for finding in findings if finding["kind"] == "markers_dropped")
    assert lost > 0
    assert processor.query(
        """SELECT sum(int_value) FROM slice JOIN args USING (arg_set_id)
           WHERE name = 'markers lost' AND key GLOB '*.value'"""
    ) == [(lost,)]


@pytest.mark.parametrize("dispatch", ["slow", "fast"])
def test_a_replay_is_one_enqueue(export, run, dispatch):
    folder = run(
        """step = [{ begin_trace = "pass" }, { op = "a", brisc = "kernel.cpp", args = [1, 0], repeat = 3 },
                   { end_trace = "pass" }, { replay = "pass", repeat = 2 }]
           device = { count = 2, grid = [1, 1], clock_mhz = 1350, clock_drift_ppm = [-1000, 1000] }""",
        *("--dispatch", dispatch),
    )
    trace = export(folder)
    check_run(trace, folder)
    assert list(Counter(enqueue for enqueue, _ in trace.flows).values()) == [6, 6]


@pytest.mark.parametrize("fault", ["stale-id", "double-launch", "skip-launch"])
def test_arrows_follow_the_launch_and_not_the_id_that_was_stamped(export, run, fault):
    folder = run(
        """step = [{ op = "a", brisc = "kernel.cpp", args = [1, 0], repeat = 3 }]
           device.grid = [1, 1]""",
        *("--inject", f"{fault}@2"),
        status=1,
    )
    trace = export(folder, status=1)
    check_markers(trace, folder)
    check_flows(trace)
    assert [one.op_id for one in trace.on("^host$")] == [1, 2, 3]
    assert len(trace.flows) == (2 if fault == "skip-launch" else 3)


def test_names_stay_text(export, run, tmp_path):
    folder = run(
        f"""step = [{{ signpost = '{NASTY}' }}, {{ op = '{NASTY}', brisc = "kernel.cpp", args = [1, 0] }}]
            device.grid = [1, 1]"""
    )
    trace = export(folder)
    check_run(trace, folder)
    assert [one.name for one in trace.on("signposts|ops")] == [NASTY, NASTY]

    cell = '"' + NASTY.replace('"', '""') + '"'
    log = (folder / "profile_log_device.csv").read_text()
    (tmp_path / "log.csv").write_text(re.sub(",(step|index),", lambda _: f",{cell},", log))
    trace = export(tmp_path / "log.csv")
    assert [one.name for one in trace.on("BRISC")].count(NASTY) == 2
    assert trace.counters[f"device 0, core (0,0), BRISC: {NASTY}"] == [0]


def test_a_capture_without_enqueue_times_has_no_host_track(export):
    trace = export(GOLDEN / "ops")
    check_markers(trace, GOLDEN / "ops")
    check_ops(trace, GOLDEN / "ops")
    assert not trace.flows
    assert not trace.on("^host$")


@pytest.mark.parametrize(
    "log", ["pairs/real-times/profile_log_device.csv", "device-logs/blackhole-2026-noc-256-1.csv"]
)
def test_a_tt_metal_log(export, opstamp, shared_data, tmp_path, log):
    opstamp("decode", shared_data / log, "-o", tmp_path / "out")
    trace = export(shared_data / log)
    check_markers(trace, tmp_path / "out")
    check_ops(trace, tmp_path / "out")
    assert not trace.flows
    assert not trace.on("^host$")
