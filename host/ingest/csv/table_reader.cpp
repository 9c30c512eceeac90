#include "host/ingest/csv/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/ingest/csv/byte_marks.hpp"
#include "host/ingest/csv/digits.hpp"

namespace opstamp {
namespace {

constexpr size_t kStepBytes = 256 << 10;
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kNarrowSpace = "\xE2\x80\xAF";
// A quote that is still open after this many lines was never meant as one.
constexpr int kMaxLinesInRow = 64;

std::string_view trimmed(std::string_view cell) {
  for (;;) {
    while (!cell.empty() && static_cast<unsigned char>(cell.front()) <= ' ') cell.remove_prefix(1);
    while (!cell.empty() && static_cast<unsigned char>(cell.back()) <= ' ') cell.remove_suffix(1);
    if (cell.starts_with(kNoBreakSpace)) {
      cell.remove_prefix(2);
    } else if (cell.ends_with(kNoBreakSpace)) {
      cell.remove_suffix(2);
    } else {
      return cell;
    }
  }
}

bool is_grouped_by(std::string_view digits, char mark) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  if (digits.size() % 4 == 0 || digits.starts_with('0')) return false;
  for (size_t i = 0; i < digits.size(); ++i) {
    if ((digits[i] == mark) != ((digits.size() - i) % 4 == 0)) return false;
  }
  return true;
}

// With a point for the decimal mark, and no grouping.
std::string in_plain_digits(std::string_view cell, bool decimal_comma) {
  std::string text(cell);
  for (const std::string_view space : {kNoBreakSpace, kNarrowSpace}) {
    for (size_t at = 0; (at = text.find(space, at)) != std::string::npos;)
      text.replace(at, space.size(), 1, ' ');
  }
  for (const char mark : {' ', '\'', ',', '.'}) {
    const char other = mark == ',' ? '.' : ',';
    const size_t fraction = mark == ',' || mark == '.' ? text.find(other) : text.find_first_of(".,");
    const std::string_view whole = std::string_view(text).substr(0, fraction);
    const auto marks = std::ranges::count(whole, mark);
    const bool may_be_decimal =
        marks == 1 && fraction == std::string::npos && (mark == '.' || (mark == ',' && decimal_comma));
    if (marks > 0 && !may_be_decimal && is_grouped_by(whole, mark)) std::erase(text, mark);
  }
  std::ranges::replace(text, ',', '.');
  return text;
}

template <typename T>
std::optional<T> parse_whole(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::string column_key(std::string_view name) {
  std::string key;
  for (const unsigned char letter : trimmed(name)) {
    if (letter != ' ' && letter != '_')
      key += static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
  }
  return key;
}

std::optional<double> parse_number(std::string_view cell, bool decimal_comma) {
  if (cell.empty()) return std::nullopt;
  if (uint64_t count = 0; parse_digits(cell, count)) return static_cast<double>(count);
  std::optional<double> value = parse_whole<double>(cell);
  if (!value) value = parse_whole<double>(in_plain_digits(cell, decimal_comma));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<uint64_t> parse_count(std::string_view cell, bool decimal_comma) {
  if (cell.empty()) return std::nullopt;
  if (uint64_t count = 0; parse_digits(cell, count)) return count;
  if (const auto count = parse_whole<uint64_t>(cell)) return count;
  const std::string text = in_plain_digits(cell, decimal_comma);
  if (const size_t exponent = text.find_first_of("eE"); exponent != std::string::npos) {
    // Exact only if every digit is written out.
    std::string digits = text.substr(0, exponent);
    const bool has_one_whole_digit = std::min(digits.find('.'), digits.size()) == 1;
    std::erase(digits, '.');
    const auto power =
        parse_whole<uint64_t>(std::string_view(text).substr(exponent + (text[exponent + 1] == '+' ? 2 : 1)));
    if (!has_one_whole_digit || !power || digits.size() <= *power ||
        digits.find_first_not_of('0', *power + 1) != std::string::npos)
      return std::nullopt;
    return parse_whole<uint64_t>(std::string_view(digits).substr(0, *power + 1));
  }
  const size_t point = std::min(text.find('.'), text.size());
  // "12.000" is twelve thousand to some.
  if (text.find_first_not_of('0', point + 1) != std::string::npos || text.size() - point == 4)
    return std::nullopt;
  return parse_whole<uint64_t>(std::string_view(text).substr(0, point));
}

std::string complaint_about_count(std::string_view column, std::string_view cell) {
  const std::string said = fmt::format("\"{}\" is \"{}\"", column, printable(cell.substr(0, 40)));
  if (!parse_number(cell, true)) return said + ", which is not a number";
  if (cell.find_first_of("eE") == std::string_view::npos)
    return said + ", which is not plainly a whole number of 0 or more";
  return said +
         ": a spreadsheet has rounded it, and the exact count is lost; use the file as it was first written";
}

TableReader::TableReader(ByteSource source, std::string name, std::span<const std::string_view> key_columns)
    : source_(std::move(source)), name_(std::move(name)) {
  fill();
  if (is_utf16(window_)) {
    while (fill()) {
    }
  }
  window_ = to_utf8(window_);
  if (window_.find('\n') == std::string::npos && window_.find('\r') != std::string::npos) line_break_ = '\r';
  const auto is_key = [&](std::string_view cell) {
    return std::ranges::any_of(key_columns,
                               [&](std::string_view key) { return column_key(key) == column_key(cell); });
  };
  while (titles_.size() < kMaxTitleLines && read_row()) {
    for (const char separator : {',', ';', '\t', '|'}) {
      separator_ = separator;
      split(row_);
      if (cells_.size() < 2 || std::ranges::none_of(cells_, is_key)) continue;
      header_.assign(cells_.begin(), cells_.end());
      while (header_.back().empty()) header_.pop_back();
      return;
    }
    separator_ = ',';
    if (!trimmed(row_).empty()) titles_.emplace_back(row_);
  }
}

std::optional<size_t> TableReader::column(std::string_view name) const {
  const std::string key = column_key(name);
  std::optional<size_t> found;
  for (size_t i = 0; i < header_.size(); ++i) {
    if (column_key(header_[i]) != key) continue;
    if (found)
      throw Error(
          fmt::format("{}: columns {} and {} are both \"{}\"; remove one", name_, *found + 1, i + 1, name));
    found = i;
  }
  return found;
}

std::string TableReader::complaint_about_width() const {
  return fmt::format("it has {}, and the header has {}", counted(cells_.size(), "cell"), header_.size());
}

bool TableReader::fill() {
  if (is_spent_) return false;
  const size_t size = window_.size();
  window_.resize(size + kStepBytes);
  window_.resize(size + source_(std::span(window_).subspan(size)));
  is_spent_ = window_.size() < size + kStepBytes;
  return window_.size() > size;
}

size_t TableReader::line_end(size_t from) {
  for (;;) {
    if (const size_t end = window_.find(line_break_, from); end != std::string::npos) return end;
    if (window_.size() - start_ > kMaxLineBytes) {
      throw Error(fmt::format("{}:{}: the line is longer than the limit of {} bytes", name_, next_line_,
                              kMaxLineBytes));
    }
    if (!fill()) return window_.size();
  }
}

// Returns false if the row ends inside quotes. The row lies in the window.
bool TableReader::split(std::string_view row) { return split_unquoted(row) || split_quoted(row); }

// Returns false if a cell may be quoted.
bool TableReader::split_unquoted(std::string_view row) {
  const char* const window_end = window_.data() + window_.size();
  const char* cell = row.data();
  size_t count = 0;
  uint64_t unusual = 0;
  std::array<char, kMarkedBytes> last_block;
  for (size_t at = 0; at < row.size(); at += kMarkedBytes) {
    const char* const block = row.data() + at;
    const bool is_readable = window_end - block >= static_cast<ptrdiff_t>(kMarkedBytes);
    if (!is_readable) std::fill(std::copy(block, window_end, last_block.begin()), last_block.end(), '\0');
    const ByteMarks marks = mark_bytes(is_readable ? block : last_block.data(), separator_);
    const uint64_t in_row = UINT64_MAX >> (kMarkedBytes - std::min(kMarkedBytes, row.size() - at));
    unusual |= marks.unusual & in_row & ~marks.separators;
    if (slots_.size() <= count + kMarkedBytes) slots_.resize(2 * (count + kMarkedBytes));
    std::string_view* slot = &slots_[count];
    for (uint64_t bits = marks.separators & in_row; bits != 0; bits &= bits - 1) {
      const char* const end = block + static_cast<unsigned>(std::countr_zero(bits));
      *slot++ = std::string_view(cell, end - cell);
      cell = end + 1;
    }
    count = slot - slots_.data();
  }
  if (row.empty()) return false;
  slots_[count++] = std::string_view(cell, row.data() + row.size() - cell);
  cells_ = std::span(slots_).first(count);
  if (unusual == 0) return true;
  for (std::string_view& text : cells_) {
    if (text.empty() ||
        (static_cast<signed char>(text.front()) > '"' && static_cast<signed char>(text.back()) > ' '))
      continue;
    text = trimmed(text);
    if (text.starts_with('"')) return false;
  }
  return true;
}

bool TableReader::split_quoted(std::string_view row) {
  size_t count = 0;
  const auto add_cell = [&](std::string_view text) {
    if (count == slots_.size()) slots_.emplace_back();
    slots_[count] = trimmed(text);
    cells_ = std::span(slots_).first(++count);
  };
  cells_ = {};
  unquoted_.clear();
  unquoted_.reserve(row.size());
  for (size_t at = 0;; ++at) {
    while (at < row.size() && row[at] == ' ') ++at;
    if (at == row.size() || row[at] != '"') {
      const size_t first = at;
      at = std::min(row.find(separator_, at), row.size());
      add_cell(row.substr(first, at - first));
    } else {
      const size_t first = unquoted_.size();
      for (++at;; at += 2) {
        const size_t quote = row.find('"', at);
        if (quote == std::string_view::npos) return false;
        unquoted_ += row.substr(at, quote - at);
        at = quote;
        if (row.substr(at, 2) != "\"\"") break;
        unquoted_ += '"';
      }
      while (++at < row.size() && row[at] != separator_) unquoted_ += row[at];
      add_cell(std::string_view(unquoted_).substr(first));
    }
    if (at == row.size()) return true;
  }
}

bool TableReader::read_row() {
  // Only when little is left to move.
  if (start_ / 32 > window_.size() - start_) {
    window_.erase(0, start_);
    start_ = 0;
  }
  const size_t first_end = line_end(start_);
  if (start_ == window_.size()) return false;
  size_t end = first_end;
  int lines = 1;
  const auto row_to = [&](size_t stop) { return std::string_view(window_).substr(start_, stop - start_); };
  while (!split(row_to(end))) {
    if (end == window_.size() || lines == kMaxLinesInRow || header_.empty()) {
      end = first_end;
      lines = 1;
      split(row_to(end));
      break;
    }
    end = line_end(end + 1);
    ++lines;
  }
  row_ = row_to(end);
  has_line_end_ = end < window_.size();
  start_ = std::min(end + 1, window_.size());
  line_ = next_line_;
  next_line_ += lines;
  return true;
}

bool TableReader::next() {
  while (read_row()) {
    while (cells_.size() > header_.size() && cells_.back().empty()) cells_ = cells_.first(cells_.size() - 1);
    if (!cells_.empty() && !cells_[0].empty() && (header_.empty() || cells_[0] != header_[0])) return true;
    const bool is_blank =
        std::ranges::all_of(cells_, &std::string_view::empty) && row_.find('"') == std::string_view::npos;
    const bool is_quoted_blank = cells_.size() > 1 && std::ranges::all_of(cells_, &std::string_view::empty);
    if (!is_blank && !is_quoted_blank && !std::ranges::equal(cells_, header_)) return true;
  }
  return false;
}

}  // namespace opstamp
