// The released sink behind the HTML report's timeline.
#pragma once

#include <map>
#include <memory>

#include "host/compat/profile_sink.hpp"
#include "host/render/html/spans.hpp"

namespace opstamp::page {

class Lanes final : public ProfileSink {
 public:
  static constexpr size_t kMaxDepth = 64;

  explicit Lanes(size_t max_bytes);

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void run_ended(const RiscRun& run) override;

  std::map<RiscAddress, Lane> take();
  uint64_t grain_cycles() const;  // 0 if nothing was merged
  uint64_t zones_too_deep() const;

 private:
  struct Parts;

  size_t max_bytes_;
  std::shared_ptr<Parts> parts_;
};

}  // namespace opstamp::page
