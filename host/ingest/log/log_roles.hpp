// tt-metal's log has nothing but names to tell its own zones from users'.
#pragma once

#include "host/base/sites.hpp"

namespace opstamp {

Role role_by_tt_metal_name(std::string_view name);
bool is_tt_metal_firmware(std::string_view file);

}  // namespace opstamp
