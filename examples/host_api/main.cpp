// Profiles three launches from C++. Usage: host_api_example FOLDER
#include <fmt/core.h>

#include <opstamp/host.hpp>

#include "sim/sim_device.hpp"

namespace {

void record(const std::filesystem::path& folder) {
  const opstamp::Sdk sdk = opstamp::Sdk::find();
  opstamp::Program program{.name = "sort"};
  program.kernels[index_of(opstamp::Risc::kTrisc0)] =
      opstamp::KernelBuilder(sdk).build({{sdk.root / "demo/sort.cpp"}});

  std::vector<std::unique_ptr<opstamp::Device>> devices;
  devices.push_back(opstamp::sim::make_device({.chip = {.grid_x = 2, .grid_y = 1}}));
  std::filesystem::create_directories(folder);
  opstamp::Session session(std::move(devices), opstamp::Firmware::read(sdk.firmware(true)), {.audit = true},
                           [&] { return opstamp::file_sink(folder / opstamp::kCaptureName); });
  for (const uint32_t count : {16, 64, 256}) {
    program.op_id = opstamp::OpId{count};
    program.args = {count};
    session.launch(program);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::filesystem::path folder = argc > 1 ? argv[1] : "out";
    record(folder);
    const opstamp::DecodedFolder result = opstamp::decode_to_folder(folder, folder);
    fmt::print("{}", opstamp::render_summary(result.profile, result.rows));
    return result.profile.findings.ok() ? 0 : 1;
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 2;
  }
}
