// Puts a list's signposts among the launches of an input that can have none of its own.
#pragma once

#include <map>

#include "host/ingest/expect/expected_ops.hpp"
#include "host/store/ops.hpp"

namespace opstamp {

class ListedSignposts {
 public:
  // For Ops::order. A launch that is not listed stays with the one before it on its device.
  uint64_t order_of(uint32_t number, uint16_t device, const ExpectedOp* listed) {
    uint64_t& passed = passed_[device];
    if (listed != nullptr) passed = listed->signposts_before;
    return passed << 32 | number;
  }

  // The launches' numbers must be from 1.
  static void append(std::span<const std::string> names, Ops& ops) {
    for (uint64_t number = 0; number < names.size(); ++number)
      ops.order.set(ops.append(OpKind::kSignpost, names[number]), (number + 1) << 32);
  }

 private:
  std::map<uint16_t, uint64_t> passed_;
};

}  // namespace opstamp
