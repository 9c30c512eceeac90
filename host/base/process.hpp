#pragma once

#include <optional>
#include <string>
#include <vector>

namespace opstamp {

struct ProcessResult {
  int status = 0;      // the exit status, or 128 plus the signal that ended it
  std::string output;  // standard output and standard error together
};

// Runs a program found on PATH, with no shell, and waits. Returns nothing if it cannot be started.
std::optional<ProcessResult> run_process(const std::vector<std::string>& arguments);

}  // namespace opstamp
