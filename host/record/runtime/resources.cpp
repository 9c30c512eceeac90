#include "host/record/runtime/resources.hpp"

#include <cstring>

namespace opstamp {
namespace {

template <typename T>
ResourceList append_list(std::vector<uint32_t>& words, const std::vector<T>& entries) {
  const size_t start = words.size();
  words.resize(start + entries.size() * sizeof(T) / sizeof(uint32_t));
  if (!entries.empty()) std::memcpy(&words[start], entries.data(), entries.size() * sizeof(T));
  return {static_cast<uint32_t>(start * sizeof(uint32_t)), static_cast<uint32_t>(entries.size())};
}

uint64_t room_for(const CircularBufferSpec& buffer) {
  return in_cache_lines(uint64_t{buffer.page_bytes} * buffer.pages);
}

// All but the tensors.
LaunchResources start_resources(const Program& program, CoreCoord core, uint32_t circular_buffers_address,
                                std::vector<uint32_t>& words) {
  words.resize(sizeof(LaunchResources) / sizeof(uint32_t));
  LaunchResources header;
  header.args = append_list(words, program.args);
  if (const auto own = program.core_args.find(core); own != program.core_args.end()) {
    header.args.count += append_list(words, own->second).count;
  }
  std::vector<CircularBufferState> buffers;
  for (const CircularBufferSpec& buffer : program.circular_buffers) {
    buffers.push_back({circular_buffers_address, buffer.page_bytes, buffer.pages});
    circular_buffers_address += room_for(buffer);
  }
  header.circular_buffers = append_list(words, buffers);
  header.semaphores = append_list(words, std::vector<uint32_t>(program.semaphores));
  return header;
}

}  // namespace

uint64_t circular_buffer_bytes(const Program& program) {
  uint64_t bytes = 0;
  for (const CircularBufferSpec& buffer : program.circular_buffers) bytes += room_for(buffer);
  return bytes;
}

uint64_t resource_bytes(const Program& program) {
  uint64_t own_args = 0;
  for (const auto& [core, args] : program.core_args) own_args = std::max<uint64_t>(own_args, args.size());
  uint64_t bytes = sizeof(LaunchResources) + program.circular_buffers.size() * sizeof(CircularBufferState) +
                   (program.args.size() + own_args + program.semaphores) * sizeof(uint32_t);
  for (const auto& tensor : program.tensors)
    bytes += sizeof(TensorView) + tensor->pages.size() * sizeof(Remote);
  return in_cache_lines(bytes);
}

LaunchResources lists_for(const Program& program, CoreCoord core) {
  std::vector<uint32_t> words;
  return start_resources(program, core, 0, words);
}

std::vector<uint32_t> resources_for(const Program& program, CoreCoord core,
                                    uint32_t circular_buffers_address) {
  std::vector<uint32_t> words;
  LaunchResources header = start_resources(program, core, circular_buffers_address, words);
  std::vector<TensorView> tensors;
  tensors.reserve(program.tensors.size());
  for (const auto& tensor : program.tensors)
    tensors.push_back({append_list(words, tensor->pages), tensor->page_bytes});
  header.tensors = append_list(words, tensors);
  std::memcpy(words.data(), &header, sizeof header);
  return words;
}

}  // namespace opstamp
