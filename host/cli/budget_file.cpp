#include "host/cli/budget_file.hpp"

#include <algorithm>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/record/workload/toml_table.hpp"

namespace opstamp {
namespace {

Budget budget_in(const TomlValue& entry, bool is_zone) {
  // No pass of a zone is kept, so it has no median.
  entry.allow_only(
      Keys{"name", "max_ns", is_zone ? "op" : "median_ns", "mean_ns", "total_ns", "max_regression"});
  const std::optional<TomlValue> name = entry.find("name");
  if (!name) entry.fail("needs a \"name\"");
  Budget budget{entry.place()};
  (is_zone ? budget.zone : budget.op) = name->text();
  if (const auto op = entry.find("op")) budget.op = op->text();
  for (size_t figure = 0; figure < budget.limits_ns.size(); ++figure) {
    if (const auto limit = entry.find(Budget::kFigureNames.at(figure)))
      budget.limits_ns.at(figure) = limit->amount();
  }
  if (const auto percent = entry.find("max_regression")) budget.max_percent = percent->amount();
  if (!budget.max_percent && std::ranges::none_of(budget.limits_ns, &std::optional<double>::has_value))
    entry.fail("sets no limit; give it one such as max_ns or max_regression");
  return budget;
}

}  // namespace

std::vector<Budget> read_budgets(const std::filesystem::path& path) {
  constexpr uint64_t kMostBytes = 16 << 20;
  const std::string file = path.string();
  const toml::table table = parse_toml(read_text_file(path, kMostBytes), file);
  const TomlValue root(table, file, "the budget");
  root.allow_only(Keys{"op", "zone"});
  std::vector<Budget> budgets;
  for (const std::string_view kind : {"op", "zone"}) {
    const std::optional<TomlValue> entries = root.find(kind);
    if (!entries) continue;
    for (const TomlValue& entry : entries->array(1, kMaxListValues))
      budgets.push_back(budget_in(entry.named("[[" + std::string(kind) + "]]"), kind == "zone"));
  }
  if (budgets.empty())
    throw Error(file + ": it sets no limit; add an [[op]] or a [[zone]] with a name and max_ns");
  return budgets;
}

}  // namespace opstamp
