// ops_perf_results.csv: tt-metal's columns, and then our own.
#pragma once

#include <filesystem>
#include <span>

#include "host/query/ops/op_table.hpp"

namespace opstamp {

OpsSheet sheet_of(std::span<const OpRow> rows, const Chip& chip);

void write_ops_csv(const std::filesystem::path& path, std::span<const OpRow> rows, const Chip& chip);

}  // namespace opstamp
