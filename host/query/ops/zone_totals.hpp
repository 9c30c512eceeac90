// Each zone's figures for one launch, on one device and kind of RISC, over all cores.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "host/store/records.hpp"

namespace opstamp {

inline void add_if_known(std::optional<uint64_t>& sum, const std::optional<uint64_t>& more) {
  if (sum && more) {
    *sum += *more;
  } else {
    sum.reset();
  }
}

struct ZoneTotal {
  uint64_t count = 0;
  uint64_t total_cycles = 0;
  uint64_t min_cycles = UINT64_MAX;
  uint64_t max_cycles = 0;
  std::optional<uint64_t> stall_cycles = 0;
  std::optional<uint64_t> corrected_cycles = 0;

  void add(const ZoneTotal& other) {
    count += other.count;
    total_cycles += other.total_cycles;
    min_cycles = std::min(min_cycles, other.min_cycles);
    max_cycles = std::max(max_cycles, other.max_cycles);
    add_if_known(stall_cycles, other.stall_cycles);
    add_if_known(corrected_cycles, other.corrected_cycles);
  }
};

class ZoneTotals final : public ProfileSink {
 public:
  using Handler = std::function<void(const OpRecord&, Risc, const Site&, const ZoneTotal&)>;

  explicit ZoneTotals(Handler handler) : handler_(std::move(handler)) {}

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void zones(const Origin& origin, std::span<const Zone> zones) override;
  void run_ended(const RiscRun& run) override;
  void op(const OpRecord& op) override;

 private:
  using BySite = std::map<SiteId, ZoneTotal>;

  Handler handler_;
  const SiteTable* sites_ = nullptr;
  MarkerCosts costs_;
  std::map<RiscAddress, BySite> running_;
  std::map<std::pair<uint32_t, RiscAddress>, BySite>
      ended_;  // by serial; a repeat is left out, as in the op's row
};

}  // namespace opstamp
