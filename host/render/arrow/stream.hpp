// A table as an Arrow stream, which makes each batch when it is asked for.
#pragma once

#include <mutex>

#include "host/render/arrow/arrays.hpp"

namespace opstamp::arrow {

// Any number of streams may read one store, from any threads. They take turns, a batch at a time.
struct SharedStore {
  std::shared_ptr<const Store> store;  // which has kept its runs
  std::mutex turn;
};

Owned<Stream> stream_of(std::shared_ptr<SharedStore> source, tables::Table table, size_t rows);

}  // namespace opstamp::arrow
