#include "host/record/ops/recorder.hpp"

#include <algorithm>

#include "host/base/error.hpp"

namespace opstamp::graph {
namespace {

uint64_t ns_since(std::chrono::steady_clock::time_point start) {
  return std::max<int64_t>(1, std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
}

}  // namespace

void Recorder::stream_to(EventSink sink, RunMode mode) {
  sink_ = std::move(sink);
  mode_ = mode;
}

void Recorder::begin_capture(RunMode mode) { captures_.push_back({mode, Clock::now(), Builder()}); }

Graph Recorder::end_capture() {
  if (captures_.empty()) throw Error("no graph capture is open; call begin_capture first");
  Capture& capture = captures_.back();
  capture.builder.end({}, ns_since(capture.start));
  Graph graph = capture.builder.take_graph();
  captures_.pop_back();
  return graph;
}

bool Recorder::is_dry() const {
  return mode_ == RunMode::kNoDispatch ||
         std::ranges::find(captures_, RunMode::kNoDispatch, &Capture::mode) != captures_.end();
}

void Recorder::emit(const GraphEvent& event, bool is_streamed) {
  for (Capture& capture : captures_) capture.builder.add(event);
  if (sink_ && is_streamed) sink_(event);
}

Recorder::OpenCall Recorder::open(std::string_view name, std::initializer_list<Argument> arguments) {
  GraphEvent event{.type = GraphEvent::Type::kBegin, .depth = depth_, .name = shortened(std::string(name))};
  if (is_recording()) {
    for (const Argument& argument : arguments) argument.add_to(event);
    emit(event, is_streaming());
  }
  return {
      {.type = GraphEvent::Type::kEnd, .depth = depth_++, .name = event.name}, Clock::now(), is_streaming()};
}

void Recorder::close(OpenCall& call) {
  depth_ = call.end.depth;
  call.end.duration_ns = ns_since(call.start);
  emit(call.end, call.is_streamed);
}

void Recorder::abort(OpenCall& call, const char* reason) noexcept {
  try {
    call.end.type = GraphEvent::Type::kAbort;
    call.end.reason = shortened(reason);
    call.end.tensors.clear();
    close(call);
  } catch (const std::exception&) {
    // The op's own exception matters more, and the builder closes a call whose end is lost.
  }
}

void Recorder::record(GraphEvent event) {
  event.depth = depth_;
  emit(event, is_streaming());
}

void Recorder::record_free(GraphTensor tensor) noexcept {
  try {
    const bool is_streamed = tensor.has_memory || mode_ == RunMode::kNoDispatch;
    emit({.type = GraphEvent::Type::kFree, .depth = depth_, .tensors = {std::move(tensor)}}, is_streamed);
  } catch (const std::exception&) {
    // A capture that cannot be written fails the next launch, or the end of the session.
  }
}

}  // namespace opstamp::graph
