#include "host/record/runtime/boot.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"

namespace opstamp {

MarkerCosts boot(Device& device, const Firmware& firmware, const DispatchOptions& options,
                 uint32_t dispatcher_image) {
  constexpr uint64_t kBootCycles = 1'000'000;
  const L1Layout layout(options.profiler);
  const std::vector<CoreCoord> tiles = tiles_of(device.chip());
  for (const CoreCoord& tile : tiles) {
    BootConfig config{BootConfig::kReset, layout.buffer(Risc::kBrisc), layout.buffer_stride_bytes(),
                      layout.page_bytes(), layout.pages()};
    config.dispatcher_image = dispatcher_image;
    if (tile != kDispatchCore) {
      config.on_full = static_cast<uint32_t>(options.profiler.on_full);
      if (options.profiler.drain == Drain::kEnd) config.flags |= BootConfig::kStartsEmpty;
      if (options.mode == Dispatch::kFast) config.flags |= BootConfig::kTellsDispatcher;
      if (tile == tiles.front()) config.flags |= BootConfig::kCalibrates;
    }
    device.write(tile, OPSTAMP_L1_BASE, firmware.bytes);
    device.write(tile, OPSTAMP_MAILBOX_ADDRESS(boot), bytes_of(config));
  }
  device.write(kDispatchCore, OPSTAMP_MAILBOX_ADDRESS(dispatch), bytes_of(DispatchState{}));
  device.fence();
  for (const CoreCoord& tile : tiles) device.start(tile);
  const uint64_t start = device.now_cycles();
  for (const CoreCoord& tile : tiles) {
    for (uint32_t stage = BootConfig::kReset; stage != BootConfig::kReady;) {
      if (device.trapped() || device.now_cycles() - start > kBootCycles) {
        throw Error(
            fmt::format("core ({},{}): the firmware did not boot{}", tile.x, tile.y,
                        firmware.stamp == Stamp::kUnit ? "; does the device have a stamp unit?" : ""));
      }
      device.read({{{tile, OPSTAMP_MAILBOX_ADDRESS(boot.stage), writable_bytes_of(stage)}}});
    }
  }
  MarkerCosts costs;
  if (firmware.has_profiler)
    device.read({{{tiles.front(), OPSTAMP_MAILBOX_ADDRESS(costs), writable_bytes_of(costs)}}});
  return costs;
}

std::optional<SyncPoint> read_clock(Device& device, uint32_t request) {
  constexpr int kTries = 20;
  constexpr uint64_t kAnswerCycles = 80;
  SyncPoint point{.asked_ns = device.host_ns()};
  device.write(kDispatchCore, OPSTAMP_MAILBOX_ADDRESS(dispatch.clock_request), bytes_of(request));
  device.wait(kAnswerCycles);
  for (int i = 0; i < kTries; ++i) {
    DispatchState state;
    device.read({{{kDispatchCore, OPSTAMP_MAILBOX_ADDRESS(dispatch), writable_bytes_of(state)}}});
    if (state.clock_answer != request) continue;
    point.answered_ns = device.host_ns() + 1;
    point.cycle = state.clock_cycle;
    return point;
  }
  return std::nullopt;
}

}  // namespace opstamp
