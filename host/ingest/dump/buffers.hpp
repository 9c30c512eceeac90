// Finds the profiler's buffers in a raw dump, and takes the pages out of each. It trusts nothing there.
#pragma once

#include <opstamp/dump_format.h>

#include <memory>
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
  std::vector<PageWords> pages;   // an empty one stands for markers that could not be found
  bool is_guest = false;          // it is an interrupt's, or a task's in an op that it did not begin
  std::vector<Finding> findings;  // that still lack their launch's serial
};

struct StreamLog;

struct Buffer {
  opstamp_dump header{};
  size_t offset = 0;  // in the dump
  RiscAddress where;
  std::vector<Run> runs;
  std::shared_ptr<StreamLog> log;  // In version 2, each stream is a Buffer, and has this.
};

// Harts fill rows of cores, and each level of interrupt is a RISC of its own.
RiscAddress place_of(uint32_t hart, uint32_t level);

uint64_t clock_hz_of(const Buffer& buffer);

// Whether the bytes hold the start of a buffer.
bool has_buffer(std::string_view bytes);

// In the order of their places. What cannot be read is added to `findings`.
std::vector<Buffer> read_buffers(std::string_view dump, std::vector<Finding>& findings);

}  // namespace opstamp::dump
