"""Loading, tables, reports and the shell."""

import csv
import gc
import html
import io
import json
import os
import re
import shutil
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import opstamp
import pandas
import polars
import pyarrow
import pytest

INPUTS = [
    ("v1/clean", None),
    ("v1/rough/capture.opstamp", None),
    ("v1/ops/profile_log_device.csv", None),
    ("v1/ops/ops_perf_results.csv", None),
    ("v1/dump/memory.bin", "v1/dump/firmware.elf"),
    ("v2/tasks/memory.bin", "v2/tasks/firmware.elf"),
    ("v3/stream/memory.bin", "v3/stream/firmware.elf"),
    ("v3/link", None),
    ("v3/explained", None),
]


def load_quietly(*arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", opstamp.FindingsWarning)
        return opstamp.load(*arguments, **options)


def assert_tables_are_the_exports(cli, profile, folder, *inputs):
    done = cli("export", *inputs, "--format", "tables", "-o", folder, status=0 if profile.verdict.ok else 1)
    text = profile.verdict.text.replace("in the table `findings`", "in findings.json")
    assert text in done.stdout or (text, done.stdout[:6]) == ("OK: no findings.\n", "Wrote:")
    assert sorted(opstamp.TABLES) == sorted(path.stem for path in folder.glob("*.csv"))
    for name in opstamp.TABLES:
        table = getattr(profile, name)
        table.validate(full=True)
        with open(folder / f"{name}.csv", newline="") as file:
            header, *rows = csv.reader(file)
        assert (table.column_names, len(table)) == (header, len(rows))
        for column, cells in zip(table.columns, zip(*rows, strict=True), strict=False):
            values = [None if value == "" else value for value in column.to_pylist()]
            assert values == [
                type(value)(cell) if cell else None for value, cell in zip(values, cells, strict=True)
            ]


@pytest.mark.parametrize("path, elf", INPUTS)
def test_every_kind_of_input_gives_the_exported_tables(cli, golden, tmp_path, path, elf):
    profile = load_quietly(golden / path, elf=elf and golden / elf)
    assert len(profile.ops) + len(profile.zones) > 0
    assert_tables_are_the_exports(
        cli, profile, tmp_path, golden / path, *(["--elf", golden / elf] if elf else [])
    )


def test_so_do_the_files_of_real_cards(cli, shared_data, tmp_path):
    paths = [*shared_data.glob("device-logs/*.csv"), *shared_data.glob("ops-reports/bh*.csv")]
    assert len(paths) >= 10
    for path in paths:
        assert_tables_are_the_exports(cli, load_quietly(path), tmp_path / path.stem, path)


def test_a_clean_profile_gives_no_warning(out):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        verdict = opstamp.load(str(out)).verdict
    assert (verdict.ok, verdict.errors, verdict.launches, verdict.ids_checked) == (True, 0, 5, True)


def test_an_error_finding_gives_a_warning_and_the_rest_of_the_profile(golden):
    with pytest.warns(opstamp.FindingsWarning, match="missing_launch") as caught:
        profile = opstamp.load(golden / "v3/link")
    assert caught[0].filename == __file__
    assert (profile.verdict.ok, profile.verdict.errors, len(profile.ops)) == (False, 1, 11)
    assert profile.sql("SELECT kind FROM findings WHERE severity = 'error'").fetchall() == [
        ("missing_launch",)
    ]
    assert "FAILED" in repr(profile)


def test_expect_checks_the_ids(out, tmp_path):
    log = shutil.copy(out / "profile_log_device.csv", tmp_path)
    assert not opstamp.load(log).verdict.ids_checked
    named = opstamp.load(log, expect=out / "ops_perf_results.csv")
    assert named.verdict.ids_checked and "Relu" in named.ops["name"].to_pylist()
    assert named.report()["inputs"][0]["ids_checked"]


@pytest.mark.parametrize("content", [None, b"", b"no profile\n", bytes(range(256))])
def test_errors_have_the_commands_message(cli, tmp_path, content):
    path = tmp_path / "input"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(opstamp.Error) as caught:
        opstamp.load(path)
    assert (
        cli("export", path, "--format", "tables", "-o", tmp_path, status=2).stderr
        == f"opstamp: {caught.value}\n"
    )


def test_a_pipe_is_read_once(golden, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    content = (golden / "v1/clean/capture.opstamp").read_bytes()
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[content]).start()
    profile = opstamp.load(tmp_path / "pipe")
    assert profile.zones.equals(opstamp.load(golden / "v1/clean").zones)
    assert profile.report()["ok"]


def test_data_frames_take_a_table_in_place(profile):
    zones = profile.zones
    address = zones["begin_cycle"].chunk(0).buffers()[1].address
    assert polars.from_arrow(zones)["begin_cycle"].to_arrow().buffers()[1].address == address
    frame = zones.to_pandas(types_mapper=pandas.ArrowDtype)
    assert pyarrow.table(frame)["begin_cycle"].chunk(0).buffers()[1].address == address
    total = sum(zones["cycles"].to_pylist())
    assert (
        zones.to_pandas()["cycles"].sum()
        == duckdb.sql("SELECT sum(cycles) FROM zones").fetchall()[0][0]
        == total
    )


def test_pyarrow_copies_nothing_and_a_table_outlives_its_profile(out, profile):
    before = pyarrow.total_allocated_bytes()
    zones = opstamp.load(out).zones
    assert pyarrow.total_allocated_bytes() == before
    gc.collect()
    assert zones.equals(profile.zones)


@pytest.mark.parametrize("name", ["zones", "points", "waits"])
def test_batches_add_up_to_the_table(profile, name):
    batches = list(profile.batches(name, 7))
    assert {len(batch) for batch in batches[:-1]} == {7}
    assert pyarrow.Table.from_batches(batches).to_pylist() == profile.table(name).to_pylist()
    first, second = profile.batches(name, 7), profile.batches(name, 7)
    assert [next(first), next(second), next(first)] == [batches[0], batches[0], batches[1]]


def test_an_unknown_table_is_named(profile):
    with pytest.raises(opstamp.Error, match='no table "zone"; there are ops, '):
        profile.table("zone")


def test_threads_share_a_profile(out, profile):
    shared = opstamp.load(out)
    names = list(opstamp.TABLES) * 4
    with ThreadPoolExecutor(8) as pool:
        tables = pool.map(
            lambda name: sum((batch.to_pylist() for batch in shared.batches(name, 50)), []), names
        )
    assert list(tables) == [profile.table(name).to_pylist() for name in names]


def test_loading_releases_the_gil(golden, tmp_path):
    """The load blocks on a pipe that another thread fills. With the GIL held, it would never end."""
    os.mkfifo(tmp_path / "expected.csv")
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(
            opstamp.load, golden / "v1/ops/profile_log_device.csv", expect=tmp_path / "expected.csv"
        )
        (tmp_path / "expected.csv").write_bytes((golden / "v1/ops/ops_perf_results.csv").read_bytes())
        assert loading.result().verdict.ids_checked


def test_sql_takes_parameters(profile):
    assert profile.sql("SELECT count(*) FROM ZONES WHERE name = ?", ["step"]).fetchall() == [(4 * 200,)]


def test_reports_are_the_commands(cli, out, profile):
    def printed(*arguments):
        return json.loads(cli(*arguments, out, "--json").stdout)

    assert profile.report(op="Relu") == printed("report", "--op=Relu")
    assert profile.hotspot_report(by="line") == printed("hotspots", "--by=line")
    changes = ["zone:step=0.5"]
    (op,) = profile.explain(op=2, what_if=changes)["ops"]
    assert [op] == printed("explain", "--op=2", "--what-if=zone:step=0.5")["ops"]
    assert op["predicted_cycles"] < 0.6 * op["cycles"]
    with pytest.raises(opstamp.Error, match="--no-such-flag"):
        profile.report(no_such_flag=True)


def test_diff_gives_the_changes_and_the_gate(cli, pytestconfig, tmp_path):
    for name in "slow", "fixed":
        cli("run", pytestconfig.rootpath / f"examples/pipeline/{name}.toml", "-o", tmp_path / name)
    slow, fixed = opstamp.load(tmp_path / "slow"), opstamp.load(tmp_path / "fixed")
    assert slow.diff(fixed, max_regression=5)["passes"]
    changes = opstamp.diff([fixed, tmp_path / "fixed"], slow, max_regression=5)
    (op,) = changes["ops"]
    assert not changes["passes"] and op["failure"] and op["zones"]
    assert [op["base_ns"], op["new_ns"]] == [side.ops["kernel_ns"].to_pylist() for side in (fixed, slow)]


def test_a_report_refuses_an_input_that_has_changed(golden, tmp_path):
    profile = opstamp.load(shutil.copy(golden / "v1/clean/capture.opstamp", tmp_path))
    shutil.copy(golden / "v1/ops/capture.opstamp", tmp_path)
    with pytest.raises(opstamp.Error, match="has changed since it was loaded"):
        profile.report()


def test_a_notebook_gets_the_html_report(out, profile):
    page = html.unescape(re.fullmatch(r'<iframe [^>]* srcdoc="([^"<]*)"></iframe>', profile._repr_html_())[1])
    assert page == profile.html() == (out / "report.html").read_text()


def test_the_shell_prints_each_format(cli, out):
    query = "SELECT name, count(*) AS n, NULL AS none FROM ops WHERE kind = 'device' GROUP BY name ORDER BY n"
    rows = list(csv.reader(io.StringIO(cli("sql", out, query).stdout)))
    assert rows == [["name", "n", "none"], ["Relu", "1", ""], ["steps", "4", ""]]
    assert json.loads(cli("sql", out, query, "--format=json").stdout)[1] == {
        "name": "steps",
        "n": 4,
        "none": None,
    }
    assert re.search(r"│ steps +│ +4 │", cli("sql", out, query, "--format=table").stdout)


def test_the_shell_keeps_the_verdict(cli, golden, out):
    done = cli("sql", golden / "v3/link", "SELECT count(*) AS n FROM ops", status=1)
    assert done.stdout == "n\n11\n" and "missing_launch" in done.stderr
    assert "cycls" in cli("sql", out, "SELECT cycls FROM zones", status=2).stderr
    assert "a data set" in cli("sql", out, "op_trend", status=2).stderr


def test_the_shells_json_keeps_every_column_and_number(cli, out):
    query = "SELECT 'a' AS name, 'b' AS name, sum(op_id) AS total, 1 / 0 AS endless FROM ops"
    assert json.loads(cli("sql", out, query, "--format=json").stdout) == [
        {"name": "a", "name_1": "b", "total": 15, "endless": None}
    ]


def test_the_shell_can_be_found_and_lists_its_tables(cli, out):
    assert re.search(r"^  run .*^  sql ", cli("--help").stdout, re.MULTILINE | re.DOTALL)
    assert cli("sql", out, "SHOW TABLES").stdout.split()[1:] == sorted(opstamp.TABLES)
    assert cli("sql", "-", "SELECT 1", input="", status=2).stderr == "opstamp: -: the file is empty\n"


def test_queries_share_a_connection(out):
    profile = opstamp.load(out)
    assert profile.sql("SELECT count(*) FROM query_table('o' || 'ps')").fetchall() == [(6,)]
    profile.sql("CREATE VIEW steps AS FROM zones WHERE name = 'step'")
    joined = profile.sql("FROM steps").join(profile.sql("FROM tracks"), "track")
    assert len(joined.fetchall()) == 4 * 200


def test_a_report_refuses_a_list_that_has_changed(out, tmp_path):
    listed = Path(shutil.copy(out / "ops_perf_results.csv", tmp_path))
    profile = opstamp.load(out / "profile_log_device.csv", expect=listed)
    listed.write_text(listed.read_text().replace("Relu", "Other"))
    with pytest.raises(opstamp.Error, match="ops_perf_results.csv: it has changed"):
        profile.report()
