#include "host/render/hotspots/cost_table.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"

namespace opstamp::hotspots {

std::string share_text(const CodeCost& cost, const CallTree& tree) {
  return fmt::format("{:.1f}%", 100 * static_cast<double>(cost.awake_cycles()) /
                                    static_cast<double>(std::max<uint64_t>(tree.whole().awake_cycles(), 1)));
}

std::string calls_text(const Calls& calls) {
  return calls.count == 0 ? "" : (calls.is_estimated ? "~" : "") + grouped(calls.count);
}

CostTable::CostTable(const CallTree& tree, const std::vector<std::string>& titles)
    : tree_(tree), table_(columns_for(titles)) {}

std::vector<CostTable::Cell> CostTable::cells_of(const Row& row) const {
  const bool has_cycles = tree_.code().has_cycles;
  const uint64_t awake_cycles = row.own.awake_cycles();
  std::vector<Cell> cells{{{"Own"}, grouped(awake_cycles)},
                          {{"%"}, share_text(row.own, tree_)},
                          {{"Total"}, grouped(row.total.awake_cycles())},
                          {{"%"}, share_text(row.total, tree_)}};
  if (tree_.whole()[Cause::kSleep] != 0)
    cells.push_back({{"Asleep"}, row.own[Cause::kSleep] != 0 ? grouped(row.own[Cause::kSleep]) : ""});
  cells.push_back({{"Calls"}, calls_text(row.calls)});
  if (!has_cycles) return cells;
  const double per_cycle = static_cast<double>(row.own.instructions) / static_cast<double>(awake_cycles);
  cells.push_back({{"IPC"}, awake_cycles != 0 ? fmt::format("{:.2f}", per_cycle) : ""});
  cells.push_back({{"Stalls", true}, describe_stalls(row.own, 2)});
  return cells;
}

std::vector<TextTable::Column> CostTable::columns_for(const std::vector<std::string>& titles) const {
  std::vector<TextTable::Column> columns;
  for (const Cell& cell : cells_of({})) columns.push_back(cell.column);
  for (const std::string& title : titles) columns.push_back({title, true});
  return columns;
}

void CostTable::add(const Row& row, const std::vector<std::string>& texts) {
  std::vector<std::string> cells;
  for (const Cell& cell : cells_of(row)) cells.push_back(cell.text);
  for (const std::string& text : texts) cells.push_back(printable(text));
  table_.add(std::move(cells));
}

void CostTable::add_texts(const std::vector<std::string>& texts) {
  std::vector<std::string> cells(cells_of({}).size());
  for (const std::string& text : texts) cells.push_back(printable(text));
  table_.add(std::move(cells));
}

}  // namespace opstamp::hotspots
