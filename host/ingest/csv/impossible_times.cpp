#include "host/ingest/csv/impossible_times.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "host/base/text.hpp"

namespace opstamp {
namespace {

// Ops on sub-devices really do overlap, so only a large fault can be told from that.
constexpr double kLeastFaultNs = 1e6;
constexpr double kLongestOverlapNs = 5e8;

void flag_row(Ops& ops, size_t row, const std::string& fault, Findings& findings) {
  const std::string& kinds = ops.findings[row];
  ops.findings.set(
      row, fmt::format("{}{}{}", kinds, kinds.empty() ? "" : " ", name_of(FindingKind::kImpossibleTime)));
  const std::optional<uint64_t> id = ops.op_id[row];
  findings.add({.kind = FindingKind::kImpossibleTime,
                .message = fmt::format("op {}\"{}\" {}", id ? fmt::format("{} ", *id) : "",
                                       printable(ops.name[row]), fault),
                .op_id = id && *id <= UINT32_MAX ? std::optional(static_cast<OpId>(*id)) : std::nullopt});
}

void drop_duration(Ops& ops, size_t row, double gap_ns, Findings& findings) {
  flag_row(ops, row,
           fmt::format("takes {} µs beside a gap of {} µs, which cannot be; both are left out",
                       fixed_text(ops.kernel_ns.or_zero(row) / 1000), fixed_text(gap_ns / 1000)),
           findings);
  for (auto* column : {&ops.kernel_ns, &ops.core_min_ns, &ops.core_max_ns, &ops.core_mean_ns})
    column->reset(row);
}

}  // namespace

void drop_impossible_times(Ops& ops, Findings& findings) {
  struct Device {
    std::optional<size_t> last_row;
    double last_ns = 0;
    double jump_ns = 0;  // by which the last row's clock went back
  };
  std::map<uint64_t, Device> devices;
  for (size_t row = 0; row < ops.size(); ++row) {
    if (!ops.kernel_ns[row]) continue;
    const double ns = ops.kernel_ns.or_zero(row);
    const double gap_ns = ops.gap_ns.or_zero(row);
    const Device before = std::exchange(devices[ops.device.or_zero(row)], {row, ns});
    const auto undoes = [&](double other_ns) { return std::abs(gap_ns + other_ns) <= std::abs(gap_ns) / 10; };
    if (gap_ns > kLeastFaultNs && undoes(-before.jump_ns)) {
      ops.gap_ns.reset(row);
      flag_row(ops, row, "follows an impossible time, so its gap is left out", findings);
    }
    if (gap_ns > -kLeastFaultNs) continue;
    // An op cannot start before the one whose end its gap runs from.
    const bool may_overlap = -gap_ns <= before.last_ns + kLeastFaultNs;
    if (may_overlap && !(-gap_ns > kLongestOverlapNs && undoes(before.last_ns))) continue;
    ops.gap_ns.reset(row);
    if (may_overlap && before.last_row) {
      drop_duration(ops, *before.last_row, gap_ns, findings);
    } else if (ns > -gap_ns / 2) {
      drop_duration(ops, row, gap_ns, findings);
      devices[ops.device.or_zero(row)].last_ns = 0;
    } else {
      flag_row(ops, row,
               fmt::format("starts {} µs before the op before it ends, which cannot be; its gap is left out",
                           fixed_text(-gap_ns / 1000)),
               findings);
      devices[ops.device.or_zero(row)].jump_ns = -gap_ns;
      if (before.last_row && undoes(ops.gap_ns.or_zero(*before.last_row))) ops.gap_ns.reset(*before.last_row);
    }
  }
}

}  // namespace opstamp
