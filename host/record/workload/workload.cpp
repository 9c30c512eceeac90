#include "host/record/workload/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/text.hpp"
#include "host/record/runtime/program.hpp"
#include "host/record/workload/tensor_keys.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

using RiscSet = std::set<Risc>;

constexpr uint64_t kMaxWorkloadBytes = 64 << 20;
constexpr size_t kMaxSteps = 1 << 20;
constexpr size_t kMaxArgs = 1024;

RiscSet read_riscs(const TomlValue& list) {
  std::array<std::string_view, kRiscs.size()> keys;
  std::ranges::transform(kRiscs, keys.begin(), key_of);
  RiscSet riscs;
  for (const TomlValue& name : list.array(0, kRiscs.size())) riscs.insert(kRiscs.at(name.choice(keys)));
  return riscs;
}

std::vector<CoreCoord> read_cores(const TomlValue& list, const Chip& chip) {
  std::set<CoreCoord> cores;
  for (const CoreRange& range : read_rectangles(list, chip)) {
    for (uint16_t y = range.first.y; y <= range.last.y; ++y) {
      for (uint16_t x = range.first.x; x <= range.last.x; ++x) cores.insert({x, y});
    }
  }
  return {cores.begin(), cores.end()};
}

class WorkloadReader {
 public:
  explicit WorkloadReader(fs::path folder) : folder_(std::move(folder)) {}

  Workload read(const TomlValue& root) {
    root.allow_only(Keys{"device", "profiler", "tensor", "step"});
    if (const auto device = root.find("device")) read_device(device->named("[device]"));
    if (const auto profiler = root.find("profiler")) read_profiler(profiler->named("[profiler]"));
    if (const auto tensors = root.find("tensor")) read_tensors(*tensors);
    const auto steps = root.find("step");
    if (!steps) root.fail("has no [[step]]");
    if (!steps->is_array()) steps->fail("must be written [[step]], with two pairs of brackets");
    for (const TomlValue& step : steps->array(1, kMaxSteps)) {
      workload_.steps.push_back(read_step(step.named(fmt::format("step {}", workload_.steps.size() + 1))));
    }
    if (open_trace_)
      throw Error(
          fmt::format("{}: the trace \"{}\" has no end_trace", open_trace_->place, open_trace_->name));
    if (workload_.launches() > kMaxLaunches)
      root.fail(fmt::format("has {} with its replays, and the limit is {}",
                            counted(workload_.launches(), "launch"), grouped(kMaxLaunches)));
    workload_.clocks.resize(workload_.devices);
    return std::move(workload_);
  }

 private:
  void read_device(const TomlValue& table) {
    table.allow_only(
        Keys{"count", "grid", "clock_mhz", "kernel_bytes", "clock_offset_ns", "clock_drift_ppm"});
    table.read("count", workload_.devices, 1, kMaxDevices);
    table.read("clock_mhz", workload_.chip.clock_mhz, 1, kMaxClockMhz);
    table.read("kernel_bytes", workload_.max_kernel_bytes, 1, OPSTAMP_L1_BYTES);
    if (const auto grid = table.find("grid")) {
      const std::vector<TomlValue> sides = grid->array(2, 2);
      workload_.chip.grid_x = sides[0].integer(1, kMaxGridSide);
      workload_.chip.grid_y = sides[1].integer(1, kMaxGridSide);
    }
    read_clocks(table);
  }

  // No two real devices agree, so by default ours do not.
  void read_clocks(const TomlValue& table) {
    constexpr int64_t kMaxOffsetNs = 1'000'000'000'000;
    const uint32_t count = workload_.devices;
    const auto offsets = table.find("clock_offset_ns");
    const auto drifts = table.find("clock_drift_ppm");
    workload_.clocks.resize(count);
    for (uint32_t i = 0; i < count; ++i) {
      const auto device = static_cast<int32_t>(i);
      ClockSetting& clock = workload_.clocks[i];
      clock.offset_ns = offsets ? offsets->array(count, count)[i].integer(0, kMaxOffsetNs) : 40'000 * device;
      clock.drift_ppm = drifts ? drifts->array(count, count)[i].integer(-kMaxDriftPpm, kMaxDriftPpm)
                               : (device % 2 == 0 ? -10 : 10) * device;
    }
  }

  std::optional<TraceStep> read_trace_step(const TomlValue& table) {
    constexpr std::array<std::string_view, 3> kKeys{"begin_trace", "end_trace", "replay"};
    const auto* const key =
        std::ranges::find_if(kKeys, [&](std::string_view known) { return table.find(known).has_value(); });
    if (key == kKeys.end()) return std::nullopt;
    const TomlValue name = *table.find(*key);
    TraceStep step{static_cast<TraceStep::Action>(key - kKeys.begin()), name.text(), name.place()};
    table.allow_only(Keys{*key, step.action == TraceStep::Action::kReplay ? "repeat" : *key});
    read_repeat(table, step.repeat);
    if (step.action == TraceStep::Action::kEnd) {
      if (!open_trace_ || open_trace_->name != step.name)
        name.fail("ends a trace that is not being recorded");
      trace_names_.push_back(std::exchange(open_trace_, std::nullopt)->name);
      return step;
    }
    if (open_trace_)
      name.fail(fmt::format("is inside the trace \"{}\", which needs an end_trace first", open_trace_->name));
    if (step.action == TraceStep::Action::kReplay) {
      name.choice(std::vector<std::string_view>(trace_names_.begin(), trace_names_.end()));
    } else if (std::ranges::find(trace_names_, step.name) != trace_names_.end()) {
      name.fail("names a trace that is already recorded");
    } else {
      open_trace_ = step;
    }
    return step;
  }

  void read_profiler(const TomlValue& table) {
    table.allow_only(Keys{"buffer_bytes", "on_full", "drain", "drain_interval_cycles", "profile", "transfers",
                          "dispatcher", "stamp"});
    ProfilerOptions& options = workload_.profiler;
    // Each value is checked as it is set, so that the complaint has its line.
    const auto check = [&](const TomlValue& value) { at_place(value.place(), [&] { L1Layout{options}; }); };
    if (const auto value = table.find("buffer_bytes")) {
      options.buffer_bytes = value->integer(kMinBufferBytes, kMaxBufferBytes);
      check(*value);
    }
    table.read("on_full", options.on_full, kOnFullNames);
    table.read("stamp", options.stamp, kStampNames);
    if (const auto value = table.find("drain")) {
      options.drain = static_cast<Drain>(value->choice(kDrainNames));
      check(*value);
    }
    table.read("drain_interval_cycles", options.drain_interval_cycles, 0, UINT32_MAX);
    if (const auto value = table.find("profile")) profiled_ = read_riscs(*value);
    for (const Risc risc : kRiscs) workload_.queue.profile[index_of(risc)] = profiled_.contains(risc);
    if (const auto value = table.find("dispatcher")) workload_.records_dispatcher = value->boolean();
    if (const auto value = table.find("transfers")) workload_.queue.record_transfers = value->boolean();
  }

  void read_tensors(const TomlValue& tables) {
    if (tables.is_array()) tables.fail("must be written [tensor.NAME]");
    // In the file's order, which is the order of allocation.
    std::multimap<uint32_t, TensorDeclaration> by_line;
    for (const auto& [name, table] : tables.entries()) {
      by_line.emplace(
          table.line(),
          read_tensor(name, table.named(fmt::format("tensor \"{}\"", printable(name))), workload_.chip));
    }
    for (auto& [line, tensor] : by_line) workload_.tensors.push_back(std::move(tensor));
  }

  Step read_step(const TomlValue& unnamed) {
    if (const auto signpost = unnamed.find("signpost")) {
      if (unnamed.find("op"))
        unnamed.fail("has both \"op\" and \"signpost\"; give each a [[step]] of its own");
      unnamed.allow_only(Keys{"signpost"});
      if (open_trace_) signpost->fail("is inside a trace, which holds only launches");
      return SignpostStep{signpost->text()};
    }
    if (std::optional<TraceStep> step = read_trace_step(unnamed)) return std::move(*step);
    if (const auto names = unnamed.find("free")) {
      unnamed.allow_only(Keys{"free"});
      return FreeStep{read_names(*names), names->place()};
    }
    const auto op = unnamed.find("op");
    const TomlValue table = op ? unnamed.named(fmt::format("step \"{}\"", printable(op->text()))) : unnamed;
    table.allow_only(Keys{
        "op",     "signpost", "id",     "cores",   "brisc",   "ncrisc",      "trisc0",           "trisc1",
        "trisc2", "args",     "repeat", "defines", "profile", "tensors",     "circular_buffers", "semaphores",
        "inputs", "output",   "scalar", "dim",     "free",    "begin_trace", "end_trace",        "replay"});
    if (!op) table.fail("needs \"op\" or \"signpost\"");
    LaunchStep step{op->text(), op->place()};
    read_repeat(table, step.repeat);
    constexpr uint64_t kMaxTraceLaunches = 100'000;
    if (open_trace_ && (traced_launches_ += step.repeat) > kMaxTraceLaunches) {
      table.fail(fmt::format("takes the workload's traces past their limit of {} recorded launches",
                             kMaxTraceLaunches));
    }
    read_id(table, step);
    if (const auto cores = table.find("cores")) step.cores = read_cores(*cores, workload_.chip);
    if (const auto args = table.find("args")) {
      for (const TomlValue& arg : args->array(0, kMaxArgs))
        step.args.push_back(arg.integer(INT32_MIN, UINT32_MAX));
    }
    if (table.find("inputs") || table.find("output") || table.find("scalar") || table.find("dim")) {
      if (!table.find("inputs"))
        table.fail("needs \"inputs\" to be a library op; a step with kernels lists \"tensors\"");
      step.call = read_library_call(table);
    }
    read_resources(table, step);
    read_kernels(table, step);
    return step;
  }

  void read_repeat(const TomlValue& table, uint32_t& repeat) {
    table.read("repeat", repeat, 1, kMaxLaunches);
    if ((repeats_ += repeat) > kMaxLaunches)
      table.fail(fmt::format("takes the workload past its limit of {}", counted(kMaxLaunches, "launch")));
  }

  void read_id(const TomlValue& table, LaunchStep& step) {
    const auto given = table.find("id");
    const uint64_t first = given ? given->integer(0, UINT32_MAX) : last_id_ + 1;
    if (first == 0) return;
    const TomlValue& blamed = given ? *given : table;
    const uint64_t last = first + step.repeat - 1;
    if (last > UINT32_MAX)
      blamed.fail(fmt::format("counts to op id {}, past the largest, {}", last, UINT32_MAX));
    if (const auto used = used_ids_.lower_bound(first);
        used != used_ids_.end() && used->second.first <= last) {
      blamed.fail(fmt::format("uses op id {}, which the step at line {} already uses",
                              std::max(first, used->second.first), used->second.line));
    }
    used_ids_[last] = {first, table.line()};
    step.first_id = OpId{static_cast<uint32_t>(first)};
    last_id_ = last;
  }

  void read_kernels(const TomlValue& table, LaunchStep& step) const {
    const auto list = table.find("profile");
    const RiscSet profiled = list ? read_riscs(*list) : profiled_;
    std::vector<std::string> defines;
    if (const auto values = table.find("defines")) {
      for (const TomlValue& define : values->array(0, kMaxListValues)) defines.push_back(define.text());
    }
    for (const Risc risc : kRiscs) {
      const auto value = table.find(key_of(risc));
      if (!value) continue;
      StepKernel kernel{{.defines = defines, .with_markers = profiled.contains(risc)}, value->place()};
      for (const TomlValue& file :
           value->is_array() ? value->array(1, kMaxListValues) : std::vector{*value}) {
        kernel.source.files.push_back(folder_ / file.text());
      }
      step.kernels[index_of(risc)] = std::move(kernel);
    }
  }

  struct UsedIds {
    uint64_t first = 0;
    uint32_t line = 0;
  };

  fs::path folder_;
  Workload workload_;
  RiscSet profiled_{kRiscs.begin(), kRiscs.end()};
  std::optional<TraceStep> open_trace_;
  std::vector<std::string> trace_names_;
  uint64_t traced_launches_ = 0;
  uint64_t repeats_ = 0;
  uint64_t last_id_ = 0;
  std::map<uint64_t, UsedIds> used_ids_;  // by the last of each range
};

}  // namespace

Workload Workload::read(const fs::path& path) { return parse(read_text_file(path, kMaxWorkloadBytes), path); }

Workload Workload::parse(std::string_view text, const fs::path& path) {
  const std::string file = path.string();
  const toml::table root = parse_toml(to_utf8(text), file);
  return WorkloadReader(path.parent_path()).read({root, file, "the workload"});
}

uint64_t Workload::launches() const {
  std::map<std::string, uint64_t> counts;  // for each trace, and under no name for the run
  std::string open;
  for (const Step& step : steps) {
    if (const auto* launch = std::get_if<LaunchStep>(&step); launch != nullptr && launch->is_on_device())
      counts[open] += launch->repeat;
    const auto* trace = std::get_if<TraceStep>(&step);
    if (trace == nullptr) continue;
    open = trace->action == TraceStep::Action::kBegin ? trace->name : "";
    if (trace->action == TraceStep::Action::kReplay) counts[""] += counts[trace->name] * trace->repeat;
  }
  return counts[""];
}

bool Workload::has_op(OpId id) const {
  std::string open;
  std::optional<std::string> holder;  // the trace that it is in
  for (const Step& step : steps) {
    if (const auto* trace = std::get_if<TraceStep>(&step)) {
      if (trace->action == TraceStep::Action::kReplay && trace->name == holder) return true;
      open = trace->action == TraceStep::Action::kBegin ? trace->name : "";
    }
    const auto* launch = std::get_if<LaunchStep>(&step);
    if (launch == nullptr || !launch->is_on_device() || id < launch->first_id ||
        id > launch->id_of(launch->repeat - 1))
      continue;
    if (open.empty()) return true;
    holder = open;
  }
  return false;
}

}  // namespace opstamp
