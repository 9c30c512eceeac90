// The files of each kind of output folder. Version 0.1.0 left no manifest, so its files go by their first
// bytes.
#pragma once

#include "host/render/folder/staged_folder.hpp"

namespace opstamp {

inline constexpr std::string_view kZonesName = "zone_summary.csv";
inline constexpr std::string_view kTimeName = "reports/time.txt";
inline constexpr std::string_view kMemoryName = "reports/memory.txt";
inline constexpr std::string_view kHaltName = "reports/halt.txt";
// The capture of a run that is under way, or that failed, beside an earlier profile.
inline constexpr std::string_view kUnfinishedName = "unfinished.opstamp";
// The visualizer lists only folders that have this file, and never reads it.
inline constexpr std::string_view kHostTraceName = "tracy_profile_log_host.tracy";

FolderKind profile_folder();
FolderKind visualizer_folder();

}  // namespace opstamp
