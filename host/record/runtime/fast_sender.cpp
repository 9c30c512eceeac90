#include "host/record/runtime/fast_sender.hpp"

namespace opstamp {

// The commands must land before the count that announces them.
void FastSender::publish() {
  device_.fence();
  device_.write(kDispatchCore, OPSTAMP_MAILBOX_ADDRESS(dispatch.queue_written_bytes),
                bytes_of(written_bytes_));
  device_.wait(1);
}

bool FastSender::make_room(uint32_t bytes) {
  const auto has_room = [&] { return written_bytes_ - read_bytes_ <= kCommandQueueBytes - bytes; };
  if (!has_room()) publish();
  while (!has_room()) {
    device_.read({{{kDispatchCore, OPSTAMP_MAILBOX_ADDRESS(dispatch.queue_read_bytes),
                    writable_bytes_of(read_bytes_)}}});
    if (!has_room() && !pump_()) return false;
  }
  return true;
}

void FastSender::enqueue(const Commands& commands) {
  const auto put = [&](std::span<const Command> lines) {
    if (!make_room(lines.front().bytes)) return false;
    device_.write(kDispatchCore, kCommandQueueBase + written_bytes_ % kCommandQueueBytes,
                  std::as_bytes(lines));
    written_bytes_ += lines.front().bytes;
    return true;
  };
  for (size_t i = 0; i < commands.size(); i += commands[i].bytes / sizeof(Command)) {
    const Command to_the_end{.kind = Command::kSkip,
                             .bytes = kCommandQueueBytes - written_bytes_ % kCommandQueueBytes};
    if (commands[i].bytes > to_the_end.bytes && !put({&to_the_end, 1})) return;
    if (!put({&commands[i], commands[i].bytes / sizeof(Command)})) return;
  }
  publish();
}

void FastSender::send(const LaunchOrder& order, const std::vector<const LaunchOrder*>& earlier) {
  Commands commands;
  builder_.append(order, earlier, commands);
  enqueue(commands);
}

std::optional<FastSender::Recording> FastSender::record(const std::vector<LaunchOrder>& orders) {
  Commands commands;
  std::vector<const LaunchOrder*> earlier;
  for (const LaunchOrder& order : orders) {
    LaunchOrder relative = order;
    relative.launch.serial -= orders.front().launch.serial;
    builder_.append(relative, earlier, commands);
    // Only a tile's latest launch can still be running when the next one's turn comes.
    std::erase_if(earlier,
                  [&](const LaunchOrder* other) { return other->launch.cores == order.launch.cores; });
    earlier.push_back(&order);
  }
  const uint32_t l1_end = builder_.l1_end();
  builder_.forget_l1();
  const auto bytes = std::as_bytes(std::span(commands));
  if (bytes.size() > kTraceRegionBytes - recorded_bytes_) return std::nullopt;
  const Recording recording{kDramBankBytes + recorded_bytes_, static_cast<uint32_t>(bytes.size()), l1_end};
  device_.write(dram_bank(0), recording.address, bytes);
  recorded_bytes_ += bytes.size();
  return recording;
}

bool FastSender::replay(const std::vector<LaunchOrder>& orders) {
  const Launch& first = orders.front().launch;
  // A recording assumes nothing of what L1 holds, and nothing may be assumed after it.
  replayed_l1_end_ = l1_end();
  builder_.forget_l1();
  auto entry = recordings_.find(first.trace_id);
  // A tensor made since then may have taken the L1 that the recording uses.
  if (entry == recordings_.end() || entry->second.l1_end > orders.front().program->l1_limit) {
    const std::optional<Recording> recording = record(orders);
    if (!recording) return false;
    entry = recordings_.insert_or_assign(first.trace_id, *recording).first;
  }
  const Recording& recording = entry->second;
  replayed_l1_end_ = std::max(replayed_l1_end_, recording.l1_end);
  enqueue({{.kind = Command::kReplay,
            .address = recording.address,
            .size = recording.bytes,
            .serial = first.serial,
            .replay = first.replay}});
  return true;
}

void FastSender::forget_l1() {
  builder_.forget_l1();
  replayed_l1_end_ = 0;
}

}  // namespace opstamp
