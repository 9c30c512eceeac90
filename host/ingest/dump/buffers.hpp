// Finds the profiler's buffers of version 1 in a raw dump, and takes the pages out of each. It trusts nothing
// there.
#pragma once

#include <opstamp/dump_format.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/findings.hpp"

namespace opstamp::dump {

// One level's pages for one launch. The first may be a gap.
struct Run {
  opstamp_page first{};
  uint64_t last_cycle = 0;
  bool is_open = false;
  std::vector<PageWords> pages;  // an empty one stands for markers that could not be found
};

struct Buffer {
  opstamp_dump header{};
  size_t offset = 0;  // in the dump
  RiscAddress where;
  std::vector<Run> runs;
};

// Harts fill rows of cores, and each level of interrupt is a RISC of its own.
RiscAddress place_of(uint32_t hart, uint32_t level);

// Whether the bytes hold the start of a buffer.
bool has_buffer(std::string_view bytes);

// The offsets at which one starts, of any version.
std::vector<size_t> find_buffers(std::string_view dump);
Finding skipped_buffer(FindingKind kind, size_t offset, std::string_view fault,
                       std::string_view dump = "the dump");
// Why a dump for which has_buffer() holds gave no buffer. `skipped` has the buffers that were found.
std::string why_none_was_read(std::span<const Finding> skipped, std::string_view dump = "the dump");
// What is wrong with a buffer's version, or nothing.
std::string fault_in_version(uint32_t version, bool is_first_of_version_1);

// In the order of their places. What cannot be read is added to `findings`.
std::vector<Buffer> read_buffers(std::string_view dump, std::vector<Finding>& findings);

}  // namespace opstamp::dump
