#include "host/capture/code/marker_code.hpp"

#include <opstamp/memory_map.h>
#include <opstamp/sections.h>

#include <algorithm>
#include <bit>

namespace opstamp::code {
namespace {

constexpr uint8_t kGlobalPointer = 3;
constexpr uint8_t kThreadPointer = 4;
constexpr uint8_t kFirstArgument = 10;
// No marker, and no load of a call's arguments, is longer.
constexpr size_t kSearchedInstructions = 16;

Mark mark_of(uint32_t probe) {
  switch (probe) {
    case OPSTAMP_PROBE_BEGIN:
    case OPSTAMP_PROBE_SUM_START: return Mark::kZoneBegin;
    case OPSTAMP_PROBE_END:
    case OPSTAMP_PROBE_SUM_STOP: return Mark::kZoneEnd;
    case OPSTAMP_PROBE_KERNEL_BEGIN:
    case OPSTAMP_PROBE_BARE_KERNEL_BEGIN: return Mark::kOpBegin;
    case OPSTAMP_PROBE_KERNEL_END:
    case OPSTAMP_PROBE_BARE_KERNEL_END: return Mark::kOpEnd;
    case OPSTAMP_PROBE_OP_ID: return Mark::kOpId;
    case OPSTAMP_PROBE_SWITCH: return Mark::kTaskSwitch;
    default: return Mark::kNone;
  }
}

// The nearest that fits, from `place` back.
std::optional<size_t> search_back(std::span<Instruction> instructions, size_t place, auto fits) {
  for (size_t back = 0; back <= std::min(place, kSearchedInstructions); ++back) {
    if (fits(instructions[place - back])) return place - back;
  }
  return std::nullopt;
}

bool reads_tile_clock(const Instruction& instruction) {
  return instruction.unit == Unit::kLoad && instruction.rs1 == 0 &&
         static_cast<uint32_t>(instruction.immediate) == OPSTAMP_REG_CLOCK_LOW;
}

bool tests_for_room(const Instruction& instruction) {
  return instruction.flow == Flow::kBranch && instruction.rs1 == kThreadPointer &&
         instruction.rs2 == kGlobalPointer;
}

// The call of the page turn, and the jump back.
void mark_way_to_turn(std::span<Instruction> instructions, uint64_t pc) {
  for (auto next = std::ranges::lower_bound(instructions, pc, {}, &Instruction::pc);
       next != instructions.end(); ++next) {
    next->is_profiler = true;
    if (next->flow == Flow::kJump) return;
  }
}

std::map<uint32_t, std::string> names_in(const ElfFile& elf, const char* section, size_t stride) {
  std::map<uint32_t, std::string> names;
  for (ImageSite& site : sites_in(elf, section, stride)) names[site.address] = std::move(site.name);
  return names;
}

const std::string* name_at(const std::map<uint32_t, std::string>& names, uint32_t site) {
  const auto found = names.find(site);
  return found != names.end() ? &found->second : nullptr;
}

}  // namespace

MarkerCode::MarkerCode(const ElfFile& elf, Port port)
    : port_(port),
      stamp_(stamp_of(elf)),
      zones_(names_in(elf, OPSTAMP_SITES_SECTION, OPSTAMP_SITE_BYTES)),
      sums_(names_in(elf, OPSTAMP_SUMS_SECTION, OPSTAMP_SUM_BYTES)),
      named_begin_(elf.symbol("opstamp_named_begin")) {
  for (const ElfProbe& probe : probes_of(elf)) probes_[probe.pc] = probe;
}

void MarkerCode::set_mark(Instruction& instruction, const ElfProbe& probe) const {
  if (mark_of(probe.kind) == Mark::kNone) return;
  instruction.mark = mark_of(probe.kind);
  // That function's probe has site 0, which is also the first site's address.
  if (instruction.mark == Mark::kZoneBegin && instruction.routine->address != named_begin_)
    instruction.zone = name_at(probe.kind == OPSTAMP_PROBE_SUM_START ? sums_ : zones_, probe.site);
}

// On the tile, a marker's probe is on its last instruction.
void MarkerCode::mark_on_tile(std::span<Instruction> instructions, size_t place,
                              const ElfProbe& probe) const {
  if (probe.kind >= OPSTAMP_PROBE_BARE_LAUNCH_BEGIN) return set_mark(instructions[place], probe);
  if (probe.kind == OPSTAMP_PROBE_OP_ID) return;
  set_mark(instructions[search_back(instructions, place, reads_tile_clock).value_or(place)], probe);
  size_t first = place;
  if (probe.kind <= OPSTAMP_PROBE_DATA) {
    first = search_back(instructions, place, tests_for_room).value_or(place);
    if (first != place) mark_way_to_turn(instructions, instructions[first].target());
  } else if (probe.kind == OPSTAMP_PROBE_SUM_START) {
    first -= std::min<size_t>(first, 2);  // the load of its site
  }
  for (; first <= place; ++first) instructions[first].is_profiler = true;
}

// With the `lui` of its address, or the load of a sum zone's site.
void MarkerCode::mark_unit_store(std::span<Instruction> instructions, size_t place,
                                 const ElfProbe& probe) const {
  Instruction& own = instructions[place];
  set_mark(own, probe);
  size_t earlier = port_ == Port::kTile && probe.kind == OPSTAMP_PROBE_SUM_START ? 2 : 0;
  if (own.unit == Unit::kStore && place > 0 && instructions[place - 1].rd == own.rs1 && own.rs1 != 0)
    earlier = 1;
  for (Instruction& instruction : instructions.first(place + 1).last(std::min(place, earlier) + 1))
    instruction.is_profiler = true;
}

// OPSTAMP_BEGIN() passes its site as a constant.
void MarkerCode::name_zone(std::span<Instruction> instructions, size_t call) const {
  uint32_t word = 0;
  size_t place = call;
  for (uint8_t source = kFirstArgument; source != 0; source = instructions[place].rs1) {
    const auto writes = [&](const Instruction& instruction) { return instruction.rd == source; };
    const std::optional<size_t> writer =
        place > 0 ? search_back(instructions, place - 1, writes) : std::nullopt;
    if (!writer || !instructions[*writer].is_addition) return;
    place = *writer;
    word += instructions[place].immediate;
  }
  instructions[call].mark = Mark::kNamesZone;
  // Its kind is below the site's address, and its check above.
  instructions[call].zone = name_at(zones_, word & (std::bit_ceil(zones_.size()) - 1) * OPSTAMP_SITE_BYTES);
}

void MarkerCode::mark(std::span<Instruction> instructions) const {
  for (size_t place = 0; place < instructions.size(); ++place) {
    Instruction& instruction = instructions[place];
    const bool is_direct = instruction.flow == Flow::kCall || instruction.flow == Flow::kJump;
    if (is_direct && instruction.target() == named_begin_) name_zone(instructions, place);
    const auto probe = probes_.find(static_cast<uint32_t>(instruction.pc));
    if (probe == probes_.end()) continue;
    if (stamp_ == Stamp::kUnit) {
      mark_unit_store(instructions, place, probe->second);
    } else if (port_ == Port::kTile) {
      mark_on_tile(instructions, place, probe->second);
    } else {
      instruction.is_profiler = true;
      set_mark(instruction, probe->second);
    }
  }
}

}  // namespace opstamp::code
