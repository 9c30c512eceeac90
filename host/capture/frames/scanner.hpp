// Makes frames of what is new in a standalone buffer, each time that the host looks at it: at a poll of the
// testbench link, or in a dump. They are those that opstamp_drain() would send.
#pragma once

#include "host/capture/frames/frame_recorder.hpp"
#include "host/capture/frames/unit_scanner.hpp"

namespace opstamp {

class BufferScanner {
 public:
  // The description must be sound. `hart` is its number in the profile.
  BufferScanner(FrameRecorder& frames, uint32_t hart, const opstamp_buffer& description);

  const opstamp_buffer& description() const { return buffer_; }
  // It must be of the same buffer. It is sent if it has changed, and now and then in case one is lost.
  void describe(const opstamp_buffer& description);

  // What is amiss is reported only by the last, since a running hart may yet put it right.
  void scan(const PoolView::Read& read, bool is_last);

  // The word that tells firmware how far a stream has been read, and its offset in the buffer.
  struct Receipt {
    uint64_t offset = 0;
    uint32_t word = 0;
  };
  Receipt receipt(uint32_t stream, OnFull on_full) const;

 private:
  struct Stream {
    uint32_t number = 0;
    opstamp_stream_state state{};
    opstamp_slots_frame next{};  // its sequence is 0 before the first page
    uint32_t drained = 0;        // the sequence of its last page that has been read to its end
    uint32_t summarised = 0;     // the serial of the last summary that was sent
    bool is_damaged = false;
  };

  void scan(const PoolView& pool, Stream& stream, bool is_last);
  std::vector<PoolPage> unread_pages(const PoolView& pool, const Stream& stream);
  bool report_cut(const PoolView& pool, Stream& stream, std::span<const PoolPage> pages);
  void send_summaries(const PoolView& pool, Stream& stream);
  void send_page(const PoolView& pool, Stream& stream, const PoolPage& page, uint32_t end, uint32_t flags);
  template <typename T>
  void send_all(const Stream& stream, uint32_t kind, const std::vector<T>& values);
  void send_description();
  void report(Stream& stream, FindingKind kind, std::string_view text);

  FrameRecorder& frames_;
  uint32_t hart_;
  opstamp_buffer buffer_;
  std::vector<Stream> streams_;
  uint32_t slot_frames_ = 0;
  std::optional<UnitScanner> unit_;
};

}  // namespace opstamp
