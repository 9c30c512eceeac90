// Writes a capture of frames, whether they come from dumps, from a stream or from the testbench link.
#pragma once

#include <array>

#include "host/capture/capture.hpp"
#include "host/capture/frames/firmware.hpp"
#include "host/capture/frames/frame.hpp"

namespace opstamp {

class FrameRecorder {
 public:
  // There must be an image, and the ELF files must outlast it.
  FrameRecorder(CaptureWriter& capture, std::vector<FirmwareFile> images, const FrameInfo& info);

  const std::vector<FirmwareFile>& images() const { return images_; }

  // Says that the hart runs that image. Throws Error as sites_by_word() does.
  void bind(uint32_t hart, size_t image, const CodeCheck& check, const opstamp_buffer& description,
            std::optional<uint64_t> last_pc = std::nullopt);
  // Binds the hart to each image that has no difference, or else to one that has. `checks` are by image.
  // Where that leaves a choice, the nth hart to be bound has the nth image first.
  void bind_fitting(uint32_t hart, std::span<const CodeCheck> checks, const opstamp_buffer& description);

  // One that firmware has numbered.
  void add(const Frame& frame);
  // One of the host's own.
  void add(uint32_t hart, const opstamp_buffer& buffer, uint32_t stream, uint32_t kind,
           std::string_view payload, uint32_t flags = 0);
  // Ends a round of those, unless there were none.
  void end_round(uint32_t hart);
  // The hart's next frames are of a new call of opstamp_start().
  void restart(uint32_t hart) { harts_.at(hart).frames = harts_.at(hart).ended_frames = 0; }

  void witness(uint32_t hart, const Witnessed& marker);
  void write(const Record& record) { capture_.write(record); }

  // What is flushed outlives the process.
  void flush();
  void finish(Outcome outcome = Outcome::kDone);

 private:
  struct Hart {
    uint32_t frames = 0;
    uint32_t ended_frames = 0;
    std::optional<size_t> rank;
    std::vector<Witnessed> witnessed;
  };

  void write_batch();

  CaptureWriter& capture_;
  std::vector<FirmwareFile> images_;
  std::vector<bool> is_written_;
  std::array<Hart, kMaxHarts> harts_;
  size_t bound_harts_ = 0;
  std::vector<uint32_t> words_;
};

}  // namespace opstamp
