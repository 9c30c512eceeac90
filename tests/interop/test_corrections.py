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
RISCS = ["brisc", "ncrisc", "trisc0", "trisc1", "trisc2"]


def assert_bounds_hold(found):
    assert found and [op for op in found if abs(op.corrected_ns - op.true_ns) > op.bound_ns] == []


@pytest.mark.parametrize(
    "workload", [ROOT / "examples/demo/fixed.toml", *slow_kernels()], ids=lambda path: path.stem
)
def test_whole_workloads(opstamp, tmp_path, workload):
    assert_bounds_hold(corrections(opstamp, workload, tmp_path))


@pytest.mark.parametrize("stamp", ["software", "unit"])
@pytest.mark.parametrize(
    "source, grid, riscs",
    [(RELAY, [4, 1], RISCS[:1]), (DENSE, [1, 1], RISCS), ("void kernel_main() {}", [2, 2], RISCS)],
    ids=["relay", "dense", "empty"],
)
def test_kernels_that_are_hard_to_correct(opstamp, tmp_path, source, grid, riscs, stamp):
    (tmp_path / "k.cpp").write_text(f"#include <opstamp/kernel.hpp>\n{source}\n")
    kernels = "".join(f"{risc} = 'k.cpp'\n" for risc in riscs)
    (tmp_path / "w.toml").write_text(f"device.grid = {grid}\n[[step]]\nop = 'one'\n{kernels}")
    assert_bounds_hold(corrections(opstamp, tmp_path / "w.toml", tmp_path / "out", "--stamp", stamp))


def test_a_long_op_with_few_markers_has_a_close_bound(opstamp, tmp_path):
    (op,) = corrections(opstamp, ROOT / "examples/pipeline/fixed.toml", tmp_path)
    assert abs(op.corrected_ns - op.true_ns) <= op.bound_ns < 0.15 * op.true_ns
