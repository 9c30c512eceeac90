"""The hardware stamp unit: what a zone costs, the unit's share of L1's port, and its size."""

import csv
import re
import shutil
import sys

from bench_device import (
    CORES,
    EMPTY_ZONES,
    KERNEL_NS,
    OUR_ZONE,
    RISCS,
    WORK,
    launches,
    run_kernel,
    spell,
    verdict,
    zone_costs,
)
from harness import ROOT, figure

sys.path.append(str(ROOT / "tests/interop"))
import yosys_tools

UNIT = ["--stamp", "unit"]
# The unit has no cursor to move.
ZONES = OUR_ZONE + re.sub(r".*opstamp_set_cursor.*\n", "", EMPTY_ZONES)
ROOMY = "buffer_bytes = 65536"
BACK_TO_BACK = """void kernel_main() {
  for (int i = 0; i < 100; ++i) {
    _Pragma("GCC unroll 50") for (int j = 0; j < 50; ++j) { OPSTAMP_ZONE("z"); }
  }
}"""


def empty_zones(folder):
    for core in CORES:
        for size, profiler in ("2 KiB", ""), ("64 KiB", ROOMY):
            ours = zone_costs(run_kernel(folder, ZONES, "--core", core, *UNIT, profiler=profiler))
            software = zone_costs(run_kernel(folder, ZONES, "--core", core, profiler=profiler))
            for place in "loop", "function":
                is_met = ours[place][0] <= 2 and (core != "opstamp" or ours[place][1] <= 2.5)
                what = f"empty zone in a {place}, {core}, {size}"
                target = "2 instructions" + ", 2.5 cycles" * (core == "opstamp")
                figure(what, spell(ours[place]), f"{spell(software[place])} in software", target, is_met)
    for policy in "drop", "overwrite":
        costs = zone_costs(
            run_kernel(folder, ZONES, *UNIT, profiler=f"{ROOMY}\ndrain = 'end'\non_full = '{policy}'")
        )
        figure(f"empty zone in a loop, opstamp, 64 KiB, {policy}", spell(costs["loop"]))


def sizes(folder):
    source = """void kernel_main() {
      uint32_t first, last;
      asm volatile("auipc %0, 0" : "=r"(first));
      { OPSTAMP_ZONE("empty"); }
      asm volatile("auipc %0, 0" : "=r"(last));
      const auto head = [] {
        OPSTAMP_UNIT_WORD(OPSTAMP_UNIT_SETTLE) = 0;
        return opstamp_port_stream()->config.ring->head;
      };
      const uint32_t before = head();
      for (int i = 0; i < 1000; ++i) { OPSTAMP_ZONE("empty"); }
      OPSTAMP_DATA("buffer", 4 * (head() - before));
      OPSTAMP_DATA("code", 1000 * (last - first - 4));
    }"""
    costs = zone_costs(run_kernel(folder, source, *UNIT, profiler=ROOMY))
    figure("a zone's code", f"{costs['code'][0]:.0f} bytes", "", "8", costs["code"][0] <= 8)
    figure(
        "its share of the ring, with syncs",
        f"{costs['buffer'][0]:.2f} bytes",
        "",
        "9",
        costs["buffer"][0] <= 9,
    )


def port_share(waves, first_cycle, last_cycle):
    """The cycles in which the unit had L1's port, from the tile's waves, as a share of those."""
    names, values, cycle, cycles = {}, {}, 0, 0
    with open(waves) as file:
        for line in file:
            if declared := re.search(r"\$var .* (\S+) (spare_req_i|l1_req|clock) ", line):
                names[declared[1]] = declared[2]
            elif line[0] in "01b":
                value, key = line[1:].split() if line[0] == "b" else (line[0], line[1:].strip())
                if key in names:
                    values[names[key]] = int(value, 2)
            elif line[0] == "#" and values.get("clock", cycle) != cycle:
                cycle = values["clock"]
                cycles += first_cycle <= cycle < last_cycle and values["spare_req_i"] and not values["l1_req"]
    return cycles / (last_cycle - first_cycle)


def five_riscs(folder):
    for what, source, zones in ("back to back", BACK_TO_BACK, 5000), ("around 200 cycles of work", WORK, 100):
        for riscs in 1, 5:
            step = "args = [100]\n" + "".join(f"{risc} = 'kernel.cpp'\n" for risc in RISCS[1:riscs])
            out = run_kernel(
                folder, source, *UNIT, "--audit", "--waves", folder / "tile.vcd", profiler=ROOMY, step=step
            )
            (op,) = launches(out)
            with open(out / "profile_log_device.csv", newline="") as file:
                times = [
                    int(row[5]) for row in csv.reader(file) if len(row) > 10 and row[10].endswith("-KERNEL")
                ]
            share = port_share(folder / "tile.vcd", min(times), max(times))
            text = f"{int(op[KERNEL_NS]) / zones:.2f} cycles a zone, {share:.1%} of L1's port"
            text += f", {verdict(out)['markers_lost']} lost"
            (software,) = launches(run_kernel(folder, source, profiler=ROOMY, step=step))
            figure(
                f"zones {what} on {riscs} of 5 RISCs",
                text,
                f"{int(software[KERNEL_NS]) / zones:.2f} in software",
            )


def area(folder):
    def counts(cells):
        return sum(cells.values()), sum(count for name, count in cells.items() if "DFF" in name)

    (folder / "core").mkdir()
    shutil.copy(ROOT / "build/cores/pythondata_cpu_picorv32/verilog/picorv32.v", folder / "core")
    core = counts(yosys_tools.area(folder / "core", "read_verilog picorv32.v; hierarchy -top picorv32"))
    baseline = "{:,} and {:,} for PicoRV32".format(*core)
    one = counts(yosys_tools.area_of_stream(folder / "one"))
    is_met = 2 * one[0] < core[0] and 2 * one[1] < core[1]
    figure("one stream", "{:,} cells, of which {:,} flip-flops".format(*one), baseline, "under half", is_met)
    five = counts(yosys_tools.area_of_stream(folder / "five", "opstamp_stamp_unit", "-G Streams=5"))
    figure("five streams", "{:,} cells, of which {:,} flip-flops".format(*five))


def run(scratch):
    for part in [empty_zones, sizes, five_riscs, area]:
        part(scratch)
