// Pairs one RISC's rows for one launch. Unlike a capture's, a log's ends have names, so one that is missing
// or wrong spoils only its own zone.
#pragma once

#include <array>

#include "host/compat/profile_sink.hpp"
#include "host/ingest/log/row_file.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

class NamedPairing {
 public:
  // Findings name `file` and the rows' lines.
  NamedPairing(const std::string& file, Profile& profile, ProfileSink& sink)
      : file_(file), profile_(profile), sink_(sink) {}

  // Sends the markers and zones to the sink, and fills in `run`, which has only its origin so far.
  void pair(RowRange rows, RiscRun& run);

 private:
  const std::string& file_;
  Profile& profile_;
  ProfileSink& sink_;
};

}  // namespace opstamp
