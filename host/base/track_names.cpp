#include "host/base/track_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/findings.hpp"

namespace opstamp {
namespace {

const std::string* name_in(const std::vector<TrackName>& names, const RiscAddress& where) {
  const auto found = std::ranges::find(names, where, &TrackName::where);
  return found == names.end() ? nullptr : &found->name;
}

}  // namespace

const std::string* task_name_of(const RiscAddress& where, const RunInfo& run) {
  return name_in(run.task_names, where);
}

std::string name_of(CoreCoord core, const RunInfo& run) {
  if (!has_harts(run.chip.arch)) return fmt::format("core ({},{})", core.x, core.y);
  const std::string* name = name_in(run.hart_names, {0, core});
  return name != nullptr ? *name : fmt::format("hart {}", hart_on(core));
}

std::string name_of(const RiscAddress& where, const RunInfo& run) {
  if (const std::string* name = task_name_of(where, run)) return *name;
  if (is_task(where.risc)) return fmt::format("task {}", task_of(where.risc));
  return std::string(has_harts(run.chip.arch) && where.risc == Risc::kBrisc ? "hart" : name_of(where.risc));
}

std::string describe(const RiscAddress& where, const RunInfo& run) {
  if (!has_harts(run.chip.arch)) return describe(where);
  if (const std::string* name = task_name_of(where, run)) return name_of(where.core, run) + ", task " + *name;
  return name_of(where.core, run) + (where.risc == Risc::kBrisc ? "" : ", " + name_of(where, run));
}

std::string name_of(const Site& site, const RunInfo& run) {
  if (!has_harts(run.chip.arch) || (site.role != Role::kFirmware && site.role != Role::kKernel))
    return site.name;
  return site.role == Role::kFirmware ? "HART-FW" : "HART-KERNEL";
}

}  // namespace opstamp
