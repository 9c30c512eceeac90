#pragma once

#include "host/record/runtime/launch_order.hpp"

namespace opstamp {

// Loads and starts every tile, and the dispatcher's. `dispatcher_image` is 0 unless its zones are wanted.
// Returns the marker costs that the first tile measured. Throws Error if a tile does not come up.
MarkerCosts boot(Device& device, const Firmware& firmware, const DispatchOptions& options,
                 uint32_t dispatcher_image);

// Asks the firmware on the dispatcher's tile for its clock. `request` must differ from the last one.
// Returns nothing if no answer comes.
std::optional<SyncPoint> read_clock(Device& device, uint32_t request);

}  // namespace opstamp
