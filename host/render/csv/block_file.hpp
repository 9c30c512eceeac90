// A large file that is filled a block at a time, while another thread writes the block before.
#pragma once

#include <future>
#include <vector>

#include "host/base/files.hpp"

namespace opstamp {

// It appears whole, on commit(), or not at all. A failed write throws Error from a later call.
class BlockFile {
 public:
  explicit BlockFile(const std::filesystem::path& path) : file_(path) {}

  // Room for that many bytes. Pass the end of what was used to keep().
  char* room_for(size_t bytes) {
    if (filling_.size() - used_ < bytes) grow_or_send(bytes);
    return filling_.data() + used_;
  }
  void keep(const char* end) { used_ = end - filling_.data(); }
  void write(std::string_view text) {
    char* start = room_for(text.size());
    keep(start + text.copy(start, text.size()));
  }
  void commit();

 private:
  void grow_or_send(size_t bytes);

  AtomicFile file_;
  std::vector<char> filling_;
  std::vector<char> sent_;
  size_t used_ = 0;
  std::future<void> writing_;  // last, so that it is awaited before the rest goes
};

}  // namespace opstamp
