// Reads a tt-metal device log, of any header generation, into the records that a capture gives.
#pragma once

#include <array>

#include "host/import/table_reader.hpp"
#include "host/model/profile.hpp"

namespace opstamp {

inline constexpr std::array<std::string_view, 2> kDeviceLogKeyColumns{"RISC processor type", "PCIe slot"};

// Rows come in no order, so all are held, at 32 bytes each. Throws Error if none can be read.
void import_device_log(TableReader& table, ProfileSink& sink, Profile& profile);

}  // namespace opstamp
