#include "host/ingest/harts/launch_list.hpp"

#include <fmt/core.h>

#include <bit>

#include "host/base/hart_set.hpp"

namespace opstamp::harts {

uint32_t SentLaunch::shortfall() const {
  const uint64_t done = seen | lost | missed;
  if (harts != 0) return std::popcount(harts & ~done);
  const uint32_t wanted = std::max(hart_count, 1U);
  return wanted - std::min<uint32_t>(wanted, std::popcount(done));
}

std::string describe_sent(const SentLaunch& launch) {
  return fmt::format("op {}{}", value_of(launch.op_id), launch.name.empty() ? "" : " \"" + launch.name + '"');
}

void LaunchList::add(Key key, SentLaunch launch) {
  const auto [entry, is_new] = all_.emplace(key, std::move(launch));
  if (is_new) by_id_.emplace(entry->second.op_id, key);
}

void LaunchList::prune() {
  constexpr size_t kKeptLaunches = 4096;
  if (all_.empty() || all_.rbegin()->first - pruned_until_ < 2 * kKeptLaunches) return;
  pruned_until_ = all_.rbegin()->first - kKeptLaunches;
  std::erase_if(all_, [&](const auto& entry) {
    const bool goes = entry.first < pruned_until_ && entry.second.is_settled;
    if (goes) by_id_.erase({entry.second.op_id, entry.first});
    return goes;
  });
  first_open_.clear();
}

bool LaunchList::is_open_to(const SentLaunch& launch, uint32_t hart) {
  const uint64_t done = launch.seen | launch.lost;
  if ((done & bit_of_hart(hart)) != 0 || launch.is_for_other_device) return false;
  if (launch.harts != 0) return (launch.harts & bit_of_hart(hart)) != 0;
  return launch.hart_count == 0 || static_cast<uint32_t>(std::popcount(done)) < launch.hart_count;
}

LaunchList::Entry LaunchList::next(uint32_t hart, Key from) {
  auto entry = all_.lower_bound(from);
  while (entry != all_.end() && !is_open_to(entry->second, hart)) ++entry;
  return entry;
}

LaunchList::Entry LaunchList::next(uint32_t hart, Key from, OpId op_id) {
  constexpr size_t kLongSearch = 8;
  const auto hint = first_open_.find({hart, op_id});
  const Key first = hint == first_open_.end() ? 0 : hint->second;
  Key passed = 0;
  size_t steps = 0;
  auto found = all_.end();
  for (auto next = by_id_.lower_bound({op_id, std::max(from, first)});
       found == all_.end() && next != by_id_.end() && next->first == op_id; ++next, ++steps) {
    passed = next->second;
    if (is_open_to(all_.at(passed), hart)) found = all_.find(passed);
  }
  if (from <= first && steps > kLongSearch) first_open_[{hart, op_id}] = passed;
  return found;
}

LaunchList::Entry LaunchList::nearest(Key key, OpId op_id) {
  const auto after = by_id_.lower_bound({op_id, key});
  if (after != by_id_.begin() && std::prev(after)->first == op_id) return all_.find(std::prev(after)->second);
  return after != by_id_.end() && after->first == op_id ? all_.find(after->second) : all_.end();
}

bool LaunchList::is_repeated(Entry entry) const {
  const auto own = by_id_.find({entry->second.op_id, entry->first});
  return (own != by_id_.begin() && std::prev(own)->first == own->first) ||
         (std::next(own) != by_id_.end() && std::next(own)->first == own->first);
}

}  // namespace opstamp::harts
