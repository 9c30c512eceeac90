// Drives `opstamp report` through the CLI.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "host/base/files.hpp"
#include "host/base/process.hpp"
#include "tests/support/outputs.hpp"

namespace opstamp::test {

using Words = std::vector<std::string>;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ReportCommand : public testing::Test {
 protected:
  std::string path(std::string_view name) const { return folder_ / name; }

  std::string write(std::string_view name, std::string_view text) const {
    write_file(path(name), text);
    return path(name);
  }

  // Returns what it prints. The default width breaks no sentence.
  static std::string report(Words words, int status = 0, size_t columns = 1000) {
    words.insert(words.begin(), {"env", fmt::format("COLUMNS={}", columns), OPSTAMP_CLI, "report"});
    const ProcessResult result = run_process(words).value();
    EXPECT_EQ(result.status, status) << result.output;
    return result.output;
  }

  // Progress lines may come before it.
  static nlohmann::json json(Words words, int status = 0) {
    words.emplace_back("--json");
    const std::string text = report(words, status);
    return nlohmann::json::parse(text.substr(text.find('{')));
  }

  Rows table(Words words) const {
    words.insert(words.end(), {"--csv", path("table.csv")});
    report(words);
    return read_csv(path("table.csv"));
  }

  // Of the last table().
  Rows stacked() const { return read_csv(path("table_stacked.csv")); }

 private:
  TemporaryFolder folder_;
};

}  // namespace opstamp::test
