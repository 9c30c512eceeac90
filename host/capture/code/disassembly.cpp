#include "host/capture/code/disassembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "host/base/numbers.hpp"
#include "host/base/process.hpp"

namespace opstamp::code {
namespace {

std::vector<std::string> objdump_names() {
  if (const char* named = std::getenv("OPSTAMP_OBJDUMP"); named != nullptr && *named != '\0') return {named};
  return {"riscv64-unknown-elf-objdump", "riscv32-unknown-elf-objdump", "riscv-none-elf-objdump",
          "riscv64-linux-gnu-objdump", "llvm-objdump"};
}

// A line is "  1004:\taddi\tsp,sp,-16".
void take_line(std::string line, Disassembly& wanted) {
  const size_t start = line.find_first_not_of(' ');
  const size_t colon = line.find(':');
  const size_t text = line.find_first_not_of(" \t", colon + 1);
  if (colon == std::string::npos || text == std::string::npos) return;
  const auto entry = wanted.find(exact_number<uint64_t>(line.substr(start, colon - start), 16).value_or(1));
  if (entry == wanted.end()) return;
  std::ranges::replace(line, '\t', ' ');
  entry->second = line.substr(text, line.find(" #", text) - text);
}

}  // namespace

bool disassemble(std::map<const ElfFile*, Disassembly>& wanted) {
  if (wanted.empty()) return true;
  uint64_t first = UINT64_MAX;
  uint64_t last = 0;
  std::vector<std::string> arguments{"", "--disassemble", "--demangle", "--no-show-raw-insn"};
  for (const auto& [elf, addresses] : wanted) {
    first = std::min(first, addresses.begin()->first);
    last = std::max(last, addresses.rbegin()->first);
    arguments.push_back(elf->path);
  }
  arguments.push_back(fmt::format("--start-address={:#x}", first));
  arguments.push_back(fmt::format("--stop-address={:#x}", last + sizeof(uint32_t)));
  for (const std::string& name : objdump_names()) {
    arguments.front() = name;
    const std::optional<ProcessResult> result = run_process(arguments);
    if (!result || result->status != 0) continue;
    std::istringstream output(result->output);
    auto file = wanted.end();
    // Each file's listing starts with a title, in the order of the arguments.
    for (std::string line; std::getline(output, line);) {
      if (line.find("file format elf") != std::string::npos) {
        file = file == wanted.end() ? wanted.begin() : std::next(file);
      } else if (file != wanted.end()) {
        take_line(line, file->second);
      }
    }
    return true;
  }
  return false;
}

}  // namespace opstamp::code
