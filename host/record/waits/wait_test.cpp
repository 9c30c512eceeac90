#include "host/record/waits/wait_test.hpp"

#include <algorithm>

namespace opstamp::waits {
namespace {

constexpr size_t kMostTests = 16;

// The sign of rs2 in `add` or `sub`, or else 0.
int sign_in_sum(uint32_t word) {
  constexpr uint32_t kMask = 0xFE00707F;
  if ((word & kMask) == 0x33) return 1;
  return (word & kMask) == 0x40000033 ? -1 : 0;
}

}  // namespace

bool compares(uint32_t branch_word, uint32_t left, uint32_t right) {
  const uint32_t kind = branch_word >> 13 & 3;
  if (kind == 0) return left == right;
  return kind == 2 ? static_cast<int32_t>(left) < static_cast<int32_t>(right) : left < right;
}

uint32_t WaitTest::slack(int direction, uint32_t most) const {
  if (slopes[0] == slopes[1]) return 0;
  const auto outcome = [&](uint32_t distance) {
    const uint32_t change = distance * direction;
    return compares(branch_word, operands[0] + change * slopes[0], operands[1] + change * slopes[1]);
  };
  uint32_t least = 0;
  if ((branch_word >> 13 & 3) == 0) {
    // `!=` holds on both sides of one value.
    const uint32_t distance = (operands[1] - operands[0]) * (slopes[0] - slopes[1]) * direction;
    return distance == 0 ? 0 : std::min(distance - 1, most);
  }
  while (least < most) {
    const uint32_t middle = most - (most - least) / 2;
    outcome(middle) == outcome(0) ? least = middle : most = middle - 1;
  }
  return least;
}

void WaitTests::clear() {
  tests_.clear();
  traces_ = {};
}

void WaitTests::add_load(const code::Decoded& load, const WaitTest& test) {
  if (tests_.size() == kMostTests) clear();
  if (load.rd != 0) traces_[load.rd] = {static_cast<uint8_t>(tests_.size()), 1};
  tests_.push_back(test);
}

void WaitTests::follow(const code::Decoded& instruction, const Registers& registers) {
  const Trace left = traces_[instruction.rs1];
  const Trace right = traces_[instruction.rs2];
  const bool has_one = (left.slope == 0) != (right.slope == 0);
  if (instruction.flow == code::Flow::kBranch && has_one) {
    WaitTest& test = tests_[left.slope != 0 ? left.test : right.test];
    test.branch_word = instruction.word;
    test.operands = {registers[instruction.rs1], registers[instruction.rs2]};
    test.slopes = {left.slope, right.slope};
  }
  if (instruction.rd == 0) return;
  const int sign = sign_in_sum(instruction.word);
  Trace result;
  if (instruction.is_addition || (sign != 0 && has_one && left.slope != 0)) {
    result = left;
  } else if (has_one) {
    result = {right.test, static_cast<int8_t>(right.slope * sign)};
  }
  traces_[instruction.rd] = result;
}

}  // namespace opstamp::waits
