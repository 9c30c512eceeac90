// Compares each decoded marker with what a Witness saw, and each run's count of lost markers with the
// witnessed markers that were never decoded.
#pragma once

#include <deque>
#include <map>

#include "host/base/findings.hpp"
#include "host/compat/profile_sink.hpp"

namespace opstamp {

class Audit final : public ProfileSink {
 public:
  explicit Audit(Findings& findings);
  Audit(Audit&&) noexcept;
  ~Audit() override;

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void image(const Image& image) override;
  void witnessed(const WitnessBatch& batch) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void run_ended(const RiscRun& run) override;
  void end() override;

  uint64_t matched_markers() const;

 private:
  struct Parts;

  Findings& findings_;
  std::unique_ptr<Parts> parts_;  // null unless the run was audited
};

}  // namespace opstamp
