#include "sim/host_link.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <set>

#include "host/base/error.hpp"
#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr uint64_t kSeeds = 100;

void post(HostLink& link, uint32_t offset, size_t size, size_t tile = 0) {
  link.post(tile, offset, std::vector<std::byte>(size));
}

std::vector<Piece> landings(HostLink& link) {
  std::vector<Piece> pieces;
  while (const auto piece = link.take_landed(std::numeric_limits<uint64_t>::max())) pieces.push_back(*piece);
  return pieces;
}

TEST(HostLink, FenceLandsAlignedPiecesInAnOrderThatDependsOnTheSeed) {
  std::set<std::vector<uint32_t>> orders;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    HostLink link(seed);
    post(link, 12, 100);
    const uint64_t done = link.send_fenced(0);
    std::vector<uint32_t> offsets;
    for (const Piece& piece : landings(link)) {
      offsets.push_back(piece.offset);
      EXPECT_LT(piece.landing_cycle, done);
    }
    EXPECT_THAT(offsets, ::testing::UnorderedElementsAre(12, 16, 32, 48, 64, 80, 96));
    orders.insert(offsets);
  }
  EXPECT_GT(orders.size(), 80);
}

TEST(HostLink, EachTilesNewestWriteLeadsByAtLeastSixHundredCycles) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    HostLink link(seed);
    post(link, 0, 64, 0);
    link.send_unfenced(0);
    post(link, 0, 64, 1);
    post(link, 64, 64, 1);
    post(link, 256, 4, 0);
    post(link, 256, 4, 1);
    link.send_unfenced(10);
    const std::vector<Piece> pieces = landings(link);
    ASSERT_EQ(pieces.size(), 14);
    EXPECT_EQ(pieces[0].offset, 256);
    EXPECT_EQ(pieces[1].offset, 256);
    EXPECT_GE(pieces[2].landing_cycle, pieces[1].landing_cycle + 600);
  }
}

TEST(HostLink, APieceIsOvertakenOnlyOnce) {
  HostLink link(1);
  for (uint32_t i = 0; i < 50; ++i) {
    post(link, 16 * i, 4);
    link.send_unfenced(10 * i);
  }
  const std::vector<Piece> pieces = landings(link);
  const auto first = std::ranges::find(pieces, 0, &Piece::offset);
  ASSERT_NE(first, pieces.end());
  EXPECT_LT(first->landing_cycle, 720);
}

TEST(HostLink, WritesToOneAddressKeepTheirOrder) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    HostLink link(seed);
    for (int i = 0; i < 3; ++i) post(link, 0, 64);
    post(link, 20, 2);
    if (seed % 2 == 0) link.send_unfenced(0);
    if (seed % 4 != 0) link.send_fenced(0);
    std::vector<uint64_t> writes;
    for (const Piece& piece : landings(link)) {
      if (piece.offset / 16 == 1) writes.push_back(piece.write);
    }
    EXPECT_THAT(writes, ElementsAre(1, 2, 3, 4));
  }
}

// Waits for the word at DATA + 64, then copies the word at DATA to DATA + 128.
constexpr std::string_view kLaunch = R"(
  li s0, DATA; 1: lw a0, 64(s0); beqz a0, 1b; lw a0, 0(s0); sw a0, 128(s0))";

uint32_t message_seen(const ElfFile& program, uint64_t seed, bool fenced) {
  const auto device = make_device({.seed = seed});
  write_words(*device, kData, {7});
  write_words(*device, kData + 64, {0});
  boot(*device, program);
  write_words(*device, kData, std::vector<uint32_t>(16, 8));
  if (fenced) device->fence();
  write_words(*device, kData + 64, {1});
  device->wait(1000);
  EXPECT_THAT(read_words(*device, kData, 1), ElementsAre(8));
  return read_words(*device, kData + 128, 1).front();
}

TEST(HostLink, FirmwareSeesAStaleMessageExactlyWhenTheFenceIsMissing) {
  const ElfFile program = assemble(on_brisc(kLaunch));
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    EXPECT_EQ(message_seen(program, seed, true), 8) << seed;
    EXPECT_EQ(message_seen(program, seed, false), 7) << seed;
  }
}

TEST(HostLink, PendingWritesLandWhileTheHostOnlyReads) {
  const auto device = make_device({});
  write_words(*device, kData, {5});
  write_words(*device, kData + 64, {6});
  std::vector<bool> landed(5);
  std::generate(landed.begin(), landed.end(), [&] { return read_words(*device, kData, 1).front() == 5; });
  EXPECT_THAT(landed, ElementsAre(false, false, false, ::testing::_, true));
}

TEST(HostLink, ReadSamplesByRisingAddressWhileFirmwareRuns) {
  const Bench bench(
      on_brisc("li s0, DATA; li s1, DATA + 32000; 1: addi a0, a0, 1; sw a0, 0(s1); sw a0, 0(s0); j 1b"));
  const std::vector<uint32_t> words = read_words(*bench.device, kData, 8001);
  EXPECT_NEAR(words.back() - words.front(), 100, 1);
}

TEST(HostLink, TripsTakeTheSameCyclesOnEveryMachine) {
  const auto device = make_device({.seed = 1, .start_cycle = 1000});
  write_words(*device, kData, std::vector<uint32_t>(800));
  EXPECT_EQ(device->now_cycles(), 1000);
  device->fence();
  EXPECT_EQ(device->now_cycles(), 1304);
  read_words(*device, kData, 8000);
  EXPECT_EQ(device->now_cycles(), 2505);
}

TEST(Device, RejectsPlacesOutsideL1OrTheGrid) {
  const auto device = make_device({});
  EXPECT_THAT(
      [&] {
        write_words(*device, 0x1016DFFC, {1, 2});
      },
      ThrowsMessage<Error>(
          "core (0,0): 8 bytes at 0x1016dffc do not lie in L1, which is 0x10000000 to 0x1016dfff"));
  EXPECT_THAT([&] { read_words(*device, 0, 1); }, ThrowsMessage<Error>(HasSubstr("do not lie in L1")));
  EXPECT_THAT([&] { device->start({2, 0}); }, ThrowsMessage<Error>("core (2,0) is outside the 2x2 grid"));
  EXPECT_EQ(device->now_cycles(), 0);
}

TEST(Device, RejectsAnEmptyOrOversizedGrid) {
  EXPECT_THAT([] { make_device({.chip = {.grid_x = 9}}); }, ThrowsMessage<Error>(HasSubstr("no 9x2 grid")));
  EXPECT_THAT([] { make_device({.chip = {.grid_y = 0}}); }, ThrowsMessage<Error>(HasSubstr("no 2x0 grid")));
}

}  // namespace
}  // namespace opstamp::sim
