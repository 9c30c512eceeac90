// The cycles by instruction of one input, selected and merged. docs/hotspots.md.
#pragma once

#include "host/query/hotspots/rows.hpp"
#include "host/query/zones/selection.hpp"
#include "host/store/ops.hpp"
#include "host/store/profile.hpp"

namespace opstamp::hotspots {

// As the user typed them.
struct Flags {
  ZoneFlags places;
  std::vector<std::string> harts;
  std::vector<std::string> zones;  // names, or patterns with *
};

struct Hotspots {
  Profile profile;
  std::shared_ptr<const CodeProfile> code;
  CallTree tree;
  std::map<size_t, std::string> track_names;  // by their bits in the tree
  size_t tracks = 0;
  size_t ops = 0;
};

// Throws Error if the input has no cycles by instruction, or the flags select none.
Hotspots select(const Profile& profile, const Ops& ops, const Flags& flags);

std::string op_name_of(const CodeProfile::Run& run, const Ops& ops);
// "TRISC_1", or "hart 2".
std::string track_name_of(const CodeProfile::Run& run, const RunInfo& info);

CallTree tree_of(const CodeProfile& code, const std::vector<const CodeProfile::Run*>& runs);

}  // namespace opstamp::hotspots
