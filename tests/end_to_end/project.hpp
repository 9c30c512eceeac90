// A user's folder of workloads and kernels, driven through the CLI.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <opstamp/host.hpp>

#include "host/base/files.hpp"
#include "host/base/process.hpp"
#include "sim/sim_device.hpp"
#include "tests/support/outputs.hpp"

namespace opstamp::test {

using Arguments = std::vector<std::string>;
using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

inline constexpr const char* kOneTile = "[device]\ngrid = [1, 1]\n";

// arg(0) zones, each with a data marker.
inline constexpr const char* kStepsKernel = R"(void kernel_main() {
  for (uint32_t i = 0; i < opstamp::arg(0); ++i) {
    OPSTAMP_ZONE("step");
    OPSTAMP_DATA("index", i);
  }
})";

struct Result : Outputs {
  int status = 0;
  std::string text;
};

class Project : public testing::Test {
 protected:
  std::string write(const std::string& name, std::string_view text) const {
    write_file(folder_ / name, text);
    return folder_ / name;
  }

  // The source's first line is line 2 of the file.
  std::string kernel(std::string_view source, const std::string& name = "k.cpp") const {
    return write(name, fmt::format("#include <opstamp/kernel.hpp>\n{}\n", source));
  }

  Result cli(Arguments arguments, const std::string& out = "out", const Arguments& wrapper = {}) const {
    arguments.insert(arguments.begin(), OPSTAMP_CLI);
    arguments.insert(arguments.begin(), wrapper.begin(), wrapper.end());
    if (!out.empty()) arguments.insert(arguments.end(), {"-o", folder_ / out});
    const ProcessResult result = run_process(arguments).value();
    return {{folder_ / out}, result.status, result.output};
  }

  Result run(std::string_view workload, Arguments flags = {}, const std::string& out = "out") const {
    flags.insert(flags.begin(), {"run", write("w.toml", workload)});
    return cli(flags, out);
  }

  // One launch of k.cpp on the BRISC of a single tile.
  static std::string one_launch(std::string_view args, std::string_view profiler = "") {
    return fmt::format("{}[profiler]\n{}\n[[step]]\nop = 'one'\nbrisc = 'k.cpp'\nargs = [{}]\n", kOneTile,
                       profiler, args);
  }

  // For tests of the library: a session on one tile, recording to out/.
  std::unique_ptr<Session> session(SessionOptions options = {}) const {
    std::vector<std::unique_ptr<Device>> devices;
    devices.push_back(sim::make_device({.chip = {.grid_x = 1, .grid_y = 1}}));
    ensure_writable_folder(folder_ / "out");
    return std::make_unique<Session>(std::move(devices), Firmware::read(sdk_.firmware(true)),
                                     std::move(options),
                                     [&] { return file_sink(folder_ / "out" / kCaptureName); });
  }

  std::shared_ptr<const Kernel> build(std::string_view source, bool with_markers = true) const {
    return KernelBuilder(sdk_).build({{kernel(source)}, {}, with_markers});
  }

  TemporaryFolder folder_;
  Sdk sdk_ = Sdk::find();
};

inline Rows brisc_log(const Outputs& outputs) { return outputs.log().where({{kRisc, "BRISC"}}); }

#define ASSERT_STATUS(result, wanted) ASSERT_EQ((result).status, wanted) << (result).text

}  // namespace opstamp::test
