// A capture to markers, zones, ops and findings, as a stream. Memory does not grow with the markers.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "host/capture/capture.hpp"
#include "host/compat/profile_sink.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

// Always empty: a begin whose end is lost never reaches the sinks.
using OrphanSet = std::set<uint64_t>;

struct DecodeOptions {
  OrphanSet orphans;
  bool checks_ids = true;        // against the capture's own list of launches
  bool uses_plain_pages = true;  // the quick way, which changes no result
};

// Fills in `profile`, to whose findings the sinks may add. Throws Error only if nothing can be read.
OrphanSet decode(CaptureReader& capture, const std::string& name, const std::vector<ProfileSink*>& sinks,
                 Profile& profile, const DecodeOptions& options = {});

}  // namespace opstamp
