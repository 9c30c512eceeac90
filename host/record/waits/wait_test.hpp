// Follows a loaded word to the branch that tests it, to learn what a wait needs the word to be.
#pragma once

#include <array>
#include <vector>

#include "host/capture/code/decoding.hpp"

namespace opstamp::waits {

using Registers = std::array<uint32_t, 32>;

// What that branch asks of its operands, whether it jumps on a yes or on a no.
bool compares(uint32_t branch_word, uint32_t left, uint32_t right);

// One load in a wait's condition.
struct WaitTest {
  uint32_t address = 0;
  uint32_t value = 0;
  uint64_t cycle = 0;
  // The branch, and how each of its operands moves with the value: by 1, -1 or 0.
  uint32_t branch_word = 0;
  std::array<uint32_t, 2> operands{};
  std::array<int, 2> slopes{};

  // How far the value could go in `direction`, up to `most`, with the branch going the same way. It is 0 if
  // no branch was seen.
  uint32_t slack(int direction, uint32_t most) const;
};

class WaitTests {
 public:
  void clear();
  void add_load(const code::Decoded& load, const WaitTest& test);
  // Any other instruction, with the registers as they were before it.
  void follow(const code::Decoded& instruction, const Registers& registers);

  const std::vector<WaitTest>& all() const { return tests_; }

 private:
  struct Trace {
    uint8_t test = 0;
    int8_t slope = 0;  // 0 if the register does not follow any test's word
  };

  std::vector<WaitTest> tests_;
  std::array<Trace, 32> traces_{};
};

}  // namespace opstamp::waits
