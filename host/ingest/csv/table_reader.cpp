#include "host/ingest/csv/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/ingest/csv/byte_marks.hpp"

namespace opstamp {
namespace {

constexpr size_t kStepBytes = 256 << 10;
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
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

}  // namespace

std::string column_key(std::string_view name) {
  std::string key;
  for (const unsigned char letter : trimmed(name)) {
    if (letter != ' ' && letter != '_')
      key += static_cast<char>(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
  }
  return key;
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
    : source_(text_source(std::move(source))), name_(std::move(name)) {
  fill();
  if (window_.find('\n') == std::string::npos && window_.find('\r') != std::string::npos) line_break_ = '\r';
  const auto is_key = [&](std::string_view cell) {
    return std::ranges::any_of(key_columns,
                               [&](std::string_view key) { return column_key(key) == column_key(cell); });
  };
  while (titles_.size() < kMaxTitleLines && read_row()) {
    for (const char separator : {',', ';', '\t', '|'}) {
      separator_ = separator;
      split(row_);
      if ((cells_.size() < 2 && separator != '|') || std::ranges::none_of(cells_, is_key)) continue;
      if (cells_.size() == 1) separator_ = ',';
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
  if (!fault_.empty()) return std::string(fault_);
  return fmt::format("it has {}, and the header has {}", counted(cells_.size(), "cell"), header_.size());
}

bool TableReader::fill() {
  if (is_spent_) return false;
  const size_t size = window_.size();
  window_.resize(size + kStepBytes);
  window_.resize(size + source_(std::span(window_).subspan(size)));
  has_seen_zeros_ = has_seen_zeros_ || window_.find('\0', size) != std::string::npos;
  is_spent_ = window_.size() < size + kStepBytes;
  return window_.size() > size;
}

// Nothing, as npos, if the row is over the limit.
size_t TableReader::line_end(size_t from) {
  for (;;) {
    if (const size_t end = window_.find(line_break_, from); end != std::string::npos) return end;
    if (window_.size() - start_ > kMaxLineBytes) return std::string::npos;
    from = std::max(from, window_.size());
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

void TableReader::spoil_row(std::string_view fault) {
  fault_ = fault;
  row_ = {};
  slots_.resize(std::max<size_t>(slots_.size(), 1));
  cells_ = std::span(slots_).first(1);
  cells_[0] = "?";
}

bool TableReader::skip_long_line() {
  size_t end = std::string::npos;
  do {
    window_.clear();
  } while (fill() && (end = window_.find(line_break_)) == std::string::npos);
  has_line_end_ = end != std::string::npos;
  start_ = has_line_end_ ? end + 1 : 0;
  line_ = next_line_++;
  static_assert(kMaxLineBytes == 4 << 20);
  spoil_row("the line is longer than the limit of 4 MiB");
  return true;
}

bool TableReader::read_row() {
  fault_ = {};
  // Only when little is left to move.
  if (start_ / 32 > window_.size() - start_) {
    window_.erase(0, start_);
    start_ = 0;
  }
  const size_t first_end = line_end(start_);
  if (first_end == std::string::npos) return skip_long_line();
  if (start_ == window_.size()) return false;
  size_t end = first_end;
  int lines = 1;
  const auto row_to = [&](size_t stop) { return std::string_view(window_).substr(start_, stop - start_); };
  while (!split(row_to(end))) {
    const bool may_go_on = end < window_.size() && lines < kMaxLinesInRow && !header_.empty();
    end = may_go_on ? line_end(end + 1) : std::string::npos;
    if (end == std::string::npos) {
      end = first_end;
      lines = 1;
      split(row_to(end));
      break;
    }
    ++lines;
  }
  row_ = row_to(end);
  has_line_end_ = end < window_.size();
  start_ = std::min(end + 1, window_.size());
  line_ = next_line_;
  next_line_ += lines;
  if (has_seen_zeros_ && row_.find('\0') != std::string_view::npos)
    spoil_row("it has zero bytes, which a crash leaves in place of what was not yet written");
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
