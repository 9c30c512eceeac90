// Profiles library ops and a kernel of our own from C++. Usage: host_api_example KERNELS_FOLDER OUTPUT_FOLDER
#include <fmt/core.h>

#include <opstamp/host.hpp>

#include "sim/sim_device.hpp"

namespace {

namespace fs = std::filesystem;
using namespace opstamp;

void run_library_ops(Queue& queue) {
  const Tensor x = queue.create("x", {{.shape = {64, 32}}});
  const Tensor weights = queue.create("weights", {{.shape = {32, 8}}});
  queue.write(x, Values(x->elements(), 2));
  queue.write(weights, Values(weights->elements(), 3));
  const TensorConfig by_height{{.scheme = Scheme::kHeight, .grid = {}}, Memory::kL1};
  const Tensor product = ops::matmul(queue, x, weights, {.name = "product", .config = by_height});
  const Tensor sums = ops::reduce(queue, ops::Function::kAdd, product, -1);
  fmt::print("Each row sums to {}.\n", queue.read(sums).front());
}

void run_own_kernels(Queue& queue, const fs::path& kernels) {
  const Tensor numbers = queue.create("numbers", {{.shape = {16, 64}, .layout = Layout::kRowMajor}});
  queue.write(numbers, Values(numbers->elements(), 1));
  Program program{
      .name = "total", .op_id = queue.take_id(), .circular_buffers = {{.page_bytes = 256}}, .semaphores = 1};
  program.kernels[index_of(Risc::kNcrisc)] = queue.build({{kernels / "total_reader.cpp"}});
  program.kernels[index_of(Risc::kTrisc0)] = queue.build({{kernels / "total_compute.cpp"}});
  queue.launch(program, {.inputs = {numbers}});
}

void record(const fs::path& kernels, const fs::path& folder) {
  const Sdk sdk = Sdk::find();
  std::vector<std::unique_ptr<Device>> devices;
  devices.push_back(sim::make_device({.chip = {.grid_x = 2, .grid_y = 2}}));
  fs::create_directories(folder);
  Session session(std::move(devices), Firmware::read(sdk.firmware(true)), {.audit = true},
                  [&] { return file_sink(folder / kCaptureName); });
  KernelBuilder builder(sdk);
  Queue queue(session, builder);
  run_library_ops(queue);
  run_own_kernels(queue, kernels);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const fs::path folder = argc > 2 ? argv[2] : "out";
    record(argc > 1 ? argv[1] : "examples/kernels", folder);
    const DecodedFolder result = decode_to_folder(folder, folder);
    fmt::print("{}", render_summary(result.profile, result.rows));
    return result.profile.findings.ok() ? 0 : 1;
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 2;
  }
}
