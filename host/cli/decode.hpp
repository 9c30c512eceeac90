// The last step of `run` and `decode`.
#pragma once

#include "host/cli/commands.hpp"
#include "host/render/folder/profile_writer.hpp"

namespace opstamp::cli {

// Prints the summary, and returns the exit status.
int decode_into(ProfileWriter& folder, const std::filesystem::path& input, const OutputArguments& output);

}  // namespace opstamp::cli
