#include "host/ingest/ops/listed_rows.hpp"

#include "host/ingest/ops/descriptions.hpp"
#include "host/ingest/ops/listed_signposts.hpp"

namespace opstamp {

void join_with_list(Ops& ops, ExpectedLaunches& list, std::span<const std::string> signposts) {
  const auto device_of = [&](size_t row) { return static_cast<uint16_t>(ops.device.or_zero(row)); };
  const auto replay_of = [&](size_t row) { return static_cast<uint32_t>(ops.replay.or_zero(row)); };
  // Some of these reports give an id without the low bits that hold the device.
  const auto id_of = [&](size_t row, bool adds_device) {
    const uint64_t id = ops.op_id.or_zero(row);
    return static_cast<OpId>(adds_device ? id << kDeviceBitsOfId | device_of(row) : id);
  };
  std::array<size_t, 2> matches{};
  for (size_t row = 0; row < ops.size(); ++row) {
    for (const bool adds_device : {false, true})
      matches.at(adds_device ? 1 : 0) +=
          list.peek(id_of(row, adds_device), device_of(row), replay_of(row)) != nullptr ? 1 : 0;
  }
  OpDescriber describer(ops);
  ListedSignposts places;
  for (size_t row = 0; row < ops.size(); ++row) {
    const OpId id = id_of(row, matches[1] > matches[0]);
    const ExpectedOp* listed =
        ops.is_recording[row] ? nullptr : list.take(id, device_of(row), replay_of(row), 0);
    ops.order.set(row, places.order_of(row + 1, device_of(row), listed));
    if (listed == nullptr) continue;
    ops.name.set(row, listed->name);
    describer.describe(row, nullptr, listed->cells);
  }
  list.finish();
  ListedSignposts::append(signposts, ops);
  ops.opens_whole = true;
  ops.sort_launches();
}

}  // namespace opstamp
