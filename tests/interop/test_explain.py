"""Predictions against reruns on the RTL; waits from other firmware; and waits in the HTML report."""

import subprocess

import pytest
from pipelines import Pipeline, explained, predictions, record
from standalone import CLI, EXAMPLE

pytest_plugins = ["standalone"]


@pytest.mark.parametrize("seed", range(24))
def test_predictions_hold_on_a_random_pipeline(tmp_path, seed):
    for flag, predicted, measured in predictions(CLI, tmp_path, seed):
        assert predicted == pytest.approx(measured, rel=0.03 if flag else 0, abs=0), flag


@pytest.mark.parametrize("core", ["ibex", "picorv32"])
def test_other_cores_waits_are_recorded_too(opstamp, tmp_path, core):
    record(CLI, tmp_path, [Pipeline((2, 1), 6, (2, 2), (20, 200, 20), (0, 0, 0))])
    opstamp("run", tmp_path / "w.toml", "--explain", "--core", core, "-o", tmp_path / "out")
    (op,) = explained(CLI, tmp_path / "out")
    assert (op["limiter"]["function"], op["predicted_cycles"], op["notes"]) == ("stage<1>", op["cycles"], [])
    assert [one["bytes"] for one in op["resources"] if one["kind"] == "dram_bank"] == [6 * 256]


def test_keyed_markers_give_a_path_through_harts(build, opstamp, tmp_path):
    elf = build("relay.c", "-g")
    subprocess.run([EXAMPLE / "dump.sh", elf, tmp_path / "dump"], check=True)
    opstamp("decode", tmp_path / "dump", "--elf", elf, "-o", tmp_path / "out")
    (op,) = explained(CLI, tmp_path / "out")
    assert (op["op_id"], op["limiter"]["hart"], op["limiter"]["zone"]) == (5, 0, "make")
    assert sum(part["end_cycle"] - part["begin_cycle"] for part in op["path"]) == op["cycles"]


def test_the_page_draws_a_pipeline_of_16_cores(tmp_path, open_page):
    out = record(CLI, tmp_path, [Pipeline((4, 4), 24, (2, 1), (20, 60, 30), (0, 1, 0))])
    (op,) = explained(CLI, out)
    page = open_page(out / "report.html")
    assert page.inner_text("#op-limiter") == op["text"]
    assert page.locator("#use-grid .node").count() == 16
    page.select_option("#use-by", "traffic")
    page.locator("#use-grid button", has_text="bank 0").focus()
    assert "DRAM bank 0: 1,536 bytes" in page.inner_text("#use-readout")
    assert page.inner_text("#idle-count") == "32 idle lanes"
    folded = page.evaluate("document.getElementById('lanes').scrollHeight")
    page.uncheck("#fold-idle")
    page.wait_for_function(f"() => document.getElementById('lanes').scrollHeight > {folded}")
    page.wait_for_function("() => document.getElementById('canvas').dataset.arrows > 20")
    page.click("#select-view")
    rows = [row.split("\t") for row in page.inner_text("#range").splitlines()]
    assert [row[1] for row in rows if row[0] == "stage"] == [f"{16 * 3 * 24:,}"]
    waits = {f"({one['core'][0]},{one['core'][1]}) {one['risc']}": one["wait_cycles"] for one in op["riscs"]}
    shown = {row[0]: float(row[1][:-1]) for row in rows if row[0] in waits}
    scale = shown["(3,3) BRISC"] / waits["(3,3) BRISC"]
    assert shown == pytest.approx({name: cycles * scale for name, cycles in waits.items()}, abs=0.11)
    page.locator("#lanes").press("Escape")
    assert page.is_hidden("#range")
