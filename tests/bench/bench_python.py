"""The Python package: loading, a query, and Parquet"""

import statistics

from harness import OPSTAMP, ROOT, figure, output_of, timed
from workloads import ALL_RISCS, write_workload

PYTHON = ROOT / "build/python-venv/bin/python"
# Each prints the figures of one run, which leave out Python's start and its imports.
PRELUDE = """
import re, sys, time, duckdb, opstamp, pyarrow
def peak_bytes():
    # getrusage() would start from the peak of the process that started this one.
    return 1024 * int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""
LOAD = """
before, start = peak_bytes(), time.process_time()
profile = opstamp.load(sys.argv[1])
stored = time.process_time()
zones = len(profile.zones)
print(zones, stored - start, time.process_time() - start, peak_bytes() - before)
"""
ON_TABLES = """
start = time.perf_counter()
profile = opstamp.load(sys.argv[1])
def query():
    return profile.sql('''
        SELECT core_x, core_y, quantile_cont(cycles, 0.99) FROM zones JOIN tracks USING (track)
        WHERE zones.name = 'compute'
          AND op IN (SELECT op FROM arguments WHERE name = 'arg0' AND number = ?)
        GROUP BY ALL ORDER BY ALL''', [int(sys.argv[2])]).fetchall()
query()
first = time.perf_counter()
rows = query()
print(first - start, time.perf_counter() - first, sum(row[2] for row in rows))
"""
# The log has no arguments, so this is spared that filter.
ON_LOG = """
duckdb.sql("SET enable_progress_bar = false")
start = time.perf_counter()
rows = duckdb.sql('''
    SELECT core_x, core_y, quantile_cont(cycles, 0.99) FROM (
      SELECT core_x, core_y, type,
             lead(cycle) OVER (PARTITION BY core_x, core_y, risc ORDER BY cycle) - cycle AS cycles
      FROM (SELECT core_x, core_y, type, "RISC processor type" AS risc, "time[cycles since reset]" AS cycle
            FROM read_csv(?, skip = 1, header = true) WHERE "zone name" = 'compute'))
    WHERE type = 'ZONE_START' GROUP BY ALL ORDER BY ALL''', params=[sys.argv[1]]).fetchall()
print(time.perf_counter() - start, sum(row[2] for row in rows))
"""
MARKERS = 200_000  # on each of ten RISCs, so a launch has a million zones


def medians(program, *arguments, rounds=5):
    runs = [map(float, output_of(PYTHON, "-c", PRELUDE + program, *arguments).split()) for _ in range(rounds)]
    return map(statistics.median, zip(*runs, strict=True))


def record(scratch, launches, *flags):
    workload = write_workload(scratch, "loop", MARKERS, ALL_RISCS, launches=launches, grid=(2, 1))
    output_of(OPSTAMP, "run", workload, "-o", scratch / "out", *flags)
    return scratch / "out"


def run(scratch):
    wheel = output_of(ROOT / "scripts/build-wheel.sh").strip()
    output_of(PYTHON, "-m", "pip", "install", "--no-deps", "--force-reinstall", wheel)

    out = record(scratch, 10)
    zones, store_s, all_s, peak = medians(LOAD, out)
    ratio = all_s / store_s
    what = f"loading {zones / 1e6:.0f} million zones and building their table"
    figure(
        what,
        f"{ratio:.2f} times, {all_s:.2f} s of CPU",
        f"{store_s:.2f} s for the store",
        "1.5 times",
        ratio <= 1.5,
    )
    figure("its memory, with the store's", f"{peak / zones:.0f} bytes a zone", "", "100", peak / zones <= 100)

    first_s, next_s, ours = medians(ON_TABLES, out, MARKERS)
    log_s, theirs = medians(ON_LOG, out / "profile_log_device.csv", rounds=3)
    if ours != theirs:
        raise RuntimeError(f"the tables give {ours}, and the log gives {theirs}")
    for what, seconds in ("p99 on each core, loaded", next_s), ("the same with the load", first_s):
        baseline = f"{log_s:.2f} s for DuckDB on the device log"
        figure(
            what,
            f"{log_s / seconds:.1f} times as fast, {seconds:.2f} s",
            baseline,
            "10 times",
            log_s >= 10 * seconds,
        )

    out = record(scratch, 100, "--only", "ops")
    usage = timed(
        PYTHON,
        "-c",
        "import sys, opstamp; opstamp.load(sys.argv[1]).write_parquet(sys.argv[2])",
        out,
        scratch / "lake",
    )
    size = sum(path.stat().st_size for path in (scratch / "lake").rglob("*.parquet"))
    ours = f"{usage.peak_mib:.0f} MiB, {usage.wall_s:.0f} s, {size / 1e6:.0f} MB of files"
    figure("100 million zones to Parquet", ours, "", "500 MiB", usage.peak_mib <= 500)
