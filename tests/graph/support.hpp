#pragma once

#include <gmock/gmock.h>

#include "host/base/error.hpp"
#include "host/ingest/graph/json_reader.hpp"
#include "host/record/ops/recorder.hpp"
#include "host/render/graph/graph_text.hpp"
#include "host/render/graph/json_writer.hpp"

namespace opstamp::graph {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// One bfloat16 tile in L1.
inline GraphTensor tile(uint64_t id, CoreCoord core = {}) {
  return {.id = id,
          .info = {"t", {.shape = {32, 32}, .dtype = DataType::kBfloat16}, Memory::kL1},
          .bytes = 2048,
          .page_bytes = 2048,
          .bytes_per_core = 2048,
          .cores = {{core, core}}};
}

inline GraphTensor create(Recorder& recorder, const GraphTensor& tensor) {
  return recorder.call("create_device_tensor", {}, [&] {
    recorder.record({.type = GraphEvent::Type::kAllocate, .tensors = {tensor}});
    return tensor;
  });
}

inline GraphTensor scale(Recorder& recorder, const GraphTensor& input) {
  return recorder.call("scale", {{"input", input}, {"factor", 2.5}},
                       [&] { return create(recorder, tile(input.id + 1)); });
}

template <typename Body>
Graph captured(Body body) {
  Recorder recorder;
  recorder.begin_capture();
  body(recorder);
  return recorder.end_capture();
}

}  // namespace opstamp::graph
