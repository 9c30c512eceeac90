// A text, a block of whole lines at a time.
#pragma once

#include <cstring>
#include <string>

#include "host/base/input_file.hpp"

namespace opstamp::instructions {

class LineBlocks {
 public:
  explicit LineBlocks(ByteSource source) : source_(std::move(source)) {}

  // Empty at the end. Each line has its line end, which is added to one that is too long or cut short.
  std::string_view next() {
    const size_t held = filled_ - given_;
    std::memmove(block_.data(), block_.data() + given_, held);
    filled_ = held + (is_spent_ ? 0 : source_(std::span(block_).subspan(held, kBlockBytes - held)));
    is_spent_ = filled_ < kBlockBytes;
    given_ = std::string_view(block_.data(), filled_).rfind('\n') + 1;
    if (given_ == 0 && filled_ != 0) {
      block_[filled_] = '\n';
      given_ = ++filled_;
      lacks_line_end_ = is_spent_;
    }
    return {block_.data(), given_};
  }

  // Whether the last block is one line, at which the text stopped.
  bool lacks_line_end() const { return lacks_line_end_; }

 private:
  static constexpr size_t kBlockBytes = 256 << 10;

  ByteSource source_;
  std::string block_ = std::string(kBlockBytes + 1, '\0');
  size_t filled_ = 0;
  size_t given_ = 0;
  bool is_spent_ = false;
  bool lacks_line_end_ = false;
};

inline void each_line(std::string_view block, auto visit) {
  for (const char *start = block.data(), *end = start + block.size(); start != end;) {
    const auto* stop = static_cast<const char*>(std::memchr(start, '\n', end - start));
    visit(std::string_view(start, stop - start));
    start = stop + 1;
  }
}

}  // namespace opstamp::instructions
