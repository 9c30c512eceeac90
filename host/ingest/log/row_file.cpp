#include "host/ingest/log/row_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "host/base/error.hpp"

namespace opstamp {
namespace {

constexpr size_t kPendingRows = 8192;

std::string spill_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[noreturn]] void fail_to_spill() {
  const std::string cause = std::strerror(errno);
  throw Error(fmt::format("{}: cannot sort a long log's rows there: {}; set TMPDIR to a folder with room",
                          spill_folder(), cause));
}

// Repeats pread or pwrite until all the rows have moved.
void transfer_rows(auto call, int descriptor, auto bytes, uint64_t first_row) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = call(descriptor, bytes.data() + done, bytes.size() - done,
                               static_cast<off_t>(first_row * sizeof(LogRow) + done));
    if (count == 0) errno = EIO;
    if (count <= 0 && errno != EINTR) fail_to_spill();
    if (count > 0) done += count;
  }
}

}  // namespace

RowFile::~RowFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void RowFile::append(std::span<const LogRow> rows) {
  if (pending_.size() + rows.size() > kPendingRows) flush();
  if (rows.size() > kPendingRows) return write(rows);
  pending_.insert(pending_.end(), rows.begin(), rows.end());
}

std::span<const LogRow> RowFile::read(uint64_t first, uint64_t size, std::vector<LogRow>& buffer) {
  if (buffer.size() < size) buffer.resize(size);
  const std::span into = std::span(buffer).first(size);
  if (first + into.size() > written_) flush();
  transfer_rows(::pread, descriptor_, std::as_writable_bytes(into), first);
  return into;
}

void RowFile::flush() {
  write(pending_);
  pending_.clear();
}

void RowFile::write(std::span<const LogRow> rows) {
  if (descriptor_ < 0) {
    std::string name = spill_folder() + "/opstamp-XXXXXX";
    descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail_to_spill();
    ::unlink(name.c_str());
  }
  transfer_rows(::pwrite, descriptor_, std::as_bytes(rows), written_);
  written_ += rows.size();
}

}  // namespace opstamp
