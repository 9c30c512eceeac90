// Reads a capture of frames into the store: standalone firmware's, from dumps, a stream or the testbench
// link.
#pragma once

#include "host/ingest/harts/hart_reader.hpp"

namespace opstamp::harts {

class FramesReader {
 public:
  // As for Launches.
  FramesReader(Store& store, LaunchCheck& rows, const ExpectedLaunches* list, const LiveView* live);

  void add(const Image& image);
  void add(const HartImage& image);
  void add(const Launch& launch) { launches_.expect(launch); }
  void add(const WitnessBatch& batch);
  void add(const FrameBatch& batch);
  // A capture that `is_cut` has no end, and one that `is_whole` has no damage either.
  void finish(bool is_cut, bool is_whole);

  const Launches& launches() const { return launches_; }
  std::vector<TrackNow> tracks_now() const;
  // Beyond the profile's count so far.
  uint64_t unreported_loss() const;

 private:
  HartReader& hart(uint32_t number);
  void add(const Frame& frame);
  void restart(uint32_t number);
  void describe_chip(uint32_t number, const opstamp_buffer& buffer);
  std::array<uint32_t, kMaxHarts> announced_levels() const;
  void report_firmware(HartReader& reader);

  Store& store_;
  FrameInfo info_;
  const LiveView* live_;
  Launches launches_;
  std::map<uint32_t, CheckedImage> images_;
  std::map<uint32_t, std::vector<HartImage>> hart_images_;
  std::map<uint32_t, std::unique_ptr<HartReader>> harts_;
  std::map<uint32_t, std::vector<Witnessed>> restarted_traces_;  // until the hart's frames restart too
  std::set<std::string> reported_;
  std::optional<uint32_t> clock_hart_;  // whose rate all times in ns go by
  bool has_restarted_ = false;
};

}  // namespace opstamp::harts
