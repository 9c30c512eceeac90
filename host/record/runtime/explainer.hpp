// `run --explain`: watches one device's retire trace, and records where its kernels' cycles go,
// and what they wait for.
#pragma once

#include <memory>

#include "host/capture/code/code_writer.hpp"
#include "host/capture/code/program.hpp"
#include "host/record/runtime/device.hpp"
#include "host/record/runtime/launch_order.hpp"

namespace opstamp {

// What the devices' explainers share. It changes only while no tile runs.
class ExplainedCode {
 public:
  // A program with every instruction at hand.
  class Image {
   public:
    Image(const ElfFile& elf, const std::string& name, uint32_t base, size_t bytes);

    struct Entry {
      const code::Instruction* instruction = &code::kForeignInstruction;
      uint32_t probe = 0;
    };
    const Entry& at(uint32_t pc) const {
      return entries_[std::min<size_t>((pc - base_) / 4, entries_.size() - 1)];
    }

   private:
    code::Program program_;
    uint32_t base_;
    std::vector<Entry> entries_;  // with one more, for any other address
  };

  // The firmware must have its ELF file. It and the kernels must outlast this.
  ExplainedCode(const Firmware& tile_firmware, CaptureWriter& capture);

  void add_image(uint32_t id, const Kernel& kernel);

  Image firmware;
  std::map<uint32_t, Image> kernels;
  std::map<uint32_t, LaunchOrder> launches;  // that have not ended, by serial
  code::CodeWriter writer;
};

class Explainer final : public RetireObserver {
 public:
  Explainer(uint16_t device, const Chip& chip, ExplainedCode& code);
  ~Explainer() override;

  // It must see the firmware boot, which the audit must not.
  void pass_on_to(RetireObserver* observer) { next_ = observer; }
  void retired(CoreCoord core, Risc risc, const Retired& instruction) override;
  void stamped(CoreCoord core, Risc risc, uint64_t cycle) override;
  void stalled(CoreCoord core, Risc risc, uint64_t cycle) override;
  void routed(const RoutedTransfer& transfer, std::span<const ResourceUse> uses) override;
  void landed(const RoutedTransfer& transfer, uint32_t word) override;

  // Call it now and then, so that memory does not grow with a launch's waits.
  void write_settled(uint64_t cycle);
  // Ends the kernels that were still running.
  void halt(std::span<const HaltedRisc> halted, uint64_t cycle);
  // Writes what it has of that launch.
  void end(const Launch& launch);
  void finish();

 private:
  class Watch;
  struct Tile;

  void catch_up();
  // These two have had all their retirements.
  Tile& caught_up(CoreCoord core);
  Watch& watch_of(CoreCoord core, Risc risc);

  Chip chip_;
  ExplainedCode& code_;
  RetireObserver* next_ = nullptr;
  std::vector<Tile> tiles_;
  uint64_t settled_cycle_ = 0;
};

}  // namespace opstamp
