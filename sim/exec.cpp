#include "sim/exec.hpp"

#include <Vbare.h>
#include <fmt/core.h>

#include "host/base/error.hpp"
#include "sim/clocked_model.hpp"
#include "sim/sparse_memory.hpp"

namespace opstamp::sim {
namespace {

void check_runnable(const ElfFile& program) {
  if (program.is_64_bit) {
    throw Error("the program is 64-bit, but the core is RV32IM; build it with -march=rv32im -mabi=ilp32");
  }
  if (program.uses_compressed_instructions) {
    throw Error(
        "the program uses compressed instructions, which the core lacks; build it with -march=rv32im");
  }
  if (program.entry % 4 != 0) {
    throw Error(fmt::format("the program's entry point {:#x} is not a multiple of 4", program.entry));
  }
}

uint32_t find_tohost(const ElfFile& program) {
  const std::optional<uint64_t> address = program.symbol("tohost");
  if (!address) {
    throw Error("the program has no symbol \"tohost\"; define that word, and write 1 to it to end the run");
  }
  if (*address % 4 != 0) throw Error(fmt::format("\"tohost\" is at {:#x}; align it to 4 bytes", *address));
  return *address;
}

SparseMemory load(const ElfFile& program) {
  SparseMemory memory;
  for (const Segment& segment : program.segments) {
    uint32_t address = segment.address;
    for (const std::byte byte : segment.bytes) {
      const uint32_t shift = address % 4 * 8;
      memory.store(address++, 0xFFU << shift, std::to_integer<uint32_t>(byte) << shift);
    }
  }
  return memory;
}

ExecResult run(ClockedModel<Vbare>& risc, SparseMemory& memory, uint32_t tohost, const ExecOptions& options) {
  const uint64_t max_cycles = options.max_cycles;
  ExecResult result;
  while (result.cycles < max_cycles && !risc->idle_o) {
    result.pc = risc->pc_o;
    risc->instr_i = memory.load(risc->pc_o);
    risc.fall(result.cycles);
    if (risc->load_o) risc->rdata_i = memory.load(risc->addr_o);
    if (risc->store_o) {
      memory.store(risc->addr_o, risc->mask_o, risc->wdata_o);
      if (risc->addr_o / 4 == tohost / 4) result.tohost = memory.load(tohost);
    }
    risc.rise(++result.cycles);
    result.instructions += risc->retire_valid_o;
    if (options.observer != nullptr && risc->retire_valid_o)
      options.observer->retired({}, Risc::kBrisc, {risc->retire_pc_o, risc->retire_value_o, result.cycles});
    if (result.tohost != 0) {
      result.end = ExecResult::End::kToHost;
      return result;
    }
  }
  result.pc = risc->pc_o;
  if (risc->trapped_o) {
    result.end = ExecResult::End::kTrap;
    result.trap = {risc->trap_cause_o, risc->trap_value_o};
  } else {
    result.cycles = max_cycles;  // also after a wfi, which nothing can end
  }
  return result;
}

}  // namespace

ExecResult exec(const ElfFile& program, const ExecOptions& options) {
  check_runnable(program);
  const uint32_t tohost = find_tohost(program);
  SparseMemory memory = load(program);
  ClockedModel<Vbare> risc;
  if (!options.waves.empty()) risc.record(options.waves);
  risc->boot_addr_i = program.entry;
  risc.reset(0);
  const ExecResult result = run(risc, memory, tohost, options);
  risc.flush_waves();
  return result;
}

}  // namespace opstamp::sim
