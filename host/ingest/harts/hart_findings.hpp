// Findings about standalone firmware that read the same for every version of its buffers.
#pragma once

#include "host/base/findings.hpp"

namespace opstamp {

Finding absent_buffer(uint32_t hart, uint32_t level, FrameSource source);
// All times are turned into ns at the first hart's rate.
Finding other_clock(const RiscAddress& where, uint64_t hz, uint32_t first_hart, uint64_t first_hz);
Finding stopped_outside_op(const Stop& stop);

// What to do about markers that a full buffer lost.
std::string_view advice_on_loss(FrameSource source);

}  // namespace opstamp
