// The bytes of a user's file, which may be packed with gzip.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

struct gzFile_s;

namespace opstamp {

// Fills the span unless the input ends first, and returns the bytes read.
using ByteSource = std::function<size_t(std::span<char>)>;

// `bytes` must outlive the source.
ByteSource source_of(std::string_view bytes);

class InputFile {
 public:
  // Throws Error if it cannot be opened.
  explicit InputFile(const std::filesystem::path& path);

  // As a ByteSource. Throws Error if the system cannot read. Damage to the packing ends the file early.
  size_t read(std::span<char> into);
  // What that damage is, with the file's name, or empty.
  const std::string& damage() const { return damage_; }
  void throw_if_damaged() const;
  // Of the file as it is stored.
  uint64_t bytes_read() const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string damage_;
};

// Up to `bytes` of its start, unpacked.
std::string read_start(const std::filesystem::path& path, size_t bytes);

std::string gzipped(std::string bytes);

// Throws Error, naming `path`, past `max_bytes`.
std::string read_all(const ByteSource& source, const std::filesystem::path& path, uint64_t max_bytes);

}  // namespace opstamp
