// The design's host: it makes launches, queues them for each hart, and posts them as launch messages.
#pragma once

#include <opstamp/launch_message.h>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>

#include "options.hpp"

constexpr uint32_t kHarts = 2;
constexpr uint32_t kMemoryBytes = 32 * 1024;
constexpr uint32_t kMessageAddress = kMemoryBytes - OPSTAMP_LAUNCH_MESSAGE_BYTES;

struct Launch {
  uint32_t op_id = 0;
  uint32_t serial = 0;
  uint32_t argument = 0;
};

class Dispatcher {
 public:
  // Hears of each launch as it was meant, before any fault, and gives its serial. `harts` has a bit for each.
  using Announce = std::function<uint32_t(uint32_t op_id, const char* name, uint64_t harts)>;

  Dispatcher(Options options, Announce announce);

  // For a hart that has finished its last launch. Gives its next, if there is one yet.
  std::optional<Launch> next_for(uint32_t hart);
  bool has_sent_all() const;
  // 0 until the fault has a launch.
  uint32_t faulty_op_id() const { return faulty_op_id_; }

 private:
  void make_launch();
  void queue_for_hart_1(Launch launch, bool is_alone);

  Options options_;
  Announce announce_;
  std::array<std::deque<Launch>, kHarts> queues_;
  std::optional<Launch> held_back_;
  uint32_t made_ = 0;
  uint32_t last_op_id_of_hart_1_ = 0;
  uint32_t faulty_op_id_ = 0;
};
