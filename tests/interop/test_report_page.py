"""Drives report.html in Chromium."""

import csv
import json
import re
import time

import pytest
from playwright.sync_api import expect

HOSTILE = "</script><img src=x>"
GUTTER, AXIS = 150, 22


def profile(opstamp, folder, workload, body, *flags, status=0):
    (folder / "k.cpp").write_text(f"#include <opstamp/kernel.hpp>\nvoid kernel_main() {{\n{body}\n}}\n")
    (folder / "w.toml").write_text(workload)
    opstamp("run", folder / "w.toml", "-o", folder / "out", *flags, status=status)
    return folder / "out/report.html"


def column(page, title):
    titles = page.locator("#op-table th").all_text_contents()
    return page.locator(f"#op-table td:nth-child({titles.index(title) + 1})").all_text_contents()


def first_match(page, words):
    page.fill("#search", words)
    page.press("#search", "Enter")
    return page.locator("#tip")


def point_at_lanes(page, part, y):
    page.locator("#canvas").scroll_into_view_if_needed()
    box = page.locator("#canvas").bounding_box()
    place = (box["x"] + GUTTER + part * (box["width"] - GUTTER), box["y"] + AXIS + y)
    page.mouse.move(*place)
    return place


def pixels_of(page, colour):
    return page.evaluate(
        """async (name) => {
          await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
          const hex = getComputedStyle(document.documentElement).getPropertyValue(name).trim();
          const wanted = parseInt(hex.slice(1), 16), canvas = document.getElementById("canvas");
          const { data } = canvas.getContext("2d").getImageData(150, 22, canvas.width, canvas.height);
          let count = 0;
          for (let i = 0; i < data.length; i += 4) {
            count += (data[i] << 16 | data[i + 1] << 8 | data[i + 2]) === wanted;
          }
          return count;
        }""",
        colour,
    )


def test_opens_on_the_verdict_and_the_times_that_report_gives(opstamp, demo, open_page):
    page = open_page(demo / "report.html")
    markers = json.loads((demo / "findings.json").read_text())["markers"]
    expect(page.locator("#verdict")).to_contain_text(
        re.compile(f"OK.*checked in 10 launches.*{markers:,} kept, none lost")
    )
    ops = json.loads(opstamp("report", demo, "--json"))["ops"]
    assert column(page, "Op") == [op["label"] for op in ops]
    shown = [float(cell.replace(",", "")) for cell in column(page, "Time µs") if cell]
    assert shown == pytest.approx([op["time_us"] for op in ops if "time_us" in op], abs=0.051)
    for part in ("#verdict", "#stacks", "#op-table"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_table_and_chart_follow_the_controls(demo, open_page):
    page = open_page(demo / "report.html")
    page.get_by_role("button", name="Time µs").click()
    assert column(page, "Op id") == ["7", "10", "8", "9", "11", "12"]
    page.get_by_role("button", name="Time µs").click()
    assert column(page, "Op id") == ["11", "9", "8", "10", "7", "12"]
    page.get_by_role("button", name="Op id").click()
    page.check("#hide-host")
    page.select_option("#window-start", label="warm-up")
    page.select_option("#window-end", label="measured")
    assert column(page, "Op id") == ["1", "2", "3", "4", "5"]
    page.fill("#filter", "MATMUL")
    assert column(page, "Op id") == ["1", "4"]
    expect(page.locator("#totals")).to_contain_text("6 outside the window. 4 filtered out.")
    expect(page.locator("#stacks .bar div")).to_have_text(["Matmul 100.0%"])
    page.select_option("#stack-by", "byMemory")
    expect(page.locator("#stacks li")).to_contain_text(["in0:dram_interleaved", "in0:height_sharded"])
    page.fill("#filter", "no such op")
    expect(page.locator("#totals")).to_contain_text("0 ops")


def test_an_op_is_found_by_its_id_and_keeps_the_row_that_report_gives_it(demo, open_page):
    page = open_page(demo / "report.html")
    assert page.locator("#op-table th").first.text_content() == "Op id"
    assert (column(page, "Op id")[0], column(page, "Row")[0]) == ("7", "10")
    # Op 4 is before the window, and "4" is also in the matmuls' shapes.
    page.fill("#filter", "4")
    assert (column(page, "Op id"), column(page, "Row")) == (["4"], ["6"])
    page.evaluate("location.hash = '#op=10'")
    expect(page.locator("#op-title")).to_contain_text("Op 10: Matmul")


def test_pointing_at_the_slow_core_lights_its_pages(demo, open_page):
    page = open_page(demo / "report.html")
    expect(page.locator("#op-title")).to_contain_text("Op 7: Matmul")
    expect(page.locator("#op-advice")).to_contain_text("Badly sharded")
    lit = page.locator('[data-tensor="product"] .lit')
    page.hover('#heat [data-core="(0,0)"]')
    assert [int(cell.get_attribute("data-page")) for cell in lit.all()] == [0, 1, 2, 4, 5, 6, 8, 9, 10]
    expect(page.locator("#core-readout")).to_contain_text("9 of 16 pages of product (0–2, 4–6, 8–10)")
    page.hover('[data-tensor="product"] [data-page="7"]')
    expect(page.locator("#heat .lit")).to_have_attribute("data-core", "(1,0)")
    expect(lit).to_have_count(3)


def test_chosen_op_has_its_arguments_zones_and_neighbours(demo, open_page):
    page = open_page(demo / "report.html")
    expect(page.locator("#op-arguments")).to_contain_text("matmul_reader.cpp")
    with (demo / "zone_summary.csv").open() as file:
        rows = [list(row.values()) for row in csv.DictReader(file) if row["GLOBAL CALL COUNT"] == "7"]
    cells = page.locator("#op-zones tr", has_text="NCRISC-KERNEL").locator("td").all_text_contents()
    assert cells[3].replace(",", "") in next(row for row in rows if "NCRISC-KERNEL" in row)
    page.locator("#op-graph").get_by_role("button", name="8: Add").click()
    expect(page.locator("#op-title")).to_have_text("Op 8: Add")
    expect(page.locator("#op-graph button")).to_have_text(["7: Matmul", "9: Relu"])


def test_keyboard_alone_chooses_an_op_a_core_and_a_view(demo, open_page):
    page = open_page(demo / "report.html")

    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#op-table tbody tr")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#op-title")).to_have_text("Op 8: Add")
    tab_to("#heat .core")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#core-readout")).to_contain_text("Core (0,1)")
    tab_to("#lanes")
    status = page.locator("#timeline-status")
    expect(status).to_contain_text("from 0 ns")
    whole = status.text_content()
    for key in ("+", "ArrowRight", "-"):
        before = status.text_content()
        page.keyboard.press(key)
        expect(status).not_to_have_text(before)
    page.keyboard.press("0")
    expect(status).to_have_text(whole)


def test_timeline_hover_search_click_and_drag(demo, open_page):
    page = open_page(demo / "report.html")
    with (demo / "profile_log_device.csv").open() as file:
        tiles = sum(",tile,ZONE_START," in line for line in file)
    expect(first_match(page, "tile")).to_contain_text(re.compile(r"tile.*op id 1, Matmul.*compute\.hpp:\d+"))
    expect(page.locator("#matches")).to_have_text(f"{tiles} matches")
    page.fill("#search", "")
    page.click("#zoom-all")
    page.evaluate("document.getElementById('lanes').scrollTop = 0")
    place = point_at_lanes(page, 0.1, 30)
    expect(page.locator("#tip")).to_contain_text(re.compile("BRISC-FW.*op id 1, Matmul"))
    page.mouse.dblclick(*place)
    expect(page.locator("#op-title")).to_contain_text("Op 1:")
    status = page.locator("#timeline-status")
    expect(status).to_contain_text(re.compile(r"Showing 1\.\d+ ms from 0 ns"))
    point_at_lanes(page, 0.9, 30)
    page.mouse.down()
    point_at_lanes(page, 0.2, 30)
    page.mouse.up()
    expect(status).not_to_contain_text("from 0 ns")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -600)
    expect(status).to_contain_text(re.compile(r"Showing [\d.]+ µs"))


def test_themes_follow_the_system_and_the_button(demo, open_page):
    page = open_page(demo / "report.html", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 247)")
    assert pixels_of(page, "--chosen") > 1000


def test_markup_in_names_shows_as_text(opstamp, open_page, tmp_path):
    workload = f"""device.grid = [1, 1]
        step = [{{signpost = "<!--<script>"}}, {{op = "{HOSTILE}", brisc = "k.cpp"}}]"""
    body = f'OPSTAMP_ZONE("{HOSTILE}"); OPSTAMP_DATA("wide", 0xfffffffffffffffeull);'
    page = open_page(profile(opstamp, tmp_path, workload, body, "--start-cycle", 2**62 - 1))
    assert column(page, "Op") == [HOSTILE]
    for part in ("#op-title", "#op-zones", "#op-graph", "#stacks"):
        expect(page.locator(part)).to_contain_text(HOSTILE)
    expect(page.locator("#window-start")).to_contain_text("<!--<script>")
    expect(first_match(page, "<img")).to_contain_text(HOSTILE)
    expect(first_match(page, "wide")).to_contain_text("wide = 18446744073709551614")
    expect(page.locator("img")).to_have_count(0)


def test_devices_merge_and_split(opstamp, open_page, tmp_path):
    workload = 'device = {count = 2, grid = [1, 1]}\nstep = [{op = "a", brisc = "k.cpp", repeat = 2}]'
    page = open_page(profile(opstamp, tmp_path, workload, "", "--inject", "stale-id@2", status=1))
    expect(page.locator("#verdict")).to_contain_text(re.compile("Failed.*op_id_mismatch"))
    assert column(page, "Findings") == ["", "op_id_mismatch"]
    page.uncheck("#merge")
    assert column(page, "Device") == ["0", "1", "0", "1"]
    expect(page.locator("#stacks .bar")).to_have_count(2)
    page.select_option("#op-device", index=1)
    expect(page.locator("#op-table [aria-current] td").nth(6)).to_have_text("1")


@pytest.mark.parametrize("policy", ["stall", "drop"])
def test_stalls_and_loss_are_marked(opstamp, open_page, tmp_path, policy):
    workload = f"""profiler = {{buffer_bytes = 1024, on_full = "{policy}"}}
        step = [{{op = "a", brisc = "k.cpp", ncrisc = "k.cpp", trisc0 = "k.cpp"}}]"""
    path = profile(opstamp, tmp_path, workload, 'for (int i = 0; i < 3000; ++i) { OPSTAMP_ZONE("z"); }')
    page = open_page(path)
    if policy == "stall":
        assert pixels_of(page, "--bad") == 0
        expect(first_match(page, "stall")).to_contain_text("waited for the host")
        assert pixels_of(page, "--ink") > 1500
    else:
        findings = json.loads(path.with_name("findings.json").read_text())
        lost = findings["markers_lost"]
        own = next(f["count"] for f in findings["findings"] if (f["core"], f["risc"]) == ([0, 0], "BRISC"))
        assert pixels_of(page, "--bad") > 1000
        point_at_lanes(page, 0.5, 27)
        expect(page.locator("#tip")).to_contain_text(f"{own:,} markers lost")
        expect(page.locator("#verdict")).to_contain_text(f"{lost:,} lost")


def test_a_hang_opens_on_its_op_with_open_zones(opstamp, open_page, tmp_path):
    workload = """device.grid = [2, 1]
        step = [{op = "fine", brisc = "k.cpp", args = [0]}, {op = "stuck", brisc = "k.cpp", args = [1]}]"""
    body = 'if (opstamp::arg(0)) { OPSTAMP_ZONE("forever"); for (;;) asm volatile(""); }'
    page = open_page(profile(opstamp, tmp_path, workload, body, "--max-cycles", 50000, status=1))
    expect(page.locator("#op-title")).to_have_text("Op 2: stuck")
    expect(page.locator("#heat .core")).to_contain_text(["never ended"] * 2)
    assert pixels_of(page, "--bad") > 1000
    expect(first_match(page, "forever")).to_contain_text("It never ended.")


def test_a_run_without_markers_says_so(opstamp, open_page, tmp_path):
    page = open_page(profile(opstamp, tmp_path, 'step = [{op = "a", brisc = "k.cpp"}]', "", "--no-profile"))
    expect(page.locator("#verdict")).to_contain_text("not checked")
    expect(page.locator("#heat .core:not(.idle)")).to_have_count(4)


def test_export_takes_tt_metals_files(opstamp, open_page, shared_data, tmp_path):
    log = shared_data / "pairs/real-times/profile_log_device.csv"
    for path in (log, *sorted((shared_data / "ops-reports").glob("*.csv"))[:3]):
        opstamp("export", path, "--format", "html", "-o", tmp_path / "page.html")
        page = open_page(tmp_path / "page.html")
        ops = json.loads(opstamp("report", path, "--json"))["ops"]
        assert column(page, "Op") == [op["label"] for op in ops][:100]
        expect(page.locator("#timeline")).to_be_visible(visible=path == log)


def test_an_ops_csv_has_a_timeline_a_spread_and_no_empty_panel(opstamp, open_page, tmp_path):
    per_core = ",".join(f"DEVICE KERNEL DURATION PER CORE {part} [ns]" for part in ("MIN", "AVG", "MAX"))
    (tmp_path / "ops.csv").write_text(
        f"OP CODE,GLOBAL CALL COUNT,OP TO OP LATENCY [ns],DEVICE KERNEL DURATION [ns],ATTRIBUTES,{per_core}\n"
        "Uneven,1,0,9000,{'config': 'Blocks(h=2;grid=(x=8;y=4))'; 'bias': 'std::nullopt'},1000,3000,9000\n"
        "Late,2,5000000,3000,,,,\n"
    )
    opstamp("export", tmp_path / "ops.csv", "--format", "html", "-o", tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    expect(page.locator("#advice-list")).to_contain_text("Up to 6.0 µs to gain")
    expect(page.locator("#op h3:visible")).to_have_text(["Kernel time over its cores", "Arguments"])
    expect(page.locator("#op-arguments > *")).to_have_text(
        ["config", "Blocks", "config.h", "2", "config.grid", "(x=8;y=4)", "bias", "none"]
    )
    expect(page.locator("#strip-status")).to_contain_text("Gaps shortened: 1")
    page.click("#strip", position={"x": page.locator("#strip").bounding_box()["width"] - 5, "y": 40})
    expect(page.locator("#op-title")).to_have_text("Op 2: Late")
    expect(page.locator("#op h3:visible")).to_have_count(0)


def test_a_million_zones_fit_and_can_each_be_found(opstamp, open_page, tmp_path):
    workload = """device.grid = [1, 1]
        profiler.buffer_bytes = 65536
        step = [{op = "a", brisc = "k.cpp", ncrisc = "k.cpp", trisc0 = "k.cpp", trisc1 = "k.cpp"}]"""
    body = 'for (int i = 0; i < 125000; ++i) { OPSTAMP_ZONE("outer"); OPSTAMP_ZONE("inner"); }'
    path = profile(opstamp, tmp_path, workload, body)
    assert path.stat().st_size < 25_000_000
    start = time.monotonic()
    page = open_page(path)
    expect(page.locator("#timeline-status")).to_contain_text("too small to see")
    print(f"{path.stat().st_size:,} bytes, opened in {time.monotonic() - start:.2f} s")
    expect(first_match(page, "inner")).to_contain_text(re.compile(r"^inner.*k\.cpp:3"))
    expect(page.locator("#matches")).to_have_text("500,000 matches")


def test_long_names_are_cut_and_the_page_says_so(opstamp, open_page, tmp_path):
    def row(zone, kind, cycle):
        return f"0,1,1,BRISC,1,{cycle},0,1,,,{zone},ZONE_{kind},1,k.cpp,\n"

    zones = "".join(
        row("<" * 50 + str(i), kind, 10 + 20 * i + offset)
        for i in range(10_000)
        for kind, offset in (("START", 0), ("END", 15))
    )
    (tmp_path / "log.csv").write_text(
        "ARCH: wormhole_b0, CHIP_FREQ[MHz]: 1000\nPCIe slot, core_x, core_y, RISC processor type, timer_id, "
        "time[cycles since reset], data, run host ID, trace id, trace id counter, zone name, type, "
        "source line, source file, meta data\n"
        f"{row('BRISC-FW', 'START', 1)}{zones}{row('BRISC-FW', 'END', 300_000)}"
    )
    opstamp("export", tmp_path / "log.csv", "--format", "html", "-o", tmp_path / "page.html")
    page = open_page(tmp_path / "page.html")
    expect(page.locator("#cuts")).to_contain_text("Names of zones and files are cut to 40 bytes")
    expect(first_match(page, "left out")).to_contain_text("(name left out)")
