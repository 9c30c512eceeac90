#include "host/ingest/dump/hex_dump.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/numbers.hpp"
#include "host/base/text.hpp"

namespace opstamp::dump {
namespace {

constexpr size_t kMaxWordDigits = 1024;
constexpr uint8_t kNoDigit = 16;

bool is_unknown(char digit) { return (digit | 0x20) == 'x' || (digit | 0x20) == 'z'; }

void set_digit(std::string& bytes, size_t half, uint8_t value) {
  bytes[half / 2] = static_cast<char>(bytes[half / 2] | value << 4 * (half % 2));
}

uint8_t value_of_digit(char digit) {
  const char lower = static_cast<char>(digit | 0x20);
  if (digit >= '0' && digit <= '9') return digit - '0';
  if (lower >= 'a' && lower <= 'f') return lower - 'a' + 10;
  return is_unknown(digit) ? 0 : kNoDigit;
}

// How many digits the word has, or 0 if it is none.
size_t digits_in(std::string_view word) {
  size_t digits = 0;
  for (const char letter : word) {
    if (letter != '_' && value_of_digit(letter) == kNoDigit) return 0;
    digits += letter == '_' ? 0 : 1;
  }
  return digits <= kMaxWordDigits ? digits : 0;
}

// Calls visit(word) for each, and for each address, outside comments.
void each_word(std::string_view text, auto visit) {
  const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (is_space(rest.front())) {
      ++at;
    } else if (rest.starts_with("//")) {
      at = text.find_first_of("\r\n", at);
    } else if (rest.starts_with("/*")) {
      at = std::min(text.find("*/", at + 2), text.size()) + 2;
    } else {
      const auto end = std::find_if(rest.begin() + 1, rest.end(),
                                    [&](char letter) { return is_space(letter) || letter == '/'; });
      visit(rest.substr(0, end - rest.begin()));
      at += end - rest.begin();
    }
  }
}

// The commonest width is the memory's, so that one damaged word cannot move the rest.
uint32_t word_bytes_in(std::string_view text) {
  std::vector<uint64_t> counts(kMaxWordDigits / 2 + 1);
  each_word(text, [&](std::string_view word) { ++counts[(digits_in(word) + 1) / 2]; });
  return std::max_element(counts.begin() + 1, counts.end()) - counts.begin();
}

}  // namespace

bool is_hex_dump(std::string_view start) {
  size_t good = 0;
  size_t bad = 0;
  each_word(start, [&](std::string_view word) {
    ++(digits_in(word.substr(word.starts_with('@') ? 1 : 0)) != 0 ? good : bad);
  });
  // No memory that holds a buffer has fewer words.
  constexpr size_t kLeastWords = 16;
  return good > 4 * bad && good >= kLeastWords;
}

HexDump read_hex_dump(std::string_view text, const std::string& name) {
  HexDump dump{.word_bytes = word_bytes_in(text)};
  uint64_t start = 0;
  std::string* bytes = &dump.bytes[start];
  uint64_t bad_words = 0;
  std::string_view first_bad;
  each_word(text, [&](std::string_view word) {
    const std::optional<uint64_t> number =
        word.starts_with('@') ? exact_number<uint64_t>(word.substr(1), 16) : std::nullopt;
    if (number && *number * dump.word_bytes != start + bytes->size()) {
      bytes = &dump.bytes[start = *number * dump.word_bytes];
      bytes->clear();
      dump.unknown_bits.erase(start);
    }
    if (number) return;
    size_t half = 2 * bytes->size();
    if (!word.starts_with('@')) bytes->resize(bytes->size() + dump.word_bytes);
    if ((digits_in(word) + 1) / 2 != dump.word_bytes) {
      if (bad_words++ == 0) first_bad = word;
      return;
    }
    for (auto digit = word.rbegin(); digit != word.rend(); ++digit) {
      if (*digit == '_') continue;
      set_digit(*bytes, half, value_of_digit(*digit));
      if (is_unknown(*digit)) {
        std::string& unknown = dump.unknown_bits[start];
        unknown.resize(bytes->size());
        set_digit(unknown, half, 0xF);
      }
      ++half;
    }
  });
  if (bad_words == 0) return dump;
  dump.findings.push_back(
      {FindingKind::kCorruptData,
       fmt::format("{}:{}: \"{}\" is not a hexadecimal word of {}, and was taken for 0 ({} in all)", name,
                   1 + std::count(text.data(), first_bad.data(), '\n'), printable(first_bad.substr(0, 40)),
                   counted(dump.word_bytes, "byte"), counted(bad_words, "such word"))});
  return dump;
}

}  // namespace opstamp::dump
