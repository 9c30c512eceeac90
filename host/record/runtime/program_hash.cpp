#include "host/record/runtime/program_hash.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>

#include "host/capture/codec.hpp"

namespace opstamp {

std::vector<CoreCoord> cores_for(const Program& program, const Chip& chip) {
  for (const CoreCoord& core : program.cores) check_in_grid(core, chip);
  std::vector<CoreCoord> cores = program.cores.empty() ? cores_of(chip) : program.cores;
  std::ranges::sort(cores, {}, [&](CoreCoord core) { return index_of(core, chip); });
  cores.erase(std::unique(cores.begin(), cores.end()), cores.end());
  return cores;
}

uint64_t program_hash(const Program& program, const Chip& chip) {
  Launch launch{.name = program.name, .cores = cores_for(program, chip), .details = program.details};
  for (auto* tensors : {&launch.details.inputs, &launch.details.outputs}) {
    for (TensorInfo& tensor : *tensors) tensor = {.spec = tensor.spec, .memory = tensor.memory};
  }
  std::string identity = encode(launch) + std::to_string(program.semaphores);
  for (const auto& kernel : program.kernels) identity += fmt::format(" {}", kernel ? kernel->hash : 0);
  for (const CircularBufferSpec& buffer : program.circular_buffers)
    identity += fmt::format(" {}x{}", buffer.pages, buffer.page_bytes);
  // Tools that read the ops CSV take it for a signed number.
  return XXH3_64bits(identity.data(), identity.size()) >> 1;
}

}  // namespace opstamp
