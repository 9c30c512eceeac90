"""What the profiler costs the device. Each figure is counted on the RTL, and is the same on every run."""

import csv
import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import barectf_zone
import launch_trace
import tt_metal_zone
from harness import OPSTAMP, ROOT, figure, output_of

CORES = ["opstamp", "ibex", "picorv32"]
RISCS = ["brisc", "ncrisc", "trisc0", "trisc1", "trisc2"]
ONE_TILE = "[device]\ngrid = [1, 1]\n"
KERNEL_NS = "DEVICE KERNEL DURATION [ns]"

OUR_ZONE = """
static void start_tracing() {}
#define ZONE() OPSTAMP_ZONE("empty")
"""

EMPTY_ZONES = """
#ifndef START_BATCH
#define START_BATCH()
#endif
__attribute__((noinline, flatten)) void with_zone() { ZONE(); }
__attribute__((noinline)) void without() { asm volatile(""); }

template <typename Body>
__attribute__((noipa)) uint64_t measure(Body body) {
  uint32_t instructions[2], cycles[2];
  asm volatile("rdinstret %0; rdcycle %1" : "=r"(instructions[0]), "=r"(cycles[0]) :: "memory");
  for (int batch = 0; batch < 10; ++batch) {
    START_BATCH();
    asm volatile("" ::: "memory");
    for (int i = 0; i < 100; ++i) body();
  }
  asm volatile("rdinstret %0; rdcycle %1" : "=r"(instructions[1]), "=r"(cycles[1]) :: "memory");
  return uint64_t{cycles[1] - cycles[0]} << 32 | (instructions[1] - instructions[0]);
}

void kernel_main() {
  start_tracing();
  const uint64_t call = measure(with_zone) - measure(without);
  const auto zone = []() __attribute__((flatten)) { ZONE(); };
  const uint64_t loop = measure(zone) - measure([] { asm volatile(""); });
  opstamp_set_cursor(opstamp_cursor(), opstamp_cursor());  // turn to the last page, which is kept
  OPSTAMP_DATA("function", call);
  OPSTAMP_DATA("loop", loop);
}"""

WORK = """void kernel_main() {
  uint32_t x = opstamp::arg(0);
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) {
    OPSTAMP_ZONE("work");
    for (int j = 0; j < 39; ++j) { x = x * x + i; asm volatile("" : "+r"(x)); }
  }
}"""

STEPS = """void kernel_main() {
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) { OPSTAMP_ZONE("step"); OPSTAMP_DATA("index", i); }
}"""


def write_kernel(path, source):
    path.write_text(f"#include <opstamp/kernel.hpp>\n{source}\n")


def profile(folder, workload, *flags):
    (folder / "workload.toml").write_text(workload)
    output_of(OPSTAMP, "run", folder / "workload.toml", "-o", folder / "out", *flags)
    return folder / "out"


def run_kernel(folder, source, *flags, device=ONE_TILE, profiler="", step=""):
    write_kernel(folder / "kernel.cpp", source)
    workload = f"{device}[profiler]\n{profiler}\n[[step]]\nop = 'bench'\nbrisc = 'kernel.cpp'\n{step}\n"
    return profile(folder, workload, *flags)


def launches(out):
    with open(out / "ops_perf_results.csv", newline="") as file:
        return [op for op in csv.DictReader(file) if op["OP TYPE"] == "tt_dnn_device"]


def verdict(out):
    return json.loads((out / "findings.json").read_text())


def zone_costs(out):
    """The instructions and cycles of a zone, in a function and in a loop."""
    with open(out / "profile_log_device.csv", newline="") as file:
        next(file)
        rows = [row for row in csv.DictReader(file, skipinitialspace=True) if row["type"] == "TS_DATA"]
    return {
        row["zone name"]: (int(row["data"]) % 2**32 / 1000, (int(row["data"]) >> 32) / 1000) for row in rows
    }


def spell(cost):
    return f"{cost[0]:.2f} instructions, {cost[1]:.1f} cycles"


def empty_zones(folder):
    for size, buffer_bytes, page_bytes in [("2 KiB", 2048, 512), ("64 KiB", 65536, 2048)]:
        peer = barectf_zone.generate(folder, page_bytes)
        for core in CORES:
            options = {"profiler": f"buffer_bytes = {buffer_bytes}"}
            ours = zone_costs(run_kernel(folder, OUR_ZONE + EMPTY_ZONES, "--core", core, **options))
            theirs = zone_costs(run_kernel(folder, peer + EMPTY_ZONES, "--core", core, **options))
            for place, budget in [("function", 16), ("loop", 13)]:
                what = f"empty zone in a {place}, {core}, {size}"
                baseline = f"barectf's {spell(theirs[place])}"
                figure(what, spell(ours[place]), baseline, f"at most {budget}", ours[place][0] <= budget)


def tt_metal_zones(folder):
    peer = tt_metal_zone.generate(folder)
    for core in CORES:
        cost = zone_costs(run_kernel(folder, peer + EMPTY_ZONES, "--core", core))["function"]
        figure(f"tt-metal's empty zone in a function, {core}", spell(cost))


def crowded_zones(folder):
    """Every RISC of the grid makes empty zones, so the host link is the limit."""
    count = 8000
    source = f'void kernel_main() {{ for (int i = 0; i < {count}; ++i) {{ OPSTAMP_ZONE("empty"); }} }}'
    others = "".join(f"{risc} = 'kernel.cpp'\n" for risc in RISCS[1:])
    for x, y, buffer_bytes in [(1, 1, 2048), (4, 2, 2048), (4, 3, 2048), (4, 4, 2048), (4, 4, 8192)]:
        options = {"device": f"[device]\ngrid = [{x}, {y}]\n", "profiler": f"buffer_bytes = {buffer_bytes}"}
        (op,) = launches(run_kernel(folder, source, step=others, **options))
        cycles, stall = (int(op[key]) / count for key in (KERNEL_NS, "PROFILER STALL [ns]"))
        what = f"a loop of empty zones on {5 * x * y} RISCs, {buffer_bytes // 1024} KiB"
        figure(what, f"{cycles:.1f} cycles a pass, of which {stall:.1f} stalled")


def lost_zones(folder):
    for policy in ["drop", "overwrite"]:
        out = run_kernel(folder, OUR_ZONE + EMPTY_ZONES, profiler=f"drain = 'end'\non_full = '{policy}'")
        lost = f"{verdict(out)['markers_lost'] / 4000:.0%} lost"
        figure(f"empty zone in a function, 2 KiB, {policy}, {lost}", spell(zone_costs(out)["function"]))


def zone_sizes(folder):
    source = """__attribute__((noinline, section(".text.sized"))) void with_zone() {
      asm volatile("first:"); { OPSTAMP_ZONE("empty"); } asm volatile("last: .subsection 1; far: .previous");
    }
    extern const char first[], last[], far[];
    void kernel_main() {
      const uint32_t* before = opstamp_cursor();
      with_zone();
      OPSTAMP_DATA("buffer", 4 * (opstamp_cursor() - before));
      OPSTAMP_DATA("code", far - first - 4);  // less the return
    }"""
    sizes = {name: round(1000 * cost[0]) for name, cost in zone_costs(run_kernel(folder, source)).items()}
    figure("a zone's size", f"{sizes['code']} bytes of code, {sizes['buffer']} of buffer")


def launch_costs(folder):
    kernels = {
        "empty": "",
        "one": 'OPSTAMP_SUM_ZONE("a");',
        "two": 'OPSTAMP_SUM_ZONE("a"); OPSTAMP_SUM_ZONE("b");',
    }
    for name, body in kernels.items():
        write_kernel(folder / f"{name}.cpp", f"void kernel_main() {{ {body} }}")
    once = '__attribute__((noipa)) void once() { OPSTAMP_SUM_ZONE("a"); }'
    write_kernel(folder / "twice.cpp", f"{once}\nvoid kernel_main() {{ once(); once(); }}")
    # Every launch needs a kernel, so two steps show each RISC without one. The last only ends the count.
    steps = [
        ("empty", RISCS),
        ("one", RISCS),
        ("two", RISCS),
        ("empty", RISCS[:1]),
        ("empty", RISCS[1:2]),
        ("twice", RISCS),
    ]
    workload = ONE_TILE
    for name, riscs in [*steps, steps[0]]:
        workload += f"[[step]]\nop = '{name}'\n" + "".join(f"{risc} = '{name}.cpp'\n" for risc in riscs)

    def count(image, *flags):
        # Under slow dispatch the host reads each launch's pages before the next, so none waits for room.
        profile(folder, workload, "--dispatch", "slow", "--waves", folder / "tile.vcd", *flags)
        return launch_trace.instructions_by_launch(folder / "tile.vcd", image)

    for index, (ours, bare) in enumerate(zip(count("tile"), count("tile-bare", "--no-profile"), strict=True)):
        added = [a - b for a, b in zip(ours, bare, strict=True)]
        for case, step in [("with a kernel", 0), ("without one", 4 if index == 0 else 3)]:
            what = f"a launch on {RISCS[index]}, {case}"
            baseline = f"{bare[step]} in all under --no-profile"
            figure(what, f"{added[step]} more instructions", baseline, "at most 150", added[step] <= 150)
    first, second, again = added[1] - added[0], added[2] - added[1], added[5] - added[1]
    text = (
        f"{first} more instructions for a kernel's first, {second} for its second, {again} for another pass"
    )
    figure("a sum zone", text)


def demos(folder):
    def device_cycles(name, *flags):
        out = folder / "".join([name, *flags])
        output_of(OPSTAMP, "run", ROOT / f"examples/demo/{name}.toml", "-o", out, *flags)
        ops = launches(out)
        return int(ops[-1]["DEVICE FW END CYCLE"]) - int(ops[0]["DEVICE FW START CYCLE"])

    for name, title in [("demo", "slow demo"), ("fixed", "fixed demo")]:
        with ThreadPoolExecutor() as pool:
            runs = [pool.submit(device_cycles, name, *flags) for flags in ([], ["--no-profile"])]
        ours, bare = (each.result() for each in runs)
        rate = 1000 * verdict(folder / name)["markers"] / ours
        text = f"{ours:,} cycles, {ours / bare - 1:+.2%}, {rate:.2f} markers per thousand cycles"
        figure(title, text, f"{bare:,} under --no-profile", "at most +1%", ours <= 1.01 * bare)


def distortion(folder):
    bare = int(launches(run_kernel(folder, WORK, "--no-profile", step="args = [1000]"))[0][KERNEL_NS])
    for profiler in ["", "buffer_bytes = 65536", "drain_interval_cycles = 60000"]:
        (op,) = launches(run_kernel(folder, WORK, profiler=profiler, step="args = [1000]"))
        raw, corrected = (
            int(op[key]) / bare - 1 for key in (KERNEL_NS, "DEVICE KERNEL DURATION CORRECTED [ns]")
        )
        text = f"raw {raw:+.2%}, corrected {corrected:+.2%}"
        figure(
            f"1,000 zones of 200 cycles, {profiler or 'defaults'}",
            text,
            f"{bare:,} cycles under --no-profile",
        )


def gaps(folder):
    def mean_gap(*flags):
        ops = launches(run_kernel(folder, STEPS, *flags, device="", step="args = [50]\nrepeat = 21"))
        return sum(int(op["OP TO OP LATENCY [ns]"]) for op in ops[1:]) // 20

    for mode in ["slow", "fast"]:
        ours, bare = mean_gap("--dispatch", mode), mean_gap("--dispatch", mode, "--no-profile")
        figure(f"gap between ops, {mode} dispatch", f"{ours:,} cycles", f"{bare:,} under --no-profile")


def standalone(folder):
    tests = ROOT / "tests/interop/test_standalone.py"
    pytest = [sys.executable, "-m", "pytest", "-s", "-p", "no:cacheprovider", "--basetemp", folder / "qemu"]
    text = output_of("env", f"OPSTAMP_CLI={OPSTAMP}", *pytest, f"{tests}::test_costs")
    for name, cost in re.findall(r"^cost of (.*): (.*)", text, re.M):
        figure(f"standalone {name}", cost)


def run(scratch):
    zones = [empty_zones, tt_metal_zones, crowded_zones, lost_zones, zone_sizes]
    for part in [*zones, launch_costs, demos, distortion, gaps, standalone]:
        part(scratch)
