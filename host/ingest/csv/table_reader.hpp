// Reads a CSV file as people save them: with any line ends, blank lines, titles above
// the header, padded cells, and commas, semicolons, tabs or bars between cells.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/base/numbers.hpp"
#include "host/capture/chunks.hpp"

namespace opstamp {

// Lower case, with no spaces or underscores: columns that differ only in those are the same.
std::string column_key(std::string_view name);

// Why a cell is no count, for a message.
std::string complaint_about_count(std::string_view column, std::string_view cell);

class TableReader {
 public:
  static constexpr size_t kMaxLineBytes = 4 << 20;
  static constexpr size_t kMaxTitleLines = 50;

  // The header is the first line with one of `key_columns`. If there is none, header() is empty.
  TableReader(ByteSource source, std::string name, std::span<const std::string_view> key_columns);

  const std::string& name() const { return name_; }
  const std::vector<std::string>& titles() const { return titles_; }
  const std::vector<std::string>& header() const { return header_; }
  // Throws Error if two columns have that name.
  std::optional<size_t> column(std::string_view name) const;
  bool has_decimal_comma() const { return separator_ != ','; }

  // Moves to the next row that has anything in it. A line over the limit, or with zero bytes, has one cell.
  bool next();
  // Trimmed and unquoted, and valid until next(). There may be more or fewer than the header has.
  std::span<const std::string_view> cells() const { return cells_; }
  uint64_t line() const { return line_; }
  // If not, the file ends in this row, which may have been cut short.
  bool has_line_end() const { return has_line_end_; }
  // For a row with too many cells, or too few.
  std::string complaint_about_width() const;

 private:
  bool fill();
  size_t line_end(size_t from);
  bool skip_long_line();
  bool read_row();
  void spoil_row(std::string_view fault);
  bool split(std::string_view row);
  bool split_unquoted(std::string_view row);
  bool split_quoted(std::string_view row);

  ByteSource source_;
  std::string name_;
  std::string window_;
  size_t start_ = 0;
  bool is_spent_ = false;
  char separator_ = ',';
  char line_break_ = '\n';
  std::string_view row_;
  std::string unquoted_;
  std::vector<std::string_view> slots_;
  std::span<std::string_view> cells_;  // the first of the slots
  std::vector<std::string> titles_;
  std::vector<std::string> header_;
  uint64_t line_ = 0;
  uint64_t next_line_ = 1;
  bool has_line_end_ = true;
  bool has_seen_zeros_ = false;
  std::string_view fault_;  // of the whole line
};

}  // namespace opstamp
