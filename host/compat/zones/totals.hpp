// The released sinks behind zone_summary.csv.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>

#include "host/compat/profile_sink.hpp"
#include "host/query/zones/zone_total.hpp"

namespace opstamp {

// Each zone's figures for one launch, on one device and kind of RISC, over all cores.
class ZoneTotals final : public ProfileSink {
 public:
  using Handler = std::function<void(const OpRecord&, Risc, const Site&, const ZoneTotal&)>;

  explicit ZoneTotals(Handler handler) : handler_(std::move(handler)) {}

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void zones(const Origin& origin, std::span<const Zone> zones) override;
  void run_ended(const RiscRun& run) override;
  void op(const OpRecord& op) override;

  const RunInfo& run() const { return run_; }

 private:
  using BySite = std::map<SiteId, ZoneTotal>;

  Handler handler_;
  const SiteTable* sites_ = nullptr;
  RunInfo run_;
  std::map<RiscAddress, BySite> running_;
  std::map<std::pair<uint32_t, RiscAddress>, BySite>
      ended_;  // by serial; a repeat is left out, as in the op's row
};

class ZoneSummary;

class ZonesCsv {
 public:
  explicit ZonesCsv(const std::filesystem::path& path);

  ProfileSink& sink() { return totals_; }
  void commit();

 private:
  std::shared_ptr<ZoneSummary> file_;
  ZoneTotals totals_;
};

}  // namespace opstamp
