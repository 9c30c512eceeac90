// Takes the fields of one line of a log, from the left.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace opstamp::instructions {

// A line end must follow the line in memory. Every loop stops at that, so none tests for the end.
class LineCursor {
 public:
  explicit LineCursor(std::string_view line) : at_(line.data()), end_(line.data() + line.size()) {}

  char peek() const { return *at_; }
  std::string_view rest() const { return {at_, static_cast<size_t>(end_ - at_)}; }

  bool take(char letter) { return *at_ == letter && (++at_, true); }
  bool take(std::string_view text) { return rest().starts_with(text) && (at_ += text.size(), true); }
  // One letter of these, which a blank follows.
  bool take_one_of(std::string_view letters) {
    if (at_ == end_ || !is_blank(at_[1]) || letters.find(*at_) == std::string_view::npos) return false;
    return ++at_, blanks();
  }

  // Whether there were any.
  bool blanks() {
    const char* start = at_;
    while (is_blank(*at_)) ++at_;
    return at_ != start;
  }
  // Always true, for a chain of tests.
  bool any_blanks() { return blanks(), true; }

  bool decimal(uint64_t& number) {
    const char* start = at_;
    uint64_t sum = 0;
    for (; digit() < 10; ++at_) sum = sum * 10 + digit();
    number = sum;
    return at_ != start && at_ - start < 20;
  }
  bool hex(uint64_t& number, int least_digits = 1, int most_digits = 16) {
    const char* start = at_;
    uint64_t sum = 0;
    for (; digit() < 16; ++at_) sum = sum << 4 | digit();
    number = sum;
    return at_ - start >= least_digits && at_ - start <= most_digits;
  }

 private:
  static bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

  uint8_t digit() const {
    static constexpr auto kDigits = [] {
      std::array<uint8_t, 256> digits{};
      digits.fill(UINT8_MAX);
      for (uint8_t i = 0; i < 16; ++i) digits["0123456789abcdef"[i]] = digits["0123456789ABCDEF"[i]] = i;
      return digits;
    }();
    return kDigits[static_cast<uint8_t>(*at_)];
  }

  const char* at_;
  const char* end_;
};

}  // namespace opstamp::instructions
