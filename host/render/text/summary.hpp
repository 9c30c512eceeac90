// What the terminal shows of a profile.
#pragma once

#include <string>

#include "host/store/ops.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

// A short op table, the first findings of each kind, and the verdict. `rest` says where the other findings
// are.
std::string summary_text(const Profile& profile, const Ops& ops, std::string_view rest = "in findings.json");

// "error: hang: ...", with its line end.
std::string finding_line(const Finding& finding, const Findings& findings);

// The first few, with errors first.
std::string finding_lines(const Findings& findings);

// Where each RISC was when the run stopped. Those in a kernel come first.
std::string render_halts(const Profile& profile, size_t max_riscs);

}  // namespace opstamp
