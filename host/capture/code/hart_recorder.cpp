#include "host/capture/code/hart_recorder.hpp"

namespace opstamp::code {

WholeProgramCapture::WholeProgramCapture(CaptureWriter& capture, const Program& program) : capture_(capture) {
  RunInfo run{
      .chip = {program.elf().is_64_bit ? "rv64" : "rv32", 1, 1}, .profiled = false, .is_from_dump = true};
  run.profiler.buffer_bytes = 0;
  run.chip.has_clock = false;
  for (int copy = 0; copy < 2; ++copy) capture_.write(run);
}

void WholeProgramCapture::finish(const std::map<uint32_t, Interval>& harts) {
  Launch launch{.serial = kSerial, .name = "program"};
  LaunchEnd end{.serial = kSerial};
  for (const auto& [hart, interval] : harts) {
    launch.cores.push_back(core_of_hart(hart));
    end.traced.push_back({track_of_hart(hart), kSerial, interval, interval});
    end.done_cycle = std::max(end.done_cycle, interval.end_cycle.value_or(0));
  }
  capture_.write(launch);
  capture_.write(end);
  capture_.write(RunEnd{});
  capture_.flush();
}

}  // namespace opstamp::code
