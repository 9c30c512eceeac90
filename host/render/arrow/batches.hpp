// A table's rows as Arrow's record batches.
#pragma once

#include "host/render/arrow/arrays.hpp"

namespace opstamp::arrow {

using BatchHandler = std::function<void(Owned<Array>)>;

// No batch is empty, or has more than `rows`. Throws Error if a number does not fit its column.
void each_batch(const Store& store, const tables::Table& table, size_t rows, const BatchHandler& handle);

}  // namespace opstamp::arrow
