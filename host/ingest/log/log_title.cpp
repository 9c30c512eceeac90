#include "host/ingest/log/log_title.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

// What follows `label`, up to the next cell. A separator between digits is a part of the number.
std::optional<std::string_view> value_after(std::string_view title, std::string_view label) {
  const size_t at = in_capitals(title).find(label);
  if (at == std::string::npos) return std::nullopt;
  title.remove_prefix(at + label.size());
  title.remove_prefix(std::min(title.size(), title.find_first_not_of(": \t")));
  size_t end = 0;
  while ((end = title.find_first_of(",;\t|\"\r", end)) != std::string_view::npos &&
         !leading_digits(title.substr(std::min(title.size(), title.find_first_not_of(' ', end + 1)))).empty())
    ++end;
  title = title.substr(0, end);
  return title.substr(0, title.find_last_not_of(' ') + 1);
}

// In Hz. A comma in a number of MHz groups its digits.
uint64_t clock_in(const TableReader& table, std::string_view text, bool is_ghz) {
  std::string_view number = text.substr(0, in_capitals(text).find(is_ghz ? "GHZ" : "MHZ"));
  number = number.substr(0, number.find_last_not_of(' ') + 1);
  const double mhz = parse_number(number, is_ghz).value_or(0) * (is_ghz ? 1000 : 1);
  if (!number.empty() && number.find_first_not_of("0.") == std::string_view::npos) return 0;
  const bool may_be_thousands = !is_ghz && mhz < 1000 && is_ambiguous_number(number, true);
  const bool has_decimal_comma =
      !is_ghz && number.find(',') != std::string_view::npos && mhz < 1000 && mhz != std::round(mhz);
  if (!may_be_thousands && !has_decimal_comma && mhz >= 1e-6 && mhz <= kMaxClockMhz)
    return std::llround(mhz * 1e6);
  throw Error(
      fmt::format("{}: the clock above the header is \"{}\", which is not plainly a number of MHz up to {}; "
                  "write it as in "
                  "\"CHIP_FREQ[MHz]: 1350\"",
                  table.name(), printable(first_bytes(text, 40)), kMaxClockMhz));
}

}  // namespace

Chip chip_in_titles(const TableReader& table) {
  Chip chip{"unknown", 0, 1, 0};
  const auto take_clock = [&](uint64_t hz) {
    chip.has_clock = hz != 0;
    set_clock(chip, chip.has_clock ? hz : 1'000'000'000);
  };
  for (const std::string& title : table.titles()) {
    if (const std::string_view arch = value_after(title, "ARCH:").value_or(""); !arch.empty())
      chip.arch = arch.substr(0, arch.find(' '));
    if (const auto mhz = value_after(title, "CHIP_FREQ[MHZ]")) take_clock(clock_in(table, *mhz, false));
    if (const auto ghz = value_after(title, "CHIP CLOCK IS AT")) take_clock(clock_in(table, *ghz, true));
    const uint64_t cores =
        parse_count(value_after(title, "MAX COMPUTE CORES").value_or(""), false).value_or(0);
    chip.grid_x = std::max<uint32_t>(chip.grid_x, std::min<uint64_t>(cores, 1'000'000));
  }
  if (chip.clock_mhz == 0) {
    throw Error(table.name() +
                ": no line above the header gives the clock, so cycles cannot become ns; restore the first "
                "line, such as \"ARCH: wormhole_b0, CHIP_FREQ[MHz]: 1000\"");
  }
  return chip;
}

}  // namespace opstamp
