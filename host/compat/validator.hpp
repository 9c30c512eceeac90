// Joins what each RISC recorded to what the host sent, by launch serial, and compares the op ids.
#pragma once

#include <map>
#include <vector>

#include "host/base/findings.hpp"
#include "host/compat/profile_sink.hpp"

namespace opstamp {

class Validator {
 public:
  Validator(const RunInfo& run, Findings& findings, ProfileSink& sink, std::vector<HaltReport>& halts,
            bool checks_ids);
  Validator(Validator&&) noexcept;
  ~Validator();

  void expect(Launch launch);
  void signpost(const Signpost& signpost);
  void host_op(const HostOp& op);
  void add(RiscRun run);
  // All of the launch's runs on that device must have been added.
  void end(const LaunchEnd& end);
  // Settles the launches whose ends the capture lacks. `is_cut` if they may not have been reached.
  void finish(bool is_cut);

  // Part of the capture is gone, and may have held launch records.
  void note_damage();

  uint64_t launches() const;

 private:
  ProfileSink& sink_;
  std::unique_ptr<class LaunchCheck> check_;
};

}  // namespace opstamp
