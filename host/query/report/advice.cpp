#include "host/query/report/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"

namespace opstamp::report {
namespace {

constexpr double kLongGapNs = 6500;
constexpr double kUnevenRatio = 1.25;
constexpr double kLeastSavingNs = 1000;
constexpr double kMostlyPercent = 50;

using Advice = std::vector<std::string>;

bool is_uneven(double slowest_ns, double usual_ns) {
  return slowest_ns >= kUnevenRatio * usual_ns && slowest_ns - usual_ns >= kLeastSavingNs;
}

void advise_on_balance(const CoreBalance& balance, Advice& advice) {
  if (!is_uneven(balance.slowest_ns, balance.mean_ns)) return;
  const std::string times = fmt::format("{} takes {} µs against a mean of {} µs", balance.slowest_name,
                                        us_text(balance.slowest_ns), us_text(balance.mean_ns));
  const std::string saving = us_text(balance.slowest_ns - balance.mean_ns);
  const auto& pages = balance.pages;
  if (!pages || static_cast<double>(pages->on_slowest) <= pages->mean) {
    advice.push_back(fmt::format("Uneven work: {}. An even split could save up to {} µs.", times, saving));
    return;
  }
  const bool can_be_evener = static_cast<double>(pages->on_slowest) > std::ceil(pages->mean);
  advice.push_back(fmt::format(
      "{}: {}, and holds {} of \"{}\" against a mean of {:.1f}. {} could save up to {} µs.",
      can_be_evener ? "Badly sharded" : "Uneven pages", times, counted(pages->on_slowest, "page"),
      pages->tensor, pages->mean,
      can_be_evener ? "A shard shape that divides the tensor evenly" : "A core count that divides the pages",
      saving));
}

std::string_view remedy_for_wait(std::string_view zone) {
  if (zone.ends_with("WAIT-FRONT") || zone == "DMA-READ-BARRIER")
    return "Input comes late: keep it in L1 on the cores that read it, or read further ahead.";
  if (zone.ends_with("RESERVE-BACK") || zone == "DMA-WRITE-BARRIER")
    return "Output leaves slowly: keep it in L1 on the cores that make it, or deepen its buffer.";
  if (zone == "TRISC-SYNC") return "The TRISCs wait for each other: share their work more evenly.";
  return "Look at the core that signals this one.";
}

void advise_on_split(const RatedLine& op, const TimeSplit& split, const Peaks& peaks, Advice& advice) {
  if (!(op.time_ns >= kLeastSavingNs)) return;
  if (split.wait_percent > kMostlyPercent) {
    advice.push_back(fmt::format("The slowest core waits {:.0f}% of the time, longest in {}. {}",
                                 split.wait_percent, split.longest_wait,
                                 remedy_for_wait(split.longest_wait)));
  } else if (op.description().operations && op.cores && peaks.workers > static_cast<double>(*op.cores)) {
    advice.push_back(
        fmt::format("The slowest core computes {:.0f}% of the time, and the op uses {} of {:.0f} "
                    "cores. Spread its output over more.",
                    split.compute_percent, *op.cores, *peaks.workers));
  }
}

void advise_on_slow_matmul(const RatedLine& op, Advice& advice) {
  if (contains(op.input(0).memory, "DRAM"))
    advice.emplace_back("Input 0 is read from DRAM. Keep it in L1 if it fits.");
  if (!op.inner_block) {
    advice.emplace_back("The attributes give no block sizes. Set them in a program config.");
  } else if (*op.inner_block < 2) {
    advice.push_back(fmt::format("in0_block_w is {}. Make it 2 or more.", *op.inner_block));
  }
  if (op.subblock_height && op.subblock_width && *op.subblock_height * *op.subblock_width < 2) {
    advice.push_back(fmt::format("The output subblock is {}x{}. Give it 2 tiles or more.",
                                 *op.subblock_height, *op.subblock_width));
  }
}

void advise_on_matmul(const RatedLine& op, const Peaks& peaks, Advice& advice) {
  if (op.bound == "SLOW") advise_on_slow_matmul(op, advice);
  if ((op.bound == "DRAM" || op.bound == "BOTH") && !op.is_dram_sharded) {
    advice.push_back(fmt::format("It uses {:.0f}% of DRAM's bandwidth. Try a DRAM-sharded program config.",
                                 *op.dram_percent));
  }
  if (op.bound != "FLOP" && op.bound != "BOTH") return;
  if (!op.is_dram_sharded && peaks.workers > static_cast<double>(*op.cores)) {
    advice.push_back(
        fmt::format("It reaches {:.0f}% of the peak of {} cores, and the chip has {:.0f}. Use more.",
                    *op.flops_percent, *op.cores, *peaks.workers));
  }
  if (in_capitals(op.description().fidelity) != "LOFI") {
    advice.push_back(
        fmt::format("It reaches {:.0f}% of the peak at {}. Lower the fidelity if accuracy allows.",
                    *op.flops_percent, op.description().fidelity));
  }
}

}  // namespace

std::vector<std::string> advise_on_op(const RatedLine& op, const Peaks& peaks) {
  Advice advice;
  const Number core_max_ns = op.ops->core_max_ns[op.row];
  const Number core_mean_ns = op.ops->core_mean_ns[op.row];
  if (op.balance) {
    advise_on_balance(*op.balance, advice);
    if (op.balance->split) advise_on_split(op, *op.balance->split, peaks, advice);
  } else if (peaks.is_ours && core_max_ns && core_mean_ns && is_uneven(*core_max_ns, *core_mean_ns)) {
    advice.push_back(
        fmt::format("Uneven work: the slowest core takes {} µs against a mean of {} µs. A report "
                    "on the capture names that core, and counts its pages.",
                    us_text(core_max_ns), us_text(core_mean_ns)));
  }
  if (const auto spread = op.spread(); spread && is_uneven(spread->slowest_ns, spread->fastest_ns)) {
    advice.push_back(fmt::format("Uneven devices: device {} takes {} µs, and device {} only {} µs.",
                                 spread->slowest, us_text(spread->slowest_ns), spread->fastest,
                                 us_text(spread->fastest_ns)));
  }
  if (op.is_matmul && !peaks.is_ours) advise_on_matmul(op, peaks, advice);
  return advice;
}

std::vector<std::string> advise_on_run(const std::vector<RatedLine>& ops) {
  Advice advice;
  const auto is_host = [](const RatedLine& op) { return op.kind() == OpKind::kHost; };
  if (const auto first = std::ranges::find_if(ops, is_host); first != ops.end()) {
    advice.push_back(fmt::format("The host runs {}, starting with {}, {}. Move that work to the device.",
                                 counted(std::ranges::count_if(ops, is_host), "op"), reference_to(*first),
                                 first->name()));
  }
  size_t gaps = 0;
  double excess_ns = 0;
  for (const RatedLine& op : ops) {
    if (!(op.gap_ns > kLongGapNs)) continue;
    ++gaps;
    excess_ns += *op.gap_ns - kLongGapNs;
  }
  if (gaps > 0) {
    advice.push_back(
        fmt::format("The device idles for over 6.5 µs before {}, longest before {}. Replaying a "
                    "trace could save up to {} µs.",
                    counted(gaps, "op"), reference_to(*std::ranges::max_element(ops, {}, &RatedLine::gap_ns)),
                    us_text(excess_ns)));
  }
  return advice;
}

}  // namespace opstamp::report
