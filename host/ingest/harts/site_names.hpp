// From the site words in a hart's markers to sites. A word that fails its check is named by its number, never
// by a wrong name.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "host/capture/frames/frame.hpp"
#include "host/store/profile.hpp"

namespace opstamp::harts {

// An Image of a capture of frames, whose sites have their checks above their addresses.
struct CheckedImage {
  CheckedImage(const Image& image, SiteTable& table);

  struct Entry {
    uint32_t word = 0;
    SiteId id{};
  };

  std::string name;
  std::map<uint32_t, Entry> sites;  // by address
};

class SiteNames {
 public:
  explicit SiteNames(SiteTable& table) : table_(table) {}

  // `image` must outlast it. It takes the place of an earlier record of that image.
  void add(const HartImage& record, const CheckedImage& image);
  void set_site_bits(uint32_t bits) { site_bits_ = bits; }

  // The stamp unit has no room for them, but in a total.
  void expect_no_checks() { has_checks_ = false; }

  // The site word in a marker's first slot.
  uint32_t word_in(uint32_t slot_word) const;
  // Says that the word ran. Call it for as many as are known before find().
  void note(uint32_t word) {
    if (found_.try_emplace(word).second) add_word(word);
  }
  // Nothing if the image is proven and the word is no site, so that it can only be damage.
  std::optional<SiteId> find(uint32_t word);
  // Likewise, but it commits to no name.
  std::optional<SiteId> peek(uint32_t word) const;
  // Whether two words that ran have one name, going by their addresses alone.
  bool have_one_name(uint32_t one, uint32_t other) const;
  // With the stamp unit: whether it is an OPSTAMP_BEGIN's or an OPSTAMP_END's.
  bool is_named(uint32_t word) const;

  // The record of the image that ran, or null if none did.
  const HartImage* image() const;
  // Once all has been read: a wrong image, or sum zones that have no slot.
  std::vector<Finding> findings(const opstamp_buffer& buffer) const;

 private:
  struct Candidate {
    HartImage record;
    const CheckedImage* image = nullptr;
    size_t failures = 0;
  };

  const Candidate* chosen() const;
  const CheckedImage::Entry* entry_of(const Candidate* candidate, uint32_t word) const;
  void add_word(uint32_t word);
  bool has_failing_neighbour(uint32_t word) const;

  SiteTable& table_;
  uint32_t site_bits_ = 18;
  bool has_checks_ = true;
  std::vector<Candidate> candidates_;
  std::unordered_map<uint32_t, std::optional<SiteId>> found_;
  std::set<std::pair<uint32_t, uint32_t>> ran_;  // the words of markers, by their addresses
  size_t unknown_sites_ = 0;
};

}  // namespace opstamp::harts
