// Records a Verilated model's signals in a VCD file, one nanosecond to a cycle.
#pragma once

#include <verilated.h>
#include <verilated_vcd_c.h>

#include <cstdint>
#include <exception>
#include <filesystem>
#include <string>

#include "host/base/files.hpp"

namespace opstamp::sim {

// Every failure to write is an Error. Must be destroyed before its model.
class Waves {
 public:
  template <typename Model>
  Waves(Model& model, const std::filesystem::path& path) : sink_(path), vcd_(&sink_) {
    model.contextp()->traceEverOn(true);
    model.trace(&vcd_, kAllLevels);
    vcd_.open(path.c_str());
  }

  // Records the second half of `cycle`, when the clock is low.
  void sample_low(uint64_t cycle) { sample(cycle * kTicksPerCycle + kTicksPerCycle / 2); }
  // Records the rising edge that begins `cycle`.
  void sample_high(uint64_t cycle) { sample(cycle * kTicksPerCycle); }

  void flush();

 private:
  static constexpr int kAllLevels = 99;
  static constexpr uint64_t kTicksPerCycle = 10;

  // Keeps a failure for later, where Verilator's own file would abort the program.
  class Sink : public VerilatedVcdFile {
   public:
    explicit Sink(const std::filesystem::path& path);
    bool open(const std::string& /*name*/) override { return true; }
    void close() override {}
    ssize_t write(const char* bytes, ssize_t size) override;
    void throw_if_failed() const;
    void check_written() { file_.check_written(); }

   private:
    File file_;
    std::exception_ptr failure_;
  };

  void sample(uint64_t tick);

  Sink sink_;
  VerilatedVcdC vcd_;
};

}  // namespace opstamp::sim
