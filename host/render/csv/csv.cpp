#include "host/render/csv/csv.hpp"

#include "host/base/numbers.hpp"
#include "host/base/text.hpp"

namespace opstamp {

std::string csv_text(std::string_view text) {
  std::string cell = printable(text);
  if (cell.find_first_of("=+-@") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",\"") == std::string::npos && !cell.starts_with(' ') && !cell.ends_with(' '))
    return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string mhz_text(const Chip& chip) {
  if (chip.clock_hz == 0) return std::to_string(chip.clock_mhz);
  std::string text = fmt::format("{:.6f}", mhz_of(chip));
  text.erase(text.find_last_not_of('0') + 1);
  return is_ambiguous_number(text, true) ? text + '0' : text;
}

}  // namespace opstamp
