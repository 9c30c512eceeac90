"""report.html and the exports, at a million zones"""

import shutil
import statistics
import time

from harness import OPSTAMP, figure, interleaved, output_of, remove
from playwright.sync_api import sync_playwright
from workloads import write_workload


def opening_s(browser, path):
    """Until the timeline has been drawn."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.get_by_text("Showing").wait_for(state="attached")
    seconds = time.perf_counter() - start
    page.close()
    return seconds


def run(scratch):
    out, result = scratch / "out", scratch / "result"
    riscs = ("brisc", "ncrisc", "trisc0", "trisc1", "trisc2")
    for what, markers, launches in (("one launch", 400_002, 1), ("40,000 launches", 6, 40_000)):
        output_of(OPSTAMP, "run", write_workload(scratch, "loop", markers, riscs, 8192, launches), "-o", out)
        path = out / "report.html"
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            seconds = statistics.median(opening_s(browser, path) for _ in range(5))
        size = path.stat().st_size / 1e6
        figure(
            f"a million zones in {what}",
            f"{size:.1f} MB, opens in {seconds:.2f} s",
            "",
            "25 MB and 3 s",
            size < 25 and seconds < 3,
        )
        if launches > 1:
            continue
        formats = ("chrome", "perfetto", "visualizer")
        commands = [(OPSTAMP, "export", out, "--format", name, "-o", result) for name in formats]
        for name, usage in zip(
            formats, interleaved(*commands, before_each=lambda: remove(result)), strict=True
        ):
            figure(f"export {name}", f"{5 * markers / usage.cpu_s / 1e6:.1f} million markers a CPU second")
