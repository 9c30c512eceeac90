// The tables that come from ops' steps.
#pragma once

#include "host/query/tables/tables.hpp"

namespace opstamp::tables {

void wait_rows(const Store& store, const RowHandler& handle);
void queue_rows(const Store& store, const RowHandler& handle);
void buffer_rows(const Store& store, const RowHandler& handle);

// If so, its rows of `transfers` are these, and not its markers'.
bool has_recorded_transfers(const Ops& ops, size_t op);
void recorded_transfer_rows(const Store& store, const RowHandler& handle);

}  // namespace opstamp::tables
