// Where the firmware, the kernel headers and the compiler are.
#pragma once

#include <filesystem>
#include <string>

namespace opstamp {

struct Sdk {
  std::filesystem::path root;   // holds include/, lib/, firmware/ and demo/
  std::filesystem::path cache;  // of built kernels
  std::string compiler;

  // From OPSTAMP_SDK, OPSTAMP_CACHE_DIR and OPSTAMP_CXX, or else ../share/opstamp beside the running
  // program, the user's cache folder and riscv64-unknown-elf-g++. Throws Error if there is no SDK.
  static Sdk find();

  std::filesystem::path firmware(bool with_profiler) const {
    return root / "firmware" / (with_profiler ? "tile.elf" : "tile-bare.elf");
  }
  std::filesystem::path demo() const { return root / "demo" / "demo.toml"; }
};

}  // namespace opstamp
