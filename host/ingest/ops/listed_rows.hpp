// Gives a report that tt-metal made from the device alone what only the host knows.
#pragma once

#include "host/ingest/expect/expected_launches.hpp"
#include "host/store/ops.hpp"

namespace opstamp {

// Names and describes the rows, checks their ids, and adds the list's signposts.
void join_with_list(Ops& ops, ExpectedLaunches& list, std::span<const std::string> signposts);

}  // namespace opstamp
