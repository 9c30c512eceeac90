// Input that is still arriving: standard input, a FIFO, a serial port, or a file that is being written.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>

#include "host/base/files.hpp"
#include "host/ingest/dump/convert.hpp"

namespace opstamp::cli {

class GrowingInput {
 public:
  // "-" is standard input. Throws Error if it cannot be opened.
  explicit GrowingInput(const std::filesystem::path& path);
  GrowingInput(const GrowingInput&) = delete;
  GrowingInput& operator=(const GrowingInput&) = delete;
  ~GrowingInput();

  static bool is_pipe(const std::filesystem::path& path);
  static std::string name_of(const std::filesystem::path& path) {
    return path == "-" ? "standard input" : path.string();
  }

  // What has come, which may be nothing yet, waiting that long for it. Nothing at a pipe's end; a file has
  // none. Throws Error if the file has been emptied or replaced.
  std::optional<size_t> read(std::span<char> into, std::chrono::milliseconds patience);
  // Whether any process that we can see has the file open for writing.
  bool has_writer() const;

 private:
  bool was_replaced() const;

  std::filesystem::path path_;
  bool is_pipe_;
  int descriptor_;
};

// Copies of those inputs that are pipes, since a decode reads its input more than once. They are read side by
// side, until each ends or Ctrl-C is pressed.
class SpooledInputs {
 public:
  explicit SpooledInputs(std::span<const std::filesystem::path> paths);

  const std::vector<RawInput>& all() const { return all_; }

 private:
  std::optional<TemporaryFolder> folder_;
  std::vector<RawInput> all_;
};

}  // namespace opstamp::cli
