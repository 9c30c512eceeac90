#include "host/render/report/layout.hpp"

#include <algorithm>
#include <numeric>

#include "host/base/text.hpp"

namespace opstamp::report {
namespace {

constexpr size_t kColumnGap = 2;
constexpr size_t kLeastNameWidth = 8;

// Where that column starts.
size_t offset_of(std::string_view text, size_t column) { return first_columns(text, column).size(); }

// An empty column has the width 0.
std::vector<size_t> measure_columns(const std::vector<FittedColumn>& columns,
                                    const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(columns.size());
  std::vector<size_t> title_widths(columns.size());
  std::ranges::transform(columns, title_widths.begin(), display_width, &FittedColumn::title);
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (row[i].size() > widths[i])
        widths[i] = std::max({widths[i], display_width(row[i]), title_widths[i]});
    }
  }
  return widths;
}

// With a gap after each column.
size_t total_width(const std::vector<size_t>& widths) {
  return std::accumulate(widths.begin(), widths.end(), size_t{0},
                         [](size_t sum, size_t each) { return sum + (each > 0 ? each + kColumnGap : 0); });
}

// Most of tt-metal's ops have it, so it is the first thing to go.
void drop_common_suffix(std::string& name) {
  constexpr std::string_view kSuffix = "DeviceOperation";
  if (const size_t at = name.find(kSuffix, 1); at != std::string::npos) name.erase(at, kSuffix.size());
}

// A dropped column gets the width 0.
void squeeze(const std::vector<FittedColumn>& columns, size_t name_column, size_t width,
             std::vector<size_t>& widths) {
  const size_t name_width = widths[name_column];
  widths[name_column] = 0;
  const auto others = [&] { return total_width(widths); };
  while (others() + std::min(name_width, std::max(columns[name_column].roomy_width, width / 4)) > width) {
    size_t victim = name_column;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (widths[i] > 0 && columns[i].drop_order > columns[victim].drop_order) victim = i;
    }
    if (victim == name_column) break;
    widths[victim] = 0;
  }
  widths[name_column] = std::min(name_width, std::max(kLeastNameWidth, width - std::min(width, others())));
}

}  // namespace

std::string abridged(const std::string& text, size_t width) {
  const size_t length = display_width(text);
  if (length <= width || width < 4) return text;
  const size_t tail_width = (width - 2) / 2;
  std::string tail = text.substr(offset_of(text, length - tail_width));
  // A wide character may lie across the cut.
  if (display_width(tail) > tail_width) tail.erase(0, offset_of(tail, 2));
  return text.substr(0, offset_of(text, width - 2 - tail_width)) + ".." + tail;
}

std::vector<std::string> fit_table(const std::vector<FittedColumn>& columns,
                                   std::vector<std::vector<std::string>> rows, size_t name_column,
                                   size_t width) {
  for (std::vector<std::string>& row : rows) {
    row.resize(columns.size());
    for (std::string& cell : row) cell = printable(cell);
  }
  std::vector<size_t> widths = measure_columns(columns, rows);
  if (total_width(widths) > width + kColumnGap) {
    for (std::vector<std::string>& row : rows) drop_common_suffix(row[name_column]);
    widths = measure_columns(columns, rows);
  }
  squeeze(columns, name_column, width, widths);
  rows.emplace(rows.begin());
  for (const FittedColumn& column : columns) rows.front().push_back(column.title);
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  std::string line;
  for (std::vector<std::string>& row : rows) {
    size_t bytes = total_width(widths);
    for (const std::string& cell : row) bytes += cell.size();
    line.assign(bytes, ' ');
    size_t at = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      if (row[i].size() > widths[i]) row[i] = abridged(row[i], widths[i]);
      const size_t padding = widths[i] - std::min(widths[i], display_width(row[i]));
      row[i].copy(&line[at + (columns[i].is_text ? 0 : padding)], row[i].size());
      at += padding + row[i].size() + kColumnGap;
    }
    lines.emplace_back(line, 0, line.find_last_not_of(' ', at) + 1);
  }
  return lines;
}

std::string wrapped(std::string_view text, size_t width, size_t indent) {
  const std::string plain = printable(text);
  std::string_view rest = plain;
  std::string lines;
  for (size_t room = width; offset_of(rest, room) < rest.size(); room = width - indent) {
    const size_t limit = offset_of(rest, room);
    const size_t space = rest.rfind(' ', limit);
    const bool breaks_word = space == std::string_view::npos || space <= indent;
    lines.append(rest.substr(0, breaks_word ? limit : space)).append("\n").append(indent, ' ');
    rest.remove_prefix(breaks_word ? limit : space + 1);
  }
  return lines.append(rest) + '\n';
}

}  // namespace opstamp::report
