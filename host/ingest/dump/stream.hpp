// The bytes that opstamp_drain() sent, among whatever else went down the same wire, to a capture's frames.
#pragma once

#include <map>

#include "host/ingest/dump/snapshots.hpp"

namespace opstamp::dump {

class StreamConverter {
 public:
  // `dumps` may be null.
  StreamConverter(FrameRecorder& frames, HartNumbers& numbers, const Snapshots* dumps)
      : frames_(frames), numbers_(numbers), dumps_(dumps) {}

  // Before each input. A hart whose frames go on from an earlier input's is the same hart, as in a log that
  // was split; one whose frames start again is another.
  void start(const std::string& name);
  // In pieces of any size.
  void add(std::string_view bytes);
  // After the last input.
  void finish();

  uint64_t frames() const { return good_frames_; }
  // Why an input that has none is of no use.
  std::string complaint() const;

 private:
  struct Sender {
    uint32_t hart = 0;
    size_t input = 0;
    std::optional<opstamp_buffer> description;
  };

  void take_frames(bool is_last);
  void add(Frame frame);

  FrameRecorder& frames_;
  HartNumbers& numbers_;
  const Snapshots* dumps_;
  std::string name_;
  std::string start_;  // the input's first bytes
  size_t inputs_ = 0;
  std::string unread_;
  std::map<uint32_t, Sender> senders_;  // by the number that each claims
  uint64_t good_frames_ = 0;
  uint64_t broken_frames_ = 0;
  uint64_t broken_since_good_ = 0;
  uint32_t newer_version_ = 0;
};

}  // namespace opstamp::dump
