// The released sinks that keep figures for each launch.
#pragma once

#include <map>
#include <utility>

#include "host/compat/profile_sink.hpp"
#include "host/query/ops/op_usage.hpp"
#include "host/query/report/core_balance.hpp"

namespace opstamp {

// Returns `to`. Released code gives its sites no roles, so in the copy a site is a wait by its name.
const SiteTable& copy_new_sites(const SiteTable& from, SiteTable& to);

class OpUsages final : public ProfileSink {
 public:
  void begin(const RunInfo& run, const SiteTable& sites) override;
  void image(const Image& image) override { image_bytes_[image.id] = image.bytes; }
  void op(const OpRecord& op) override;

  const OpUsage* find(uint32_t serial, uint16_t device) const;
  const std::map<std::pair<uint32_t, uint16_t>, OpUsage>& all() const { return usages_; }

 private:
  RunInfo run_;
  const SiteTable* sites_ = nullptr;
  SiteTable with_waits_;
  std::map<uint32_t, uint32_t> image_bytes_;
  std::map<std::pair<uint32_t, uint16_t>, OpUsage> usages_;
};

namespace report {

class BalanceSink final : public ProfileSink {
 public:
  void begin(const RunInfo& run, const SiteTable& sites) override;
  void op(const OpRecord& op) override;

  // Nothing for a launch with no whole kernel, or with one that never ended.
  std::optional<CoreBalance> find(uint32_t serial, uint16_t device) const;
  const std::map<std::pair<uint32_t, uint16_t>, CoreBalance>& all() const { return launches_; }

 private:
  RunInfo run_;
  const SiteTable* sites_ = nullptr;
  SiteTable with_waits_;
  std::map<std::pair<uint32_t, uint16_t>, CoreBalance> launches_;
};

}  // namespace report
}  // namespace opstamp
