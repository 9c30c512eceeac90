// The dispatcher's tile. Its BRISC carries out the host's commands, and its NCRISC tells the host the time.
#include <opstamp/commands.hpp>
#include <opstamp/dma.hpp>

#include "firmware.hpp"

namespace opstamp {
namespace {

// With one launch running, a tile's ring has room for this many more.
constexpr uint32_t kMaxWaiting = kLaunchSlots - 1;
constexpr uint32_t kTiles = 64;
constexpr uint32_t kOvertakenCycles = 600;

template <typename Action>
OPSTAMP_ALWAYS_INLINE void for_each_tile(TileMask tiles, Action action) {
  for (uint32_t y = 0; tiles != 0; ++y, tiles >>= 8) {
    for (uint32_t x = 0, row = tiles & 0xFF; row != 0; ++x, row >>= 1) {
      if ((row & 1) != 0) action(y * 8 + x, x | y << 8);
    }
  }
}

void await_transfers() {
  sleep_until([] { return (OPSTAMP_REGISTER(DMA_READS) | OPSTAMP_REGISTER(DMA_WRITES)) == 0; });
}

// A launch whose messages are in the tiles' rings.
struct Waiting {
  TileMask tiles;
  TileMask waits;
  opstamp_launch ids;
};

class Dispatcher {
 public:
  [[noreturn]] void run() {
    for (;;) {
      serve_until([&] { return read_bytes_ != mailbox().dispatch.queue_written_bytes; });
      Command& command = *at<Command>(kCommandQueueBase + read_bytes_ % kCommandQueueBytes);
      if (command.kind == Command::kReplay) {
        replay(command);
      } else {
        execute(command);
      }
      read_bytes_ += command.bytes;
    }
  }

 private:
  // Each tile adds its bit when it is done, so the difference is the tiles that are not.
  TileMask busy_tiles() const {
    const volatile uint32_t* done = mailbox().dispatch.done_bits;
    return TileMask{started_bits_[1] - done[1]} << 32 | (started_bits_[0] - done[0]);
  }

  // Starts launches as their turns come, until the condition holds.
  template <typename Condition>
  void serve_until(Condition condition) {
    sleep_until([&] {
      while (waiting_ > 0 && (busy_tiles() & queue_[first_].waits) == 0) {
        start(queue_[first_]);
        first_ = (first_ + 1) % kLaunchSlots;
        --waiting_;
      }
      if (OPSTAMP_REGISTER(DMA_WRITES) == 0) set_flag(mailbox().dispatch.queue_read_bytes, read_bytes_);
      return condition();
    });
  }

  // The host says at boot whether it wants the dispatcher's zones.
  bool is_recording() const { return OPSTAMP_PROFILE && image_ != 0; }

  void start(const Waiting& launch) {
    // The fence: no tile may start until all that it, or a tile that it talks to, needs has landed.
    await_transfers();
    if (is_recording()) {
      opstamp_launch_begin(&launch.ids);
      OPSTAMP_EVENT("DISPATCH-GO");
    }
    for_each_tile(launch.tiles, [&](uint32_t tile, uint32_t node) {
      const uint32_t go = OPSTAMP_MAILBOX_ADDRESS(go) + go_slots_[tile]++ % kLaunchSlots * sizeof(uint32_t);
      detail::issue(OPSTAMP_DMA_STORE, OPSTAMP_REGISTER(DMA_WRITES), 0, {node, go}, launch.ids.serial);
    });
    if (is_recording()) opstamp_launch_end();
    started_bits_[0] += static_cast<uint32_t>(launch.tiles);
    started_bits_[1] += static_cast<uint32_t>(launch.tiles >> 32);
  }

  void write_messages(const Waiting& launch, const LaunchMessage& message) {
    if (is_recording()) {
      opstamp_launch_begin(&launch.ids);
      OPSTAMP_EVENT("DISPATCH-MESSAGES");
    }
    for_each_tile(launch.tiles, [&](uint32_t tile, uint32_t node) {
      const uint32_t slot =
          OPSTAMP_MAILBOX_ADDRESS(launches) + message_slots_[tile]++ % kLaunchSlots * sizeof message;
      async_write(&message, {node, slot}, sizeof message);
    });
    if (is_recording()) opstamp_launch_end();
  }

  void launch(const Command& command) {
    const auto& message = *reinterpret_cast<const LaunchMessage*>(&command + 1);
    const Waiting launch{
        command.tiles,
        command.waits,
        {static_cast<uint32_t>(message.op_id), command.serial, image_, message.trace_id, message.replay}};
    serve_until([&] { return waiting_ < kMaxWaiting; });
    if (command.omits_fence == 0) write_messages(launch, message);
    queue_[(first_ + waiting_++) % kLaunchSlots] = launch;
    if (command.omits_fence == 0) return;
    serve_until([&] { return waiting_ == 0; });
    sleep(kOvertakenCycles);
    write_messages(launch, message);
  }

  void execute(const Command& command) {
    if (command.kind == Command::kWrite) {
      for_each_tile(command.tiles, [&](uint32_t, uint32_t node) {
        async_write(&command + 1, {node, command.address}, command.size);
      });
    } else if (command.kind == Command::kLaunch) {
      launch(command);
    } else if (command.kind == Command::kWait) {
      serve_until([&] { return waiting_ == 0 && busy_tiles() == 0; });
    }
  }

  // A recording's op ids are frozen. Only its serials and its replay number are patched.
  void replay(const Command& order) {
    for (uint32_t done = 0; done < order.size;) {
      const uint32_t fetched =
          order.size - done < kReplayWindowBytes ? order.size - done : kReplayWindowBytes;
      await_transfers();
      async_read({OPSTAMP_DRAM_COLUMN, order.address + done}, at<void>(kReplayWindowBase), fetched);
      serve_until([] { return OPSTAMP_REGISTER(DMA_READS) == 0; });
      for (uint32_t used = 0; used < fetched;) {
        Command& command = *at<Command>(kReplayWindowBase + used);
        if (command.bytes > fetched - used) break;
        if (command.kind == Command::kLaunch) {
          command.serial += order.serial;
          reinterpret_cast<LaunchMessage*>(&command + 1)->replay = order.replay;
        }
        execute(command);
        serve_until([] { return true; });
        used += command.bytes;
        done += command.bytes;
      }
    }
  }

  uint32_t image_ = mailbox().boot.dispatcher_image;
  uint32_t read_bytes_ = 0;
  uint32_t started_bits_[2] = {};
  uint8_t message_slots_[kTiles] = {};
  uint8_t go_slots_[kTiles] = {};
  Waiting queue_[kLaunchSlots] = {};
  uint32_t first_ = 0;
  uint32_t waiting_ = 0;
};

[[noreturn]] void keep_time() {
  volatile DispatchState& state = mailbox().dispatch;
  for (uint32_t answered = 0;;) {
    sleep_until([&] { return state.clock_request != answered; });
    answered = state.clock_request;
    state.clock_cycle = opstamp_clock_now();
    set_flag(state.clock_answer, answered);
  }
}

}  // namespace

void dispatcher_tile_main(uint32_t risc) {
  if (risc == 1) keep_time();
  if (risc != 0) sleep_until([] { return false; });
  init_profiler(0);
  set_flag(mailbox().boot.stage, BootConfig::kReady);
  Dispatcher().run();
}

void tell_dispatcher_done() {
  const uint32_t tile = core_y() * 8 + core_x();
  const uint32_t word = OPSTAMP_MAILBOX_ADDRESS(dispatch.done_bits) + tile / 32 * sizeof(uint32_t);
  detail::issue(OPSTAMP_DMA_ADD, OPSTAMP_REGISTER(DMA_WRITES), 0, {OPSTAMP_DISPATCH_COLUMN, word},
                1U << tile % 32);
}

}  // namespace opstamp
