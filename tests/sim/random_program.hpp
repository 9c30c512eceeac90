// Seeded random programs that run unchanged on the model and on QEMU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace opstamp::sim {

struct RandomProgram {
  // It stores results from `signature` on, and ends at `finish`, which the caller appends. The label
  // `tested_N` marks an instruction whose mnemonic is mnemonics[N].
  std::string source;
  std::vector<std::string> mnemonics;
  size_t signature_words = 0;
};

RandomProgram random_program(uint64_t seed, int steps);

}  // namespace opstamp::sim
