// The stamp unit's words, as literals, through its decoder.
#include <gmock/gmock.h>

#include "host/capture/unit/decoder.hpp"
#include "host/capture/unit/ring_places.hpp"

namespace opstamp::unit {
namespace {

using testing::ElementsAre;

struct Heard final : Listener {
  void on_record(const Record& record) override {
    lines.push_back(std::to_string(record.type) + " site " + std::to_string(record.site) + " at " +
                    std::to_string(record.cycle) + " = " + std::to_string(record.value));
  }
  void on_gap(const Gap& gap) override {
    lines.push_back("lost " + std::to_string(gap.end_index - gap.first_index) + ", ended " +
                    std::to_string(gap.ended));
    for (const std::optional<Record>& begin : gap.begins)
      lines.push_back(begin ? "open since " + std::to_string(begin->cycle) : "open");
  }
  void on_damage() override { lines.emplace_back("damage"); }

  std::vector<std::string> lines;
};

// At cycle 2^33 + 2^15 + 5, before any marker.
constexpr std::array<uint32_t, 6> kFirstSync{1, 1, 1, 0x4001, 3, 0x000B0000};
constexpr uint32_t kBeginAt5 = 0x000A008A;  // of the site at address 16

TEST(StampUnit, RecordsTakeTheirUpperBitsFromTheSync) {
  Heard heard;
  Decoder decoder(heard);
  decoder.add(kFirstSync);
  decoder.add(std::array<uint32_t, 6>{kBeginAt5, 0xFFFFFFFF, 3, 5, 0x000C0086, 0x00128008});
  EXPECT_THAT(heard.lines,
              ElementsAre("0 site 16 at 8589967365 = 0", "3 site 0 at 8589967366 = 9223372041149743103",
                          "1 site 0 at 8589967369 = 0"));
}

TEST(StampUnit, AfterASkipTheNextSyncCountsTheLossAndTheTableGivesTheOpenBegin) {
  Heard heard;
  Decoder decoder(heard);
  decoder.add(kFirstSync);
  decoder.add(std::array{kBeginAt5});
  decoder.table().begins[0][1] = {{2 * 40 + 1, 0x4001, 3}, 0x00C8008A};
  decoder.skip();
  // The end of a record, and then a sync after 100 markers, at depth 2, with bank 1 at depth 0.
  decoder.add(std::array<uint32_t, 8>{5, 0x000C0086, 3, 1, 2 * 100 + 1, 0x4001, 3, 0x01910010});
  EXPECT_THAT(heard.lines, ElementsAre(testing::_, "lost 99, ended 1", "open since 8589967460", "open"));
}

TEST(StampUnit, AWordThatIsNoRecordOrAWrongCountIsDamage) {
  for (const std::vector<uint32_t>& words : std::vector<std::vector<uint32_t>>{
           {0}, {0x00128010}, {3, kBeginAt5}, {1, 1, 2 * 7 + 1, 0x4001, 3, 0x000B0000}}) {
    Heard heard;
    Decoder decoder(heard);
    decoder.add(kFirstSync);
    decoder.add(words);
    EXPECT_EQ(heard.lines.at(0), "damage");
  }
}

TEST(StampUnit, PlacesCountWordsAcrossLapsAndTheirWrap) {
  RingPlaces ring(300);
  ring.advance_to(0xFFF << 18 | 290);
  EXPECT_EQ(ring.unread(5), 15);
  EXPECT_EQ(ring.unread(2 << 18 | 5), 615);
  EXPECT_EQ(ring.readable(2 << 18 | 5), 300);
  EXPECT_EQ(ring.readable(OPSTAMP_UNIT_HEAD_IS_BUSY | 2 << 18 | 5), 140);
  EXPECT_EQ(ring.tail(OPSTAMP_ON_FULL_DROP), 0x7FFC0122);
}

}  // namespace
}  // namespace opstamp::unit
