// How the op library's types appear in a graph.
#pragma once

#include "host/base/graph/arguments.hpp"
#include "host/record/ops/tensor.hpp"

namespace opstamp {

GraphTensor graph_tensor(const DeviceTensor& tensor);

inline std::string graph_text(const Kernel& kernel) { return kernel.name; }

inline void graph_fields(const TensorConfig& config, graph::Fields& field) {
  field("spec", config.spec);
  field("memory", config.memory);
}

inline void graph_fields(const CircularBufferSpec& buffer, graph::Fields& field) {
  field("page_bytes", buffer.page_bytes);
  field("pages", buffer.pages);
}

}  // namespace opstamp
