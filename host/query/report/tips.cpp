#include "host/query/report/tips.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/query/report/code_tips.hpp"
#include "host/query/report/merge.hpp"
#include "host/query/report/rates.hpp"
#include "host/query/report/replay_tips.hpp"
#include "host/query/report/stacked.hpp"

namespace opstamp::report {
namespace {

constexpr double kUnevenRatio = 1.25;
constexpr double kLeastSavingNs = 1000;
constexpr double kMostlyPercent = 50;
constexpr double kTileSide = 32;

bool is_uneven(double slowest_ns, double usual_ns) {
  return slowest_ns >= kUnevenRatio * usual_ns && slowest_ns - usual_ns >= kLeastSavingNs;
}

std::string_view remedy_for_wait(std::string_view zone) {
  if (zone.ends_with("WAIT-FRONT") || zone == "DMA-READ-BARRIER")
    return "Input comes late: keep it in L1 on the cores that read it, or read further ahead.";
  if (zone.ends_with("RESERVE-BACK") || zone == "DMA-WRITE-BARRIER")
    return "Output leaves slowly: keep it in L1 on the cores that make it, or deepen its buffer.";
  if (zone == "TRISC-SYNC") return "The TRISCs wait for each other: share their work more evenly.";
  return "Look at the core that signals this one.";
}

Number tiles_in(const OpTensor& tensor) {
  const auto shape = tensor.shape();
  if (!shape) return std::nullopt;
  const auto [w, z, y, x] = *shape;
  return std::ceil(w * z * y / kTileSide) * std::ceil(x / kTileSide);
}

class Adviser {
 public:
  Adviser(const RatedLine& op, const Peaks& peaks) : op_(op), peaks_(peaks) {}

  std::vector<Tip> tips() && {
    on_balance();
    std::optional<std::vector<Tip>> replayed = replay_tips_for(op_);
    if (op_.balance && op_.balance->split) on_split(*op_.balance->split, replayed.has_value());
    on_devices();
    for (Tip& tip : replayed ? std::move(*replayed) : code_tips_for(op_))
      add(tip.kind, tip.gain_ns, std::move(tip.text));
    if (!peaks_.is_ours) {
      on_ideal();
      on_core_count();
      if (op_.is_matmul) on_matmul();
      if (op_.is_conv) on_conv();
    }
    std::ranges::stable_sort(tips_, std::greater(), &Tip::gain_ns);
    return std::move(tips_);
  }

 private:
  using Kind = Tip::Kind;

  void add(Kind kind, double gain_ns, std::string text) {
    tips_.push_back({kind, std::move(text), std::clamp(gain_ns, 0.0, time_ns_)});
  }

  // If it ran `factor` times as fast, though no faster than DRAM allows.
  double gain_at(double factor) const {
    return time_ns_ * (1 - std::max(1 / factor, op_.dram_percent.value_or(0) / 100));
  }

  // Nothing that leaves its work as it is can take an op below its ideal.
  double within_ideal(double gain_ns) const { return std::min(gain_ns, time_ns_ - ideal_ns_.value_or(0)); }

  // If it reached the share of a peak at which it counts as bound.
  double gain_at_bound() const {
    const double percent = std::max(op_.dram_percent.value_or(0), op_.flops_percent.value_or(0));
    return within_ideal(time_ns_ * (1 - percent / kBoundPercent));
  }

  void on_balance() {
    if (!op_.balance) return on_listed_balance();
    const CoreBalance& balance = *op_.balance;
    if (!is_uneven(balance.slowest_ns, balance.mean_ns)) return;
    const std::string times = fmt::format("{} takes {} µs against a mean of {} µs", balance.slowest_name,
                                          us_text(balance.slowest_ns), us_text(balance.mean_ns));
    const double gain_ns = balance.slowest_ns - balance.mean_ns;
    const auto& pages = balance.pages;
    if (!pages || static_cast<double>(pages->on_slowest) <= pages->mean) {
      return add(
          Kind::kUnevenCores, gain_ns,
          fmt::format("Uneven work: {}. An even split could save up to {} µs.", times, us_text(gain_ns)));
    }
    const bool can_be_evener = static_cast<double>(pages->on_slowest) > std::ceil(pages->mean);
    add(Kind::kUnevenCores, gain_ns,
        fmt::format("{}: {}, and holds {} of \"{}\" against a mean of {:.1f}. {} could save up to {} µs.",
                    can_be_evener ? "Badly sharded" : "Uneven pages", times,
                    counted(pages->on_slowest, "page"), pages->tensor, pages->mean,
                    can_be_evener ? "A shard shape that divides the tensor evenly"
                                  : "A core count that divides the pages",
                    us_text(gain_ns)));
  }

  void on_listed_balance() {
    const Number max_ns = op_.ops->core_max_ns[op_.row];
    const Number mean_ns = op_.ops->core_mean_ns[op_.row];
    if (!max_ns || !mean_ns || !is_uneven(*max_ns, *mean_ns)) return;
    add(Kind::kUnevenCores, *max_ns - *mean_ns,
        fmt::format(
            "Uneven work: the slowest core takes {} µs against a mean of {} µs. {}", us_text(max_ns),
            us_text(mean_ns),
            peaks_.is_ours
                ? "A report on the capture names that core, and counts its pages."
                : "Choose a grid that divides the tensor; a report on the device log names that core."));
  }

  void on_split(const TimeSplit& split, bool is_replayed) {
    if (time_ns_ < kLeastSavingNs) return;
    if (split.wait_percent > kMostlyPercent) {
      if (is_replayed) return;
      add(Kind::kWaiting, op_.balance->slowest_ns * split.wait_percent / 100,
          fmt::format("The slowest core waits {:.0f}% of the time, longest in {}. {}", split.wait_percent,
                      split.longest_wait,
                      peaks_.is_ours ? "What it waits for is recorded only with --explain."
                                     : remedy_for_wait(split.longest_wait)));
    } else if (op_.description().operations && op_.cores && op_.available_cores > cores_) {
      add(Kind::kFewCores, gain_at(*op_.available_cores / cores_) * split.compute_percent / 100,
          fmt::format("The slowest core computes {:.0f}% of the time, and the op uses {} of {:.0f} "
                      "cores. Spread its output over more.",
                      split.compute_percent, *op_.cores, *op_.available_cores));
    }
  }

  void on_devices() {
    const auto spread = op_.spread();
    if (!spread || !is_uneven(spread->slowest_ns, spread->fastest_ns)) return;
    // Shared out evenly, each device takes the mean. A collective's time is the mean already, and all that it
    // has over the fastest is waiting.
    const double share = is_collective(op_.name()) ? 1 : 1 - 1 / static_cast<double>(spread->devices);
    add(Kind::kUnevenDevices, (time_ns_ - spread->fastest_ns) * share,
        fmt::format("Uneven devices: device {} takes {} µs, and device {} only {} µs.", spread->slowest,
                    us_text(spread->slowest_ns), spread->fastest, us_text(spread->fastest_ns)));
  }

  void on_ideal() {
    constexpr double kFarRatio = 2;
    if (!ideal_ns_ || time_ns_ < kFarRatio * *ideal_ns_ || time_ns_ - *ideal_ns_ < kLeastSavingNs) return;
    // The model is of all the cores, and a small op has no work for some of them.
    const double idle_factor =
        usable_cores() > 0 ? op_.available_cores.value_or(0) / usable_cores().value_or(1) : 1;
    add(Kind::kFarFromIdeal, time_ns_ - *ideal_ns_ * idle_factor,
        fmt::format("It takes {} µs against the file's PM IDEAL of {} µs, {} times as long. Zones in its "
                    "kernels would show why.",
                    us_text(time_ns_), us_text(ideal_ns_), fixed_text(time_ns_ / *ideal_ns_, 0)));
  }

  Number tiles() const {
    if (op_.is_matmul || op_.is_conv) return tiles_in(op_.output());
    return std::max(tiles_in(op_.input(0)), tiles_in(op_.output()));
  }

  // A core needs a tile at least. Null, which is the lesser, if either number is unknown.
  Number usable_cores() const { return std::min(tiles(), op_.available_cores); }

  // Collectives and DRAM-sharded matmuls use few cores by design.
  void on_core_count() {
    if (!usable_cores() || cores_ == 0 || op_.is_dram_sharded || category_of(op_) == "CCL") return;
    const double usable = usable_cores().value_or(0);
    const double gain_ns = within_ideal(gain_at(usable / cores_));
    if (usable < 2 * cores_ || gain_ns < kLeastSavingNs) return;
    add(Kind::kFewCores, gain_ns,
        fmt::format(
            "It runs on {:.0f} of {:.0f} cores, and has {} to share out. Shard it, or give it a larger grid.",
            cores_, *op_.available_cores, counted(static_cast<uint64_t>(tiles().value_or(0)), "tile")));
  }

  void on_conv() {
    if (!op_.flops_percent || gain_at_bound() < kLeastSavingNs) return;
    add(Kind::kSlowConv, gain_at_bound(),
        fmt::format("The convolution reaches {:.1f}% of the peak of its {:.0f} cores. Try a taller "
                    "act_block_h{}, or another shard layout.",
                    *op_.flops_percent, cores_,
                    contains(op_.label, "ADB") ? "" : ", enable_act_double_buffer"));
  }

  void on_slow_matmul() {
    const double gain_ns = gain_at_bound();
    if (contains(op_.input(0).memory, "DRAM"))
      add(Kind::kInputInDram, gain_ns, "Input 0 is read from DRAM. Keep it in L1 if it fits.");
    if (!op_.inner_block) {
      add(Kind::kBlockSize, gain_ns, "The attributes give no block sizes. Set them in a program config.");
    } else if (*op_.inner_block < 2) {
      add(Kind::kBlockSize, gain_ns,
          fmt::format("{} is {}. Make it 2 or more.",
                      contains(op_.description().attributes, "in0_block_w") ? "in0_block_w" : "K_block_size",
                      *op_.inner_block));
    }
    if (op_.subblock_height && op_.subblock_width && *op_.subblock_height * *op_.subblock_width < 2) {
      add(Kind::kSubblockSize, gain_ns,
          fmt::format("The output subblock is {}x{}. Give it 2 tiles or more.", *op_.subblock_height,
                      *op_.subblock_width));
    }
  }

  void on_matmul() {
    const std::string limit = limit_of(op_);
    if (limit == "SLOW") on_slow_matmul();
    if ((limit == "DRAM" || limit == "BOTH") && !op_.is_dram_sharded) {
      add(Kind::kDramBound, within_ideal(time_ns_ * (1 - *op_.dram_percent / 100)),
          fmt::format("It uses {:.0f}% of DRAM's bandwidth. Try a DRAM-sharded program config.",
                      *op_.dram_percent));
    }
    if (limit != "FLOP" && limit != "BOTH") return;
    if (!op_.is_dram_sharded && op_.available_cores > cores_) {
      std::erase_if(tips_, [](const Tip& tip) { return tip.kind == Kind::kFewCores; });
      add(Kind::kFewCores, within_ideal(gain_at(*op_.available_cores / cores_)),
          fmt::format("It reaches {:.0f}% of the peak of {} cores, and the chip has {:.0f}. Use more.",
                      *op_.flops_percent, *op_.cores, *op_.available_cores));
    }
    // The next fidelity down makes at least half as many passes.
    if (in_capitals(op_.description().fidelity) != "LOFI") {
      add(Kind::kFidelity, gain_at(2),
          fmt::format("It reaches {:.0f}% of the peak at {}. Lower the fidelity if accuracy allows.",
                      *op_.flops_percent, op_.description().fidelity));
    }
  }

  const RatedLine& op_;
  const Peaks& peaks_;
  double time_ns_ = op_.time_ns.value_or(0);
  double cores_ = static_cast<double>(op_.cores.value_or(0));
  Number ideal_ns_ = op_.ops->ideal_ns[op_.row];
  std::vector<Tip> tips_;
};

}  // namespace

std::vector<Tip> tips_for(const RatedLine& op, const Peaks& peaks) { return Adviser(op, peaks).tips(); }

}  // namespace opstamp::report
