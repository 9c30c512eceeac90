#include "host/render/csv/block_file.hpp"

#include <algorithm>
#include <utility>

namespace opstamp {

void BlockFile::grow_or_send(size_t bytes) {
  constexpr size_t kBlockBytes = 1 << 20;
  if (used_ >= kBlockBytes / 2) {
    if (writing_.valid()) writing_.get();
    std::swap(filling_, sent_);
    writing_ = std::async([this, used = std::exchange(used_, 0)] { file_.write({sent_.data(), used}); });
  }
  filling_.resize(std::max({used_ + bytes, std::min(2 * filling_.size(), kBlockBytes), sent_.size()}));
}

void BlockFile::commit() {
  if (writing_.valid()) writing_.get();
  file_.write({filling_.data(), used_});
  file_.commit();
}

}  // namespace opstamp
