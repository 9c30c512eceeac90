#include <gmock/gmock.h>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "sim/exec.hpp"
#include "tests/sim/support.hpp"

namespace opstamp::sim {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr uint64_t kMaxVcdBytes = 1 << 20;
constexpr std::string_view kProgram =
    "li a0, 0xA5A5A5A5; la s0, tohost; store: sw a0, 0(s0); wfi; tohost: .word 0";
constexpr const char* kValueInVcd = "\nb10100101101001011010010110100101 ";

TEST(Waves, ShowATileWithoutChangingItsTiming) {
  const TemporaryFolder folder;
  const Bench plain(kProgram, {.start_cycle = 5000});
  plain.device->wait(100);
  {
    const Bench traced(kProgram, {.start_cycle = 5000, .waves = folder / "tile.vcd"});
    traced.device->wait(uint64_t{1} << 33);
    EXPECT_EQ(traced.at("store").cycle, plain.at("store").cycle);
  }
  const std::string vcd = read_file(folder / "tile.vcd", kMaxVcdBytes);
  EXPECT_THAT(vcd, HasSubstr("$timescale 100ps $end"));
  EXPECT_THAT(vcd, HasSubstr(" pc_q [31:0] $end"));
  EXPECT_THAT(vcd, HasSubstr("\n#" + std::to_string(10 * plain.at("store").cycle) + "\n"));
  EXPECT_THAT(vcd, HasSubstr(kValueInVcd));
}

TEST(Waves, ShowOnlyTheChosenTile) {
  const TemporaryFolder folder;
  Bench(kProgram, {.waves = folder / "tile.vcd", .waves_core = {1, 1}}).device->wait(100);
  const std::string vcd = read_file(folder / "tile.vcd", kMaxVcdBytes);
  EXPECT_THAT(vcd, HasSubstr("$enddefinitions"));
  EXPECT_THAT(vcd, ::testing::Not(HasSubstr(kValueInVcd)));
}

TEST(Waves, ShowABareProgram) {
  const TemporaryFolder folder;
  EXPECT_EQ(exec(assemble(kProgram), {.waves = folder / "bare.vcd"}).tohost, 0xA5A5A5A5);
  EXPECT_THAT(read_file(folder / "bare.vcd", kMaxVcdBytes), HasSubstr(kValueInVcd));
}

TEST(Waves, ThatCannotBeWrittenAreAnError) {
  const TemporaryFolder folder;
  EXPECT_THAT([&] { make_device({.waves = folder / "missing/tile.vcd"}); },
              ThrowsMessage<Error>(HasSubstr("missing/tile.vcd")));
  EXPECT_THAT([&] { make_device({.waves = folder / "tile.fst"}); },
              ThrowsMessage<Error>(HasSubstr("waves are written as VCD")));
  EXPECT_THAT(
      [&] {
        make_device({.waves = folder / "tile.vcd", .waves_core = {0, 2}});
      },
      ThrowsMessage<Error>(HasSubstr("outside the 2x2 grid")));
  EXPECT_THAT([] { exec(assemble(kProgram), {.waves = "/dev/full"}); },
              ThrowsMessage<Error>(HasSubstr("No space left")));
}

}  // namespace
}  // namespace opstamp::sim
