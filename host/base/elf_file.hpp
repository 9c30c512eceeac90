// The parts of a RISC-V ELF file that loaders and symbol tables need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace opstamp {

struct Segment {
  uint64_t address = 0;  // the load address
  std::vector<std::byte> bytes;
  uint64_t memory_bytes = 0;  // at least bytes.size(); the rest is zeros
};

struct ElfSection {
  std::string name;
  uint64_t address = 0;
  std::vector<std::byte> bytes;
  bool is_constant = false;  // loaded, and never written
  bool is_code = false;
};

struct ElfSymbol {
  std::string name;
  uint64_t address = 0;
  bool is_function = false;
  uint64_t bytes = 0;
  bool is_in_code = false;
};

struct SourceLine {
  uint64_t address = 0;
  std::string file;  // empty past the end of a run of code
  uint32_t line = 0;
};

// Code from `address` up to `end` is that of `function`, inlined at `file` and `line`.
struct InlinedCall {
  uint64_t address = 0;
  uint64_t end = 0;
  std::string function;
  std::string file;
  uint32_t line = 0;
  uint64_t entry = 0;  // in the debug information. The ranges of one call have the same
  uint32_t depth = 0;  // of the inlined calls that it is in
};

// A function as the source declares it.
struct DeclaredFunction {
  std::string name;  // with its namespaces and classes
  std::string file;
  uint32_t line = 0;
};

struct ElfFile {
  bool is_64_bit = false;
  bool uses_compressed_instructions = false;
  uint64_t entry = 0;
  std::vector<Segment> segments;
  std::vector<ElfSection> sections;
  std::vector<ElfSymbol> symbols;
  std::vector<SourceLine> lines;           // by rising address; empty without debug information
  std::vector<InlinedCall> inlined_calls;  // outer before inner
  std::map<uint64_t, DeclaredFunction> inlined_functions;  // by InlinedCall::entry
  std::map<uint64_t, DeclaredFunction> functions;          // by where each stretch of their code starts
  std::set<std::string> build_folders;                     // which relative source paths start from
  std::string attributes;                                  // the bytes that name its ISA extensions
  std::filesystem::path path;

  // Throws Error, naming the file, unless it is a linked little-endian RISC-V program.
  static ElfFile read(const std::filesystem::path& path);

  const ElfSection* section(std::string_view name) const;
  std::optional<uint64_t> symbol(std::string_view name) const;
};

}  // namespace opstamp
