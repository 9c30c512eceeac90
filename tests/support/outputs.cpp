#include "tests/support/outputs.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

namespace opstamp::test {
namespace {

std::vector<std::string> split_cells(const std::string& line) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (is_quoted && line.compare(i, 2, "\"\"") == 0) {
      cells.back() += line[++i];
    } else if (line[i] == '"' && (is_quoted || cells.back().empty())) {
      is_quoted = !is_quoted;
    } else if (line[i] == ',' && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  return cells;
}

Row row_of(const nlohmann::json& object) {
  Row row;
  for (const auto& [key, value] : object.items())
    row[key] = value.is_string() ? value.get<std::string>() : value.dump();
  return row;
}

}  // namespace

Rows Rows::where(const Row& cells) const {
  Rows found;
  std::ranges::copy_if(*this, std::back_inserter(found), [&](const Row& row) {
    return std::ranges::all_of(cells, [&](const auto& cell) {
      return row.contains(cell.first) && row.at(cell.first) == cell.second;
    });
  });
  return found;
}

Row Rows::only(const Row& cells) const {
  const Rows found = where(cells);
  if (found.size() != 1)
    throw std::runtime_error(std::to_string(found.size()) + " rows match " + nlohmann::json(cells).dump());
  return found.front();
}

std::vector<std::string> Rows::column(const std::string& name) const {
  std::vector<std::string> cells;
  for (const Row& row : *this) cells.push_back(row.at(name));
  return cells;
}

int64_t Rows::sum(const std::string& name) const {
  int64_t total = 0;
  for (const Row& row : *this) total += row.number(name);
  return total;
}

std::string read_text(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Rows read_csv(const std::filesystem::path& path, size_t title_lines) {
  std::istringstream text(read_text(path));
  std::string line;
  for (size_t i = 0; i <= title_lines; ++i) std::getline(text, line);
  std::vector<std::string> columns = split_cells(line);
  for (std::string& column : columns) column.erase(0, column.find_first_not_of(' '));
  Rows rows;
  while (std::getline(text, line)) {
    const std::vector<std::string> cells = split_cells(line);
    if (cells.size() != columns.size())
      throw std::runtime_error("a row has the wrong number of cells: " + line);
    Row& row = rows.emplace_back();
    for (size_t i = 0; i < cells.size(); ++i) row[columns[i]] = cells[i];
  }
  return rows;
}

Rows Outputs::findings() const {
  const auto json = nlohmann::json::parse(read_text(folder / "findings.json"));
  Rows rows;
  for (const auto& finding : json.at("findings")) rows.push_back(row_of(finding));
  return rows;
}

Row Outputs::verdict() const { return row_of(nlohmann::json::parse(read_text(folder / "findings.json"))); }

std::vector<int64_t> durations(const Rows& log, const std::string& zone) {
  std::vector<const Row*> open;
  std::vector<int64_t> cycles;
  for (const Row& row : log) {
    if (row.at("type") == "ZONE_START") open.push_back(&row);
    if (row.at("type") != "ZONE_END") continue;
    if (open.empty() || open.back()->at("zone name") != row.at("zone name")) {
      throw std::runtime_error("an end of " + row.at("zone name") + " does not nest");
    }
    if (row.at("zone name") == zone) cycles.push_back(row.number(kTime) - open.back()->number(kTime));
    open.pop_back();
  }
  if (!open.empty()) throw std::runtime_error(open.back()->at("zone name") + " never ends");
  return cycles;
}

}  // namespace opstamp::test
