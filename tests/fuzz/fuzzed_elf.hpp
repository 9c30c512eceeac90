#pragma once

#include <cstdlib>
#include <filesystem>

#include "host/base/error.hpp"

inline std::filesystem::path fuzzed_elf() {
  const char* path = std::getenv("OPSTAMP_FUZZ_ELF");
  if (path == nullptr) throw opstamp::Error("set OPSTAMP_FUZZ_ELF to the firmware of the seeds");
  return path;
}
