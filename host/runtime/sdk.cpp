#include "host/runtime/sdk.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>

#include "host/model/error.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

fs::path cache_folder() {
  if (const auto folder = variable("OPSTAMP_CACHE_DIR")) return *folder;
  if (const auto folder = variable("XDG_CACHE_HOME")) return fs::path(*folder) / "opstamp";
  const auto home = variable("HOME");
  if (home && ::access(home->c_str(), W_OK) == 0) return fs::path(*home) / ".cache" / "opstamp";
  return ".opstamp-cache";
}

}  // namespace

Sdk Sdk::find() {
  std::error_code error;
  const fs::path beside =
      fs::read_symlink("/proc/self/exe", error).parent_path().parent_path() / "share/opstamp";
  const fs::path root = variable("OPSTAMP_SDK").value_or(beside.string());
  if (!fs::exists(root / "lib" / "kernel.ld", error)) {
    throw Error(
        fmt::format("{}: opstamp's firmware and kernel headers are not here; build them with "
                    "scripts/build.sh, or name their folder in OPSTAMP_SDK",
                    root.string()));
  }
  return {fs::absolute(root), fs::absolute(cache_folder()),
          variable("OPSTAMP_CXX").value_or("riscv64-unknown-elf-g++")};
}

}  // namespace opstamp
