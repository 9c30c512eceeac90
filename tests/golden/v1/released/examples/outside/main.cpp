// Builds a kernel, and profiles it on a Device of our own. Usage: outside KERNEL.cpp OUTPUT_FOLDER
#include <cstdio>
#include <opstamp/host.hpp>

#include "soft_chip.hpp"

namespace {

namespace fs = std::filesystem;
using namespace opstamp;

void record(const fs::path& kernel, const fs::path& folder) {
  const Sdk sdk = Sdk::find();
  KernelBuilder builder(sdk);
  Program program{.name = kernel.stem().string(), .op_id = OpId{1}, .args = {27}};
  program.kernels[index_of(Risc::kBrisc)] = builder.build({{kernel}});

  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(outside::make_soft_chip({.arch = "soft", .grid_x = 2, .grid_y = 1}));
  fs::create_directories(folder);
  // Fast dispatch would need transfers and DRAM.
  Session session(std::move(devices), Firmware::read(sdk.firmware(true)),
                  {.dispatch = {.max_cycles = 1'000'000, .mode = Dispatch::kSlow}},
                  [&] { return file_sink(folder / kCaptureName); });
  session.launch(program);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw Error("usage: outside KERNEL.cpp OUTPUT_FOLDER");
    record(argv[1], argv[2]);
    const DecodedFolder result = decode_to_folder(argv[2], argv[2]);
    std::fputs(render_summary(result.profile, result.rows).c_str(), stdout);
    return result.profile.findings.ok() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
