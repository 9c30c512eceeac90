// Prints the model's speed, for docs/model.md.
#include <fmt/core.h>

#include <cstdio>
#include <ctime>
#include <exception>

#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

constexpr uint64_t kCycles = 5'000'000;

constexpr std::string_view kArithmetic = R"(
  1: addi a0, a0, 1; xor a1, a1, a0; slli a2, a1, 3; add a3, a3, a2; sltu a4, a3, a1; bnez a0, 1b)";

constexpr std::string_view kMixed = R"(
  li sp, OPSTAMP_LOCAL_BASE; li s0, DATA
  1: addi a0, a0, 1; xor a1, a1, a0; sw a1, 0(sp); slli a2, a1, 3; mul a3, a3, a2; lw a4, 0(sp)
  add a5, a5, a4; sw a5, 0(s0); andi t0, a0, 7; bnez t0, 1b
  lw t1, REG(CLOCK_LOW); lw t2, 4(s0); j 1b)";

struct Counter : RetireObserver {
  void retired(CoreCoord /*core*/, Risc /*risc*/, const Retired& /*instruction*/) override { ++count; }
  uint64_t count = 0;
};

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void measure_run(std::string_view name, std::string_view source) {
  Counter counter;
  const auto device = make_device({});
  device->observe(&counter);
  boot(*device, assemble(source));
  const double start = cpu_seconds();
  device->wait(kCycles);
  const double micros = (cpu_seconds() - start) * 1e6;
  fmt::print("{}: {:.1f} million instructions/s, {:.1f} million cycles/s\n", name, counter.count / micros,
             kCycles / micros);
}

void measure_largest_grid() {
  const double start = cpu_seconds();
  const auto device = make_device({.chip = {.grid_x = kMaxGridSide, .grid_y = kMaxGridSide}});
  for (uint16_t y = 0; y < kMaxGridSide; ++y) {
    for (uint16_t x = 0; x < kMaxGridSide; ++x) device->start({x, y});
  }
  fmt::print("making and starting 8x8 tiles: {:.2f} s\n", cpu_seconds() - start);
}

}  // namespace
}  // namespace opstamp::sim

int main() try {
  using namespace opstamp::sim;
  measure_run("five RISCs, arithmetic", kArithmetic);
  measure_run("five RISCs, mixed", kMixed);
  measure_run("one RISC, mixed", on_brisc(kMixed));
  measure_largest_grid();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
