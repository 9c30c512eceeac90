#include "host/compat/zones/figures.hpp"

#include "host/query/ops/usages.hpp"
#include "host/query/report/balances.hpp"

namespace opstamp {

const SiteTable& copy_new_sites(const SiteTable& from, SiteTable& to) {
  constexpr auto kWaitZones = std::to_array<std::string_view>(
      {"DMA-READ-BARRIER", "DMA-WRITE-BARRIER", "SEMAPHORE-WAIT", "TRISC-SYNC", "CB-WAIT-FRONT",
       "CB-RESERVE-BACK", "CB-COMPUTE-WAIT-FRONT", "CB-COMPUTE-RESERVE-BACK"});
  for (auto id = static_cast<uint32_t>(to.size()); id < from.size(); ++id) {
    Site site = from[SiteId{id}];
    if (std::ranges::count(kWaitZones, site.name) != 0) site.role = Role::kWait;
    to.intern(site);
  }
  return to;
}

void OpUsages::begin(const RunInfo& run, const SiteTable& sites) {
  run_ = run;
  sites_ = &sites;
  with_waits_ = SiteTable();
}

void OpUsages::op(const OpRecord& op) {
  usages_[{op.launch.serial, op.device}] =
      usage_of(op, run_, copy_new_sites(*sites_, with_waits_), image_bytes_);
}

const OpUsage* OpUsages::find(uint32_t serial, uint16_t device) const {
  const auto found = usages_.find({serial, device});
  return found == usages_.end() ? nullptr : &found->second;
}

namespace report {

void BalanceSink::begin(const RunInfo& run, const SiteTable& sites) {
  *this = BalanceSink();
  run_ = run;
  sites_ = &sites;
}

void BalanceSink::op(const OpRecord& op) {
  if (std::optional<CoreBalance> balance = balance_of(op, run_, copy_new_sites(*sites_, with_waits_)))
    launches_[{op.launch.serial, op.device}] = std::move(*balance);
}

std::optional<CoreBalance> BalanceSink::find(uint32_t serial, uint16_t device) const {
  const auto found = launches_.find({serial, device});
  return found == launches_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace report
}  // namespace opstamp
