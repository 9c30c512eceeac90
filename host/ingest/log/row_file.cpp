#include "host/ingest/log/row_file.hpp"

namespace opstamp {

void RowFile::append(std::span<const LogRow> rows) {
  constexpr size_t kPendingRows = 8192;
  if (pending_.size() + rows.size() > kPendingRows) flush();
  if (rows.size() > kPendingRows) return write(rows);
  pending_.insert(pending_.end(), rows.begin(), rows.end());
}

std::span<const LogRow> RowFile::read(uint64_t first, uint64_t size, std::vector<LogRow>& buffer) {
  if (buffer.size() < size) buffer.resize(size);
  const std::span into = std::span(buffer).first(size);
  if (first + into.size() > written_) flush();
  file_.read_at(first * sizeof(LogRow), std::as_writable_bytes(into));
  return into;
}

void RowFile::flush() {
  write(pending_);
  pending_.clear();
}

void RowFile::write(std::span<const LogRow> rows) {
  file_.write_at(written_ * sizeof(LogRow), std::as_bytes(rows));
  written_ += rows.size();
}

}  // namespace opstamp
