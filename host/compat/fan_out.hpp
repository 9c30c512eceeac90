#pragma once

#include <vector>

#include "host/compat/profile_sink.hpp"

namespace opstamp {

// Passes each call on to several sinks.
class FanOut final : public ProfileSink {
 public:
  explicit FanOut(const std::vector<ProfileSink*>& sinks) : sinks_(sinks) {}

  void begin(const RunInfo& run, const SiteTable& sites) override { each(&ProfileSink::begin, run, sites); }
  void image(const Image& image) override { each(&ProfileSink::image, image); }
  void witnessed(const WitnessBatch& batch) override { each(&ProfileSink::witnessed, batch); }
  void markers(const Origin& origin, std::span<const Marker> markers) override {
    each(&ProfileSink::markers, origin, markers);
  }
  void zones(const Origin& origin, std::span<const Zone> zones) override {
    each(&ProfileSink::zones, origin, zones);
  }
  void run_ended(const RiscRun& run) override { each(&ProfileSink::run_ended, run); }
  void op(const OpRecord& op) override { each(&ProfileSink::op, op); }
  void signpost(uint64_t order, const Signpost& signpost) override {
    each(&ProfileSink::signpost, order, signpost);
  }
  void host_op(uint64_t order, const HostOp& op) override { each(&ProfileSink::host_op, order, op); }
  void sync_point(const SyncPoint& point) override { each(&ProfileSink::sync_point, point); }
  void graph_event(const GraphEvent& event) override { each(&ProfileSink::graph_event, event); }
  void end() override { each(&ProfileSink::end); }

 private:
  void each(auto method, const auto&... arguments) {
    for (ProfileSink* sink : sinks_) (sink->*method)(arguments...);
  }

  const std::vector<ProfileSink*>& sinks_;
};

}  // namespace opstamp
