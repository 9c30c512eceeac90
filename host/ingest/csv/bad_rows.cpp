#include "host/ingest/csv/bad_rows.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kListedRows = 100;

}  // namespace

void BadRows::add(const std::string& complaint) {
  if (++count_ > kListedRows) return;
  const std::string message =
      fmt::format("{}:{}: the row was skipped, because {}{}", table_.name(), table_.line(),
                  table_.has_line_end() ? "" : "the file is cut short in it: ", complaint);
  if (count_ == 1) first_ = message;
  findings_.add({table_.has_line_end() ? FindingKind::kCorruptData : FindingKind::kTruncated, message});
}

void BadRows::finish(uint64_t good_rows) {
  if (good_rows == 0 && count_ == 0)
    throw Error(table_.name() + ": the file has a header and no rows, so nothing was profiled");
  if (good_rows == 0)
    throw Error(fmt::format("{}\nNone of its {} could be read.", first_, counted(count_, "row")));
  if (count_ <= kListedRows) return;
  findings_.add({FindingKind::kCorruptData, fmt::format("{}: {} were skipped", table_.name(),
                                                        counted(count_ - kListedRows, "more bad row"))});
}

void BadCells::add(size_t column, std::string_view fault) {
  if (++count_ > kListedRows) return;
  findings_.add(
      {FindingKind::kCorruptData,
       fmt::format("{}:{}: \"{}\" is \"{}\", and was left out, because it {}", table_.name(), table_.line(),
                   table_.header()[column], printable(first_bytes(table_.cells()[column], 40)), fault)});
}

void BadCells::finish() {
  if (count_ <= kListedRows) return;
  findings_.add({FindingKind::kCorruptData, fmt::format("{}: {} were left out", table_.name(),
                                                        counted(count_ - kListedRows, "more bad cell"))});
}

}  // namespace opstamp
