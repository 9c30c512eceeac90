// The seed's way from the command line to RapidCheck. The program runs itself, for the one disabled test.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

namespace opstamp::seed_test {
namespace {

TEST(Seed, DISABLED_FailsAndPrintsWhatItDrew) {
  uint64_t drawn = 0;
  rc::check([&] { drawn = drawn * 31 + *rc::gen::arbitrary<uint64_t>(); });
  FAIL() << "drew " << drawn;
}

std::string failing_run(const std::string& variables, const std::string& flags) {
  const std::string command = "env -u OPSTAMP_SEED " + variables + " '" +
                              std::filesystem::read_symlink("/proc/self/exe").string() + "' " + flags +
                              " --gtest_also_run_disabled_tests --gtest_filter='Seed.DISABLED_*' 2>&1";
  std::string output;
  FILE* pipe = ::popen(command.c_str(), "r");
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  EXPECT_NE(::pclose(pipe), 0);
  return output;
}

std::string drawn_with(const std::string& variables, const std::string& flags) {
  const std::string output = failing_run(variables, flags);
  const size_t start = output.find("drew ");
  return output.substr(start, output.find('\n', start) - start);
}

TEST(Seed, DecidesWhatAPropertyTestDraws) {
  const std::string seven = drawn_with("", "--seed=7");
  EXPECT_NE(drawn_with("", "--seed=8"), seven);
  EXPECT_EQ(drawn_with("OPSTAMP_SEED=7", ""), seven);
  EXPECT_EQ(drawn_with("OPSTAMP_SEED=8 RC_PARAMS=seed=9", "--seed 7"), seven);
  EXPECT_EQ(drawn_with("", ""), drawn_with("", "--seed=1"));
}

TEST(Seed, IsPrintedOnFailure) {
  EXPECT_THAT(failing_run("", "--seed=7"), testing::HasSubstr("This failed with --seed=7."));
}

TEST(Seed, MustBeANumber) {
  EXPECT_EQ(failing_run("", "--seed=x"), "the seed must be a number from 1 to 999999999, not \"x\"\n");
}

}  // namespace
}  // namespace opstamp::seed_test
