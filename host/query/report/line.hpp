// One line of a report: a row of the `ops` table, and what the report works out from it.
#pragma once

#include "host/query/report/core_balance.hpp"
#include "host/query/report/figures.hpp"
#include "host/store/ops.hpp"

namespace opstamp::report {

// The header is a spreadsheet's row 1.
inline constexpr uint64_t kFirstRowId = 2;

// What a line gains by standing for an op's rows on several devices.
struct Merged {
  std::optional<DeviceSpread> spread;
  std::string findings;
};

// Small, since there is one for every row before any is left out.
struct Line {
  const Ops* ops = nullptr;
  size_t row = 0;
  uint64_t id = 0;  // its row in a spreadsheet
  size_t file = 0;
  uint64_t launch = 0;  // the part of the op id that an op's devices share, or 0
  Count device;         // counted through all files
  Number time_ns;       // of a merged collective, the mean
  Number gap_ns;        // none for the first line of a window
  std::shared_ptr<const Merged> merged;

  OpKind kind() const { return ops->kind(row); }
  bool is_op() const { return kind() != OpKind::kSignpost; }
  const std::string& name() const { return ops->name[row]; }
  Count op_id() const { return ops->op_id[row]; }
  const std::string& findings() const { return merged ? merged->findings : ops->findings[row]; }
  std::optional<DeviceSpread> spread() const { return merged ? merged->spread : std::nullopt; }
  const OpDescription& description() const { return ops->description(row); }
  // Each is empty if the op has no such tensor.
  const OpTensor& input(size_t index) const;
  const OpTensor& output() const;
};

// One thing to try on one op.
struct Tip {
  enum class Kind : uint8_t {
    kFarFromIdeal,
    kFewCores,
    kUnevenCores,
    kUnevenDevices,
    kWaiting,
    kSlowConv,
    kInputInDram,
    kBlockSize,
    kSubblockSize,
    kDramBound,
    kFidelity,
    kHotLine,
    kL1Contention,
    kDeeperBuffer,
    kSpreadData,
    kReadAhead,
  };
  Kind kind = Kind::kFarFromIdeal;
  std::string text;
  double gain_ns = 0;  // the most that it could recover
};

// A line that is shown.
struct RatedLine : Line {
  std::optional<CoreBalance> balance;
  Count cores;
  std::string label;
  std::string bound;
  Number total_percent;  // of time and gaps
  Number time_percent;
  Number dram_gb_per_s;
  Number dram_percent;
  Number tflops;
  Number flops_percent;
  bool is_matmul = false;
  bool is_dram_sharded = false;
  Count inner_block;
  Count subblock_height;
  Count subblock_width;
  std::vector<std::string> advice;  // the texts of `tips`
  std::vector<Tip> tips;            // the greatest gain first
  Number dram_bytes;
  Number available_cores;
  bool is_conv = false;
  bool lacks_active_batches = false;  // it is a sparse matmul, and nothing says how many

  // An op's tips are different ways to the same time, so they do not add up.
  double gain_ns() const { return tips.empty() ? 0 : tips.front().gain_ns; }
};

// "op 7", or for one that has no op id, "row 9".
std::string reference_to(const Line& line);

// A line for each row but those of recordings, in the table's order, with ids from `first_id`. `ops` must
// outlast them.
std::vector<Line> lines_of(const Ops& ops, uint64_t first_id, size_t file = 0);

}  // namespace opstamp::report
