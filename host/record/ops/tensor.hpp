// A tensor in device memory. Every device has its own copy, at the same addresses.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host/base/tensor/placement.hpp"
#include "host/record/runtime/device.hpp"
#include "host/record/runtime/program.hpp"

namespace opstamp {

// A tensor's elements, without padding, with the last index fastest. Floating-point types hold these
// whole numbers as nearly as they can.
using Values = std::vector<int32_t>;

struct TensorConfig {
  TensorSpec spec{.grid = {}};  // no grid means the whole one
  Memory memory = Memory::kDram;
};

// Made by a Queue. Its memory is freed with the last reference.
class DeviceTensor {
 public:
  DeviceTensor(uint64_t id, TensorInfo info, Placement placement,
               std::function<void(const DeviceTensor&)> release);
  DeviceTensor(const DeviceTensor&) = delete;
  DeviceTensor& operator=(const DeviceTensor&) = delete;
  ~DeviceTensor() { release_(*this); }

  uint64_t id() const { return id_; }
  const TensorInfo& info() const { return info_; }
  const Shape& shape() const { return info_.spec.shape; }
  const Placement& placement() const { return placement_; }
  uint64_t elements() const;

  // The core or DRAM bank, and the address there.
  std::pair<CoreCoord, uint32_t> home_of(uint64_t page) const;
  const std::shared_ptr<const PageTable>& page_table();

  // These throw Error for block-float types, which the host does not convert. Padding is written as zeros.
  void write(Device& device, std::span<const int32_t> values) const;
  Values read(Device& device, bool is_timed) const;

  // What each device held when the host last saw it, for checking results.
  std::vector<Values> copies;
  // False if it was made in a no-dispatch capture.
  bool has_memory = true;

 private:
  // Calls visit(element, offset) for each, with its offset in bytes as if the pages were in one row.
  void each_element(const std::function<void(uint64_t, uint64_t)>& visit) const;

  uint64_t id_;
  TensorInfo info_;
  Placement placement_;
  std::function<void(const DeviceTensor&)> release_;
  std::shared_ptr<const PageTable> page_table_;
};

using Tensor = std::shared_ptr<DeviceTensor>;

// "x [64, 32]"
std::string describe(const DeviceTensor& tensor);

}  // namespace opstamp
