// Builds small assembly programs and runs them on the model.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/elf_file.hpp"
#include "host/base/files.hpp"
#include "opstamp/memory_map.h"
#include "sim/sim_device.hpp"

namespace opstamp::sim {

// A place in L1 that no test program's code reaches. Programs know it as DATA.
inline constexpr uint32_t kData = OPSTAMP_MAILBOX_BASE;
inline constexpr CoreCoord kOrigin{0, 0};

struct BuildOptions {
  uint32_t address = OPSTAMP_L1_BASE;
  std::string flags = "-march=rv32im_zicsr_zifencei -mabi=ilp32";
};

// Throws unless the shell command succeeds.
void run_command(const std::string& command);

// The source starts at `_start`. It may use memory_map.h, DATA, and REG(NAME) for a register's operand.
void assemble_to(const std::filesystem::path& elf, std::string_view source, const BuildOptions& options = {});
ElfFile assemble(std::string_view source, const BuildOptions& options = {});

// Sends the other four RISCs to sleep for good.
std::string on_brisc(std::string_view source);

uint32_t address_of(const ElfFile& program, std::string_view symbol);

void write_words(Device& device, uint32_t address, const std::vector<uint32_t>& words,
                 CoreCoord core = kOrigin);
std::vector<uint32_t> read_words(Device& device, uint32_t address, size_t count, CoreCoord core = kOrigin);
void boot(Device& device, const ElfFile& program, CoreCoord core = kOrigin);

class Trace : public RetireObserver {
 public:
  void retired(CoreCoord /*core*/, Risc risc, const Retired& instruction) override {
    riscs_.at(index_of(risc)).push_back(instruction);
  }

  const std::vector<Retired>& of(Risc risc) const { return riscs_.at(index_of(risc)); }

 private:
  std::array<std::vector<Retired>, kRiscs.size()> riscs_;
};

// A program that has just been started on core (0,0) of a traced device.
struct Bench {
  explicit Bench(std::string_view source, const SimOptions& options = {});

  // Each time that the instruction at `label` has retired.
  std::vector<Retired> all_at(std::string_view label, Risc risc = Risc::kBrisc) const;
  // Throws unless it has retired exactly once.
  Retired at(std::string_view label, Risc risc = Risc::kBrisc) const;

  ElfFile program;
  Trace trace;
  std::unique_ptr<Device> device;
  uint64_t start_cycle = 0;
};

}  // namespace opstamp::sim
