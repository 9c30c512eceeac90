// The check of each hart's op ids against a list, on made-up ops.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "host/base/hart_set.hpp"
#include "host/ingest/harts/id_check.hpp"

namespace opstamp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Stamped {
  Stamped(uint32_t id, uint32_t launch = 0, uint64_t lost = 0)
      : op_id(id), serial(launch), forgotten_before(lost) {}  // NOLINT(google-explicit-constructor)
  uint32_t op_id;
  uint32_t serial;
  uint64_t forgotten_before;
};
using HartsOps = std::vector<std::vector<Stamped>>;

std::vector<harts::SentLaunch> sent_to(uint64_t on, uint32_t count, std::initializer_list<uint32_t> ids) {
  std::vector<harts::SentLaunch> launches;
  for (const uint32_t id : ids) launches.push_back({OpId{id}, "", on, count});
  return launches;
}

// A line for each finding: its kind, its hart and its op. The harts take turns.
std::vector<std::string> faults_of(const std::vector<harts::SentLaunch>& sent, const HartsOps& ran,
                                   Profile* into = nullptr) {
  Profile own;
  Profile& profile = into != nullptr ? *into : own;
  harts::IdCheck check({.has_serials = true}, profile.findings, [](const harts::SentLaunch& /*settled*/) {});
  for (size_t i = 0; i < sent.size(); ++i) check.expect(i + 1, sent[i]);
  check.set_harts(first_harts(ran.size()), first_harts(ran.size()), 0);
  std::vector<std::deque<std::shared_ptr<harts::HartOp>>> queues(ran.size());
  for (uint32_t hart = 0; hart < ran.size(); ++hart) {
    for (const Stamped& op : ran[hart])
      queues[hart].push_back(std::make_shared<harts::HartOp>(
          harts::HartOp{track_of_hart(hart), OpId{op.op_id}, op.serial, op.forgotten_before}));
    for (const auto& op : queues[hart]) check.count(*op);
  }
  while (!std::ranges::all_of(queues, [](const auto& queue) { return queue.empty(); })) {
    for (auto& queue : queues) {
      if (queue.empty() || !check.can_join(queue, true)) continue;
      check.join(queue, [](harts::SentLaunch* /*launch*/) {});
      queue.pop_front();
    }
  }
  check.finish(false, profile);
  std::vector<std::string> lines;
  for (const Finding& finding : profile.findings.all()) {
    lines.push_back(fmt::format("{} {} {}", name_of(finding.kind),
                                finding.core ? std::to_string(hart_on(*finding.core)) : "-",
                                finding.op_id ? std::to_string(value_of(*finding.op_id)) : "-"));
  }
  return lines;
}

TEST(HartIds, EachFaultIsOneErrorThatNamesTheHartAndTheOp) {
  for (const auto& [on, count] : {std::pair(3U, 0U), {0U, 2U}}) {
    const auto with = [sent = sent_to(on, count, {11, 12, 13, 14, 15})](const std::vector<Stamped>& ran) {
      return faults_of(sent, {{11, 12, 13, 14, 15}, ran});
    };
    EXPECT_THAT(with({11, 12, 13, 14, 15}), IsEmpty());
    EXPECT_THAT(with({11, 12, 14, 15}), ElementsAre("missing_launch 1 13"));
    EXPECT_THAT(with({12, 13, 14, 15}), ElementsAre("missing_launch 1 11"));
    EXPECT_THAT(with({11, 12, 13, 14}), ElementsAre("missing_launch 1 15"));
    EXPECT_THAT(with({11, 12, 12, 14, 15}), ElementsAre("op_id_mismatch 1 13"));
    EXPECT_THAT(with({11, 13, 13, 14, 15}), ElementsAre("op_id_mismatch 1 12"));
    EXPECT_THAT(with({11, 15, 13, 14, 15}), ElementsAre("op_id_mismatch 1 12"));
    EXPECT_THAT(with({11, 12, 13, 14, 99}), ElementsAre("op_id_mismatch 1 15"));
    EXPECT_THAT(with({11, 12, 12, 13, 14, 15}), ElementsAre("duplicate_launch 1 12"));
    EXPECT_THAT(with({11, 12, 13, 14, 15, 15}), ElementsAre("duplicate_launch 1 15"));
    EXPECT_THAT(with({11, 99, 12, 13, 14, 15}), ElementsAre("unexpected_launch 1 99"));
    EXPECT_THAT(with({11, 13, 12, 14, 15}), ElementsAre("launch_order 1 12"));
    EXPECT_THAT(with({11, 12, 13, 15, 14}), ElementsAre("launch_order 1 14"));
    EXPECT_THAT(with({12, 13, 14, 15, 11}), ElementsAre("launch_order 1 11"));
    EXPECT_THAT(with({15, 11, 12, 13, 14}), ElementsAre("launch_order 1 11"));
  }
}

TEST(HartIds, OpIdsThatRepeatKeepTheirPlaces) {
  const auto with = [](const std::vector<Stamped>& ran) {
    return faults_of(sent_to(1, 0, {1, 2, 3, 1, 2, 3, 1, 2, 3}), {ran});
  };
  EXPECT_THAT(with({1, 3, 1, 2, 3, 1, 2, 3}), ElementsAre("missing_launch 0 2"));
  EXPECT_THAT(with({1, 2, 2, 3, 1, 2, 3, 1, 2, 3}), ElementsAre("duplicate_launch 0 2"));
  EXPECT_THAT(with({1, 3, 2, 1, 2, 3, 1, 2, 3}), ElementsAre("launch_order 0 2"));
  EXPECT_THAT(with({1, 2, 3, 3, 2, 3, 1, 2, 3}), ElementsAre("op_id_mismatch 0 1"));
}

TEST(HartIds, ASerialJoinsAnOpWhateverItsId) {
  const auto with = [](const std::vector<Stamped>& ran) {
    return faults_of(sent_to(1, 0, {7, 7, 8}), {ran});
  };
  EXPECT_THAT(with({{7, 2}, {7, 1}, {8, 3}}), ElementsAre("launch_order 0 7"));
  EXPECT_THAT(with({{7, 1}, {7, 1}, {8, 3}}), ElementsAre("duplicate_launch 0 7", "missing_launch 0 7"));
  EXPECT_THAT(with({{7, 1}, {8, 2}, {7, 3}}), ElementsAre("op_id_mismatch 0 7", "op_id_mismatch 0 8"));
  EXPECT_THAT(with({{7, 1}, {7, 2}, {8, 3}, {9, 4}}), ElementsAre("unexpected_launch 0 9"));
}

TEST(HartIds, AnOpOnTheWrongHartIsMissingOnTheRightOne) {
  const std::vector<harts::SentLaunch> sent{{OpId{1}, "", 1}, {OpId{2}, "", 2}, {OpId{3}, "", 3}};
  EXPECT_THAT(faults_of(sent, {{1, 2, 3}, {3}}), ElementsAre("unexpected_launch 0 2", "missing_launch 1 2"));
}

TEST(HartIds, ACountBelowAllHartsTakesAnyOfThem) {
  const std::vector<harts::SentLaunch> sent = sent_to(0, 2, {1, 2, 3});
  EXPECT_THAT(faults_of(sent, {{1, 2}, {2, 3}, {1, 3}}), IsEmpty());
  EXPECT_THAT(faults_of(sent, {{1, 2}, {3}, {1, 3}}), ElementsAre("missing_launch - 2"));
  EXPECT_THAT(faults_of(sent, {{1, 2, 3}, {2, 3}, {1, 3}}), ElementsAre("unexpected_launch 0 3"));
  EXPECT_THAT(faults_of(sent, {{2, 1}, {2, 3}, {1, 3}}), ElementsAre("launch_order 0 1"));
  EXPECT_THAT(faults_of(sent_to(0, 1, {7, 8, 7, 8}), {{7, 8}, {8, 7}}), IsEmpty());
}

TEST(HartIds, OfOpsThatWereLostOnlyTheNumberIsChecked) {
  const std::vector<harts::SentLaunch> sent = sent_to(1, 0, {1, 2, 3, 4, 5});
  Profile profile;
  EXPECT_THAT(faults_of(sent, {{{4, 0, 3}, 5}}, &profile), IsEmpty());
  EXPECT_FALSE(profile.id_check_is_whole);
  EXPECT_THAT(profile.id_check,
              HasSubstr("Of 3 more runs that the buffers lost, only the number was checked."));
  EXPECT_THAT(faults_of(sent, {{{4, 0, 2}, 5}}), ElementsAre("missing_launch 0 -"));
  EXPECT_THAT(faults_of(sent, {{{4, 0, 4}, 5}}), ElementsAre("unexpected_launch 0 -"));
  EXPECT_THAT(faults_of(sent, {{{99, 0, 3}, 5}}), ElementsAre("op_id_mismatch 0 4"));
  EXPECT_THAT(faults_of(sent, {{{3, 0, 2}, 5}}), ElementsAre("missing_launch 0 4"));
  EXPECT_THAT(faults_of(sent_to(0, 0, {1, 2, 1, 2, 1, 2, 1, 2}), {{{1, 0, 3}}, {{2, 0, 2}, 2}}), IsEmpty());
}

TEST(HartIds, LostOpsStandOnlyForLaunchesInTheirOwnPartOfTheList) {
  const std::vector<Stamped> ran{{3, 0, 2}, 4};
  EXPECT_THAT(faults_of(sent_to(0, 0, {1, 2, 3, 4, 5}), {ran, ran}), ElementsAre("missing_launch - 5"));
  Profile profile;
  EXPECT_THAT(faults_of(sent_to(0, 0, {1, 2, 3}), {{{2, 0, 1}, 1}}, &profile), IsEmpty());
  EXPECT_THAT(profile.id_check, HasSubstr("so 1 launch with no record may not have run"));
}

TEST(HartIds, MoreLostOpsThanTheCountsAllowAreAnError) {
  const std::vector<harts::SentLaunch> sent = sent_to(0, 1, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(faults_of(sent, {{{5, 0, 2}}, {{6, 0, 2}}}), IsEmpty());
  EXPECT_THAT(faults_of(sent, {{{5, 0, 3}}, {{6, 0, 2}}}), ElementsAre("unexpected_launch - -"));
  EXPECT_THAT(faults_of(sent, {{{5, 0, 1}}, {{6, 0, 2}}}), ElementsAre("missing_launch - -"));
}

TEST(HartIds, LossIsNoErrorWhenLaunchesTakeDifferentNumbersOfHarts) {
  for (uint32_t seed = 1; seed <= 200; ++seed) {
    std::mt19937 random(seed);
    std::vector<harts::SentLaunch> sent;
    HartsOps ran(4);
    for (uint32_t id = 1; id <= 80; ++id) {
      const uint64_t on = random() % 15 + 1;
      sent.push_back({OpId{id}, "", 0, static_cast<uint32_t>(std::popcount(on))});
      each_hart_in(on, [&](uint32_t hart) { ran[hart].emplace_back(id); });
    }
    for (std::vector<Stamped>& ops : ran) {
      const uint64_t lost = random() % ops.size();
      ops.erase(ops.begin(), ops.begin() + static_cast<ptrdiff_t>(lost));
      ops.front().forgotten_before = lost;
    }
    EXPECT_THAT(faults_of(sent, ran), IsEmpty()) << seed;
  }
}

TEST(HartIds, AnIdThatIsListedTwiceMayRunOnceOnEachHart) {
  EXPECT_THAT(faults_of(sent_to(0, 0, {7, 7}), {{7}, {7}}), IsEmpty());
  EXPECT_THAT(faults_of(sent_to(0, 0, {7, 7}), {{7, 7}, {7, 7}}), IsEmpty());
  EXPECT_THAT(faults_of(sent_to(0, 0, {7, 7, 7}), {{7}, {7}}), ElementsAre("missing_launch - 7"));
}

TEST(HartIds, AnOpWhoseIdRepeatsWaitsUntilEveryHartHasDrainedPastIt) {
  Findings findings;
  harts::IdCheck check({}, findings, [](const harts::SentLaunch& /*settled*/) {});
  for (const uint64_t key : {1, 2}) check.expect(key, {OpId{7}, "", 0, 1});
  check.set_harts(3, 3, 0);
  const std::deque ops{std::make_shared<harts::HartOp>(
      harts::HartOp{.where = track_of_hart(1), .op_id = OpId{7}, .begin_cycle = 500})};
  check.set_horizon(499);
  EXPECT_FALSE(check.can_join(ops, false));
  check.set_horizon(501);
  EXPECT_TRUE(check.can_join(ops, false));
}

TEST(HartIds, AListOfIdsAloneSaysThatItChecksNoHartAndNoOrder) {
  Profile profile;
  EXPECT_THAT(faults_of(sent_to(0, 0, {1, 2, 3}), {{3, 1}, {2, 1}}, &profile), IsEmpty());
  EXPECT_FALSE(profile.id_check_is_whole);
  EXPECT_THAT(profile.id_check, HasSubstr("it was not checked which harts ran them"));
  EXPECT_THAT(faults_of(sent_to(0, 0, {1, 2, 3}), {{1, 1, 4}, {2}}),
              ElementsAre("duplicate_launch 0 1", "unexpected_launch 0 4", "missing_launch - 3"));
}

TEST(HartSet, ReadsAndWritesRanges) {
  EXPECT_EQ(parse_harts("0-2 5"), 0b100111);
  EXPECT_EQ(parse_harts(" 63,1.0;1"), (uint64_t{1} << 63) + 2);
  for (const char* bad : {"", "64", "2-1", "2-Jan", "-1", "1-", "all"})
    EXPECT_EQ(parse_harts(bad), std::nullopt) << bad;
  EXPECT_EQ(harts_text(0b100111), "0-2 5");
  EXPECT_EQ(harts_text(UINT64_MAX), "0-63");
}

}  // namespace
}  // namespace opstamp::test
