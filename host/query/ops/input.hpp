// Whatever the user names as input, as one kind of profile.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "host/capture/chunks.hpp"
#include "host/store/ops.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

inline constexpr std::string_view kCaptureName = "capture.opstamp";
inline constexpr std::string_view kDeviceLogName = "profile_log_device.csv";
inline constexpr std::string_view kOpsName = "ops_perf_results.csv";

enum class InputKind : uint8_t { kCapture, kDeviceLog, kOpsCsv };

struct SheetStream;

struct InputOptions {
  std::filesystem::path expect;  // an ops CSV or a host op log, to check op ids against
  bool strict = false;           // warnings are errors
  std::function<void(double fraction)> on_progress;
  const SheetStream* sheet_stream = nullptr;  // only the released load_input() heeds it
};

struct Loaded {
  std::filesystem::path file;
  InputKind kind = InputKind::kCapture;
  Profile profile;  // of an ops CSV, only the findings: bad rows
  Ops ops;
};

// Reads the file, and tells `options.on_progress` how far it has come. `options` must outlast it.
ByteSource source_with_progress(const std::filesystem::path& file, const InputOptions& options);

// A folder stands for its capture, or else its device log, or else its ops CSV.
// Throws Error if there is no such file, or it is none of these.
std::pair<std::filesystem::path, InputKind> identify_input(const std::filesystem::path& path);

// Gives fresh sinks for each pass.
using SinkMaker = std::function<std::vector<ProfileSink*>()>;
Loaded load_profile(const std::filesystem::path& path, const SinkMaker& make_sinks,
                    const InputOptions& options);

// A capture or a device log streams past the sinks. That may happen twice, so a sink must start afresh
// at begin(). Throws Error if nothing can be read.
Loaded load_profile(const std::filesystem::path& path, const std::vector<ProfileSink*>& sinks = {},
                    const InputOptions& options = {});

}  // namespace opstamp
