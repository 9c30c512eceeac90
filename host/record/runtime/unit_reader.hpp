// A RingReader for a RISC whose markers go through the stamp unit.
#pragma once

#include <memory>

#include "host/record/runtime/ring_reader.hpp"

namespace opstamp {

class UnitReader {
 public:
  // The shape's buffer starts with the unit's table.
  explicit UnitReader(const RingShape& shape);
  UnitReader(UnitReader&& other) noexcept;
  ~UnitReader();

  std::vector<RingReader::Read> plan(const opstamp_ring& state, RingReader::When when);
  std::vector<PageWords> collect(const opstamp_ring& state_after, std::optional<RingReader::Halt> halt);
  uint32_t tail() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace opstamp
