// Where the firmware, the kernel headers and the compiler are.
#pragma once

#include <filesystem>
#include <string>

// CMake defines this for another project's code, as the SDK that goes with the library that it links.
#ifndef OPSTAMP_LINKED_SDK
#define OPSTAMP_LINKED_SDK ""
#endif

namespace opstamp {

struct Sdk {
  std::filesystem::path root;   // holds include/, lib/, firmware/ and demo/
  std::filesystem::path cache;  // of built kernels
  std::string compiler;

  // The root is OPSTAMP_SDK if that is set, or else ../share/opstamp from the running program, or else
  // `fallback`. The rest are OPSTAMP_CACHE_DIR and OPSTAMP_CXX, or else the user's cache folder and
  // riscv64-unknown-elf-g++. Throws Error if there is no SDK.
  static Sdk find(const std::filesystem::path& fallback = OPSTAMP_LINKED_SDK);

  std::filesystem::path firmware(bool with_profiler) const {
    return root / "firmware" / (with_profiler ? "tile.elf" : "tile-bare.elf");
  }
  std::filesystem::path unit_firmware() const { return root / "firmware" / "tile-unit.elf"; }
  std::filesystem::path demo() const { return root / "demo" / "demo.toml"; }
};

}  // namespace opstamp
