// Small inputs, and the command that reads them.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include "host/base/files.hpp"
#include "host/base/process.hpp"

namespace opstamp::test {

using testing::HasSubstr;
using testing::Not;

struct DeviceLog {
  std::string text =
      "ARCH: blackhole, CHIP_FREQ[MHz]: 1000\nPCIe slot, core_x, core_y, RISC processor type, timer_id, "
      "time[cycles since reset], data, run host ID, trace id, trace id counter, zone name, type, source "
      "line, "
      "source file, meta data\n";
  int id = 1;
  int device = 0;
  int x = 0;
  int line = 7;
  std::string risc = "BRISC";

  DeviceLog& marker(std::string_view name, std::string_view type, int cycle, int data = 0) {
    text += fmt::format("{},{},0,{},1,{},{},{},,,{},{},{},src/k.cpp,\n", device, x, risc, cycle, data, id,
                        name, type, line);
    return *this;
  }
  DeviceLog& zone(std::string_view name, int begin, int end) {
    return marker(name, "ZONE_START", begin).marker(name, "ZONE_END", end);
  }
  // The firmware zone is 10 cycles wider on each side.
  DeviceLog& kernel(int begin, int end) {
    return zone(risc + "-FW", begin - 10, end + 10).zone(risc + "-KERNEL", begin, end);
  }
};

struct Answer {
  int status = 0;
  std::string out;  // with each run of spaces inside a line cut to one
  std::string err;
};

class CommandTest : public testing::Test {
 protected:
  void write(std::string_view name, std::string_view text) const { write_file(folder / name, text); }

  std::string read(std::string_view name) const { return read_file(folder / name, 64 << 20); }

  // A shell splits `words`, in the folder. $G is the folder of golden captures.
  Answer run(const std::string& words) const { return shell("opstamp " + words); }

  // The same for any line of shell, in which `opstamp` is the program.
  Answer shell(const std::string& line) const {
    const std::string script = R"(cd "$1" && G="$2" && PATH="${0%/*}:$PATH" && { )" + line + "\n} 2>err";
    const ProcessResult result =
        run_process({"sh", "-c", script, OPSTAMP_CLI, folder.path(), OPSTAMP_GOLDEN}).value();
    Answer answer{result.status, "", read_file(folder / "err", 1 << 20)};
    bool is_indent = true;
    for (const char letter : result.output) {
      if (letter != ' ' || is_indent || answer.out.back() != ' ') answer.out += letter;
      is_indent = letter == '\n' || (is_indent && letter == ' ');
    }
    return answer;
  }

  void expect_refusal(const std::string& words, const std::string& message) const {
    const Answer answer = run(words);
    EXPECT_EQ(answer.status, 2) << words;
    EXPECT_THAT(answer.err, HasSubstr(message));
  }

  TemporaryFolder folder;
};

}  // namespace opstamp::test
