"""ttnn-visualizer's own classes must read the folder that `export --format visualizer` writes."""

import importlib
from types import SimpleNamespace

import pytest
from profile_csv import name_in_log, of_type, read_log, read_ops

PHASES = {"ZONE_START": "begin", "ZONE_END": "end"}


@pytest.fixture(scope="module")
def visualizer(tmp_path_factory):
    """Its modules, which keep their state in a scratch folder."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("APP_DATA_DIRECTORY", "REPORT_DATA_DIRECTORY", "MPLCONFIGDIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        names = ("csv_queries", "models")
        yield SimpleNamespace(**{name: importlib.import_module(f"ttnn_visualizer.{name}") for name in names})


@pytest.fixture
def export(opstamp, visualizer, tmp_path):
    def open_folder(source):
        opstamp("export", source, "--format", "visualizer", "-o", tmp_path / "exported")
        return visualizer.models.Instance(instance_id="test", performance_path=str(tmp_path / "exported"))

    return open_folder


def check_ops(visualizer, instance, folder):
    result = visualizer.csv_queries.OpsPerformanceReportQueries.generate_report(instance)
    found = [row for row in result["report"] if row["op_type"] == "tt_dnn_device"]
    wanted = of_type(read_ops(folder), "tt_dnn_device")
    assert wanted
    assert [(row["raw_op_code"], int(float(row["global_call_count"]))) for row in found] == [
        (op["OP CODE"], int(op["GLOBAL CALL COUNT"])) for op in wanted
    ]
    for column, key in (
        ("DEVICE KERNEL DURATION [ns]", "device_time"),
        ("OP TO OP LATENCY [ns]", "op_to_op_gap"),
    ):
        assert [round(float(row[key]) * 1000) for row in found[1:]] == [int(op[column]) for op in wanted[1:]]
    assert round(float(found[0]["device_time"]) * 1000) == int(wanted[0]["DEVICE KERNEL DURATION [ns]"])
    return result


def check_log(visualizer, instance, folder):
    with visualizer.csv_queries.DeviceLogProfilerQueries(instance) as log:
        found = log.get_all_entries(as_dict=True)
        firmware = log.query_zone_statistics("BRISC-FW")
    wanted = [row | {"zone name": name_in_log(row)} for row in read_log(folder)]
    same = ("PCIe slot", "core_x", "core_y", "RISC processor type", "time[cycles since reset]", "run host ID")
    for column in (*same, "zone name", "source line", "source file"):
        cells = [row[column.replace(" ", "_")] for row in found]
        assert ["" if cell is None else str(cell) for cell in cells] == [row[column] for row in wanted], (
            column
        )
    assert [row["stat_value"] for row in found] == [int(row["data"]) for row in wanted]
    assert [row["zone_phase"] for row in found] == [PHASES.get(row["type"], row["type"]) for row in wanted]
    assert len(firmware) == sum(row["zone name"] == "BRISC-FW" for row in wanted) > 0


def test_the_demos_ops(visualizer, export, demo):
    result = check_ops(visualizer, export(demo), demo)
    assert [signpost["op_code"] for signpost in result["signposts"]] == ["warm-up", "measured"]
    assert [row["raw_op_code"] for row in result["report"]].count("Argmax") == 2
    total_ns = sum(int(op["DEVICE KERNEL DURATION [ns]"]) for op in of_type(read_ops(demo), "tt_dnn_device"))
    stacked_us = sum(float(row["Device_Time_Sum_us"] or 0) for row in result["stacked_report"])
    assert stacked_us == pytest.approx(total_ns / 1000, abs=0.1)


def test_the_demos_device_log(visualizer, export, demo):
    check_log(visualizer, export(demo), demo)


def test_a_tt_metal_log(visualizer, export, opstamp, shared_data, tmp_path):
    log = shared_data / "pairs/real-times/profile_log_device.csv"
    opstamp("decode", log, "-o", tmp_path / "out")
    instance = export(log)
    check_ops(visualizer, instance, tmp_path / "out")
    check_log(visualizer, instance, tmp_path / "out")
