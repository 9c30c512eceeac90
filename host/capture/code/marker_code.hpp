// Finds the profiler's own instructions in a program, and those at which zones and ops begin and end.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "host/base/elf_symbols.hpp"
#include "host/capture/code/instruction.hpp"

namespace opstamp::code {

// A mark is on the read of the clock that times its marker, so the cycles between two marks are the zone's.
class MarkerCode {
 public:
  enum class Port : uint8_t { kTile, kStandalone };

  MarkerCode(const ElfFile& elf, Port port);

  // They are one stretch of code, in order.
  void mark(std::span<Instruction> instructions) const;

 private:
  void set_mark(Instruction& instruction, const ElfProbe& probe) const;
  void mark_on_tile(std::span<Instruction> instructions, size_t place, const ElfProbe& probe) const;
  void mark_unit_store(std::span<Instruction> instructions, size_t place, const ElfProbe& probe) const;
  void name_zone(std::span<Instruction> instructions, size_t call) const;

  Port port_;
  Stamp stamp_;
  std::unordered_map<uint32_t, ElfProbe> probes_;  // by the low word of their addresses
  std::map<uint32_t, std::string> zones_;          // by their sites' addresses
  std::map<uint32_t, std::string> sums_;
  std::optional<uint64_t> named_begin_;
};

}  // namespace opstamp::code
