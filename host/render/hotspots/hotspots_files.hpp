// Hotspots for other programs to read.
#pragma once

#include "host/render/hotspots/hotspots_text.hpp"

namespace opstamp::hotspots {

// It has every row, whatever the view's `top`. Throws Error as as_text() does.
std::string as_json(const Hotspots& hotspots, const View& view);
std::string as_folded(const CallTree& tree);
std::string as_callgrind(const CallTree& tree);
// Packed with gzip.
std::string as_pprof(const CallTree& tree);

}  // namespace opstamp::hotspots
