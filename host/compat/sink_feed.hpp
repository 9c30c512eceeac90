// Passes the store's rows on to a ProfileSink.
#pragma once

#include "host/compat/profile_sink.hpp"
#include "host/store/store.hpp"

namespace opstamp {

// Its markers and zones, and then its end.
void feed_run(const RiscRun& run, const SiteTable& sites, ProfileSink& sink);

class SinkFeed final : public Fold {
 public:
  explicit SinkFeed(ProfileSink& sink) : sink_(sink) {}

  void run(const Store& store, const RiscRun& run) override { feed_run(run, store.profile.sites, sink_); }
  void launch(const Store& /*store*/, const OpRecord& launch) override { sink_.op(launch); }
  void graph_event(const GraphEvent& event) override { sink_.graph_event(event); }

 private:
  ProfileSink& sink_;
};

}  // namespace opstamp
