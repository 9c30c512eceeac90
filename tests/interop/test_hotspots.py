"""Cycles by instruction in pprof, callgrind_annotate and the HTML report."""

import csv
import json
import re
import subprocess
from pathlib import Path

import pytest

KERNEL = """#include <opstamp/kernel.hpp>
volatile uint32_t sink;
static uint32_t scale(uint32_t v, uint32_t s) { return ((uint64_t)v << 24) / s; }  // </script><b>
__attribute__((noinline)) uint32_t halve(uint32_t n) { return n < 2 ? sink : halve(n / 2) ^ halve(n / 3); }
void kernel_main() {
  for (uint32_t i = 0, s = opstamp::arg(0); i < 64; ++i) sink = scale(i * 977, s);
  sink = halve(100);
}
"""


@pytest.fixture(scope="module")
def out(opstamp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    (folder / "k.cpp").write_text(KERNEL)
    step = "[[step]]\nop = '{}'\nargs = [12345]\n{} = 'k.cpp'\n"
    (folder / "w.toml").write_text(
        "[device]\ngrid = [2, 1]\n" + step.format("a", "brisc") + step.format("b", "trisc1")
    )
    opstamp("run", folder / "w.toml", "--explain", "-o", folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def found(opstamp, out):
    return json.loads(opstamp("hotspots", out, "--json"))


def figures(found, key):
    return {row["function"]: row[key] for row in found["rows"]}


def test_pprof_gives_our_own_and_total_cycles(opstamp, out, found, tmp_path):
    opstamp("export", out, "--format", "pprof", "-o", tmp_path / "p.gz")
    pprof = next(Path("/usr/lib").glob("go-*/pkg/tool/*/pprof"))

    def top(*flags):
        text = subprocess.check_output(
            [pprof, "-top", "-nodefraction=0", *flags, tmp_path / "p.gz"], text=True
        )
        return re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*?)(?: \(inline\))?$", text, re.M)

    assert {name: int(own) for own, _, name in top()} == figures(found, "cycles")
    assert {name: int(total) for _, total, name in top()} == figures(found, "total_cycles")
    assert sum(int(own) for own, _, _ in top("-sample_index=divide")) == found["causes"]["divide"]
    assert any(re.fullmatch(r"scale .*/k\.cpp:3", name) for _, _, name in top("-lines"))


def test_callgrind_annotate_gives_our_own_and_total_cycles(opstamp, out, found, tmp_path):
    opstamp("export", out, "--format", "callgrind", "-o", tmp_path / "callgrind.out")

    def annotated(*flags):
        command = [
            "callgrind_annotate",
            "--show=Cycles",
            "--threshold=100",
            *flags,
            tmp_path / "callgrind.out",
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert not done.stderr
        return done.stdout

    for flag, key in (("--inclusive=no", "cycles"), ("--inclusive=yes", "total_cycles")):
        rows = re.findall(r"^ *([\d,]+) \(.*?\) +\S+:(\w+)$", annotated("--auto=no", flag), re.M)
        theirs = {name: int(cycles.replace(",", "")) for cycles, name in rows}
        for name in ("scale", "halve", "kernel_main", "__udivdi3"):
            assert theirs[name] == figures(found, key)[name]
    assert re.search(r"=> \S+:__udivdi3 \(256x\)", annotated())


def test_folded_stacks_and_the_table_add_up_to_the_whole(opstamp, out, found, tmp_path):
    assert (
        sum(int(line.split()[-1]) for line in opstamp("hotspots", out, "--folded").splitlines())
        == found["cycles"]
    )
    for by in ("line", "instruction"):
        rows = json.loads(opstamp("hotspots", out, "--json", "--by", by))["rows"]
        assert sum(row["cycles"] for row in rows) == found["cycles"]
    opstamp("export", out, "--format", "tables", "-o", tmp_path)
    rows = list(csv.DictReader((tmp_path / "hotspots.csv").read_text().splitlines()))
    assert sum(int(row["cycles"]) for row in rows) == found["cycles"]
    assert {row["op"] for row in rows} == {"0", "1"}


def test_the_page_opens_on_the_hottest_line_and_follows_clicks(opstamp, out, found, open_page):
    page = open_page(out / "report.html")
    assert page.inner_text("#code-total") == f"{found['cycles']:,} cycles"
    chosen = page.locator("#code-source tr.chosen")
    assert chosen.locator("td").all_text_contents()[1:] == [
        f"{figures(found, 'total_cycles')['scale']:,}",
        "",
        "3",
        KERNEL.splitlines()[2],
    ]
    divide = figures(found, "causes")["__udivmoddi4"]["divide"]
    assert chosen.locator("[data-cause=divide]").get_attribute("title") == f"divide: {divide:,}"
    page.locator("#flame button", has_text="halve").first.click()
    assert "halve(n / 2)" in chosen.inner_text()
    assert page.locator("#flame button", has_text="scale").count() == 0
    page.select_option("#code-op", "b")
    page.select_option("#code-track", "TRISC_1")
    of_b = figures(json.loads(opstamp("hotspots", out, "--json", "--op", "b")), "total_cycles")["scale"]
    title = page.locator("#flame button", has_text="scale").get_attribute("title")
    assert title.startswith(f"scale (inlined): {of_b:,} cycles")


@pytest.mark.parametrize("core", ["ibex", "picorv32"])
def test_other_cores_add_up_to_their_kernels_too(opstamp, out, tmp_path, core):
    opstamp("run", out.parent / "w.toml", "--explain", "--core", core, "-o", tmp_path)
    found = json.loads(
        opstamp("hotspots", tmp_path, "--json", "--op", "a", "--core", "0,0", "--risc", "brisc")
    )
    zones = csv.DictReader(
        opstamp("zones", tmp_path, "--format", "csv", "--op", "a", "--core", "0,0").splitlines()
    )
    assert [found["cycles"]] == [
        int(list(zone.values())[6]) for zone in zones if "BRISC-KERNEL" in zone.values()
    ]
    assert figures(found, "calls")["__udivdi3"] == 64
    assert found["causes"]["divide"] > 64 * 30 and found["causes"]["branch"] > 0
