#include "host/base/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include "host/base/track_names.hpp"

namespace opstamp {

std::string describe(const RiscAddress& where) {
  return fmt::format("device {}, core ({},{}), {}", where.device, where.core.x, where.core.y,
                     name_of(where.risc));
}

Finding finding_at(FindingKind kind, const RiscAddress& where, std::string_view text) {
  return {.kind = kind,
          .message = fmt::format("{}: {}", describe(where), text),
          .device = where.device,
          .core = where.core,
          .risc = where.risc};
}

void Findings::name_places_by(const RunInfo& run) {
  if (has_harts(run.chip.arch) || !run.risc_names.empty()) run_ = run;
}

void Findings::add(Finding finding) {
  if (run_ && finding.device && finding.core && finding.risc) {
    const RiscAddress where{*finding.device, *finding.core, *finding.risc};
    if (const std::string place = describe(where); finding.message.starts_with(place))
      finding.message.replace(0, place.size(), describe(where, *run_));
  }
  if (is_error(finding.kind)) ++errors_;
  if (finding.serial != 0 && finding.device) {
    kinds_by_launch_[{finding.serial, *finding.device}] |= 1U << static_cast<unsigned>(finding.kind);
  }
  all_.push_back(std::move(finding));
}

size_t Findings::count(FindingKind kind) const { return std::ranges::count(all_, kind, &Finding::kind); }

std::string Findings::kinds_touching(uint32_t serial, uint16_t device) const {
  const auto found = kinds_by_launch_.find({serial, device});
  std::string names;
  for (size_t kind = 0; found != kinds_by_launch_.end() && kind < kFindingTypes.size(); ++kind) {
    if ((found->second >> kind & 1) == 0) continue;
    if (!names.empty()) names += ' ';
    names += kFindingTypes.at(kind).name;
  }
  return names;
}

}  // namespace opstamp
