// From the addresses in a page to sites. Images are chosen by the page's own image id, never by op id:
// names would be wrong just when the id is.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "host/base/run.hpp"
#include "host/base/sites.hpp"

namespace opstamp {

class ImageSymbols {
 public:
  ImageSymbols(const Image& image, SiteTable& table);
  // For an image whose symbols were lost: its sites are named by their addresses.
  ImageSymbols(uint32_t id, SiteTable& table) : lost_id_(id), table_(table) {}

  std::optional<SiteId> find(uint32_t address) {
    const size_t index = address / 8;
    return index < dense_.size() && dense_[index] != kNoSite ? SiteId{dense_[index]} : find_sparse(address);
  }

  // The ids of the sites at low addresses, by address / 8. The last is always kNoSite.
  static constexpr uint32_t kNoSite = UINT32_MAX;
  std::span<const uint32_t> dense() const { return dense_; }

  bool are_lost() const { return lost_id_.has_value(); }

 private:
  std::optional<SiteId> find_sparse(uint32_t address);

  std::vector<uint32_t> dense_{kNoSite};
  std::map<uint32_t, SiteId> sparse_;
  std::optional<uint32_t> lost_id_;
  SiteTable& table_;
};

class Symbols {
 public:
  explicit Symbols(SiteTable& table);

  void add(const Image& image);
  // Null if it has none of that image yet. An image's dense() never moves or changes.
  const ImageSymbols* find(uint32_t image) const {
    const auto found = images_.find(image);
    return found == images_.end() ? nullptr : &found->second;
  }
  ImageSymbols& of(uint32_t image) {
    if (last_ == nullptr || last_->first != image) last_ = &*images_.try_emplace(image, image, table_).first;
    return last_->second;
  }

 private:
  SiteTable& table_;
  std::map<uint32_t, ImageSymbols> images_;
  std::pair<const uint32_t, ImageSymbols>* last_ = nullptr;
};

}  // namespace opstamp
