"""Data sets of many runs, and the queries that come with the package."""

import json
import os
import signal
import subprocess
import sys
import warnings
from datetime import datetime, timedelta, timezone
from pathlib import Path

import opstamp
import polars
import pyarrow.parquet
import pytest

# Argument 1 of `steps` at each commit, in order. One commit is slow by chance, and then all are from "a5".
COMMITS = {"f1": 0, "c2": 0, "e3": 40, "b4": 0, "a5": 40, "d6": 40}
START = datetime(2026, 1, 1, tzinfo=timezone.utc)


@pytest.fixture(scope="module")
def profiles(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("profiles")
    kernel = Path(__file__).with_name("workload") / "kernels/steps.cpp"
    for extra in 0, 40:
        steps = (
            f'[[step]]\nop = "{op}"\nbrisc = "{kernel}"\nargs = [20, {more}]\nrepeat = 3\n'
            for op, more in (("grows", extra), ("stays", 0))
        )
        (folder / "w.toml").write_text("device.grid = [2, 2]\n" + "".join(steps))
        cli("run", folder / "w.toml", "-o", folder / str(extra))
    return {extra: opstamp.load(folder / str(extra)) for extra in (0, 40)}


@pytest.fixture(scope="module")
def lake(profiles, golden, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    for day, (commit, extra) in reversed(list(enumerate(COMMITS.items()))):
        time = START + timedelta(days=day)
        profiles[extra].write_parquet(folder, time=time, commit=commit, machine="box 0")
        # A slower machine joins later, which is no regression.
        if day >= 3:
            profiles[40].write_parquet(folder, time=time, commit=commit, machine="box 1")
    with pytest.warns(opstamp.FindingsWarning):
        opstamp.load(golden / "v3/link").write_parquet(folder, "failed", {"commit": "b4", "machine": "box 9"})
    return folder


def answer(lake, query):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", opstamp.FindingsWarning)
        return opstamp.open_lake(lake).sql(opstamp.QUERIES.get(query, query)).fetchall()


def total_ns(profile, name):
    return sum(op["kernel_ns"] for op in profile.ops.to_pylist() if op["name"] == name)


def test_the_trend_is_in_the_order_of_time(lake, profiles):
    trend = [row for row in answer(lake, "op_trend") if row[1] == "box 0"]
    assert [row[:5] for row in trend] == [
        (op, "box 0", commit, 1, total_ns(profiles[extra], op))
        for op in ("grows", "stays")
        for commit, extra in COMMITS.items()
    ]
    assert [row[5] for row in trend[:3]] == [None, 0, pytest.approx(100 * (trend[2][4] / trend[1][4] - 1))]


def test_the_first_regression_is_the_one_that_stayed(lake):
    assert [row[:3] for row in answer(lake, "first_regression")] == [("grows", "box 0", "a5")]


@pytest.mark.parametrize(
    "times, first",
    [
        ([2000, 2000, 2000, 1000, 1000, 1500, 1500], ["5"]),
        ([1000, 1000, 3000, 1000, 1000, 1300, 1300], ["5"]),
        ([1000, 1300], ["1"]),
        ([1000, 1040, 1000, 2000, 1000], []),
    ],
)
def test_a_regression_is_found_in_one_slow_launch_among_many(tmp_path, times, first):
    """The runs have no labels, and so stand for commits themselves."""
    for number, time in enumerate(times):
        rows = "".join(f"conv,tt_dnn_device,{i + 1},{ns}\n" for i, ns in enumerate([10, 10, 10, time]))
        header = "OP CODE,OP TYPE,GLOBAL CALL COUNT,DEVICE KERNEL DURATION [ns]\n"
        (tmp_path / "ops.csv").write_text(header + rows)
        profile = opstamp.load(tmp_path / "ops.csv")
        assert profile.verdict.launches == 4
        profile.write_parquet(tmp_path / "lake", str(number), time=number)
    assert [row[2] for row in answer(tmp_path / "lake", "first_regression")] == first


def test_the_slowest_cores_spin_the_longest(lake):
    cores = answer(lake, "slowest_cores")
    for machine, launches in ("box 0", 36), ("box 1", 18):
        own = [row[2:5] for row in cores if row[0] == machine]
        assert own == [(x, y, launches) for y in (1, 0) for x in (1, 0)]


def test_pyarrow_and_polars_read_across_runs(lake):
    files = sorted(map(str, lake.glob("*/ops.parquet")))
    runs = {run for (run,) in answer(lake, "SELECT run FROM runs")}
    assert set(pyarrow.parquet.read_table(files)["run"].to_pylist()) == runs
    assert set(polars.read_parquet(files)["run"]) == runs


def test_a_failed_run_gives_a_warning(lake):
    with pytest.warns(opstamp.FindingsWarning, match='such as "failed"'):
        opstamp.open_lake(lake)


def test_a_run_that_lacks_a_table_is_named(profile, tmp_path):
    profile.write_parquet(tmp_path, "a")
    (tmp_path / "run_key=a/ops.parquet").unlink()
    with pytest.raises(opstamp.Error, match="a/ops.parquet: it is missing"):
        opstamp.open_lake(tmp_path)


def test_a_time_is_taken_as_git_gives_it(profile, tmp_path):
    for time in START, "2026-01-01T01:00:00+01:00", 1767225600:
        profile.write_parquet(tmp_path, time=time)
    assert answer(tmp_path, "SELECT DISTINCT epoch(time) FROM runs") == [(1767225600,)]
    with pytest.raises(opstamp.Error, match="'Monday' is neither"):
        profile.write_parquet(tmp_path, time="Monday")


def test_spark_gives_the_same_answers(lake, tmp_path, monkeypatch):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.chdir(tmp_path)
    settings = {
        "ui.enabled": "false",
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
        "sql.shuffle.partitions": 1,
    }
    spark = (
        SparkSession.builder.master("local[1]")
        .config(map={f"spark.{key}": value for key, value in settings.items()})
        .getOrCreate()
    )
    try:
        for table in "runs", "labels", *opstamp.TABLES:
            spark.read.parquet(f"{lake}/run_key=*/{table}.parquet").createOrReplaceTempView(table)
        assert len(opstamp.QUERIES) == 3
        for query in (
            *opstamp.QUERIES.values(),
            "SELECT name, sum(value) FROM points GROUP BY name ORDER BY name",
        ):
            ours = answer(lake, query)
            assert ours and [tuple(row) for row in spark.sql(query).collect()] == [
                pytest.approx(row) for row in ours
            ]
    finally:
        spark.stop()


def test_the_shell_runs_them_and_names_a_failed_run(cli, lake):
    done = cli("sql", lake, "first_regression", "--format", "json", status=1)
    assert [row["commit_id"] for row in json.loads(done.stdout)] == ["a5"]
    assert '"failed"' in done.stderr
    assert "for one profile" in cli("sql", lake, "op_trend", "--expect=x", status=2).stderr


def test_the_shell_names_a_run_with_warnings(cli, golden, tmp_path):
    opstamp.load(golden / "v1/dump/memory.bin", elf=golden / "v1/dump/firmware.elf").write_parquet(
        tmp_path, "w"
    )
    assert 'warnings: 1, such as "w"' in cli("sql", tmp_path, "op_trend").stderr
    cli("sql", tmp_path, "op_trend", "--strict", status=1)


def test_a_run_keeps_its_tables_labels_and_verdict(profile, tmp_path):
    run = "../été/a b=%2F*[1]'"
    assert profile.write_parquet(tmp_path, run, {"it's": 7}, branch="007") == run
    lake = opstamp.open_lake(tmp_path)
    assert lake.sql("FROM labels").fetchall() == [(run, "it's", "7"), (run, "branch", "007")]
    assert lake.sql("SELECT run, schema_version, ok, verdict FROM runs").fetchall() == [
        (run, 1, True, profile.verdict.text)
    ]
    for name in opstamp.TABLES:
        assert (
            lake.sql(f"SELECT * EXCLUDE run FROM {name}").fetchall() == profile.sql(f"FROM {name}").fetchall()
        )


WRITER = """
import os, signal, sys, opstamp
profile = opstamp.load(sys.argv[1])
syncs, fsync = int(sys.argv[4]), os.fsync
def die_at_last(descriptor):
    global syncs
    syncs -= 1
    os.kill(os.getpid(), signal.SIGKILL) if syncs == 0 else fsync(descriptor)
os.fsync = die_at_last
profile.write_parquet(sys.argv[2], sys.argv[3] or None)
"""


def writer(out, lake, run="", dies_at_sync=0):
    command = [sys.executable, "-c", WRITER, out, lake, run, str(dies_at_sync)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("sync", [1, 6, len(opstamp.TABLES) + 3])
def test_a_killed_writer_leaves_no_part_of_a_run(out, profile, tmp_path, sync):
    profile.write_parquet(tmp_path, "whole")
    assert writer(out, tmp_path, "killed", sync).wait() == -signal.SIGKILL
    assert sorted(os.listdir(tmp_path)) == [".unfinished", "run_key=whole"]
    profile.write_parquet(tmp_path, "killed")
    assert answer(tmp_path, "SELECT count(*) FROM zones GROUP BY run") == [(len(profile.zones),)] * 2


def test_writers_need_no_coordination(out, profile, tmp_path):
    writers = [writer(out, tmp_path / "new", run) for run in ("", "", "same", "same")]
    errors = sorted(process.communicate()[1] for process in writers)
    assert errors[:3] == [""] * 3 and 'it has a run "same" already' in errors[3]
    assert answer(tmp_path / "new", "SELECT count(*) FROM zones GROUP BY run") == [(len(profile.zones),)] * 3
    assert os.listdir(tmp_path / "new/.unfinished") == []


def test_a_folder_that_cannot_be_used_is_named(profile, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(opstamp.Error, match="file: cannot write the run: Not a directory"):
        profile.write_parquet(tmp_path / "file")
    with pytest.raises(opstamp.Error, match="not to a URL"):
        profile.write_parquet("store://bucket/lake")
    with pytest.raises(opstamp.Error, match="there is no run here"):
        opstamp.open_lake(tmp_path)


def test_a_newer_schema_is_refused(profile, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(opstamp.lake, "SCHEMA_VERSION", 2)
        profile.write_parquet(tmp_path, "later")
    with pytest.raises(opstamp.Error, match='run "later" has schema version 2'):
        opstamp.open_lake(tmp_path)


def test_the_golden_run_opens_and_todays_has_its_columns(golden, tmp_path):
    stored = golden / "lake-v1/run_key=golden"
    (tmp_path / stored.name).symlink_to(stored)
    profile = opstamp.load(golden / "v3/explained")
    profile.write_parquet(tmp_path, "today", commit="b")
    for path in stored.iterdir():
        assert set(pyarrow.parquet.read_schema(path)) <= set(
            pyarrow.parquet.read_schema(tmp_path / "run_key=today" / path.name)
        )
    assert answer(tmp_path, "op_trend") == [
        ("smooth", "", "a", 1, 17980, None, 0),
        ("smooth", "", "b", 1, 17980, 0, 0),
    ]
    columns = ", ".join(pyarrow.parquet.read_schema(stored / "zones.parquet").names[1:])
    assert (
        answer(tmp_path, f"SELECT {columns} FROM zones WHERE run = 'golden'")
        == profile.sql(f"SELECT {columns} FROM zones").fetchall()
    )
