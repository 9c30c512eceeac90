#include "host/base/track_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/text.hpp"

namespace opstamp {
namespace {

const std::string* name_in(const std::vector<TrackName>& names, const RiscAddress& where) {
  const auto found = std::ranges::find(names, where, &TrackName::where);
  return found == names.end() ? nullptr : &found->name;
}

}  // namespace

std::string_view name_of(Risc risc, const RunInfo& run) {
  const size_t number = index_of(risc) - kTrackKinds;
  return is_foreign(risc) && number < run.risc_names.size() ? run.risc_names[number] : name_of(risc);
}

std::optional<Risc> risc_named(std::string_view name, const RunInfo& run) {
  const auto key_of_name = [](std::string_view text) {
    std::string key = in_capitals(text);
    std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_'; });
    return key;
  };
  const std::string key = key_of_name(name);
  for (size_t index = 0; index < kTrackKinds + run.risc_names.size(); ++index) {
    if (key == key_of_name(name_of(static_cast<Risc>(index), run))) return static_cast<Risc>(index);
  }
  return std::nullopt;
}

bool is_trisc(Risc risc, const RunInfo& run) {
  return name_of(risc, run).find("TRISC") != std::string_view::npos;
}

bool is_data_mover(Risc risc, const RunInfo& run) {
  if (!is_foreign(risc)) return risc <= Risc::kNcrisc || risc == Risc::kErisc;
  const std::string_view name = name_of(risc, run);
  return name.find("DM") != std::string_view::npos || name.find("ERISC") != std::string_view::npos;
}

bool has_only_traces(const RunInfo& run) {
  return std::ranges::count(run.risc_names, "TENSIX_RISC_AGG") != 0;
}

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
  return std::string(has_harts(run.chip.arch) && where.risc == Risc::kBrisc ? "hart"
                                                                            : name_of(where.risc, run));
}

std::string describe(const RiscAddress& where, const RunInfo& run) {
  if (!has_harts(run.chip.arch))
    return fmt::format("device {}, {}, {}", where.device, name_of(where.core, run), name_of(where, run));
  if (const std::string* name = task_name_of(where, run)) return name_of(where.core, run) + ", task " + *name;
  return name_of(where.core, run) + (where.risc == Risc::kBrisc ? "" : ", " + name_of(where, run));
}

std::string name_of(const Site& site, const RunInfo& run) {
  if (!has_harts(run.chip.arch) || (site.role != Role::kFirmware && site.role != Role::kKernel))
    return site.name;
  return site.role == Role::kFirmware ? "HART-FW" : "HART-KERNEL";
}

}  // namespace opstamp
