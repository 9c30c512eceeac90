"""The time under --no-profile lies within the bound of each corrected time."""

import pytest
from corrections import corrections, slow_kernels
from places import ROOT

# Only one core works at a time, so every core's overhead adds to the op. No record shows the waits.
RELAY = """volatile uint32_t turn;
alignas(16) uint32_t next;
void kernel_main() {
  using namespace opstamp;
  sleep(2000);
  for (uint32_t lap = 1; lap <= 3; ++lap) {
    while (turn < lap - (core_x() == 0)) {}
    for (int i = 0; i < 100; ++i) { OPSTAMP_ZONE("step"); asm volatile("nop; nop; nop; nop"); }
    next = lap;
    if (core_x() != 3 || lap != 3) async_write(&next, on_core((core_x() + 1) % 4, 0, (void*)&turn), 4);
    write_barrier();
  }
}"""
DENSE = 'void kernel_main() { for (int i = 0; i < 1000; ++i) { OPSTAMP_ZONE("z"); asm volatile("nop"); } }'
# Without markers, the compiler keeps the twelve terms in registers, and divides only once.
TERMS = """int32_t c[12];
volatile int32_t sink;
void kernel_main() {
  for (int i = 0; i < 12; ++i) c[i] = opstamp::clock() + i;
  asm volatile("" ::: "memory");
  int32_t x = 1;
  for (int i = 0; i < 1000; ++i) {
    OPSTAMP_SUM_ZONE("terms");
    x = ((((((((((x * c[0] + c[1]) ^ c[2]) + c[3]) ^ c[4]) + c[5]) ^ c[6])
           + c[7]) ^ c[8]) + c[9]) ^ c[10]) + c[11];
  }
  sink = x;
}"""
DIVISIONS = """uint32_t total = 100000000, tiles = 10, cores = 3, out[1000];
void kernel_main() {
  for (uint32_t i = 0; i < 1000; ++i) { OPSTAMP_ZONE("fill"); out[i] = i + total / tiles / cores; }
}"""
RISCS = ["brisc", "ncrisc", "trisc0", "trisc1", "trisc2"]


def assert_bounds_hold(found):
    assert found and [op for op in found if abs(op.corrected_ns - op.true_ns) > op.bound_ns] == []


@pytest.mark.parametrize(
    "workload",
    [ROOT / "examples/demo/fixed.toml", ROOT / "examples/pipeline/slow.toml", *slow_kernels()],
    ids=lambda path: path.stem,
)
def test_whole_workloads(opstamp, tmp_path, workload):
    assert_bounds_hold(corrections(opstamp, workload, tmp_path))


@pytest.mark.parametrize("stamp", ["software", "unit"])
@pytest.mark.parametrize(
    "source, grid, riscs",
    [
        (RELAY, [4, 1], RISCS[:1]),
        (DENSE, [1, 1], RISCS),
        ("void kernel_main() {}", [2, 2], RISCS),
        (TERMS, [1, 1], RISCS[:1]),
        (DIVISIONS, [1, 1], RISCS[:1]),
    ],
    ids=["relay", "dense", "empty", "terms", "divisions"],
)
def test_kernels_that_are_hard_to_correct(opstamp, tmp_path, source, grid, riscs, stamp):
    (tmp_path / "k.cpp").write_text(f"#include <opstamp/kernel.hpp>\n{source}\n")
    kernels = "".join(f"{risc} = 'k.cpp'\n" for risc in riscs)
    (tmp_path / "w.toml").write_text(f"device.grid = {grid}\n[[step]]\nop = 'one'\n{kernels}")
    assert_bounds_hold(corrections(opstamp, tmp_path / "w.toml", tmp_path / "out", "--stamp", stamp))


def test_an_op_that_waits_for_another_ops_markers(opstamp, tmp_path):
    flag = "(volatile uint32_t*)(OPSTAMP_L1_BASE + 0x100000)"
    kernels = {
        "producer": f"""alignas(16) uint32_t ready = 0x12345678;
void kernel_main() {{
  for (int i = 0; i < 3000; ++i) {{ OPSTAMP_ZONE("z"); asm volatile("nop"); }}
  opstamp::async_write(&ready, opstamp::on_core(1, 0, (void*){flag}), 4);
  opstamp::write_barrier();
}}""",
        "consumer": f"void kernel_main() {{ while (*{flag} != 0x12345678) {{}} }}",
    }
    workload = "device.grid = [2, 1]\n"
    for x, (name, source) in enumerate(kernels.items()):
        (tmp_path / f"{name}.cpp").write_text(f"#include <opstamp/kernel.hpp>\n{source}\n")
        workload += f"[[step]]\nop = '{name}'\ncores = [[{x}, 0, {x}, 0]]\nbrisc = '{name}.cpp'\n"
    (tmp_path / "w.toml").write_text(workload)
    found = corrections(opstamp, tmp_path / "w.toml", tmp_path / "out")
    assert found[1].corrected_ns > 5 * found[1].true_ns
    assert_bounds_hold(found)


def test_a_long_op_with_few_markers_has_a_close_bound(opstamp, tmp_path):
    op = corrections(opstamp, ROOT / "examples/demo/fixed.toml", tmp_path)[0]
    assert abs(op.corrected_ns - op.true_ns) <= op.bound_ns < 0.15 * op.true_ns
