// The report over ops that each hold a copy of their row. query/report/ and render/report/ describe the
// functions.
#pragma once

#include "host/compat/ops/input.hpp"
#include "host/query/report/report.hpp"

namespace opstamp::report {

class BalanceSink;

using opstamp::ChipFacts;
struct TextStyle;

struct Operand {
  std::optional<std::array<double, 4>> shape;  // padded W, Z, Y and X
  std::string type;
  std::string memory;
};

struct Op {
  enum class Type : uint8_t { kDevice, kHost, kSignpost };

  uint64_t id = 0;  // its row in a spreadsheet
  size_t file = 0;
  Type type = Type::kDevice;
  std::string name;
  Count call_count;
  uint64_t launch = 0;  // the part of call_count that an op's devices share, or 0
  std::string replay;
  Count device;
  Count cores;
  Number host_start_ns;
  Number host_ns;
  Number time_ns;
  Number gap_ns;
  Number core_max_ns;
  Number core_mean_ns;
  std::string attributes;
  std::string fidelity;
  Operand input0;
  Operand input1;
  Operand output;
  Number operations;
  Number dram_bytes;
  std::string findings;
  std::optional<CoreBalance> balance;

  std::optional<DeviceSpread> spread;  // if it was merged from several devices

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
  std::vector<std::string> advice;
};

inline bool is_op(const Op& op) { return op.type != Op::Type::kSignpost; }

// An op for each row, in the sheet's order, with ids from `first_id`.
std::vector<Op> ops_in(const OpsSheet& sheet, uint64_t first_id);

ChipFacts chip_in(const OpsSheet& sheet);

// Both of the above, for a sheet that comes in parts.
class SheetOps {
 public:
  // Those that it reads.
  static std::vector<std::string> columns();

  void reserve(size_t ops) { ops_.reserve(ops); }
  void add(const OpsSheet& part);
  std::vector<Op> take_ops(uint64_t first_id);
  ChipFacts chip() const { return chip_; }

 private:
  std::vector<Op> ops_;
  ChipFacts chip_;
};

struct Report {
  std::vector<Source> sources;
  std::vector<std::string> warnings;
  std::vector<Op> ops;
  double time_ns = 0;
  double gap_ns = 0;
  std::vector<Stack> stacks;
  bool stacks_by_device = false;
  std::vector<std::string> advice;  // beyond each op's own

  size_t errors() const;
};

// The first step of build_report(): adds the input to the report's sources, and returns all its rows in the
// order that they ran. It must have streamed past `balances`.
std::vector<Op> add_source(Report& report, const Input& input, const BalanceSink& balances,
                           const Options& options);

// One input for each host. Throws Error if one cannot be read, or the options leave no op.
Report build_report(const std::vector<std::filesystem::path>& inputs, const Options& options);

void rate(Op& op, const Peaks& peaks);
std::string precision_of(const Op& op);
std::vector<std::string> advise_on_op(const Op& op, const Peaks& peaks);
std::vector<std::string> advise_on_run(const std::vector<Op>& ops);
std::vector<Op> merge_devices(std::vector<Op> ops);
std::vector<std::vector<size_t>> group_launches(const std::vector<Op>& ops);
Op merge_group(std::vector<Op> members);
std::string cut_window(std::vector<Op>& ops, const WindowOptions& options);
std::string_view category_of(const Op& op);
std::string stack_name(const Op& op, GroupBy group_by);
std::vector<Stack> stack_ops(const std::vector<Op>& ops, GroupBy group_by, bool by_device);

std::string render_text(const Report& report, const TextStyle& style);
std::string render_notes(const Report& report, const TextStyle& style);
std::string render_ops_csv(const Report& report, bool with_advice, bool with_raw_names);
std::string render_stacked_csv(const Report& report);
std::string render_stacked_svg(const Report& report);
std::string render_json(const Report& report);

}  // namespace opstamp::report
