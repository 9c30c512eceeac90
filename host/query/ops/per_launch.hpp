// A small row for each launch on each device, without a map's cost for each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace opstamp {

template <typename Row>
class PerLaunch {
 public:
  // Launches come nearly in order, so few rows have to move.
  void set(uint32_t serial, uint16_t device, const Row& row) {
    std::deque<Entry>& rows = by_device_[device];
    if (rows.empty() || rows.back().first < serial) return rows.push_back({serial, row});
    const auto place = std::ranges::lower_bound(rows, serial, {}, &Entry::first);
    if (place->first == serial) {
      place->second = row;
    } else {
      rows.insert(place, {serial, row});
    }
  }

  const Row* find(uint32_t serial, uint16_t device) const {
    const auto rows = by_device_.find(device);
    if (rows == by_device_.end()) return nullptr;
    const auto place = std::ranges::lower_bound(rows->second, serial, {}, &Entry::first);
    return place != rows->second.end() && place->first == serial ? &place->second : nullptr;
  }

 private:
  using Entry = std::pair<uint32_t, Row>;

  std::map<uint16_t, std::deque<Entry>> by_device_;
};

// Numbers for the names that such rows share.
class NameNumbers {
 public:
  uint32_t number_of(const std::string& name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, names_.size());
    if (is_new) names_.push_back(name);
    return entry->second;
  }
  const std::string& operator[](uint32_t number) const { return names_[number]; }

 private:
  std::map<std::string, uint32_t> numbers_;
  std::vector<std::string> names_;
};

}  // namespace opstamp
