// Any input, streamed past sinks.
#pragma once

#include "host/compat/profile_sink.hpp"
#include "host/ingest/load.hpp"

namespace opstamp {

// It is called once.
using SinkMaker = std::function<std::vector<ProfileSink*>()>;
Loaded load_profile(const std::filesystem::path& path, const SinkMaker& make_sinks,
                    const InputOptions& options);
Loaded load_profile(const std::filesystem::path& path, const std::vector<ProfileSink*>& sinks,
                    const InputOptions& options = {});

}  // namespace opstamp
