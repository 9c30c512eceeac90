// The released sinks that build zone trees.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "host/compat/profile_sink.hpp"
#include "host/query/zones/launch_figures.hpp"

namespace opstamp {

class FedRuns;

// Builds the zone tree of one RISC's part in one launch.
class RunTree {
 public:
  // Unless it `corrects`, it needs no zones and has only raw times.
  RunTree(const SiteTable& sites, Risc risc, bool corrects = true);

  void add(std::span<const Marker> markers);
  void add(std::span<const Zone> zones);
  ZoneTree finish(const RiscRun& run, const MarkerCosts& costs);

 private:
  const SiteTable& sites_;
  bool corrects_;
  std::shared_ptr<FedRuns> fed_;
};

// Gives a zone tree for each RISC of each launch. As in the ops CSV, it leaves out the dispatcher, a RISC
// whose clock jumped, and a RISC's repeat of a launch.
class ZoneCollector : public ProfileSink {
 public:
  void begin(const RunInfo& run, const SiteTable& sites) final;
  void markers(const Origin& origin, std::span<const Marker> markers) final;
  void zones(const Origin& origin, std::span<const Zone> zones) final;
  void run_ended(const RiscRun& run) final;
  void op(const OpRecord& op) final;

 protected:
  explicit ZoneCollector(bool corrects = true) : corrects_(corrects) {}

  // Forgets what an earlier pass gave.
  virtual void restart() = 0;
  virtual void take(const OpRecord& op, const RiscRun& run, const ZoneTree& tree, const SiteTable& sites) = 0;
  // After the last take() of each launch.
  virtual void finish(const OpRecord& /*op*/) {}

 private:
  RunTree& tree_of(const RiscAddress& where);

  bool corrects_;
  const SiteTable* sites_ = nullptr;
  MarkerCosts costs_;
  std::map<RiscAddress, RunTree> running_;
  std::map<std::pair<uint32_t, RiscAddress>, ZoneTree> ended_;  // by serial
};

namespace page {

class LongestLaunches;

class LaunchCollector final : public ZoneCollector {
 public:
  explicit LaunchCollector(size_t max_lines);

  const LaunchFigures* find(uint32_t serial, uint16_t device) const;
  const LongestLaunches& longest() const { return *longest_; }

 private:
  void restart() override;
  void take(const OpRecord& op, const RiscRun& run, const ZoneTree& tree, const SiteTable& sites) override;
  void finish(const OpRecord& op) override;

  size_t max_lines_;
  std::map<Risc, ZoneTree> trees_;
  std::shared_ptr<LongestLaunches> longest_;
};

}  // namespace page
}  // namespace opstamp
