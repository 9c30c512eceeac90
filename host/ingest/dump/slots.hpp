// Reads a buffer of version 2, and trusts nothing there.
#pragma once

#include "host/ingest/dump/buffers.hpp"

namespace opstamp::dump {

// `bytes` start at the buffer, and may end anywhere. It fills in what the two versions' headers share, and
// returns what is wrong with this one, or nothing.
std::string read_pool_header(std::string_view bytes, opstamp_dump& common);

// One for each of its streams, from task 0. Each has a `log`, and no runs yet.
std::vector<Buffer> read_pool(std::string_view bytes, const Buffer& whole, std::vector<Finding>& findings);

}  // namespace opstamp::dump
