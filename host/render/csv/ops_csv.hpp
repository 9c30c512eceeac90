// ops_perf_results.csv: tt-metal's columns, and then our own.
#pragma once

#include <filesystem>
#include <functional>

#include "host/store/ops.hpp"

namespace opstamp {

// `ops` is from a capture or a device log.
void write_ops_csv(const std::filesystem::path& path, const Ops& ops, const Chip& chip);

// The same cells, not yet quoted: the header's, and then each row's.
void each_ops_csv_row(const Ops& ops, const Chip& chip,
                      const std::function<void(std::vector<std::string>)>& take);

}  // namespace opstamp
