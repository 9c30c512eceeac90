#include "host/ingest/log/log_roles.hpp"

#include <algorithm>

#include "host/base/text.hpp"

namespace opstamp {

Role role_by_tt_metal_name(std::string_view name) {
  constexpr auto kWaits = std::to_array<std::string_view>(
      {"DMA-READ-BARRIER", "DMA-WRITE-BARRIER", "SEMAPHORE-WAIT", "TRISC-SYNC", "CB-WAIT-FRONT",
       "CB-RESERVE-BACK", "CB-COMPUTE-WAIT-FRONT", "CB-COMPUTE-RESERVE-BACK"});
  const std::string capitals = in_capitals(name);
  if (name.starts_with("CQ-DISPATCH") || name.starts_with("CQ-PREFETCH")) return Role::kDispatch;
  if (capitals.ends_with("RISC-FW") || name.ends_with("-FW")) return Role::kFirmware;
  if (capitals.ends_with("RISC-KERNEL") || name.ends_with("-KERNEL")) return Role::kKernel;
  return std::ranges::count(kWaits, name) != 0 ? Role::kWait : Role::kUser;
}

bool is_tt_metal_firmware(std::string_view file) {
  return file.ends_with("risc.cc") || file.ends_with("risck.cc");
}

}  // namespace opstamp
