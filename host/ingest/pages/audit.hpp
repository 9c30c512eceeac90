// Compares each decoded marker with what a Witness saw, and each run's count of lost markers with the
// witnessed markers that were never decoded.
#pragma once

#include <deque>
#include <map>

#include "host/base/findings.hpp"
#include "host/store/records.hpp"

namespace opstamp {

class Audit final : public ProfileSink {
 public:
  explicit Audit(Findings& findings) : findings_(findings) {}

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void image(const Image& image) override;
  void witnessed(const WitnessBatch& batch) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override;
  void run_ended(const RiscRun& run) override;
  void end() override;

  uint64_t matched_markers() const { return matched_; }

 private:
  struct Stream {
    std::deque<Witnessed> waiting;
    // Of the run in progress:
    uint64_t passed_over = 0;
    uint64_t mismatches = 0;
    std::string first_mismatch;
  };

  const ImageSite* site_of(const Witnessed& seen) const;
  bool agrees(const Witnessed& seen, const Origin& origin, const Marker& marker) const;
  void check(Stream& stream, const Origin& origin, const Marker& marker);
  std::string describe_seen(const Witnessed& seen) const;
  void report(const RiscAddress& where, OpId op_id, uint32_t serial, std::string_view text);

  Findings& findings_;
  const SiteTable* sites_ = nullptr;
  bool is_on_ = false;
  std::map<uint32_t, Image> images_;
  std::map<RiscAddress, Stream> streams_;
  uint64_t matched_ = 0;
};

}  // namespace opstamp
