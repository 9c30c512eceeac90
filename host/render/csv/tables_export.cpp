#include "host/render/csv/tables_export.hpp"

#include <cmath>

#include "host/base/numbers.hpp"
#include "host/ingest/load.hpp"
#include "host/query/tables/tables.hpp"
#include "host/render/csv/csv.hpp"
#include "host/render/folder/staged_folder.hpp"

namespace opstamp {
namespace {

// A spreadsheet takes no harm from an argument such as -1, so it needs no quote in front.
bool is_whole_number(std::string_view text) { return exact_number<int64_t>(text).has_value(); }

class TableFile {
 public:
  TableFile(const std::filesystem::path& path, const tables::Table& table)
      : file_(path), texts_(table.columns.size()) {
    for (const tables::Column& column : table.columns)
      file_.print(FMT_COMPILE("{}{}"), column.name, &column == &table.columns.back() ? '\n' : ',');
  }

  void write_row(std::span<const tables::Cell> cells) {
    line_.clear();
    for (size_t column = 0; column < cells.size(); ++column) {
      std::visit([&](const auto& value) { append(value, column); }, cells[column]);
      line_ += column + 1 == cells.size() ? '\n' : ',';
    }
    file_.write(line_);
  }
  void commit() { file_.commit(); }

 private:
  struct Quoted {
    std::string text;
    std::string cell;
  };

  void append(std::monostate /*unknown*/, size_t /*column*/) {}
  void append(uint64_t number, size_t /*column*/) {
    const fmt::format_int digits(number);
    line_.append(digits.data(), digits.size());
  }
  void append(double number, size_t /*column*/) {
    if (std::isfinite(number)) line_ += fmt::to_string(number);
  }
  // Most texts are the same as in the row before.
  void append(std::string_view text, size_t column) {
    if (texts_[column].text != text)
      texts_[column] = {std::string(text), is_whole_number(text) ? std::string(text) : csv_text(text)};
    line_ += texts_[column].cell;
  }

  TextFile file_;
  std::vector<Quoted> texts_;  // each column's last
  std::string line_;
};

}  // namespace

Profile export_tables(const std::filesystem::path& input, const std::filesystem::path& folder,
                      const InputOptions& options) {
  const std::vector<tables::Table> all = tables::all();
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const tables::Table& table : all) names.push_back(fmt::format("{}.csv", table.name));
  StagedFolder staged(folder, {"tables", {names.begin(), names.end()}},
                      std::array{identify_input(input).first, options.expect});
  const Loaded store = load(input, {.keeps_runs = true}, options);
  for (size_t i = 0; i < all.size(); ++i) {
    TableFile file(staged.stage() / names[i], all[i]);
    all[i].each_row(store, [&](std::span<const tables::Cell> cells) { file.write_row(cells); });
    file.commit();
  }
  staged.commit();
  return std::move(store.profile);
}

}  // namespace opstamp
