#include "host/query/report/peaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/base/text.hpp"

namespace opstamp::report {
namespace {

struct KnownChip {
  std::string_view name;
  double clock_mhz;
  double workers;
  double dram_gb_per_s;
  double hifi4_tflops;
  double lofi_tflops;
  uint64_t dram_sharded_cores;
  std::string_view aliases;  // between spaces
};

constexpr auto kKnownChips = std::to_array<KnownChip>({
    {"wormhole", 1000, 64, 288, 74.0 / 72, 262.0 / 72, 12, " N150 N300 "},
    {"blackhole", 1350, 110, 512, 1.3824, 5.5296, 8, " P150 P150A P150B P150C "},
    {"blackhole_p100", 1350, 110, 448, 1.3824, 5.5296, 7, " P100 P100A "},
    {"bh20", 1350, 20, 512, 1.3824, 5.5296, 8, ""},
    {"n1", 650, 20, 120, 0.6656, 2.6624, 8, ""},
});

// Files add a stepping, as in "wormhole_b0".
const KnownChip* known_chip(std::string_view name) {
  for (const std::string& word : {in_capitals(name), in_capitals(name.substr(0, name.find('_')))}) {
    for (const KnownChip& chip : kKnownChips) {
      if (word == in_capitals(chip.name) || contains(chip.aliases, ' ' + word + ' ')) return &chip;
    }
  }
  return nullptr;
}

// The fewest cycles that an instruction takes.
Number best_cycles(std::string_view cpu) {
  if (cpu.empty() || cpu == Chip().cpu || cpu == "ibex") return 1;
  if (cpu == "picorv32") return 3;
  return std::nullopt;
}

// At best, each of a core's three TRISCs does an operation with every instruction.
Peaks our_peaks(const ChipFacts& facts) {
  Peaks peaks{facts.arch, true, facts.clock_mhz, facts.workers};
  if (!facts.cpu.empty()) peaks.name += " with " + printable(facts.cpu);
  if (!facts.clock_mhz) return peaks;
  if (const Number cycles = best_cycles(facts.cpu))
    peaks.core_tflops.fill(3 * *facts.clock_mhz / 1e6 / *cycles);
  if (facts.dram_banks) peaks.dram_gb_per_s = *facts.dram_banks * kDramBytesPerCycle * *facts.clock_mhz / 1e3;
  return peaks;
}

}  // namespace

Peaks choose_peaks(const ChipFacts& facts, const std::string& wanted, std::vector<std::string>& warnings) {
  const KnownChip* in_file = known_chip(facts.arch);
  const KnownChip* chip = wanted.empty() ? in_file : known_chip(wanted);
  if (!wanted.empty() && chip == nullptr) {
    std::array<std::string_view, kKnownChips.size()> names;
    std::ranges::transform(kKnownChips, names.begin(), &KnownChip::name);
    throw Error(fmt::format("--arch: unknown chip \"{}\"{}", printable(wanted), suggestion(wanted, names)));
  }
  if (chip == nullptr && facts.arch == Chip().arch) return our_peaks(facts);
  if (chip == nullptr && !facts.arch.empty()) {
    warnings.push_back(fmt::format(
        "the chip \"{}\" is unknown, so shares of peak are blank; --arch names one", printable(facts.arch)));
    return {facts.arch, false, facts.clock_mhz, facts.workers};
  }
  if (chip == nullptr) chip = kKnownChips.data();
  // A file does not tell the cards of one family apart.
  if (!facts.arch.empty() && (in_file == nullptr || !chip->name.starts_with(in_file->name))) {
    warnings.push_back(fmt::format("the file names the chip \"{}\", but it is rated as {}",
                                   printable(facts.arch), chip->name));
  } else if (facts.clock_mhz && std::abs(*facts.clock_mhz / chip->clock_mhz - 1) > 0.1) {
    warnings.push_back(fmt::format(
        "the file's clock is {:.0f} MHz, but it is rated as {}, at {:.0f} MHz; --arch names the chip",
        *facts.clock_mhz, chip->name, chip->clock_mhz));
  }
  return {std::string(chip->name),
          false,
          chip->clock_mhz,
          facts.workers.value_or(chip->workers),
          chip->dram_gb_per_s,
          {chip->hifi4_tflops, chip->hifi4_tflops * 4 / 3, chip->hifi4_tflops * 2, chip->lofi_tflops},
          chip->dram_sharded_cores};
}

}  // namespace opstamp::report
