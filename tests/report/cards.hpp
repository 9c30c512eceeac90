// Small files in the layouts that tt-metal writes.
#pragma once

#include <fmt/format.h>

#include "tests/report/support.hpp"

namespace opstamp::test {

inline std::string card_log(const std::string& rows, int mhz = 1000) {
  return fmt::format(
      "ARCH: blackhole, CHIP_FREQ[MHz]: {}, Max Compute Cores: 120\nPCIe slot, core_x, core_y, RISC "
      "processor type, "
      "timer_id, time[cycles since reset], data, run host ID, trace id, trace id counter, zone name, type, "
      "source "
      "line, source file, meta data\n{}",
      mhz, rows);
}

struct LoggedRun {
  uint64_t id = 1024;
  uint64_t begin = 1000;  // of the kernel, which its firmware zone passes by 50 cycles on each side
  uint64_t cycles = 700;
  int x = 1;
  std::string risc = "BRISC";
  std::string family = "BRISC";
  std::string trace = ",";

  std::string row(uint64_t cycle, std::string_view zone, std::string_view type) const {
    return fmt::format("0,{},1,{},7,{},0,{},{},{},ZONE_{},3,k.cpp,\n", x, risc, cycle % (uint64_t{1} << 44),
                       id, trace, zone, type);
  }
  std::string rows() const {
    return row(begin - 50, family + "-FW", "START") + row(begin, family + "-KERNEL", "START") +
           row(begin + cycles, family + "-KERNEL", "END") + row(begin + cycles + 50, family + "-FW", "END");
  }
};

class CardFiles : public ReportCommand {
 protected:
  static std::string cli(Words words, int status = 0) {
    words.insert(words.begin(), {"env", "COLUMNS=1000", OPSTAMP_CLI});
    const ProcessResult result = run_process(words).value();
    EXPECT_EQ(result.status, status) << result.output;
    return result.output;
  }

  // Each of `rows` follows "OP CODE,GLOBAL CALL COUNT,DEVICE ID,OP TO OP LATENCY [ns],DEVICE KERNEL DURATION
  // [ns]".
  std::string ops_csv(std::string_view name, const Words& rows, std::string_view more_columns = "") const {
    return write(
        name,
        fmt::format(
            "OP CODE,GLOBAL CALL COUNT,DEVICE ID,OP TO OP LATENCY [ns],DEVICE KERNEL DURATION [ns]{}\n{}\n",
            more_columns, fmt::join(rows, "\n")));
  }
};

}  // namespace opstamp::test
