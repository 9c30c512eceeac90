#include "host/base/input_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "host/base/error.hpp"

namespace opstamp {

ByteSource source_of(std::string_view bytes) {
  return [bytes](std::span<char> into) mutable {
    const size_t count = bytes.copy(into.data(), into.size());
    bytes.remove_prefix(count);
    return count;
  };
}

InputFile::InputFile(const std::filesystem::path& path)
    : path_(path), file_(::gzopen(path.c_str(), "rbe"), ::gzclose) {
  if (!file_) throw Error(fmt::format("{}: cannot read: {}", path.string(), std::strerror(errno)));
}

size_t InputFile::read(std::span<char> into) {
  if (!damage_.empty()) return 0;
  const size_t count = ::gzfread(into.data(), 1, into.size(), file_.get());
  if (count == into.size()) return count;
  int code = Z_OK;
  ::gzerror(file_.get(), &code);
  if (code == Z_ERRNO) throw Error(fmt::format("{}: cannot read: {}", path_.string(), std::strerror(errno)));
  if (code != Z_OK)
    damage_ =
        fmt::format("{}: the gzip file is {}", path_.string(), code == Z_BUF_ERROR ? "cut short" : "damaged");
  return count;
}

void InputFile::throw_if_damaged() const {
  if (!damage_.empty()) throw Error(damage_);
}

uint64_t InputFile::bytes_read() const { return ::gzoffset(file_.get()); }

std::string read_start(const std::filesystem::path& path, size_t bytes) {
  std::string start(bytes, '\0');
  InputFile file(path);
  start.resize(file.read(start));
  if (start.empty()) file.throw_if_damaged();
  return start;
}

std::string gzipped(std::string bytes) {
  constexpr int kGzipWindowBits = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindowBits, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(::deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  ::deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  ::deflateEnd(&stream);
  return packed;
}

std::string read_all(const ByteSource& source, const std::filesystem::path& path, uint64_t max_bytes) {
  constexpr size_t kStepBytes = 64 << 10;
  const auto refuse_past_limit = [&](uint64_t bytes) {
    if (bytes > max_bytes)
      throw Error(fmt::format("{}: the file is larger than the limit of {} bytes", path.string(), max_bytes));
  };
  std::string bytes;
  std::error_code has_no_size;
  if (const uint64_t stored = std::filesystem::file_size(path, has_no_size); !has_no_size) {
    refuse_past_limit(stored);
    bytes.reserve(stored);
  }
  std::string step(kStepBytes, '\0');
  for (size_t count = kStepBytes; count == kStepBytes; bytes.append(step, 0, count)) {
    count = source(step);
    refuse_past_limit(bytes.size() + count);
  }
  return bytes;
}

}  // namespace opstamp
