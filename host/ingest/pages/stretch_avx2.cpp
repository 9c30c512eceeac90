#include "host/ingest/pages/stretch_markers.hpp"

#include "host/ingest/pages/symbols.hpp"

#ifdef __x86_64__
#include <immintrin.h>

namespace opstamp {
namespace {

constexpr uint32_t kLanes = StretchMarkers::kLanes;
using Lanes = std::array<int8_t, kLanes>;

// How eight words divide into records, given which are odd and whether the first is a begin's clock.
struct alignas(32) WordPlan {
  Lanes time_lanes{};  // of each marker's clock
  Lanes is_begin{};    // for each of those
  Lanes site_lanes{};
  uint8_t markers = 0;
  uint8_t sites = 0;
  uint16_t begin_clocks = 0;  // a bit for each lane, and a ninth for the next word
};

constexpr auto kWordPlans = [] {
  std::array<WordPlan, 2 << kLanes> plans{};
  for (uint32_t key = 0; key < plans.size(); ++key) {
    WordPlan& plan = plans[key];
    plan.begin_clocks = key >> kLanes;
    for (int8_t lane = 0; lane < int8_t{kLanes}; ++lane) {
      const bool is_begins_clock = (plan.begin_clocks >> lane & 1) != 0;
      if (!is_begins_clock && (key >> lane & 1) != 0) {
        plan.site_lanes[plan.sites++] = lane;
        plan.begin_clocks |= 2 << lane;
      } else {
        plan.is_begin[plan.markers] = is_begins_clock ? 1 : 0;
        plan.time_lanes[plan.markers++] = lane;
      }
    }
  }
  return plans;
}();

// How eight markers pair among themselves, given which are begins.
struct alignas(64) PairPlan {
  std::array<uint32_t, kLanes> unpaired{};  // as in StretchMarkers, counted from the first of the eight
  // For each begin. An end's lane means nothing if the begin is unpaired.
  Lanes begin_lanes{};
  Lanes end_lanes{};
  Lanes depths{};
  uint8_t begins = 0;
  uint8_t unpaired_count = 0;
};

constexpr auto kPairPlans = [] {
  std::array<PairPlan, 1 << kLanes> plans{};
  for (uint32_t key = 0; key < plans.size(); ++key) {
    PairPlan& plan = plans[key];
    uint32_t open = 0;
    for (int8_t lane = 0; lane < int8_t{kLanes}; ++lane) {
      const bool is_begin = (key >> lane & 1) != 0;
      if (!is_begin && open > 0) {
        --open;
        plan.end_lanes[plan.unpaired[--plan.unpaired_count] >> StretchMarkers::kRowShift] = lane;
        continue;
      }
      plan.unpaired[plan.unpaired_count++] = plan.begins << StretchMarkers::kRowShift | lane;
      if (!is_begin) continue;
      ++open;
      plan.depths[plan.begins] = static_cast<int8_t>(2 * plan.begins - lane);
      plan.begin_lanes[plan.begins++] = lane;
    }
  }
  return plans;
}();

#define OPSTAMP_AVX2 [[gnu::target("avx2"), gnu::always_inline]] inline

OPSTAMP_AVX2 __m256i load(const void* from) { return _mm256_loadu_si256(static_cast<const __m256i*>(from)); }
OPSTAMP_AVX2 void store(void* to, __m256i lanes) { _mm256_storeu_si256(static_cast<__m256i*>(to), lanes); }
OPSTAMP_AVX2 __m256i all(uint32_t value) { return _mm256_set1_epi32(static_cast<int>(value)); }
OPSTAMP_AVX2 __m256i widen(const Lanes& lanes) { return _mm256_cvtepi8_epi32(_mm_loadu_si64(lanes.data())); }
OPSTAMP_AVX2 __m256i pick(__m256i from, __m256i lanes) { return _mm256_permutevar8x32_epi32(from, lanes); }
OPSTAMP_AVX2 uint32_t top_bits(__m256i lanes) { return _mm256_movemask_ps(_mm256_castsi256_ps(lanes)); }
OPSTAMP_AVX2 uint32_t low_bits(__m256i lanes) { return top_bits(_mm256_slli_epi32(lanes, 31)); }
OPSTAMP_AVX2 __m256i first_lanes(uint32_t count) {
  return _mm256_cmpgt_epi32(all(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

// Where read_zones_avx2() has got to.
struct WordSplitter {
  __m256i base;
  __m256i other_cycles;
  __m256i too_late;  // has a top bit if a begin's 32 bits of clock are not within 31 bits of the base
  uint32_t* times;
  uint32_t* sites;
  uint32_t carry = 0;

  OPSTAMP_AVX2 const WordPlan& take(__m256i words) {
    constexpr size_t kOthersAfter = (offsetof(StretchMarkers, others) - offsetof(StretchMarkers, times)) / 4;
    const WordPlan& plan = kWordPlans[low_bits(words) | carry];
    const __m256i is_begin = widen(plan.is_begin);
    const __m256i clocks = pick(words, widen(plan.time_lanes));
    // An end's word is already twice its clock.
    const __m256i doubled = _mm256_or_si256(_mm256_sllv_epi32(clocks, is_begin), is_begin);
    too_late = _mm256_or_si256(
        too_late, _mm256_and_si256(_mm256_sub_epi32(clocks, base), _mm256_slli_epi32(is_begin, 31)));
    store(times, _mm256_sub_epi32(doubled, _mm256_add_epi32(base, base)));
    store(times + kOthersAfter, other_cycles);
    store(sites, pick(words, widen(plan.site_lanes)));
    times += plan.markers;
    sites += plan.sites;
    carry = plan.begin_clocks & 1U << kLanes;
    return plan;
  }
};

// Turns the first words of records into sites' ids. False unless each is a begin's, of a known site.
OPSTAMP_AVX2 bool look_up_sites(uint32_t* words, const uint32_t* end, std::span<const uint32_t> sites) {
  __m256i faults = _mm256_setzero_si256();
  for (; words < end; words += kLanes) {
    const __m256i firsts = load(words);
    const __m256i places = _mm256_min_epu32(_mm256_srli_epi32(firsts, 3), all(sites.size() - 1));
    const __m256i ids = _mm256_i32gather_epi32(reinterpret_cast<const int*>(sites.data()), places, 4);
    const __m256i fault =
        _mm256_or_si256(_mm256_and_si256(firsts, all(OPSTAMP_KIND_MASK & ~OPSTAMP_KIND_BEGIN)),
                        _mm256_cmpeq_epi32(ids, all(ImageSymbols::kNoSite)));
    faults = _mm256_or_si256(faults, _mm256_and_si256(fault, first_lanes(end - words)));
    store(words, ids);
  }
  return _mm256_testz_si256(faults, faults) != 0;
}

}  // namespace

bool has_avx2() { return __builtin_cpu_supports("avx2") != 0; }

[[gnu::target("avx2")]] bool read_zones_avx2(std::string_view records, std::span<const uint32_t> sites,
                                             StretchMarkers& markers) {
  constexpr size_t kStepBytes = sizeof(__m256i);
  uint32_t* const first_site = &markers.sites[markers.zones];
  WordSplitter splitter{all(markers.base_cycle), all(markers.other_cycles), _mm256_setzero_si256(),
                        &markers.times[markers.count], first_site};
  for (; records.size() >= kStepBytes; records.remove_prefix(kStepBytes)) splitter.take(load(records.data()));
  // The words past the page read as 0, which looks like so many ends.
  const uint32_t left = records.size() / sizeof(uint32_t);
  const WordPlan& last =
      splitter.take(_mm256_maskload_epi32(reinterpret_cast<const int*>(records.data()), first_lanes(left)));
  if ((last.begin_clocks >> left & 1) != 0 || top_bits(splitter.too_late) != 0) return false;
  if (!look_up_sites(first_site, splitter.sites, sites)) return false;
  markers.count = splitter.times - markers.times.data() - (kLanes - left);
  markers.zones = splitter.sites - markers.sites.data();
  return true;
}

[[gnu::target("avx2")]] size_t pair_nearby_avx2(StretchMarkers& markers, const MarkerCosts& costs,
                                                const ZoneColumns& zones) {
  const uint32_t count = markers.count;
  const ZoneColumns to = zones;
  const __m256i base_cycle = _mm256_set1_epi64x(static_cast<int64_t>(markers.base_cycle));
  // By the distance between a zone's two halves: the cost of the zones inside it, and its own.
  const __m256i own_overheads =
      _mm256_add_epi32(_mm256_mullo_epi32(_mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3), all(costs.zone_cycles)),
                       all(costs.empty_zone_cycles));
  // Begins fill the last step, since they pair with nothing.
  store(&markers.times[count], all(1));
  uint32_t* unpaired = markers.unpaired.data();
  uint32_t row = 0;
  for (uint32_t first = 0; first < count; first += kLanes) {
    const __m256i doubled = load(&markers.times[first]);
    const PairPlan& plan = kPairPlans[low_bits(doubled)];
    const __m256i times = _mm256_srli_epi32(doubled, 1);
    const __m256i others = load(&markers.others[first]);
    const __m256i begin_lanes = widen(plan.begin_lanes);
    const __m256i end_lanes = widen(plan.end_lanes);
    const __m256i begins = pick(times, begin_lanes);
    store(&to.begin_cycle[row],
          _mm256_add_epi64(base_cycle, _mm256_cvtepu32_epi64(_mm256_castsi256_si128(begins))));
    store(&to.begin_cycle[row + kLanes / 2],
          _mm256_add_epi64(base_cycle, _mm256_cvtepu32_epi64(_mm256_extracti128_si256(begins, 1))));
    store(&to.cycles[row], _mm256_sub_epi32(pick(times, end_lanes), begins));
    store(&to.overhead_cycles[row],
          _mm256_add_epi32(_mm256_sub_epi32(pick(others, end_lanes), pick(others, begin_lanes)),
                           pick(own_overheads, _mm256_sub_epi32(end_lanes, begin_lanes))));
    store(&to.shape[row], _mm256_add_epi32(widen(plan.depths), all(2 * row - first)));
    store(unpaired,
          _mm256_add_epi32(load(plan.unpaired.data()), all(row << StretchMarkers::kRowShift | first)));
    unpaired += plan.unpaired_count;
    row += plan.begins;
  }
  return unpaired - markers.unpaired.data() - (row - markers.zones);
}

#undef OPSTAMP_AVX2

}  // namespace opstamp

#else

bool opstamp::has_avx2() { return false; }

#endif
