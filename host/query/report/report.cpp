#include "host/query/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/query/report/advice.hpp"
#include "host/query/report/merge.hpp"
#include "host/query/report/peaks.hpp"
#include "host/query/report/rates.hpp"
#include "host/query/report/sheet_ops.hpp"
#include "host/render/csv/ops_csv.hpp"

namespace opstamp::report {
namespace {

constexpr uint64_t kFirstRowId = 2;
constexpr size_t kSheetRows = 1024;
// Room that is not used is never touched, and growing would move every op.
constexpr size_t kReservedOps = 1 << 17;
constexpr double kCompilationGapNs = 50e6;

std::vector<Problem> problems_of(const Input& input, const std::vector<Op>& ops) {
  const Findings& findings = input.profile.findings;
  std::vector<Problem> problems;
  for (const Finding& finding : findings.all())
    problems.push_back(
        {std::string(name_of(finding.kind)), findings.is_error(finding.kind), finding.message});
  if (input.kind != InputKind::kOpsCsv) return problems;
  for (const Op& op : ops) {
    for (size_t kind = 0; !op.findings.empty() && kind < kFindingTypes.size(); ++kind) {
      const std::string name(kFindingTypes.at(kind).name);
      if (!contains(op.findings, name)) continue;
      problems.push_back({name, findings.is_error(static_cast<FindingKind>(kind)),
                          fmt::format("ID {}, \"{}\", has it in its FINDINGS cell", op.id, op.name)});
    }
  }
  return problems;
}

void cut_source(std::vector<Op>& ops, const Options& options, Source& source) {
  const auto count_ops = [&]() -> size_t {
    if (!options.merges_devices) return std::ranges::count_if(ops, is_op);
    return std::ranges::count_if(group_launches(ops),
                                 [&](const auto& group) { return is_op(ops[group.front()]); });
  };
  if (std::ranges::none_of(ops, is_op)) {
    const auto& findings = source.findings;
    throw Error(fmt::format("there is no op to report{}{}", ops.empty() ? "" : ", only signposts",
                            findings.empty() ? "" : "; " + printable(findings.front().message)));
  }
  // Counting launches is slow, and only a signpost can leave some outside.
  if (std::ranges::all_of(ops, is_op)) {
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

// Ops are large, so their numbers are sorted, and each op then moves once.
void sort_by_host_start(std::vector<Op>& ops) {
  std::vector<std::pair<double, size_t>> order;
  order.reserve(ops.size());
  for (const Op& op : ops) order.emplace_back(*op.host_start_ns, order.size());
  std::ranges::sort(order);
  for (size_t first = 0; first < ops.size(); ++first) {
    if (order[first].second == first) continue;
    Op displaced = std::move(ops[first]);
    size_t at = first;
    for (; order[at].second != first; at = std::exchange(order[at].second, at))
      ops[at] = std::move(ops[order[at].second]);
    order[at].second = at;
    ops[at] = std::move(displaced);
  }
}

// `read` has the rows of an ops CSV already.
std::vector<Op> add_read_source(Report& report, const Input& input, SheetOps& read,
                                const BalanceSink& balances, const Options& options) {
  uint64_t first_id = kFirstRowId;
  for (const Source& source : report.sources) first_id += source.rows;
  read.reserve(input.rows.size());
  // A sheet is large, so it is made a part at a time.
  for (std::span<const OpRow> rows = input.rows; !rows.empty();) {
    const size_t count = std::min(rows.size(), kSheetRows);
    read.add(sheet_of(rows.first(count), input.profile.run.chip));
    rows = rows.subspan(count);
  }
  std::vector<Op> ops = read.take_ops(first_id);
  for (Op& op : ops) op.file = report.sources.size();
  for (size_t i = 0; i < input.rows.size(); ++i) {
    ops[i].name = input.rows[i].name;
    if (ops[i].type == Op::Type::kDevice)
      ops[i].balance = balances.find(input.rows[i].serial, input.rows[i].device);
  }
  ChipFacts chip = read.chip();
  if (input.kind == InputKind::kCapture) chip.dram_banks = dram_banks(input.profile.run.chip);
  report.sources.push_back({.file = input.file.string(),
                            .peaks = choose_peaks(chip, options.arch, report.warnings),
                            .ids_checked = input.profile.ids_checked,
                            .findings = problems_of(input, ops),
                            .rows = ops.size()});
  if (input.kind == InputKind::kOpsCsv && !options.keeps_file_order &&
      std::ranges::all_of(ops, [](const Op& op) { return op.host_start_ns.has_value(); })) {
    sort_by_host_start(ops);
  }
  return ops;
}

std::vector<Op> read_sources(const std::vector<std::filesystem::path>& inputs, const Options& options,
                             Report& report) {
  std::vector<Op> all;
  uint64_t host_devices = 1;
  for (const std::filesystem::path& path : inputs) {
    BalanceSink balances;
    SheetOps read;
    const SheetStream stream{SheetOps::columns(), [&](const OpsSheet& part) {
                               read.reserve(kReservedOps);
                               read.add(part);
                             }};
    InputOptions input_options = options.input;
    input_options.sheet_stream = &stream;
    const Input input = load_input(path, std::vector<ProfileSink*>{&balances}, input_options);
    std::vector<Op> ops = add_read_source(report, input, read, balances, options);
    for (const Op& op : ops) host_devices = std::max(host_devices, op.device.value_or(0) + 1);
    Source& source = report.sources.back();
    at_place(source.file, [&] { cut_source(ops, options, source); });
    if (all.empty()) {
      all = std::move(ops);
    } else {
      std::ranges::move(ops, std::back_inserter(all));
    }
  }
  for (Op& op : all) {
    if (op.device) *op.device += op.file * host_devices;
  }
  return all;
}

void filter_rows(std::vector<Op>& ops, const Options& options) {
  if (!options.prints_signposts && !options.window.ignores_signposts)
    std::erase_if(ops, [](const Op& op) { return !is_op(op); });
  if (options.id_range) {
    const IdRange range = parse_id_range(*options.id_range);
    const auto [first, last] = std::ranges::minmax_element(ops, {}, &Op::id);
    const std::string complaint = fmt::format("--id-range {} holds no op; the window's IDs run from {} to {}",
                                              *options.id_range, first->id, last->id);
    std::erase_if(ops, [&](const Op& op) { return op.id < range.first || op.id > range.last; });
    if (std::ranges::none_of(ops, is_op)) throw Error(complaint);
  }
  if (!options.shows_host_ops) std::erase_if(ops, [](const Op& op) { return op.type == Op::Type::kHost; });
  if (std::ranges::none_of(ops, is_op))
    throw Error("--no-host-ops leaves no op: the window has only host ops");
}

void add_shares(Report& report) {
  // That gap reaches back to an op outside the window.
  const auto first = std::ranges::find(report.ops, Op::Type::kDevice, &Op::type);
  if (first != report.ops.end()) first->gap_ns.reset();
  for (const Op& op : report.ops) {
    report.time_ns += op.time_ns.value_or(0);
    report.gap_ns += op.gap_ns.value_or(0);
  }
  for (Op& op : report.ops) {
    if (!op.time_ns && !op.gap_ns) continue;
    op.total_percent =
        percent_of(op.time_ns.value_or(0) + op.gap_ns.value_or(0), report.time_ns + report.gap_ns);
    op.time_percent = percent_of(op.time_ns, report.time_ns);
  }
}

void add_warnings(Report& report) {
  size_t untimed = 0;
  size_t past_peak = 0;
  size_t long_gaps = 0;
  double long_gap_ns = 0;
  for (const Op& op : report.ops) {
    if (op.type == Op::Type::kDevice && !op.time_ns) ++untimed;
    if (op.dram_percent > 100 || op.flops_percent > 100) ++past_peak;
    if (!(op.gap_ns > kCompilationGapNs)) continue;
    ++long_gaps;
    long_gap_ns += *op.gap_ns;
  }
  if (untimed > 0) report.warnings.push_back("there is no device time for " + counted(untimed, "device op"));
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

std::vector<Op> add_source(Report& report, const Input& input, const BalanceSink& balances,
                           const Options& options) {
  SheetOps read;
  if (input.kind == InputKind::kOpsCsv) read.add(input.read_sheet);
  return add_read_source(report, input, read, balances, options);
}

size_t Report::errors() const {
  size_t count = 0;
  for (const Source& source : sources) count += std::ranges::count_if(source.findings, &Problem::is_error);
  return count;
}

Report build_report(const std::vector<std::filesystem::path>& inputs, const Options& options) {
  if (inputs.empty()) throw Error("a report needs an input");
  Report report;
  report.ops = read_sources(inputs, options, report);
  if (options.merges_devices) report.ops = merge_devices(std::move(report.ops));
  filter_rows(report.ops, options);
  add_shares(report);
  for (Op& op : report.ops) {
    const Peaks& peaks = report.sources[op.file].peaks;
    rate(op, peaks);
    if (options.gives_advice) op.advice = advise_on_op(op, peaks);
  }
  add_warnings(report);
  if (options.gives_advice) report.advice = advise_on_run(report.ops);
  report.stacks_by_device = !options.merges_devices;
  if (options.gives_summary) report.stacks = stack_ops(report.ops, options.group_by, report.stacks_by_device);
  return report;
}

}  // namespace opstamp::report
