#include "sim/waves.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/input_file.hpp"

namespace opstamp::sim {
namespace {

File create_vcd(const std::filesystem::path& path) {
  if (path.extension() == ".fst") {
    throw Error(fmt::format("{}: waves are written as VCD; name a .vcd file, and convert it with vcd2fst",
                            path.string()));
  }
  // Every VCD starts with a keyword, and no workload, source or ELF file does.
  std::error_code absent;
  if (std::filesystem::is_regular_file(path, absent) && !is_stream(path)) {
    const std::string start = read_start(path, 1);
    if (!start.empty() && start != "$")
      throw Error(path.string() + ": this is not a waveform, so --waves does not write over it");
  }
  return File::create(path);
}

}  // namespace

Waves::Sink::Sink(const std::filesystem::path& path) : file_(create_vcd(path)) {}

ssize_t Waves::Sink::write(const char* bytes, ssize_t size) {
  try {
    if (!failure_) file_.write({bytes, static_cast<size_t>(size)});
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  return size;
}

void Waves::Sink::throw_if_failed() const {
  if (failure_) std::rethrow_exception(failure_);
}

void Waves::sample(uint64_t tick) {
  vcd_.dump(tick);
  sink_.throw_if_failed();
}

void Waves::flush() {
  vcd_.flush();
  sink_.check_written();
  sink_.throw_if_failed();
}

}  // namespace opstamp::sim
