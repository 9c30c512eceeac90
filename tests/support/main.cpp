// The main() of every test program. The property tests' seed is --seed=N, or else OPSTAMP_SEED, or else 1.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

// The same range as the fuzzers take.
bool is_seed(std::string_view text) {
  return !text.empty() && text.size() <= 9 && text.front() != '0' &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string variable_or(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  constexpr std::string_view kFlag = "--seed=";
  std::string seed = variable_or("OPSTAMP_SEED", "1");
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    if (argument.starts_with(kFlag)) seed = argument.substr(kFlag.size());
    if (argument == "--seed") seed = i + 1 < argc ? argv[++i] : "";
  }
  if (!is_seed(seed)) {
    std::fprintf(stderr, "the seed must be a number from 1 to 999999999, not \"%s\"\n", seed.c_str());
    return 2;
  }
  // Of two values for one key, RapidCheck takes the later.
  const std::string parameters = "max_success=400 " + variable_or("RC_PARAMS", "") + " seed=" + seed;
  ::setenv("RC_PARAMS", parameters.c_str(), 1);

  const int status = RUN_ALL_TESTS();
  if (status != 0) std::printf("This failed with --seed=%s.\n", seed.c_str());
  return status;
}
