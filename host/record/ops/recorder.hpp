// Records calls and memory events, for the run's capture file and for captures in memory.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <initializer_list>

#include "host/base/graph/arguments.hpp"
#include "host/base/graph/builder.hpp"

namespace opstamp::graph {

enum class RunMode : uint8_t { kNormal, kNoDispatch };

using EventSink = std::function<void(const GraphEvent&)>;

class Recorder {
 public:
  // Gives events to `sink` as they happen, and sets the mode outside captures. A sink in kNormal mode is not
  // told of what a kNoDispatch capture only pretends to do.
  void stream_to(EventSink sink, RunMode mode = RunMode::kNormal);

  // Captures nest. Dispatch is off while any open one is kNoDispatch.
  void begin_capture(RunMode mode = RunMode::kNormal);
  // Ends the newest. Throws Error if none is open.
  Graph end_capture();

  bool is_recording() const { return sink_ || !captures_.empty(); }
  bool is_dry() const;

  // Records `body` as a call that returns the tensors in its result. If it throws, the call is closed as
  // aborted, and the exception goes on.
  template <typename Body>
  auto call(std::string_view name, std::initializer_list<Argument> arguments, Body&& body) {
    OpenCall call = open(name, arguments);
    try {
      if constexpr (std::is_void_v<decltype(body())>) {
        body();
        close(call);
      } else {
        auto result = body();
        if (is_recording()) collect_tensors(result, call.end.tensors);
        close(call);
        return result;
      }
    } catch (const std::exception& error) {
      abort(call, error.what());
      throw;
    } catch (...) {
      abort(call, "");
      throw;
    }
  }

  // For anything but the start or the end of a call.
  void record(GraphEvent event);
  // For destructors.
  void record_free(GraphTensor tensor) noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  struct Capture {
    RunMode mode = RunMode::kNormal;
    Clock::time_point start;
    Builder builder;
  };
  struct OpenCall {
    GraphEvent end;
    Clock::time_point start;
    bool is_streamed = false;
  };

  bool is_streaming() const { return mode_ == RunMode::kNoDispatch || !is_dry(); }
  OpenCall open(std::string_view name, std::initializer_list<Argument> arguments);
  void close(OpenCall& call);
  void abort(OpenCall& call, const char* reason) noexcept;
  void emit(const GraphEvent& event, bool is_streamed);

  EventSink sink_;
  RunMode mode_ = RunMode::kNormal;
  std::deque<Capture> captures_;
  uint32_t depth_ = 0;
};

}  // namespace opstamp::graph
