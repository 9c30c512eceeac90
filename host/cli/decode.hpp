// The last step of `run` and `decode`.
#pragma once

#include "host/cli/commands.hpp"
#include "host/cli/progress.hpp"
#include "host/ingest/with_elves.hpp"
#include "host/render/folder/profile_writer.hpp"

namespace opstamp::cli {

// Prints the summary, and returns the exit status. `prepare` makes the input, if it is not there yet.
int decode_into(ProfileWriter& folder, const std::filesystem::path& input, const OutputArguments& output,
                const std::function<void(StagedProgress&)>& prepare = {});

}  // namespace opstamp::cli
