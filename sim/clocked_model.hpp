// A Verilated model with a context of its own, so that models share nothing and may run on any thread.
#pragma once

#include <verilated.h>

#include <cstdint>
#include <filesystem>
#include <memory>

#include "sim/waves.hpp"

namespace opstamp::sim {

template <typename Model>
class ClockedModel {
 public:
  ClockedModel() : model_(&context_) {}

  // Verilator unregisters a model from whichever context is current on this thread.
  ~ClockedModel() { Verilated::threadContextp(&context_); }

  Model* operator->() { return &model_; }
  const Model* operator->() const { return &model_; }

  // Only for a model that was Verilated with tracing, and before its first cycle.
  void record(const std::filesystem::path& path) { waves_ = std::make_unique<Waves>(model_, path); }

  void flush_waves() {
    if (waves_) waves_->flush();
  }

  // One edge with reset held. The model is then at the beginning of `cycle`.
  void reset(uint64_t cycle) {
    model_.rst_ni = 0;
    model_.clk_i = 0;
    model_.eval();
    rise(cycle);
    model_.rst_ni = 1;
  }

  // Lowers the clock in the middle of `cycle`. Outputs then follow the inputs.
  void fall(uint64_t cycle) {
    model_.clk_i = 0;
    model_.eval();
    if (waves_) waves_->sample_low(cycle);
  }

  // The edge that begins `cycle`.
  void rise(uint64_t cycle) {
    model_.clk_i = 1;
    model_.eval();
    if (waves_) waves_->sample_high(cycle);
  }

 private:
  struct Context : VerilatedContext {
    // Otherwise each context starts a thread for every processor.
    Context() { threads(1); }
    // Otherwise Verilator keeps a pointer to this one.
    ~Context() { Verilated::threadContextp(Verilated::defaultContextp()); }
  };

  Context context_;
  Model model_;
  std::unique_ptr<Waves> waves_;
};

}  // namespace opstamp::sim
