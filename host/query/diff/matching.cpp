#include "host/query/diff/matching.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace opstamp {
namespace {

// One side's ops on one device.
struct Sequence {
  std::vector<size_t> ops;
  std::vector<uint32_t> kinds;     // by name and shape
  std::vector<uint32_t> variants;  // also by settings and the names of zones
};

// Where like ops stand together, their variants show which one was inserted. An op whose variant has
// changed is then matched in the gaps.
IndexPairs align_by_variant(const Sequence& base, const Sequence& next) {
  IndexPairs anchors = align(base.variants, next.variants);
  anchors.emplace_back(base.ops.size(), next.ops.size());
  IndexPairs pairs;
  size_t x = 0;
  size_t y = 0;
  for (const auto& [i, j] : anchors) {
    for (const auto& [a, b] :
         align(std::span(base.kinds).subspan(x, i - x), std::span(next.kinds).subspan(y, j - y)))
      pairs.emplace_back(x + a, y + b);
    pairs.emplace_back(i, j);
    x = i + 1;
    y = j + 1;
  }
  pairs.pop_back();
  return pairs;
}

IndexPairs align_device(const Sequence& base, const Sequence& next) {
  IndexPairs by_kind = align(base.kinds, next.kinds);
  if (base.kinds == next.kinds) return by_kind;
  IndexPairs by_variant = align_by_variant(base, next);
  return by_variant.size() >= by_kind.size() ? std::move(by_variant) : std::move(by_kind);
}

class Matcher {
 public:
  Matcher(const ComparedSide& base, const ComparedSide& next) {
    const auto both_have = [&](auto test) {
      return std::ranges::any_of(base.ops, test) == std::ranges::any_of(next.ops, test);
    };
    matching_.by_name = both_have([](const ComparedOp& op) { return op.is_named(); });
    matching_.by_shape = both_have([](const ComparedOp& op) { return !op.shape.empty(); });
    add_side(base, 0);
    add_side(next, 1);
  }

  Matching match() {
    for (const auto& [device, sides] : devices_) {
      for (const auto& [i, j] : align_device(sides[0], sides[1])) pair(sides[0].ops[i], sides[1].ops[j]);
    }
    pair_moved_ops();
    std::ranges::sort(matching_.pairs);
    for (size_t side = 0; side < 2; ++side) {
      for (size_t i = 0; i < kinds_.at(side).size(); ++i) {
        if (!is_paired_.at(side)[i]) (side == 0 ? matching_.vanished : matching_.appeared).push_back(i);
      }
    }
    return std::move(matching_);
  }

 private:
  template <typename Key>
  static uint32_t intern(std::map<Key, uint32_t>& known, const Key& key) {
    return known.try_emplace(key, static_cast<uint32_t>(known.size())).first->second;
  }

  void add_side(const ComparedSide& profile, size_t side) {
    for (size_t i = 0; i < profile.ops.size(); ++i) {
      const ComparedOp& op = profile.ops[i];
      const uint32_t kind =
          intern(known_kinds_, {matching_.by_name ? op.name : "", matching_.by_shape ? op.shape : ""});
      size_t variant = op.settings;
      for (const ZoneTime& time : op.zones)
        variant += std::hash<std::string>()(profile.zones[time.zone].name);
      Sequence& sequence = devices_[op.device()].at(side);
      sequence.ops.push_back(i);
      sequence.kinds.push_back(kind);
      sequence.variants.push_back(intern(known_variants_, {kind, variant}));
      kinds_.at(side).push_back(kind);
    }
    is_paired_.at(side).resize(profile.ops.size());
  }

  void pair(size_t base, size_t next) {
    matching_.pairs.emplace_back(base, next);
    is_paired_[0][base] = true;
    is_paired_[1][next] = true;
  }

  // Otherwise an op could slip past the gate by changing its place.
  void pair_moved_ops() {
    std::vector<std::vector<size_t>> waiting(known_kinds_.size());
    for (size_t j = kinds_[1].size(); j-- > 0;) {
      if (!is_paired_[1][j]) waiting[kinds_[1][j]].push_back(j);
    }
    for (size_t i = 0; i < kinds_[0].size(); ++i) {
      std::vector<size_t>& like = waiting[kinds_[0][i]];
      if (is_paired_[0][i] || like.empty()) continue;
      pair(i, like.back());
      like.pop_back();
      ++matching_.moved;
      matching_.moved_from.push_back(i);
    }
  }

  Matching matching_;
  std::map<std::pair<std::string, std::string>, uint32_t> known_kinds_;
  std::map<std::pair<uint32_t, size_t>, uint32_t> known_variants_;
  std::map<uint64_t, std::array<Sequence, 2>> devices_;
  std::array<std::vector<uint32_t>, 2> kinds_;
  std::array<std::vector<bool>, 2> is_paired_;
};

}  // namespace

Matching match_ops(const ComparedSide& base, const ComparedSide& next) { return Matcher(base, next).match(); }

}  // namespace opstamp
