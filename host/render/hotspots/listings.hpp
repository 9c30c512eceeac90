// Source and disassembly, with the costs beside them.
#pragma once

#include "host/query/hotspots/rows.hpp"

namespace opstamp::hotspots {

// Each has only what ran, of these functions, in their order.
std::string source_listing(const CallTree& tree, const std::vector<Row>& functions);
std::string disassembly_listing(const CallTree& tree, const std::vector<Row>& functions);

// "scale (norm.cpp:4)"
std::string title_of(const Row& function, const CodeProfile& code);

}  // namespace opstamp::hotspots
