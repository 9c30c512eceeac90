// Joins what each RISC recorded to what the host sent, by launch serial, and compares the op ids.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "host/base/findings.hpp"
#include "host/store/records.hpp"

namespace opstamp {

class LaunchCheck {
 public:
  using Namer = std::function<std::string(const Launch&, uint16_t device)>;
  using Handler = std::function<void(const OpRecord&)>;

  // `on_launch` gets each launch on each device, once it is checked.
  LaunchCheck(const RunInfo& run, Findings& findings, std::vector<HaltReport>& halts, bool checks_ids,
              Handler on_launch)
      : run_(run),
        findings_(findings),
        on_launch_(std::move(on_launch)),
        halts_(halts),
        checks_ids_(checks_ids) {}

  // Gives each launch on each device the name that its findings and its handler see.
  void name_by(Namer namer) { namer_ = std::move(namer); }

  void expect(Launch launch);
  // For a reader that has joined the runs itself, and hands its launches on in another order than their
  // rows'.
  void expect(Launch launch, uint64_t order) { open(std::move(launch)).order = order; }
  // The next place among launches, for a signpost or a host op.
  uint64_t take_order() { return next_order_++; }
  void add(RiscRun run);
  // All of the launch's runs on that device must have been added.
  void end(const LaunchEnd& end);
  // Settles the launches whose ends the capture lacks. `is_cut` if they may not have been reached.
  void finish(bool is_cut);

  // Part of the capture is gone, and may have held launch records.
  void note_damage() { capture_is_damaged_ = true; }

  // Of a launch that has not ended, or empty.
  std::string name_of(uint32_t serial) const {
    const auto found = pending_.find(serial);
    return found == pending_.end() ? "" : found->second.launch.name;
  }

  uint64_t launches() const { return launches_; }

 private:
  struct Pending {
    uint64_t order = 0;
    Launch launch;
    bool is_known = true;                                     // false if the host's record of it was lost
    std::map<uint16_t, std::vector<RiscRun>> runs_by_device;  // an entry for each device yet to end
    bool has_row = false;
  };

  Pending& open(Launch launch);
  void settle(Pending& pending, uint16_t device, const LaunchEnd* end, bool is_cut);
  std::optional<uint64_t> take_dispatcher_runs(const Launch& launch, std::vector<RiscRun>& runs);
  void report_wrong_id(const Launch& launch, const Origin& origin);
  void check_ids(const Pending& pending, std::vector<RiscRun>& runs);
  void check_presence(const Pending& pending, uint16_t device, const std::vector<RiscRun>& runs);
  void check_clock(const Launch& launch, const LaunchEnd& end, RiscRun& run);
  void report_loss(const Launch& launch, const RiscRun& run);
  void report_stops(const Launch& launch, const LaunchEnd& end, const std::vector<RiscRun>& runs);
  void report_unexpected(const RiscRun& run);

  const RunInfo& run_;
  Findings& findings_;
  Handler on_launch_;
  Namer namer_;
  std::vector<HaltReport>& halts_;
  bool checks_ids_;
  std::map<uint32_t, Pending> pending_;
  uint32_t newest_serial_ = 0;
  uint64_t next_order_ = 0;
  uint64_t launches_ = 0;
  bool capture_is_damaged_ = false;
};

}  // namespace opstamp
