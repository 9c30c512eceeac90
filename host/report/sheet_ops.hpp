// From the cells of an ops CSV to ops, and to the chip that they ran on.
#pragma once

#include <string>
#include <vector>

#include "host/model/ops_sheet.hpp"
#include "host/report/op.hpp"

namespace opstamp::report {

// An op for each row, in the sheet's order, with ids from `first_id`.
std::vector<Op> ops_in(const OpsSheet& sheet, uint64_t first_id);

// What a sheet says of its chip.
struct ChipFacts {
  std::string arch;
  Number workers;
  Number clock_mhz;
  Number dram_banks;  // only a capture has it
  std::string cpu;    // of our own chip, if the input says
};

ChipFacts chip_in(const OpsSheet& sheet);

// Both of the above, for a sheet that comes in parts.
class SheetOps {
 public:
  void add(const OpsSheet& part);
  std::vector<Op> take_ops(uint64_t first_id);
  const ChipFacts& chip() const { return chip_; }

 private:
  std::vector<Op> ops_;
  ChipFacts chip_;
};

}  // namespace opstamp::report
