// Between the released rows and the `ops` table. It is not installed.
#pragma once

#include "host/compat/ops/input.hpp"

namespace opstamp {

std::vector<OpRow> rows_of(const Ops& ops);
Ops ops_of(std::span<const OpRow> rows, const Chip& chip = {});
Ops ops_of(const OpsSheet& sheet);
Loaded loaded_of(const Input& input);

}  // namespace opstamp
