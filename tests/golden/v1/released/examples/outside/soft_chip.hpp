// A Device made of interpreters, at one instruction a cycle. It has the tile's memory map, so opstamp's
// firmware runs on it unchanged. It has no DRAM, and a kernel that starts a transfer traps.
#pragma once

#include <memory>

#include "host/runtime/device.hpp"

namespace outside {

std::unique_ptr<opstamp::Device> make_soft_chip(const opstamp::Chip& chip);

}  // namespace outside
