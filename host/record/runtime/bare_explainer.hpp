// `exec --explain`: records where a bare program's cycles go, on our core.
#pragma once

#include "host/capture/code/hart_recorder.hpp"
#include "host/record/runtime/device.hpp"

namespace opstamp {

class BareExplainer final : public RetireObserver {
 public:
  // The file must outlast it.
  BareExplainer(const ElfFile& elf, const std::string& name, ByteSink sink)
      : capture_(std::move(sink)), program_(elf, name, code::MarkerCode::Port::kStandalone) {}

  void retired(CoreCoord /*core*/, Risc /*risc*/, const Retired& instruction) override {
    hart_.folder.retire(
        hart_.finder.at(instruction.pc),
        {.cycle = instruction.cycle, .value = instruction.value, .memory = Cause::kLocalLoad});
  }

  // The program ended after that many cycles, at that address. A failure is kept as a finding.
  void finish(uint32_t pc, uint64_t cycles, const std::optional<Finding>& failure) {
    hart_.folder.stop_at(hart_.finder.at(pc), cycles);
    hart_.finish();
    writer_.finish();
    if (failure) capture_.write(*failure);
    whole_.finish({{0, {0, cycles}}});
  }

 private:
  CaptureWriter capture_;
  code::Program program_;
  code::WholeProgramCapture whole_{capture_, program_};
  code::CodeWriter writer_{capture_, false};
  code::HartRecorder hart_{writer_,
                           {.serial = code::WholeProgramCapture::kSerial},
                           {&program_},
                           {.is_our_core = true, .start_cycle = 0}};
};

}  // namespace opstamp
