"""Data sets of many runs, and the queries that come with the package."""

import json
import os
import signal
import subprocess
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import opstamp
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
        profiles[extra].write_parquet(folder, time=time, commit=commit, machine=f"box {day % 2}")
    with pytest.warns(opstamp.FindingsWarning):
        opstamp.load(golden / "v3/link").write_parquet(folder, "failed", {"commit": "b4", "machine": "box 9"})
    return folder


def answer(lake, query):
    return opstamp.open_lake(lake).sql(opstamp.QUERIES.get(query, query)).fetchall()


def median_ns(profile, name):
    return sorted(op["kernel_ns"] for op in profile.ops.to_pylist() if op["name"] == name)[1]


def test_the_trend_is_in_the_order_of_time(lake, profiles):
    trend = answer(lake, "op_trend")
    assert [row[:4] for row in trend] == [
        (op, commit, 3, median_ns(profiles[extra], op))
        for op in ("grows", "stays")
        for commit, extra in COMMITS.items()
    ]
    assert [row[4] for row in trend[:3]] == [None, 0, pytest.approx(100 * (trend[2][3] / trend[1][3] - 1))]


def test_the_first_regression_is_the_one_that_stayed(lake):
    assert [row[:2] for row in answer(lake, "first_regression")] == [("grows", "a5")]


def test_the_slowest_cores_spin_the_longest(lake):
    cores = answer(lake, "slowest_cores")
    assert [row[2:5] for row in cores] == [(x, y, 18) for y in (1, 0) for x in (1, 0) for _ in range(2)]
    assert {row[0] for row in cores} == {"box 0", "box 1"}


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
            spark.read.parquet(f"{lake}/run=*/{table}.parquet").createOrReplaceTempView(table)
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
    done = cli("sql", lake, "first_regression", "--format", "json")
    assert [row["commit_id"] for row in json.loads(done.stdout)] == ["a5"]
    assert "'failed'" in done.stderr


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
    assert sorted(os.listdir(tmp_path)) == [".unfinished", "run=whole"]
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
    with pytest.raises(opstamp.Error, match="there is no run here"):
        opstamp.open_lake(tmp_path)


def test_a_newer_schema_is_refused(profile, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(opstamp.lake, "SCHEMA_VERSION", 2)
        profile.write_parquet(tmp_path, "later")
    with pytest.raises(opstamp.Error, match='run "later" has schema version 2'):
        opstamp.open_lake(tmp_path)


def test_the_golden_run_opens_and_todays_has_its_columns(golden, tmp_path):
    stored = golden / "lake-v1/run=golden"
    (tmp_path / stored.name).symlink_to(stored)
    profile = opstamp.load(golden / "v3/explained")
    profile.write_parquet(tmp_path, "today", commit="b")
    for path in stored.iterdir():
        assert set(pyarrow.parquet.read_schema(path)) <= set(
            pyarrow.parquet.read_schema(tmp_path / "run=today" / path.name)
        )
    assert answer(tmp_path, "op_trend") == [("smooth", "a", 1, 17980, None), ("smooth", "b", 1, 17980, 0)]
    columns = ", ".join(pyarrow.parquet.read_schema(stored / "zones.parquet").names[1:])
    assert (
        answer(tmp_path, f"SELECT {columns} FROM zones WHERE run = 'golden'")
        == profile.sql(f"SELECT {columns} FROM zones").fetchall()
    )
