#include "host/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <vector>

namespace opstamp {
namespace {

// Levenshtein's, ignoring case.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 0; i < b.size(); ++i) {
      const size_t replaced = diagonal + (std::tolower(letter) == std::tolower(b[i]) ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replaced, row[i] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string grouped(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string fixed_text(const std::optional<double>& number, int decimals) {
  if (!number) return "";
  // Several times faster than fmt, with the same digits. The largest double has 309.
  std::array<char, 400> digits;
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), *number,
                                                std::chars_format::fixed, decimals)
                                      .ptr);
  const size_t sign = text.starts_with('-') ? 1 : 0;
  for (size_t at = std::min(text.find('.'), text.size()); at > sign + 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string counted(uint64_t number, std::string_view noun) {
  const std::string_view plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : plural);
}

std::string in_capitals(std::string_view text) {
  std::string capitals(text);
  for (char& letter : capitals)
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return capitals;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
  const auto distance = [&](std::string_view other) {
    return word.size() >= 3 && other.starts_with(word) ? 1 : edit_distance(word, other);
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest == known.end()) return "";
  if (distance(*nearest) <= std::min<size_t>(2, word.size() / 2)) {
    return fmt::format("; did you mean \"{}\"?", *nearest);
  }
  return fmt::format("; the choices are {}", fmt::join(known, ", "));
}

std::string attributes_text(std::span<const Attribute> attributes) {
  std::string text;
  for (const Attribute& attribute : attributes)
    text.append(text.empty() ? "'" : "; '").append(attribute.name).append("': '").append(attribute.value) +=
        '\'';
  std::ranges::replace(text, ',', ';');
  return "{" + text + "}";
}

std::string describe_place(const Stop& stop) {
  if (!stop.has_pc) return "an unknown pc, as the firmware did not call opstamp_stopped_at()";
  std::string text = fmt::format("pc {:#010x}", stop.pc);
  if (!stop.function.empty()) text += " in " + stop.function;
  if (!stop.file.empty()) text += fmt::format(" at {}:{}", stop.file, stop.line);
  return text;
}

std::string describe(const Trap& trap) {
  switch (trap.cause) {
    case 0: return fmt::format("jump to the misaligned address {:#010x}", trap.value);
    case 1: return fmt::format("jump to the bad address {:#010x}", trap.value);
    case 2: return fmt::format("illegal instruction {:#010x}", trap.value);
    case 3: return "ebreak (a breakpoint, __builtin_trap, or code that the compiler found undefined)";
    case 4: return fmt::format("misaligned load from {:#010x}", trap.value);
    case 5: return fmt::format("load from the bad address {:#010x}", trap.value);
    case 6: return fmt::format("misaligned store to {:#010x}", trap.value);
    case 7: {
      const bool is_under_stack =
          trap.value < OPSTAMP_LOCAL_BASE && trap.value >= OPSTAMP_LOCAL_BASE - (1 << 20);
      return fmt::format("store to the bad address {:#010x}{}", trap.value,
                         is_under_stack ? " (the stack overflowed)" : "");
    }
    case kEcallCause:
      return "ecall (the launch has no such argument, tensor, page, semaphore or room in a circular buffer)";
    case kDmaPeerCause:
      return fmt::format("transfer with core ({},{}), which is not there", core_of(trap.value).x,
                         core_of(trap.value).y);
    case kDmaRemoteCause: return fmt::format("transfer at {:#010x} leaves the peer's memory", trap.value);
    case kDmaLocalCause:
      return fmt::format("transfer at {:#010x} leaves L1 (the stack is not in L1)", trap.value);
    default: return fmt::format("trap with cause {}", trap.cause);
  }
}

}  // namespace opstamp
