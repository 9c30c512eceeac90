#include "tests/sim/support.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <span>
#include <stdexcept>

#include "host/base/files.hpp"

namespace opstamp::sim {

void run_command(const std::string& command) {
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
}

void assemble_to(const std::filesystem::path& elf, std::string_view source, const BuildOptions& options) {
  const std::string source_path = elf.string() + ".S";
  write_file(source_path, fmt::format(R"(
#include "opstamp/memory_map.h"
#define DATA {:#x}
#define REG(name) (OPSTAMP_REG_##name - 0x100000000)(zero)
.globl _start
_start:
{}
)",
                                      kData, source));
  run_command(
      fmt::format("riscv64-unknown-elf-gcc {} -mno-relax -nostdlib "
                  "-Wl,-N,--no-warn-rwx-segments,-Ttext={:#x} -I'{}' '{}' -o '{}'",
                  options.flags, options.address, OPSTAMP_SHARED_DIR, source_path, elf.string()));
}

ElfFile assemble(std::string_view source, const BuildOptions& options) {
  const TemporaryFolder folder;
  assemble_to(folder / "program.elf", source, options);
  return ElfFile::read(folder / "program.elf");
}

std::string on_brisc(std::string_view source) {
  return fmt::format("csrr t0, mhartid; beqz t0, brisc; parked: wfi; brisc:\n{}\nend: csrw mie, zero; wfi",
                     source);
}

uint32_t address_of(const ElfFile& program, std::string_view symbol) {
  return program.symbol(symbol).value();
}

void write_words(Device& device, uint32_t address, const std::vector<uint32_t>& words, CoreCoord core) {
  device.write(core, address, std::as_bytes(std::span(words)));
}

std::vector<uint32_t> read_words(Device& device, uint32_t address, size_t count, CoreCoord core) {
  std::vector<uint32_t> words(count);
  const ReadRequest request{core, address, std::as_writable_bytes(std::span(words))};
  device.read({&request, 1});
  return words;
}

void boot(Device& device, const ElfFile& program, CoreCoord core) {
  for (const Segment& segment : program.segments) device.write(core, segment.address, segment.bytes);
  device.fence();
  device.start(core);
}

Bench::Bench(std::string_view source, const SimOptions& options)
    : program(assemble(source)), device(make_device(options)) {
  device->observe(&trace);
  boot(*device, program);
  start_cycle = device->now_cycles();
}

std::vector<Retired> Bench::all_at(std::string_view label, Risc risc) const {
  const uint32_t pc = address_of(program, label);
  std::vector<Retired> found;
  for (const Retired& instruction : trace.of(risc)) {
    if (instruction.pc == pc) found.push_back(instruction);
  }
  return found;
}

Retired Bench::at(std::string_view label, Risc risc) const {
  const std::vector<Retired> found = all_at(label, risc);
  if (found.size() != 1) throw std::runtime_error(fmt::format("{} retired {} times", label, found.size()));
  return found.front();
}

}  // namespace opstamp::sim
