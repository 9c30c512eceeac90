// From the cells of an ops CSV to ops, and to the chip that they ran on.
#pragma once

#include <string>
#include <vector>

#include "host/query/report/op.hpp"
#include "host/store/ops_sheet.hpp"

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
  // Those that it reads.
  static std::vector<std::string> columns();

  void reserve(size_t ops) { ops_.reserve(ops); }
  void add(const OpsSheet& part);
  std::vector<Op> take_ops(uint64_t first_id);
  ChipFacts chip() const { return chip_in(chip_rows_); }

 private:
  std::vector<Op> ops_;
  OpsSheet chip_rows_;  // a row for each part, with what it says of the chip
};

}  // namespace opstamp::report
