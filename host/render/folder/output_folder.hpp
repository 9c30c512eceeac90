// Decodes a capture into a folder of logs and reports: capture -> decode -> analysis -> output.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "host/ingest/load.hpp"

namespace opstamp {

struct OutputOptions {
  bool only_ops = false;  // just the ops CSV and the findings
  bool strict = false;    // warnings are errors
  std::function<void(double fraction)> on_progress;
  std::filesystem::path expect;
};

struct WrittenFolder {
  Profile profile;
  Ops ops;
  std::vector<std::filesystem::path> files;
};

// `input` is a capture or a device log, or a folder that holds one. The outputs replace the folder's
// earlier profile all together. Throws Error, leaving that as it was, if nothing can be read or written.
WrittenFolder write_folder(const std::filesystem::path& input, const std::filesystem::path& folder,
                           const OutputOptions& options = {});

// Removes what an earlier decode wrote, so that it cannot be taken for part of a new profile.
void remove_outputs(const std::filesystem::path& folder);

}  // namespace opstamp
