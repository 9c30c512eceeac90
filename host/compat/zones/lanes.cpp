#include "host/compat/zones/lanes.hpp"

#include "host/compat/zones/fed_runs.hpp"
#include "host/render/html/lane_packer.hpp"

namespace opstamp::page {

static_assert(Lanes::kMaxDepth == LanePacker::kMaxDepth);

struct Lanes::Parts {
  explicit Parts(size_t max_bytes) : packer(max_bytes) {}

  // A caller may ask for results without having ended its runs.
  LanePacker& caught_up(bool even_with_open_zones) {
    for (const Origin& origin : fed.under_way(even_with_open_zones)) packer.add(fed.finish({origin}), *sites);
    return packer;
  }

  LanePacker packer;
  FedRuns fed;
  const SiteTable* sites = nullptr;
};

Lanes::Lanes(size_t max_bytes) : max_bytes_(max_bytes), parts_(std::make_shared<Parts>(max_bytes)) {}

void Lanes::begin(const RunInfo& /*run*/, const SiteTable& sites) {
  parts_ = std::make_shared<Parts>(max_bytes_);
  parts_->sites = &sites;
}

void Lanes::markers(const Origin& origin, std::span<const Marker> markers) {
  parts_->fed.add_markers(origin, markers, *parts_->sites);
}

void Lanes::run_ended(const RiscRun& run) { parts_->packer.add(parts_->fed.finish(run), *parts_->sites); }

std::map<RiscAddress, Lane> Lanes::take() { return parts_->caught_up(true).take(); }

uint64_t Lanes::grain_cycles() const { return parts_->caught_up(false).grain_cycles(); }

uint64_t Lanes::zones_too_deep() const { return parts_->caught_up(false).zones_too_deep(); }

}  // namespace opstamp::page
