// Turns a profile's stream into a zone tree for each RISC of each launch.
#pragma once

#include <map>
#include <utility>

#include "host/query/zones/run_tree.hpp"

namespace opstamp {

// It holds only the launches in flight. As in the ops CSV, it leaves out the dispatcher, a RISC whose clock
// jumped, and a RISC's repeat of a launch.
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

}  // namespace opstamp
