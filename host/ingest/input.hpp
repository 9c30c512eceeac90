// Whatever the user names as input: what kind it is, and how to read it.
#pragma once

#include <filesystem>
#include <functional>

#include "host/base/findings.hpp"
#include "host/capture/chunks.hpp"

namespace opstamp {

inline constexpr std::string_view kCaptureName = "capture.opstamp";
inline constexpr std::string_view kDeviceLogName = "profile_log_device.csv";
inline constexpr std::string_view kOpsName = "ops_perf_results.csv";
inline constexpr std::string_view kFindingsName = "findings.json";
// The kinds of output folder that can be read again, as their manifests name them.
inline constexpr std::string_view kProfileKind = "profile";
inline constexpr std::string_view kVisualizerKind = "visualizer";

enum class InputKind : uint8_t { kCapture, kDeviceLog, kOpsCsv };

struct SheetStream;

struct InputOptions {
  std::filesystem::path expect;  // an ops CSV or a host op log, to check op ids against
  bool strict = false;           // warnings are errors
  std::function<void(double fraction)> on_progress;
  const SheetStream* sheet_stream = nullptr;  // only the released load_input() heeds it
};

// Reads the file, and tells `options.on_progress` how far it has come. Damage to its packing is a finding.
// `options` and `findings` must outlast it.
ByteSource source_with_progress(const std::filesystem::path& file, const InputOptions& options,
                                Findings& findings);

// A folder stands for its capture, or else its device log, or else its ops CSV, each perhaps as NAME.gz.
// Throws Error if there is no such file, or it is none of these.
std::pair<std::filesystem::path, InputKind> identify_input(const std::filesystem::path& path);

// If not, tt-metal made it from the device alone, and a list can name its ops.
bool has_op_codes(const std::filesystem::path& ops_csv);

// Whether `file` is `expect`, or one that reading `input` needs.
bool is_input(const std::filesystem::path& file, const std::filesystem::path& input,
              const std::filesystem::path& expect);
// Throws Error if so.
void refuse_to_replace_input(const std::filesystem::path& output, const std::filesystem::path& input,
                             const std::filesystem::path& expect);

}  // namespace opstamp
