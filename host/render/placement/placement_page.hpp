// The sharding explorer: the page in web/explorer, opened on one tensor.
#pragma once

#include <filesystem>

#include "host/base/tensor/request.hpp"

namespace opstamp {

// The page places the tensor itself, so it holds only the request. Throws Error.
void write_placement_page(const std::filesystem::path& path, const PlacementRequest& request);

}  // namespace opstamp
