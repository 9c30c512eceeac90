// Gives each core its number in the profile. Cores with private memories may each call themselves hart 0.
#pragma once

#include <fmt/core.h>

#include <bit>

#include "host/base/error.hpp"
#include "host/base/hart_set.hpp"
#include "host/capture/frames/frame_recorder.hpp"

namespace opstamp::dump {

class HartNumbers {
 public:
  explicit HartNumbers(FrameRecorder& frames) : frames_(frames) {}

  // No other core is to be given this number.
  void reserve(uint32_t hart) { reserved_ |= bit_of_hart(hart); }

  // The one that it claims if that is free, and else the lowest that is, with a warning.
  uint32_t take(uint32_t claimed, const std::string& input) {
    const uint32_t hart =
        (taken_ & bit_of_hart(claimed)) == 0 ? claimed : std::countr_one(taken_ | reserved_);
    if (hart >= kMaxHarts)
      throw Error(fmt::format("{}: the inputs have more than {} harts", input, kMaxHarts));
    taken_ |= bit_of_hart(hart);
    if (hart == claimed) return hart;
    frames_.write(
        finding_at(FindingKind::kRenumberedHart, track_of_hart(hart),
                   fmt::format("{} calls it hart {}, but it is another core or another boot than that one; "
                               "give each core its own OPSTAMP_PORT_HART()",
                               input, claimed)));
    return hart;
  }

 private:
  FrameRecorder& frames_;
  uint64_t reserved_ = 0;
  uint64_t taken_ = 0;
};

}  // namespace opstamp::dump
