// Random marker programs go through the real profiler, the drain and the decoder. The model is a list of
// what the program did.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>

#include "tests/host/fake_chip.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/transcript.hpp"

namespace opstamp::test {
namespace {

class MarkerProgram {
 public:
  // Each step ends a zone, starts one or many, or stamps another marker.
  MarkerProgram(FakeChip& chip, const std::vector<uint8_t>& steps, uint32_t op_id)
      : chip_(chip), steps_(steps), op_id_(op_id) {}

  void run() {
    while (next_ < steps_.size()) body(0);
  }

  std::vector<Seen> issued;
  std::set<SeenZone> zones;
  uint64_t sum_cycles = 0;

 private:
  uint64_t note(MarkerType type, const char* name, uint64_t value = 0) {
    if (!chip_.is_halted()) issued.push_back({op_id_, Risc::kBrisc, type, name, chip_.last_sample(), value});
    return chip_.last_sample();
  }

  // The zone's begin has just been stamped.
  SeenZone inside(const char* name, int depth, int more_levels) {
    SeenZone zone{name, note(MarkerType::kZoneStart, name)};
    if (more_levels > 0) {
      enter(depth + 1, more_levels - 1);
    } else {
      body(depth + 1);
    }
    return zone;
  }

  void enter(int depth, int more_levels) {
    SeenZone zone;
    if (depth % 2 == 0) {
      OPSTAMP_ZONE("a");
      zone = inside("a", depth, more_levels);
    } else {
      OPSTAMP_ZONE("b");
      zone = inside("b", depth, more_levels);
    }
    zone.end_cycle = note(MarkerType::kZoneEnd, zone.name.c_str());
    zones.insert(zone);
  }

  void sum() {
    uint64_t start = 0;
    {
      OPSTAMP_SUM_ZONE("sum");
      start = chip_.last_sample();
    }
    sum_cycles += chip_.last_sample() - start;
  }

  void body(int depth) {
    constexpr int kDeepest = 200;
    while (next_ < steps_.size()) {
      const uint8_t step = steps_[next_++];
      if (step < 100 || depth > kDeepest) return;
      if (step < 170) {
        enter(depth, step == 169 ? 40 : 0);
      } else if (step < 210) {
        OPSTAMP_EVENT("e");
        note(MarkerType::kEvent, "e");
      } else if (step < 245) {
        const uint64_t value = next_ * 0x123456789;
        OPSTAMP_DATA("d", value);
        note(MarkerType::kData, "d", value);
      } else if (step < 252) {
        sum();
      } else {
        opstamp_mark_clock();
      }
    }
  }

  FakeChip& chip_;
  const std::vector<uint8_t>& steps_;
  uint32_t op_id_;
  size_t next_ = 0;
};

template <typename T>
T any_below(T limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<T>(0, limit));
}

FakeChip::Options any_options() {
  return {.pages = 2 + any_below<uint32_t>(5),
          .on_full = static_cast<OnFull>(any_below<uint32_t>(3)),
          .calls_per_host_step = *rc::gen::element<uint32_t>(0, 1, 10, 50, 100, 300),
          .start_cycle = ((any_below<uint64_t>(8) + 1) << 31) - any_below<uint64_t>(30000),
          .seed = any_below<uint32_t>(1000000)};
}

std::vector<uint8_t> any_steps() {
  return *rc::gen::scale(15, rc::gen::container<std::vector<uint8_t>>(
                                 rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint8_t>())));
}

// Checks one launch. Returns how many markers it lost.
uint64_t check_launch(const Decoded& decoded, const RiscRun& run, const MarkerProgram& program,
                      OnFull on_full) {
  auto next = program.issued.begin();
  uint64_t kept = 0;
  for (const Seen& seen : decoded.seen) {
    if (OpId{seen.op_id} != run.origin.op_id || seen.name.size() > 1) continue;
    next = std::find(next, program.issued.end(), seen);
    RC_ASSERT(next != program.issued.end());
    ++next;
    ++kept;
  }
  RC_ASSERT(kept + run.lost_markers == program.issued.size());
  RC_ASSERT(on_full != OnFull::kStall || run.lost_markers == 0);
  if (run.halt_cycle) return run.lost_markers;
  RC_ASSERT(length_of(run.firmware) && length_of(run.kernel));
  RC_ASSERT((run.totals.empty() ? 0 : run.totals.front().value) == program.sum_cycles);
  return run.lost_markers;
}

// Returns how many markers were lost.
uint64_t check_programs(const FakeChip::Options& options, const std::vector<std::vector<uint8_t>>& launches,
                        uint64_t* calls = nullptr) {
  FakeChip chip(options);
  std::vector<MarkerProgram> programs;
  std::set<SeenZone> zones;
  for (const auto& steps : launches) {
    MarkerProgram& program = programs.emplace_back(chip, steps, programs.size() + 1);
    chip.launch(programs.size(), [&] { program.run(); });
    zones.insert(program.zones.begin(), program.zones.end());
  }
  if (calls != nullptr) *calls = chip.calls();
  const bool was_halted = chip.is_halted();
  const Decoded decoded(capture_of(chip.finish()));
  // The fake tile has only one of the five RISCs.
  std::set allowed{FindingKind::kMissingLaunch, FindingKind::kMarkersDropped};
  if (was_halted) allowed.insert({FindingKind::kOpenZone, FindingKind::kTruncated});
  RC_ASSERT(decoded.findings_but(allowed) == std::vector<std::string>{});
  uint64_t lost = 0;
  for (size_t i = 0; i < programs.size(); ++i) {
    RC_ASSERT(i < decoded.runs.size() || (was_halted && programs[i].issued.empty()));
    if (i < decoded.runs.size()) lost += check_launch(decoded, decoded.runs[i], programs[i], options.on_full);
  }
  size_t halves = 0;
  for (const SeenZone& zone : decoded.seen_zones) {
    RC_ASSERT(zone.name.size() > 1 || zones.contains(zone));
    halves += 2;
  }
  const auto is_half = [](const Seen& seen) { return seen.type <= MarkerType::kZoneEnd; };
  RC_ASSERT(static_cast<size_t>(std::ranges::count_if(decoded.seen, is_half)) ==
            halves + decoded.profile.findings.count(FindingKind::kOpenZone));
  return lost;
}

using Property = testing::Test;

TEST_F(Property, KeptMarkersAreExactAndWithTheCountedOnesMakeUpAllThatWereIssued) {
  int lossy_runs = 0;
  EXPECT_TRUE(rc::check([&] {
    lossy_runs += check_programs(any_options(), {any_steps(), any_steps(), any_steps()}) > 0;
  }));
  EXPECT_GT(lossy_runs, 50);
}

TEST_F(Property, TheSameHoldsWhereverTheRiscIsHalted) {
  EXPECT_TRUE(rc::check([] {
    FakeChip::Options options = any_options();
    const std::vector launches{any_steps(), any_steps()};
    uint64_t calls = 0;
    check_programs(options, launches, &calls);
    for (int i = 0; i < 4; ++i) {
      options.halt_at_call = any_below(calls);
      check_programs(options, launches);
    }
  }));
}

TEST_F(Property, TheQuickWayThroughPagesChangesNothingEvenWhereTheyAreDamaged) {
  EXPECT_TRUE(rc::check([] {
    std::vector<uint8_t> steps = any_steps();
    // A page with a full clock in it is not plain.
    std::erase_if(steps, [](uint8_t step) { return step >= 252; });
    FakeChip chip(any_options());
    chip.launch(1, [&] { MarkerProgram(chip, steps, 1).run(); });
    std::vector<Record> records = chip.finish();
    std::get<RunInfo>(records.front()).costs = {23, 11, 17, 29, 101, 7, 5, 3};
    const std::vector<PageWords*> pages = pages_of(records, Risc::kBrisc);
    for (int damage = 0; damage < 3; ++damage) {
      const std::string capture = capture_of(records);
      RC_ASSERT(DecodeTranscript::is_the_same_every_way(capture));
      PageWords& page = *pages[any_below(pages.size())];
      page[any_below(page.size())] ^= 1U << any_below(32);
    }
  }));
}

TEST_F(Property, TheBufferSizeThatALossNamesWouldHaveFitted) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<uint8_t> steps = any_steps();
    const auto run_with = [&](uint32_t pages) {
      FakeChip chip({.pages = pages, .on_full = OnFull::kDrop});
      chip.launch(1, [&] { MarkerProgram(chip, steps, 1).run(); });
      return Decoded(capture_of(chip.finish())).runs.at(0);
    };
    const uint32_t bytes = buffer_that_fits(run_with(2).record_bytes).value();
    RC_ASSERT(run_with(bytes / OPSTAMP_MIN_PAGE_BYTES).lost_markers == 0U);
  }));
}

}  // namespace
}  // namespace opstamp::test
