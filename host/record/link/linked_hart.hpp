// One hart of a testbench: it finds the hart's buffers in memory, drains them, and tells firmware how far.
#pragma once

#include <opstamp/link.h>

#include "host/capture/frames/scanner.hpp"

namespace opstamp::link {

struct HartMemory {
  opstamp_link_read read = nullptr;
  opstamp_link_write write = nullptr;  // may be null
  void* context = nullptr;
};

// Where firmware lists a hart's buffers. Throws Error if it has no such table.
uint64_t table_address_of(const FirmwareFile& firmware, uint32_t hart);

class LinkedHart {
 public:
  LinkedHart(FrameRecorder& frames, uint32_t hart, size_t image, const HartMemory& memory, OnFull on_full);

  // Throws Error if memory cannot be read or written.
  void poll(bool is_last);
  // Says where the hart stood at the end, for the report of a hang.
  void bind(std::optional<uint64_t> last_pc);
  // From now on, the firmware does not wait for the host.
  void let_go();

  // Null until it has called opstamp_start().
  const opstamp_buffer* description() const {
    return levels_[0] ? &levels_[0]->scanner.description() : nullptr;
  }

 private:
  struct Level {
    uint64_t address = 0;
    BufferScanner scanner;
    std::vector<std::optional<uint32_t>> receipts;  // as firmware has been told, by stream
  };

  std::optional<opstamp_buffer> description_at(uint64_t address) const;
  void adopt(const opstamp_buffer& buffer);
  void drain(Level& level, bool is_last);
  void write_word(uint64_t address, uint32_t word) const;

  FrameRecorder& frames_;
  uint32_t hart_;
  size_t image_;
  HartMemory memory_;
  uint32_t keeps_unread_;
  uint64_t table_address_;
  std::array<std::optional<Level>, OPSTAMP_DUMP_LEVELS> levels_;
  bool had_started_ = false;
};

}  // namespace opstamp::link
