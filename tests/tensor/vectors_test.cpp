// Placements computed by tt-metal's tests and by an independent model, in $OPSTAMP_TEST_DATA/sharding.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/tensor/shard_command.hpp"

namespace opstamp::test {
namespace {

void check_vectors(const std::string& file, int expected_cases) {
  const char* folder = std::getenv("OPSTAMP_TEST_DATA");
  if (folder == nullptr) GTEST_SKIP() << "OPSTAMP_TEST_DATA is not set";
  std::ifstream lines(std::filesystem::path(folder) / "sharding" / file);
  int cases = 0;
  for (std::string line; std::getline(lines, line); ++cases) {
    const auto vector = nlohmann::json::parse(line);
    const auto& expected = vector.at("expect");
    const ShardRun run = run_shard_on(vector.at("input").dump());
    SCOPED_TRACE(vector.at("id").dump() + " " + run.err);
    EXPECT_EQ(run.status, expected.contains("error") ? 2 : 0);
    const auto answer = nlohmann::json::parse(run.out);
    for (const auto& item : expected.items()) {
      EXPECT_EQ(answer.at(item.key()).dump(), item.value().dump()) << item.key();
    }
  }
  EXPECT_EQ(cases, expected_cases);
}

TEST(ShardingVectors, UpstreamCasesMatch) { check_vectors("upstream.jsonl", 100); }

TEST(ShardingVectors, PortCasesMatch) { check_vectors("port.jsonl", 60); }

}  // namespace
}  // namespace opstamp::test
