// Mends what only the whole of a tt-metal log shows: that a clock wrapped, which cores only dispatch, and
// which ops signals belong to.
#pragma once

#include "host/ingest/log/row_sorter.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

// Gives null if the rows need no mending. A dispatch core's rows make one group, with no op id; each start
// of a zone there has as its value the id that it had.
std::unique_ptr<RowSorter> regrouped(RowSorter& rows, size_t held_rows, Profile& profile);

}  // namespace opstamp
