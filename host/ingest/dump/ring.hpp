// One buffer's summaries, gap and pages, as the pages that a host would have drained from it.
#pragma once

#include <opstamp/sections.h>

#include "host/ingest/dump/buffers.hpp"

namespace opstamp::dump {

inline constexpr size_t kSumBytes = OPSTAMP_SUM_BYTES;
inline constexpr size_t kHeaderWords = sizeof(opstamp_page) / sizeof(uint32_t);

// `bytes` start at the buffer's header, which has been checked, and may end anywhere. Fills in its runs.
void read_ring(std::string_view bytes, Buffer& buffer, std::vector<Finding>& findings);

// Calls visit(index) for each record of a page, up to a word that starts none.
void each_record(const PageWords& page, auto visit) {
  for (size_t index = kHeaderWords; index < page.size();) {
    const size_t words = opstamp_record_words(page[index]);
    if (words == 0 || words > page.size() - index) return;
    visit(index);
    index += words;
  }
}

}  // namespace opstamp::dump
