// Stored captures: the golden ones open as they did, and a damaged one loses only what the damage touched.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <xxhash.h>

#include <cstring>

#include "host/base/files.hpp"
#include "host/compat/run_builder.hpp"
#include "host/ingest/dump/buffers.hpp"
#include "tests/host/fake_chip.hpp"
#include "tests/support/captures.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/outputs.hpp"

namespace opstamp::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

std::filesystem::path golden(const std::string& name) {
  return std::filesystem::path(OPSTAMP_SOURCE_DIR) / "tests/golden/v1" / name;
}

std::string small_capture() { return read_text(golden("clean") / kCaptureName); }

std::optional<Decoded> try_decode(std::string_view capture) {
  try {
    return std::make_optional<Decoded>(capture);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Names aside, which are lost with the symbols.
bool is_among(const Seen& marker, const std::vector<Seen>& all) {
  return std::ranges::any_of(all, [&](Seen other) {
    if (marker.name.starts_with("site 0x")) other.name = marker.name;
    return other == marker;
  });
}

// Later versions may add columns and keys, and must keep these.
void expect_superset(const Rows& now, const Rows& stored) {
  ASSERT_EQ(now.size(), stored.size());
  for (size_t i = 0; i < now.size(); ++i) {
    for (const auto& [column, text] : stored[i]) {
      if (column == "message") continue;
      EXPECT_EQ(now[i].at(column), text) << column << " of row " << i;
    }
  }
}

TEST(Golden, CapturesOfFormatVersion1OpenWhole) {
  for (const char* name : {"clean", "rough", "bare", "ops"}) {
    SCOPED_TRACE(name);
    const TemporaryFolder folder;
    decode_to_folder(golden(name), folder.path());
    const Outputs now{folder.path()};
    const Outputs stored{golden(name)};
    // tt-metal's script takes a dispatcher's row with an op id for a part of the op, so the id is in its meta
    // data.
    Rows log = stored.log();
    for (Row& row : log) {
      if (row.at("core_x") != "254") continue;
      row["meta data"] = "{\"op_id\":" + std::exchange(row["run host ID"], "0") + "}";
    }
    expect_superset(now.log(), log);
    expect_superset(now.ops(), stored.ops());
    expect_superset(now.zones(), stored.zones());
    expect_superset(now.findings(), stored.findings());
    EXPECT_THAT(now.ops(), testing::Not(IsEmpty()));
    EXPECT_TRUE(std::filesystem::exists(folder / "graph.json"));
  }
  EXPECT_EQ(small_capture().substr(0, 16), std::string_view("\x89OPSTAMP\1\0\0\0\xC7OPC", 16));
}

void expect_opens_as_stored(const std::filesystem::path& input, const Outputs& stored) {
  const TemporaryFolder folder;
  decode_to_folder(input, folder.path());
  const Outputs now{folder.path()};
  expect_superset(now.log(), stored.log());
  expect_superset(now.ops(), stored.ops());
  expect_superset(now.findings(), stored.findings());
  EXPECT_THAT(now.ops(), testing::Not(IsEmpty()));
}

void expect_dump_opens_whole(const Outputs& stored, char version) {
  const TemporaryFolder folder;
  convert_dump(stored.folder / "memory.bin", stored.folder / "firmware.elf", folder / kCaptureName);
  EXPECT_EQ(read_text(folder / kCaptureName).at(kCaptureMagic.size()), version);
  expect_opens_as_stored(folder.path(), stored);
  expect_opens_as_stored(stored.folder, stored);
}

TEST(Golden, ADumpOfFormatVersion1OpensWhole) { expect_dump_opens_whole({golden("dump")}, 1); }

TEST(Golden, DumpsOfFormatVersion2OpenWhole) {
  expect_dump_opens_whole({golden("../v2/ops")}, 3);
  expect_dump_opens_whole({golden("../v2/tasks")}, 3);
}

TEST(Golden, ADumpAStreamAndALinksCaptureOfFormatVersion3OpenWhole) {
  expect_dump_opens_whole({golden("../v3/dump")}, 3);
  expect_dump_opens_whole({golden("../v3/stream")}, 3);
  expect_opens_as_stored(golden("../v3/link"), {golden("../v3/link")});
}

TEST(Golden, TheStampUnitsDumpStreamAndCaptureOpenWhole) {
  expect_dump_opens_whole({golden("../v4/dump")}, 3);
  expect_dump_opens_whole({golden("../v4/stream")}, 3);
  expect_opens_as_stored(golden("../v4/tile"), {golden("../v4/tile")});
}

TEST(Damage, ADumpThatBeginsInsideItsOnlyHeaderIsRefusedWithTheCause) {
  const std::string dump = read_text(golden("../v4/dump") / "memory.bin");
  const ElfFile elf = ElfFile::read(golden("../v4/dump") / "firmware.elf");
  CaptureWriter writer([](std::string_view /*bytes*/) {});
  const std::string late = dump.substr(dump::find_buffers(dump).at(0) + 4, 100);
  EXPECT_THAT([&] { convert_dump(late, elf, "firmware.elf", writer); },
              testing::ThrowsMessage<Error>(HasSubstr("begins inside a buffer's header")));
}

TEST(Damage, ACaptureCutAtAnyOffsetSaysSoAndKeepsAllBeforeTheCut) {
  const std::string capture = small_capture();
  const Decoded whole(capture);
  ASSERT_THAT(whole.findings_but(), IsEmpty());
  size_t markers_so_far = 0;
  for (size_t size = 0; size < capture.size(); ++size) {
    const std::optional<Decoded> cut = try_decode(std::string_view(capture).substr(0, size));
    ASSERT_TRUE(cut || size < 128) << size;
    if (!cut) continue;
    ASSERT_THAT(cut->findings_but(), Contains(HasSubstr("cut short"))) << size;
    ASSERT_GE(cut->seen.size(), markers_so_far) << size;
    ASSERT_TRUE(std::equal(cut->seen.begin(), cut->seen.end(), whole.seen.begin())) << size;
    markers_so_far = cut->seen.size();
  }
  EXPECT_EQ(markers_so_far, whole.seen.size());
}

TEST(Damage, AnyAlteredByteIsFoundAndCostsAtMostOneChunk) {
  std::string capture = small_capture();
  const Decoded whole(capture);
  const uint64_t largest_run = std::ranges::max(whole.runs, {}, &RiscRun::kept_markers).kept_markers;
  for (size_t offset = 0; offset < capture.size(); ++offset) {
    const auto change = static_cast<char>(offset % 2 == 0 ? 0xFF : 1 << offset / 2 % 8);
    capture[offset] ^= change;
    const std::optional<Decoded> altered = try_decode(capture);
    capture[offset] ^= change;
    // Only a version number that now claims to be newer is refused.
    ASSERT_TRUE(altered || (offset >= kCaptureMagic.size() && offset < kCaptureHeaderBytes)) << offset;
    if (!altered) continue;
    ASSERT_GT(altered->profile.findings.count(FindingKind::kCorruptData), 0) << offset;
    ASSERT_GE(altered->seen.size(), whole.seen.size() - largest_run) << offset;
    // Every byte of a chunk has the same effect, so a sample of them is compared marker by marker.
    if (offset % 16 != 0) continue;
    for (const Seen& marker : altered->seen) ASSERT_TRUE(is_among(marker, whole.seen)) << offset;
  }
}

TEST(Damage, ChunksRemovedRepeatedOrAddedToAreFound) {
  const std::string capture = small_capture();
  const size_t first = capture.find("\xC7OPC", capture.size() / 2);
  const size_t second = capture.find("\xC7OPC", first + 1);
  const auto findings_of = [](const std::string& bytes) { return Decoded(bytes).findings_but(); };
  EXPECT_THAT(findings_of(capture.substr(0, first) + capture.substr(second)),
              Contains(HasSubstr("1 more chunk should be here")));
  EXPECT_THAT(findings_of(capture.substr(0, second) + capture.substr(first)),
              testing::ElementsAre(HasSubstr("repeated")));
  EXPECT_THAT(findings_of(capture + "junk"), testing::ElementsAre(HasSubstr("4 bytes skipped")));
}

TEST(Damage, AZoneAroundALostChunkStaysWholeAndItsNeighboursAreNotMispaired) {
  FakeChip chip({.calls_per_host_step = 1});
  chip.launch(1, [] {
    OPSTAMP_ZONE("o");
    for (int i = 0; i < 10; ++i) {
      OPSTAMP_ZONE("m");
      for (int j = 0; j < 25; ++j) OPSTAMP_ZONE("i");
    }
  });
  std::string capture = capture_of(chip.finish());
  const Decoded whole(capture);
  const std::set<SeenZone> true_zones(whole.seen_zones.begin(), whole.seen_zones.end());
  capture[capture.size() / 2] ^= 1;
  const Decoded damaged(capture);
  EXPECT_THAT(damaged.findings_but({FindingKind::kMissingLaunch, FindingKind::kCorruptData}), IsEmpty());
  EXPECT_THAT(damaged.seen_zones, Contains(testing::Field(&SeenZone::name, "o")));
  for (const SeenZone& zone : damaged.seen_zones) EXPECT_TRUE(true_zones.contains(zone)) << zone.name;
  EXPECT_EQ(damaged.seen.size(), 2 * damaged.seen_zones.size());
  EXPECT_THAT(whole.seen_zones.size() - damaged.seen_zones.size(),
              testing::AllOf(testing::Gt(30), testing::Lt(45)));
  EXPECT_THAT(damaged.rows.at(0).findings, HasSubstr("corrupt_data"));
}

TEST(Damage, FindingsGoToTheOpsThatALostChunkTouched) {
  const auto without_first = [](auto is_lost) {
    std::vector<Record> records = records_of(small_capture());
    const auto lost = std::ranges::find_if(records, is_lost);
    const size_t offset = capture_of({records.begin(), lost}).size();
    std::string capture = capture_of(records);
    capture[offset] = 0;
    return capture;
  };
  const Decoded no_pages(
      without_first([](const Record& record) { return std::holds_alternative<PageBatch>(record); }));
  EXPECT_EQ(no_pages.rows.front().findings, "missing_launch");
  EXPECT_EQ(no_pages.rows.back().findings, "");
  const Decoded no_symbols(
      without_first([](const Record& record) { return std::holds_alternative<Image>(record); }));
  EXPECT_THAT(no_symbols.rows.front().findings, HasSubstr("symbols_mismatch"));
  EXPECT_THAT(no_symbols.rows.back().findings, HasSubstr("symbols_mismatch"));
}

TEST(Damage, ANewerVersionIsRefusedNamingBoth) {
  std::string capture = small_capture();
  capture[kCaptureMagic.size()] = 4;
  EXPECT_THAT([&] { Decoded{capture}; },
              testing::ThrowsMessage<Error>(
                  HasSubstr("has format version 4, and this opstamp reads up to version 3")));
}

TEST(Damage, UnknownChunksAndFieldsArePassedOver) {
  std::string capture;
  append_capture_header(capture);
  uint32_t index = 0;
  for (const Record& record : records_of(small_capture())) {
    append_chunk(capture, 999, index++, "from the future");
    append_chunk(capture, kind_of(record), index++, encode(record) + "\xF8\x06\x01");
  }
  const Decoded decoded(capture);
  EXPECT_THAT(decoded.findings_but(), IsEmpty());
  EXPECT_EQ(decoded.seen, Decoded(small_capture()).seen);
}

TEST(Limits, AChunkThatClaimsGigabytesIsRefusedUnread) {
  std::string capture = capture_of({RunInfo{}});
  std::string chunk;
  append_chunk(chunk, 4, 1, "");
  chunk.replace(12, 4, "\xFF\xFF\xFF\xFF");
  const uint64_t checksum = XXH3_64bits(chunk.data(), 24);
  std::memcpy(&chunk[24], &checksum, 4);
  EXPECT_THAT(Decoded(capture + chunk).findings_but(),
              Contains(HasSubstr("claims 4,294,967,295 bytes, over the limit of 16,777,216")));
}

TEST(Limits, CountsAndPlacesPastTheirLimitsAreRefused) {
  EXPECT_THAT([] { Decoded{capture_of({RunInfo{.devices = 4'000'000'000}})}; },
              testing::ThrowsMessage<Error>(
                  HasSubstr("the number of devices is 4000000000, outside the limits of 1 to 32")));
  EXPECT_THAT(Decoded(capture_of({RunInfo{}, Launch{.cores = {{60000, 0}}}})).findings_but(),
              Contains(HasSubstr("a core's place is 60000")));
  std::string capture = capture_of({RunInfo{}});
  std::string sites;
  for (size_t i = 0; i <= kMaxListEntries; ++i) sites += std::string_view("\x22\x00", 2);
  append_chunk(capture, kind_of(Image{}), 1, sites);
  EXPECT_THAT(Decoded(capture).findings_but(), Contains(HasSubstr("a list is over the limit")));
}

TEST(Limits, NestingPastTheLimitIsAFinding) {
  const auto findings_at = [](size_t depth) {
    FakeChip chip({});
    chip.launch(1, [&] {
      for (size_t i = 0; i < depth; ++i) OPSTAMP_EMIT_BEGIN(0, "a");
      for (size_t i = 0; i < depth; ++i) opstamp_zone_end();
    });
    return Decoded(capture_of(chip.finish())).findings_but({FindingKind::kMissingLaunch});
  };
  EXPECT_THAT(findings_at(kMaxZoneDepth), IsEmpty());
  EXPECT_THAT(findings_at(kMaxZoneDepth + 1),
              testing::ElementsAre(HasSubstr("nest deeper than the limit of 4096")));
}

TEST(Pairing, AnEndWithNoBeginAndABeginWithNoEndAreNamed) {
  FakeChip chip({});
  chip.launch(1, [] {
    opstamp_zone_end();
    OPSTAMP_EMIT_BEGIN(0, "a");
  });
  const Decoded decoded(capture_of(chip.finish()));
  EXPECT_EQ(decoded.rows.at(0).findings, "missing_launch open_zone unpaired_marker");
  EXPECT_TRUE(length_of(decoded.rows.at(0).kernel));
}

}  // namespace
}  // namespace opstamp::test
