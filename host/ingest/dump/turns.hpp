// Who ran when on each hart of a dump, from its records of task switches and of interrupts.
#pragma once

#include "host/capture/capture.hpp"
#include "host/ingest/dump/buffers.hpp"

namespace opstamp::dump {

// Writes nothing for a hart that had neither.
void write_turns(const std::vector<Buffer>& buffers, uint64_t last_cycle, CaptureWriter& capture);

}  // namespace opstamp::dump
