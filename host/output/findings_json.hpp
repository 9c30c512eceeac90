#pragma once

#include <filesystem>

#include "host/model/profile.hpp"

namespace opstamp {

void write_findings_json(const std::filesystem::path& path, const Profile& profile);

}  // namespace opstamp
