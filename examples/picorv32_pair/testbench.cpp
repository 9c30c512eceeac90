// Runs the two harts until they have finished every launch, or one has stopped. run.sh lists the flags.
//   testbench FIRMWARE-FOLDER CAPTURE [FLAGS]
#include <cstring>
#include <fstream>
#include <iostream>
#include <opstamp/link.hpp>
#include <stdexcept>

#include "Vpair.h"
#include "Vpair___024root.h"
#include "dispatcher.hpp"

namespace {

constexpr uint64_t kResetCycles = 4;
constexpr uint64_t kWatchdogCycles = 200'000;

class Testbench {
 public:
  Testbench(const std::string& firmware_folder, const std::string& capture, const Options& options)
      : options_(options), dispatcher_(options, [this](uint32_t op_id, const char* name, uint64_t harts) {
          return link_ ? link_->expect(op_id, name, harts) : op_id;
        }) {
    if (options.link) link_.emplace(capture);
    if (link_ && !options.on_full.empty()) link_->set("on_full", options.on_full);
    if (link_ && options.poll_cycles != 0) link_->set("poll_cycles", std::to_string(options.poll_cycles));
    for (uint32_t hart = 0; hart < kHarts; ++hart) {
      const std::string image = firmware_folder + "/hart" + std::to_string(hart) +
                                (options.serials ? "" : "-no-serial") + (options.stamp_unit ? "-unit" : "");
      load(hart, image + ".bin");
      if (link_) add_to_link(hart, image + ".elf");
    }
    if (link_ && link_->error()) throw std::runtime_error(link_->error());
  }

  void run() {
    // A hart that stalls on a full buffer waits for the link's next poll, and is not hung.
    const uint64_t patience_cycles = kWatchdogCycles + 4 * uint64_t{options_.poll_cycles};
    for (; !is_done() && cycle_ - last_post_cycle_ < patience_cycles; ++cycle_) {
      if (cycle_ == kResetCycles) pair_.rst_ni = options_.fault == Fault::kNoBoot ? 0b01 : 0b11;
      pair_.clk_i = 0;
      pair_.eval();
      pair_.clk_i = 1;
      pair_.eval();
      for (uint32_t hart = 0; hart < kHarts; ++hart) {
        if (options_.audit && pair_.retired_o[hart]) retire(hart);
        if (is_idle(hart)) post_next_launch(hart);
      }
      if (link_ && !link_->tick(cycle_)) break;
    }
    if (link_ && !link_->finish()) throw std::runtime_error(link_->error());
    if (!options_.dump.empty())
      std::ofstream(options_.dump, std::ios::binary).write(reinterpret_cast<char*>(memory(0)), kMemoryBytes);
    if (!is_done()) std::cout << "The watchdog ended the run.\n";
    std::cout << "Simulated " << cycle_ << " cycles.\n";
  }

 private:
  uint32_t* memory(uint32_t hart) { return &pair_.rootp->pair__DOT__memory[hart][0]; }
  uint32_t& message_word(uint32_t hart, size_t offset) {
    return memory(hart)[(kMessageAddress + offset) / 4];
  }
  bool is_idle(uint32_t hart) { return message_word(hart, offsetof(opstamp_launch_message, serial)) == 0; }
  bool is_done() { return is_idle(0) && is_idle(1) && dispatcher_.has_sent_all(); }

  void load(uint32_t hart, const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path);
    std::memset(memory(hart), 0, kMemoryBytes);
    file.read(reinterpret_cast<char*>(memory(hart)), kMemoryBytes);
  }

  void add_to_link(uint32_t hart, const std::string& elf) {
    uint32_t* words = memory(hart);
    const auto read = [words](uint64_t address, void* bytes, size_t count) {
      if (address > kMemoryBytes || count > kMemoryBytes - address) return false;
      std::memcpy(bytes, words + address / 4, count);
      return true;
    };
    const auto write = [words](uint64_t address, const void* bytes, size_t count) {
      if (address > kMemoryBytes || count > kMemoryBytes - address) return false;
      std::memcpy(words + address / 4, bytes, count);
      return true;
    };
    link_->add_hart(hart, elf, read, write);
  }

  void retire(uint32_t hart) {
    const Fault fault = hart == 1 && is_in_faulty_launch_ ? options_.fault : Fault::kNone;
    const uint32_t stored = pair_.stored_o[hart];
    const bool is_wrong =
        fault == Fault::kWrongValue || (fault == Fault::kWrongData && stored != dispatcher_.faulty_op_id());
    link_->retire(hart, pair_.retired_pc_o[hart], cycle_ + (fault == Fault::kWrongCycle ? 1 : 0),
                  is_wrong ? stored ^ 1 : stored);
  }

  // No cycle passes between these writes, so their order does not matter.
  void post_next_launch(uint32_t hart) {
    const std::optional<Launch> launch = dispatcher_.next_for(hart);
    if (!launch) return;
    message_word(hart, offsetof(opstamp_launch_message, op_id)) = launch->op_id;
    message_word(hart, offsetof(opstamp_launch_message, words)) = launch->argument;
    message_word(hart, offsetof(opstamp_launch_message, serial)) = launch->serial;
    last_post_cycle_ = cycle_;
    if (hart == 1) is_in_faulty_launch_ = launch->op_id == dispatcher_.faulty_op_id();
  }

  Options options_;
  VerilatedContext context_;
  Vpair pair_{&context_};
  std::optional<opstamp::Link> link_;
  Dispatcher dispatcher_;
  uint64_t cycle_ = 0;
  uint64_t last_post_cycle_ = 0;
  bool is_in_faulty_launch_ = false;
};

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw std::invalid_argument("usage: testbench FIRMWARE-FOLDER CAPTURE [FLAGS]");
    Testbench(argv[1], argv[2], parse_options({argv + 3, argv + argc})).run();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "testbench: " << error.what() << "\n";
    return 2;
  }
}
