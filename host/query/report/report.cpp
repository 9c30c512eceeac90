#include "host/query/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/base/words.hpp"
#include "host/query/ops/op_filter.hpp"
#include "host/query/report/balances.hpp"
#include "host/query/report/merge.hpp"
#include "host/query/report/peaks.hpp"
#include "host/query/report/rates.hpp"

namespace opstamp::report {
namespace {

constexpr double kCompilationGapNs = 50e6;

std::vector<Problem> problems_of(const Findings& findings) {
  std::vector<Problem> problems;
  for (const Finding& finding : findings.all())
    problems.push_back(
        {std::string(name_of(finding.kind)), findings.is_error(finding.kind), finding.message});
  return problems;
}

void cut_source(std::vector<Line>& ops, const Options& options, Source& source) {
  const auto count_ops = [&]() -> size_t {
    if (!options.merges_devices) return std::ranges::count_if(ops, &Line::is_op);
    return std::ranges::count_if(group_launches(ops),
                                 [&](const auto& group) { return ops[group.front()].is_op(); });
  };
  if (std::ranges::none_of(ops, &Line::is_op)) {
    const auto& findings = source.findings;
    throw Error(fmt::format("there is no op to report{}{}", ops.empty() ? "" : ", only signposts",
                            findings.empty() ? "" : "; " + printable(findings.front().message)));
  }
  // An op that is asked for by name or id is wanted wherever it lies, unless a signpost is named too.
  if (!options.ops.empty() && !options.window.start && !options.window.end) {
    source.window = cut_window(ops, {.ignores_signposts = true});
    return;
  }
  // Counting launches is slow, and only a signpost can leave some outside.
  if (std::ranges::all_of(ops, &Line::is_op)) {
    source.window = cut_window(ops, options.window);
    return;
  }
  const size_t all = count_ops();
  const size_t rows = ops.size();
  source.window = cut_window(ops, options.window);
  source.ops_outside = ops.size() == rows ? 0 : all - count_ops();
  if (source.ops_outside == all) {
    throw Error(
        fmt::format("the window {} is empty: it holds no op, and the file has {}; choose other "
                    "signposts, or --ignore-signposts",
                    source.window, counted(all, "op")));
  }
}

// Adds a table, a source and a sink of `balances` for each input.
std::vector<Line> read_sources(const std::vector<std::filesystem::path>& inputs, const Options& options,
                               OpReport& report, std::deque<Balances>& balances) {
  std::vector<Line> all;
  uint64_t host_devices = 1;
  uint64_t first_id = kFirstRowId;
  for (const std::filesystem::path& path : inputs) {
    const auto input =
        std::make_shared<Loaded>(load(path, {.folds = {&balances.emplace_back()}}, options.input));
    report.tables.emplace_back(input, &input->ops);
    std::vector<Line> ops = lines_in_order(*input, options, first_id, report.sources.size());
    Source& source = report.sources.emplace_back(describe_source(*input, options, report.warnings));
    first_id += source.rows;
    source.recordings = source.rows - ops.size();
    source.replays = replays_in(ops);
    for (const Line& op : ops) host_devices = std::max(host_devices, op.device.value_or(0) + 1);
    at_place(source.file, [&] { cut_source(ops, options, source); });
    std::ranges::move(ops, std::back_inserter(all));
  }
  for (Line& op : all) {
    if (op.device) *op.device += op.file * host_devices;
  }
  return all;
}

void select_devices(std::vector<Line>& ops, const std::vector<uint64_t>& wanted) {
  if (wanted.empty()) return;
  std::set<uint64_t> seen;
  for (const Line& op : ops) {
    if (op.kind() == OpKind::kDevice) seen.insert(op.device.value_or(0));
  }
  for (const uint64_t device : wanted) {
    if (seen.contains(device)) continue;
    throw Error(
        fmt::format("--device: no op in the window is on device {}{}", device,
                    seen.empty() ? "" : "; it has " + some_of(seen, [](uint64_t one) { return one; })));
  }
  std::erase_if(ops, [&](const Line& op) {
    return op.kind() == OpKind::kDevice && std::ranges::count(wanted, op.device.value_or(0)) == 0;
  });
}

// tt-metal gives a launch another op id on each device, and any of those selects it.
void select_and_merge(std::vector<Line>& ops, const Options& options) {
  OpFilter filter(options.ops);
  const auto is_wanted = [&](const Line& op) { return !op.is_op() || filter.passes(op.name(), op.op_id()); };
  if (options.merges_devices) {
    ops = merge_devices(std::move(ops), is_wanted);
  } else {
    std::erase_if(ops, std::not_fn(is_wanted));
  }
  if (const std::string complaint = filter.complaint(); !complaint.empty())
    throw Error((options.window.start || options.window.end ? "in this window, " : "") + complaint);
}

void filter_rows(std::vector<Line>& ops, const Options& options) {
  if (!options.prints_signposts && !options.window.ignores_signposts)
    std::erase_if(ops, [](const Line& op) { return !op.is_op(); });
  if (options.id_range) {
    const IdRange range = parse_id_range(*options.id_range);
    const auto [first, last] = std::ranges::minmax_element(ops, {}, &Line::id);
    const std::string complaint =
        fmt::format("--id-range {} holds no op; the window's rows run from {} to {}", *options.id_range,
                    first->id, last->id);
    std::erase_if(ops, [&](const Line& op) { return op.id < range.first || op.id > range.last; });
    if (std::ranges::none_of(ops, &Line::is_op)) throw Error(complaint);
  }
  if (!options.shows_host_ops) std::erase_if(ops, [](const Line& op) { return op.kind() == OpKind::kHost; });
  if (std::ranges::none_of(ops, &Line::is_op))
    throw Error("--no-host-ops leaves no op: the window has only host ops");
}

// Ops on sub-devices run at once, and a gap is then negative. It is no time to share out.
void take_overlaps(OpReport& report) {
  struct Device {
    double last_end_ns = 0;
    double latest_end_ns = 0;
    double first_start_ns = 0;
    double busy_ns = 0;
  };
  if (std::ranges::none_of(report.ops, [](const Line& op) { return op.gap_ns.value_or(0) < 0; })) return;
  std::map<Count, Device> devices;
  for (RatedLine& op : report.ops) {
    Device& device = devices[report.stacks_by_device ? op.device : Count()];
    // A file does not say which end a gap runs from, so the one that overlaps least is taken.
    const double gap_ns = op.gap_ns.value_or(0);
    const double start_ns = (gap_ns < 0 ? device.last_end_ns : device.latest_end_ns) + gap_ns;
    device.last_end_ns = start_ns + op.time_ns.value_or(0);
    device.busy_ns += std::max(0.0, device.last_end_ns - std::max(start_ns, device.latest_end_ns));
    device.busy_ns += std::max(0.0, device.first_start_ns - start_ns);
    device.first_start_ns = std::min(device.first_start_ns, start_ns);
    device.latest_end_ns = std::max(device.latest_end_ns, device.last_end_ns);
    report.busy_ns = std::max(report.busy_ns.value_or(0), device.busy_ns);
    if (gap_ns < 0) op.gap_ns.reset();
  }
}

void add_roofline(OpReport& report) {
  double bytes = 0;
  double weighted_percent = 0;
  for (const RatedLine& op : report.ops) {
    bytes += op.dram_bytes.value_or(0);
    weighted_percent += op.dram_percent.value_or(0) * op.time_ns.value_or(0);
  }
  if (bytes == 0) return;
  report.dram_gb_per_s = bytes / report.time_ns;
  if (weighted_percent > 0) report.dram_percent = weighted_percent / report.time_ns;
}

void add_shares(OpReport& report) {
  // That gap reaches back to an op outside the window.
  const auto first = std::ranges::find(report.ops, OpKind::kDevice, &Line::kind);
  if (first != report.ops.end()) first->gap_ns.reset();
  take_overlaps(report);
  for (const RatedLine& op : report.ops) {
    report.time_ns += op.time_ns.value_or(0);
    report.gap_ns += op.gap_ns.value_or(0);
  }
  for (RatedLine& op : report.ops) {
    if (!op.time_ns && !op.gap_ns) continue;
    op.total_percent =
        percent_of(op.time_ns.value_or(0) + op.gap_ns.value_or(0), report.time_ns + report.gap_ns);
    op.time_percent = percent_of(op.time_ns, report.time_ns);
  }
}

// Those are a launch's parts on devices that were given different shapes.
size_t count_unmerged(const std::vector<RatedLine>& ops) {
  std::map<std::tuple<uint64_t, Count, std::string_view>, Count> devices;
  return std::ranges::count_if(ops, [&](const Line& op) {
    return op.kind() == OpKind::kDevice && op.launch != 0 &&
           devices.try_emplace({op.launch, op.ops->replay[op.row], op.name()}, op.device).first->second !=
               op.device;
  });
}

void add_warnings(OpReport& report) {
  if (const size_t unmerged = report.stacks_by_device ? 0 : count_unmerged(report.ops); unmerged > 0) {
    report.warnings.push_back(
        fmt::format("{} ran beside another device's part of the same launch, but with other shapes; the "
                    "total counts both",
                    counted(unmerged, "op")));
  }
  size_t untimed = 0;
  size_t sparse = 0;
  size_t past_peak = 0;
  size_t long_gaps = 0;
  double long_gap_ns = 0;
  for (const RatedLine& op : report.ops) {
    if (op.kind() == OpKind::kDevice && !op.time_ns) ++untimed;
    if (op.lacks_active_batches) ++sparse;
    if (op.dram_percent > 100 || op.flops_percent > 100) ++past_peak;
    if (!(op.gap_ns > kCompilationGapNs)) continue;
    ++long_gaps;
    long_gap_ns += *op.gap_ns;
  }
  if (untimed > 0) report.warnings.push_back("there is no device time for " + counted(untimed, "device op"));
  if (sparse > 0) {
    report.warnings.push_back(fmt::format(
        "there are no rates for {} without nnz; --active-experts says how many experts each token uses",
        counted(sparse, "sparse matmul")));
  }
  if (past_peak > 0) {
    report.warnings.push_back(
        fmt::format("a share of peak passes 100% in {}, so the chip may be another; --arch "
                    "names it",
                    counted(past_peak, "op")));
  }
  if (long_gap_ns > std::max(report.time_ns, 0.0)) {
    report.warnings.push_back(fmt::format(
        "{:.1f}% of the total lies in {} of over 50 ms, which looks like compilation; go by the "
        "share of device time, or profile a second pass",
        percent_of(long_gap_ns, report.time_ns + report.gap_ns).value_or(0), counted(long_gaps, "gap")));
  }
}

}  // namespace

Source describe_source(const Loaded& input, const Options& options, std::vector<std::string>& warnings) {
  return {.file = input.file.string(),
          .peaks = choose_peaks(input.ops.chip, options.arch, warnings),
          .ids_checked = input.profile.ids_checked,
          .findings = problems_of(input.profile.findings),
          .rows = input.ops.size()};
}

std::vector<Line> lines_in_order(const Loaded& input, const Options& options, uint64_t first_id,
                                 size_t file) {
  std::vector<Line> lines = lines_of(input.ops, first_id, file);
  const auto start = [&](const Line& line) { return input.ops.listed_start_ns[line.row]; };
  const auto has_start = [&](const Line& line) { return start(line).has_value(); };
  // A replayed op has the host's time of its capture.
  const bool is_traced =
      std::ranges::any_of(lines, [&](const Line& line) { return input.ops.replay[line.row] > 0U; });
  if (!options.keeps_file_order && !is_traced && std::ranges::all_of(lines, has_start) &&
      !std::ranges::is_sorted(lines, {}, start))
    std::ranges::stable_sort(lines, {}, start);
  return lines;
}

RatedLine rated(const Line& line, const Peaks& peaks, const Balances* balances, const Count& active_experts) {
  RatedLine op{line};
  if (const auto serial = line.ops->serial[line.row]; serial && balances != nullptr)
    op.balance = balances->find(*serial, line.ops->device.or_zero(line.row));
  rate(op, peaks, active_experts);
  return op;
}

size_t OpReport::errors() const {
  size_t count = 0;
  for (const Source& source : sources) count += std::ranges::count_if(source.findings, &Problem::is_error);
  return count;
}

OpReport make_report(const std::vector<std::filesystem::path>& inputs, const Options& options) {
  if (inputs.empty()) throw Error("a report needs an input");
  OpReport report;
  std::deque<Balances> balances;
  std::vector<Line> lines = read_sources(inputs, options, report, balances);
  select_devices(lines, options.devices);
  select_and_merge(lines, options);
  filter_rows(lines, options);
  report.ops.reserve(lines.size());
  for (const Line& line : lines) {
    const Peaks& peaks = report.sources[line.file].peaks;
    RatedLine& op = report.ops.emplace_back(rated(line, peaks, &balances[line.file], options.active_experts));
    if (options.gives_advice) add_advice(op, peaks);
  }
  report.stacks_by_device = !options.merges_devices;
  report.listing = options.listing;
  add_shares(report);
  add_roofline(report);
  add_warnings(report);
  if (options.gives_advice) report.advice = advise_on_run(report.ops);
  report.ranked_advice = rank_advice(report.ops);
  if (options.gives_summary) report.stacks = stack_ops(report.ops, options.group_by, report.stacks_by_device);
  return report;
}

}  // namespace opstamp::report
