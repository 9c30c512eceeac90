// Turns the logs of a dump of buffer version 2 into runs of listed pages.
#pragma once

#include <span>

#include "host/capture/listed_page.hpp"
#include "host/ingest/dump/buffers.hpp"

namespace opstamp::dump {

// Fills in the runs of each buffer that has a log. `image` names their sites, and `costs` are the RunInfo's.
void list_runs(std::vector<Buffer>& buffers, const Image& image, const MarkerCosts& costs,
               uint64_t last_cycle, std::vector<Finding>& findings);

// At most this many entries go in a page.
inline constexpr size_t kListedInAPage = 4096;
PageWords listed_page(const opstamp_page& header, std::span<const Listed> entries);

}  // namespace opstamp::dump
