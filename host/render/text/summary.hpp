// What the terminal shows of a profile.
#pragma once

#include <span>
#include <string>

#include "host/query/ops/op_table.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

// A short op table, the first findings of each kind, and the verdict.
std::string render_summary(const Profile& profile, std::span<const OpRow> rows);

// Where each RISC was when the run stopped. Those in a kernel come first.
std::string render_halts(const Profile& profile, size_t max_riscs);

}  // namespace opstamp
