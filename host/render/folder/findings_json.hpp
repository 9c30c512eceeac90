#pragma once

#include <filesystem>

#include "host/store/profile.hpp"

namespace opstamp {

void write_findings_json(const std::filesystem::path& path, const Profile& profile);

}  // namespace opstamp
