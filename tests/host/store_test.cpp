// The store's rows, and the readers that fill them.
#include <gmock/gmock.h>

#include <random>

#include "host/ingest/log/log_reader.hpp"
#include "host/ingest/pages/plain_pages.hpp"
#include "host/store/zone_builder.hpp"
#include "tests/host/fake_chip.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/transcript.hpp"

namespace opstamp::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// "name depth begin-end self", and what is unusual.
std::vector<std::string> zone_lines(const RiscRun& run, const SiteTable& sites) {
  std::vector<std::string> lines;
  std::vector<size_t> open;
  walk_zones(
      run, sites,
      [&](const ZoneRow& /*zone*/) {
        open.push_back(lines.size());
        lines.emplace_back();
      },
      [&](const ZoneRow& zone) {
        lines[open.back()] =
            fmt::format("{} {} {}-{} {}", sites[zone.site].name, zone.depth, zone.begin_cycle, zone.end_cycle,
                        zone.is_exact()  ? std::to_string(zone.self_cycles())
                        : zone.is_open() ? "open"
                                         : "untrusted");
        open.pop_back();
      });
  return lines;
}

class Building : public testing::Test {
 protected:
  Building() { zones_.start(store_.start_run({}), true); }

  void begin(const std::string& name, uint64_t cycle) {
    zones_.begin(Layer::kUser, {cycle, 0, store_.profile.sites.intern({name}), MarkerType::kZoneStart});
  }
  void end(uint64_t cycle) {
    const std::span<const OpenRow> open = zones_.open(Layer::kUser);
    zones_.end(Layer::kUser, open.size() - 1, {cycle, 0, open.back().site, MarkerType::kZoneEnd});
  }
  RiscRun finish() { return {.rows = zones_.finish()}; }

  Store store_{{}};
  ZoneBuilder zones_;
};

TEST_F(Building, AnOrphansZonesMoveUpToTheZoneAroundIt) {
  begin("outer", 10);
  begin("orphan", 20);
  begin("inner", 30);
  end(45);
  zones_.orphan(Layer::kUser);
  end(100);
  EXPECT_EQ(zones_.kept_markers(), 4);
  EXPECT_THAT(zone_lines(finish(), store_.profile.sites),
              ElementsAre("outer 0 10-100 75", "inner 1 30-45 15"));
}

TEST_F(Building, AZoneOfOver32BitsKeepsItsTimeAndItsOverhead) {
  begin("long", 5);
  zones_.add_overhead(0x1'0000'0001);
  end(0x3'0000'0007);
  std::optional<uint64_t> corrected;
  const RiscRun run = finish();
  walk_zones(
      run, store_.profile.sites, [&](const ZoneRow& zone) { corrected = zone.corrected_cycles(); },
      [](const ZoneRow&) {});
  EXPECT_THAT(zone_lines(run, store_.profile.sites), ElementsAre("long 0 5-12884901895 12884901890"));
  EXPECT_EQ(corrected, 0x2'0000'0001);
}

TEST_F(Building, AnEndFillsInARowThatHasGoneToTheTemporaryFile) {
  store_.slabs().set_resident_bytes(2 * kSlabBytes);
  begin("outer", 0);
  for (uint64_t i = 0; i < 20000; ++i) {
    begin("inner", 10 * i + 1);
    end(10 * i + 4);
  }
  end(200000);
  const std::vector<std::string> lines = zone_lines(finish(), store_.profile.sites);
  ASSERT_EQ(lines.size(), 20001);
  EXPECT_EQ(lines[0], "outer 0 0-200000 140000");
  EXPECT_EQ(lines[12346], "inner 1 123451-123454 3");
}

TEST(Slabs, WithNoTemporaryFolderTheRowsStayInMemory) {
  const char* before = std::getenv("TMPDIR");
  const std::string folder = before != nullptr ? before : "";
  ::setenv("TMPDIR", "/dev/null/nowhere", 1);
  Slabs slabs;
  slabs.set_resident_bytes(kSlabBytes);
  SlabVector<uint64_t> numbers(slabs);
  for (uint64_t i = 0; i < 50000; ++i) numbers.push_back(3 * i);
  ::setenv("TMPDIR", folder.c_str(), 1);
  EXPECT_EQ(numbers[7], 21);
  EXPECT_EQ(numbers[49999], 149997);
}

// Each of `rows` is "cycle,name,type,line,file", on one RISC.
struct ReadLog {
  explicit ReadLog(const std::vector<std::string>& rows) {
    std::string text =
        "ARCH: chip, CHIP_FREQ[MHz]: 1000\nPCIe slot,core_x,core_y,RISC processor type,run host ID,"
        "time[cycles since reset],zone name,type,source line,source file\n";
    for (const std::string& row : rows) text += "0,1,1,BRISC,7," + row + "\n";
    TableReader table(source_of(text), "log", kDeviceLogKeyColumns);
    read_device_log(table, store);
  }

  Role role_of(std::string_view name) const {
    for (uint32_t site = store.profile.sites.size(); site-- > 0;) {
      if (store.profile.sites[SiteId{site}].name == name) return store.profile.sites[SiteId{site}].role;
    }
    throw std::out_of_range("no such site");
  }

  Store store{{.keeps_runs = true}};
};

TEST(Roles, InOurOwnLogAUsersZoneIsAUsersWhateverItsName) {
  std::vector<std::string> rows{"10,BRISC-FW,ZONE_START,0,firmware", "20,BRISC-KERNEL,ZONE_START,0,firmware"};
  int cycle = 30;
  for (const char* name : {"DISPATCH", "DISPATCH", "BRISC-FW", "MY-RISC-KERNEL", "PROFILER-STALL"}) {
    rows.push_back(fmt::format("{},{},ZONE_START,4,k.cpp", cycle += 10, name));
    rows.push_back(fmt::format("{},{},ZONE_END,4,k.cpp", cycle += 10, name));
  }
  rows.insert(
      rows.end(),
      {"200,PROFILER-STALL,ZONE_START,0,firmware", "207,PROFILER-STALL,ZONE_END,0,firmware",
       "300,BRISC-KERNEL,ZONE_END,0,firmware", "301,CB-WAIT-FRONT,ZONE_TOTAL,5,k.cpp",
       "302,TRISC-SYNC,ZONE_TOTAL,82,/sdk/opstamp/circular_buffer.hpp", "310,BRISC-FW,ZONE_END,0,firmware"});
  const ReadLog log(rows);
  EXPECT_THAT(log.store.profile.findings.all(), IsEmpty());
  EXPECT_EQ(log.store.profile.launches, 1);
  EXPECT_EQ(log.store.runs()[0].stall_cycles, 7);
  for (const char* name : {"DISPATCH", "BRISC-FW", "MY-RISC-KERNEL", "PROFILER-STALL", "CB-WAIT-FRONT"})
    EXPECT_EQ(log.role_of(name), Role::kUser) << name;
  EXPECT_EQ(log.role_of("TRISC-SYNC"), Role::kWait);
}

TEST(Roles, TtMetalsZonesAreKnownByTheirNames) {
  const ReadLog log({"10,BRISC-FW,ZONE_START,9,brisc.cc", "20,BRISC-KERNEL,ZONE_START,4,brisck.cc",
                     "30,DISPATCH,ZONE_START,4,k.cpp", "40,DISPATCH,ZONE_END,4,k.cpp",
                     "50,BRISC-KERNEL,ZONE_END,4,brisck.cc", "51,CB-COMPUTE-WAIT-FRONT,ZONE_TOTAL,5,llk.h",
                     "52,DMA-math,ZONE_TOTAL,5,k.cpp", "60,BRISC-FW,ZONE_END,9,brisc.cc"});
  EXPECT_EQ(log.store.profile.launches, 1);
  EXPECT_EQ(log.role_of("BRISC-FW"), Role::kFirmware);
  EXPECT_EQ(log.role_of("BRISC-KERNEL"), Role::kKernel);
  EXPECT_EQ(log.role_of("CB-COMPUTE-WAIT-FRONT"), Role::kWait);
  EXPECT_EQ(log.role_of("DISPATCH"), Role::kUser);
  EXPECT_EQ(log.role_of("DMA-math"), Role::kUser);
}

TEST(LogRows, ComeBackInTheirOwnOrderHoweverTheyNest) {
  const std::vector<std::string> rows{"1,stale,ZONE_START,3,k.cpp",        "10,BRISC-FW,ZONE_START,9,b.cc",
                                      "20,BRISC-KERNEL,ZONE_START,4,b.cc", "25,stale,ZONE_END,3,k.cpp",
                                      "30,late,ZONE_START,5,k.cpp",        "35,tick,TS_EVENT,6,k.cpp",
                                      "40,never,ZONE_START,7,k.cpp",       "50,BRISC-KERNEL,ZONE_END,8,b.cc",
                                      "55,late,ZONE_END,5,k.cpp",          "60,BRISC-FW,ZONE_END,9,b.cc"};
  const ReadLog log(rows);
  const SiteTable& sites = log.store.profile.sites;
  const RiscRun run = log.store.runs()[0];
  EXPECT_THAT(zone_lines(run, sites), ElementsAre("BRISC-FW 0 10-60 20", "BRISC-KERNEL 1 20-50 30",
                                                  "stale 2 1-25 untrusted", "late 2 30-55 25"));
  std::vector<std::string> markers;
  MarkerCursor(run).advance(UINT64_MAX, [&](const Marker& marker, MarkerCursor::Step /*step*/) {
    markers.push_back(
        fmt::format("{} {}:{}", marker.cycle, sites[marker.site].name, sites[marker.site].line));
  });
  EXPECT_THAT(markers,
              ElementsAre("1 stale:3", "10 BRISC-FW:9", "20 BRISC-KERNEL:4", "25 stale:3", "30 late:5",
                          "35 tick:6", "50 BRISC-KERNEL:8", "55 late:5", "60 BRISC-FW:9"));
}

// Zones only, or with a data marker now and then, in batches of the size that a real drain makes.
std::vector<Record> long_launch(uint32_t seed, bool has_points) {
  std::mt19937 random(seed);
  int left = 6000;
  const std::function<void(int)> descend = [&](int depth) {
    while (left > 0 && depth < 12 && (depth == 0 || random() % 2 == 0)) {
      --left;
      OPSTAMP_ZONE("a");
      if (has_points && random() % 100 == 0) OPSTAMP_DATA("d", left);
      descend(depth + 1);
    }
  };
  FakeChip chip({.start_cycle = (uint64_t{seed} << 31) - 20000, .seed = seed});
  chip.launch(1, [&] { descend(0); });
  std::vector<Record> records;
  PageBatcher batcher({});
  for (Record& record : chip.finish()) {
    if (auto* batch = std::get_if<PageBatch>(&record)) {
      for (PageWords& page : batch->pages) {
        batcher.add(std::move(page));
        if (batcher.is_full()) records.emplace_back(*batcher.take());
      }
      continue;
    }
    if (std::optional<PageBatch> rest = batcher.take()) records.emplace_back(std::move(*rest));
    if (auto* run = std::get_if<RunInfo>(&record)) run->costs = {23, 11, 17, 29, 101, 7, 5, 3};
    records.push_back(std::move(record));
  }
  return records;
}

TEST(PlainPages, TakeEveryPageInTheMiddleOfALaunch) {
  for (const bool uses_avx2 : {false, true}) {
    Store store({});
    Symbols symbols(store.profile.sites);
    PlainPages plain(store.slabs(), {}, uses_avx2);
    size_t other_pages = 0;
    const std::string capture = capture_of(long_launch(1, true));
    CaptureReader reader(source_of(capture), "capture");
    while (const std::optional<CaptureReader::Item> item = reader.next_in_place()) {
      if (const auto* image = std::get_if<Image>(std::get_if<Record>(&*item))) symbols.add(*image);
      const auto* batch = std::get_if<PageBatchView>(&*item);
      if (batch == nullptr) continue;
      std::vector<PlainStretch> stretches;
      plain.pair(*batch, 1, symbols.of(1), stretches);
      other_pages += batch->pages.size();
      for (const PlainStretch& stretch : stretches) other_pages -= stretch.pages;
    }
    // The first page has the kernel's begin, the last but one its end, and the last the firmware's end.
    EXPECT_EQ(other_pages, 3);
  }
}

TEST(PlainPages, GiveWhatTheGeneralWayGivesOverLongBatchesAndAcrossALostOne) {
  for (uint32_t seed = 1; seed <= 6; ++seed) {
    std::vector<Record> records = long_launch(seed, seed % 2 == 0);
    std::string capture = capture_of(records);
    EXPECT_TRUE(DecodeTranscript::is_the_same_every_way(capture)) << seed;
    capture[capture.size() / 2] ^= 1;
    EXPECT_TRUE(DecodeTranscript::is_the_same_every_way(capture)) << seed;
    std::mt19937 random(seed);
    const std::vector<PageWords*> pages = pages_of(records, Risc::kBrisc);
    for (int damage = 0; damage < 40; ++damage) {
      PageWords& page = *pages[random() % pages.size()];
      page[random() % page.size()] ^= 1U << random() % 32;
    }
    EXPECT_TRUE(DecodeTranscript::is_the_same_every_way(capture_of(records))) << seed;
  }
}

}  // namespace
}  // namespace opstamp::test
