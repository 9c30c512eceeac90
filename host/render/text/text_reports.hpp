// reports/time.txt and reports/memory.txt: totals, and then labelled figures for each op.
#pragma once

#include <filesystem>

#include "host/store/ops.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

class Usages;

// "512 B", "1.50 KB", "2.00 MB", in steps of 1024.
std::string size_text(uint64_t bytes);

void write_time_text(const std::filesystem::path& path, const Profile& profile, const Ops& ops,
                     const Usages& usages);
void write_memory_text(const std::filesystem::path& path, const Profile& profile, const Ops& ops,
                       const Usages& usages);

}  // namespace opstamp
