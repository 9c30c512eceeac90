// A device log's rows once they are parsed, in memory or in a temporary file.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "host/base/files.hpp"
#include "host/store/records.hpp"

namespace opstamp {

struct LogRow {
  enum class Role : uint8_t { kOther, kFirmware, kKernel };

  uint64_t cycle = 0;
  uint64_t value = 0;
  SiteId site{};
  uint32_t line = 0;
  CoreCoord core;
  Risc risc = Risc::kBrisc;
  MarkerType type = MarkerType::kEvent;
  Role role = Role::kOther;

  // Orders by core, and then by RISC.
  uint64_t place() const { return uint64_t{core.x} << 24 | uint64_t{core.y} << 8 | index_of(risc); }
};
static_assert(sizeof(LogRow) == 32);

// Rows in a ScratchFile. Every failure is an Error.
class RowFile {
 public:
  uint64_t size() const { return written_ + pending_.size(); }
  void append(std::span<const LogRow> rows);
  std::span<const LogRow> read(uint64_t first, uint64_t size, std::vector<LogRow>& buffer);

 private:
  void write(std::span<const LogRow> rows);
  void flush();

  ScratchFile file_{"sort a long log's rows"};
  uint64_t written_ = 0;
  std::vector<LogRow> pending_;
};

// Successive rows, wherever they are.
class RowRange {
 public:
  static constexpr size_t kBlockRows = 2048;

  RowRange() = default;
  explicit RowRange(std::span<const LogRow> rows) : memory_(rows.data()), size_(rows.size()) {}
  RowRange(RowFile& file, uint64_t first, uint64_t size) : file_(&file), first_(first), size_(size) {}

  uint64_t size() const { return size_; }
  bool is_in_file() const { return file_ != nullptr; }

  RowRange part(uint64_t first, uint64_t size) const {
    RowRange part = *this;
    part.first_ += first;
    part.size_ = size;
    return part;
  }

  // All the rows. Those of a file are read into `buffer`.
  std::span<const LogRow> load(std::vector<LogRow>& buffer) const {
    return is_in_file() ? file_->read(first_, size_, buffer) : std::span(memory_ + first_, size_);
  }

  // Calls visit(row, index) for each, with no more than a block of a file in memory.
  void each(auto visit) const {
    std::vector<LogRow> buffer;
    const uint64_t step = is_in_file() ? kBlockRows : size_;
    for (uint64_t index = 0; index < size_;) {
      for (const LogRow& row : part(index, std::min(step, size_ - index)).load(buffer)) visit(row, index++);
    }
  }

 private:
  const LogRow* memory_ = nullptr;
  RowFile* file_ = nullptr;
  uint64_t first_ = 0;
  uint64_t size_ = 0;
};

}  // namespace opstamp
