#include "host/ingest/pages/symbols.hpp"

#include <fmt/core.h>

namespace opstamp {

// Sites are usually packed from address 0. This leaves room for a port that spreads them a little.
constexpr size_t kSpareAddresses = 256;

ImageSymbols::ImageSymbols(const Image& image, SiteTable& table)
    : dense_(image.sites.size() + kSpareAddresses, kNoSite), table_(table) {
  for (const ImageSite& site : image.sites) {
    const SiteId id = table.intern(
        {site.name, site.file, site.line, role_by_source(site.file, site.address >= OPSTAMP_SUMS_BASE)});
    if (site.address / 8 < dense_.size() - 1) {
      dense_[site.address / 8] = index_of(id);
    } else {
      sparse_.emplace(site.address, id);
    }
  }
}

std::optional<SiteId> ImageSymbols::find_sparse(uint32_t address) {
  if (const auto found = sparse_.find(address); found != sparse_.end()) return found->second;
  if (!lost_id_) return std::nullopt;
  return sparse_[address] = table_.intern({fmt::format("site {:#x} of image {}", address, *lost_id_), "", 0});
}

// Image 0 stands for no kernel, and has no sites.
Symbols::Symbols(SiteTable& table) : table_(table) { add(Image{}); }

void Symbols::add(const Image& image) { images_.try_emplace(image.id, image, table_); }

}  // namespace opstamp
