#include "host/record/runtime/sdk.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <vector>

#include "host/base/error.hpp"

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

std::vector<fs::path> places_for_sdk(const fs::path& fallback) {
  if (const auto named = variable("OPSTAMP_SDK")) return {*named};
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  std::vector<fs::path> places{program.parent_path().parent_path() / "share/opstamp"};
  if (!fallback.empty()) places.push_back(fallback);
  return places;
}

}  // namespace

Sdk Sdk::find(const fs::path& fallback) {
  std::string tried;
  for (const fs::path& root : places_for_sdk(fallback)) {
    if (std::error_code error; fs::exists(root / "lib" / "kernel.ld", error)) {
      return {fs::absolute(root), fs::absolute(cache_folder()),
              variable("OPSTAMP_CXX").value_or("riscv64-unknown-elf-g++")};
    }
    tried += (tried.empty() ? "" : ", ") + root.string();
  }
  throw Error(
      fmt::format("{}: opstamp's firmware and kernel headers are not here; build them with "
                  "scripts/build.sh or -DOPSTAMP_FIRMWARE=ON, or name their folder in OPSTAMP_SDK",
                  tried));
}

}  // namespace opstamp
