// What a capture holds of cycles by instruction: the code that ran, and what it cost. docs/formats.md.
#pragma once

#include <array>
#include <numeric>

#include "host/base/run.hpp"

namespace opstamp {

// The last two are for memory of which nothing more is known. Add new ones at the end.
enum class Cause : uint8_t {
  kExecute,
  kMultiply,
  kDivide,
  kBranch,
  kLocalLoad,
  kL1Load,
  kL1Contention,
  kStoreQueue,
  kRegisterAccess,
  kFence,
  kSleep,
  kProfiler,
  kLoad,
  kStore,
};

struct CauseName {
  std::string_view key;
  std::string_view words;
};

inline constexpr auto kCauses = std::to_array<CauseName>({
    {"execute", "execute"},
    {"multiply", "multiply"},
    {"divide", "divide"},
    {"branch", "branch"},
    {"local_load", "local load"},
    {"l1_load", "L1 load"},
    {"l1_contention", "L1 contention"},
    {"store_queue", "store queue"},
    {"register_access", "register access"},
    {"fence", "fence"},
    {"sleep", "sleep"},
    {"profiler", "profiler"},
    {"load", "load"},
    {"store", "store"},
});
static_assert(kCauses.size() == static_cast<size_t>(Cause::kStore) + 1);

// Where there is no clock, each instruction has one cycle.
struct CodeCost {
  uint64_t instructions = 0;
  uint64_t entries = 0;  // by a call, a tail call or a trap
  std::array<uint64_t, kCauses.size()> causes{};

  uint64_t& operator[](Cause cause) { return causes[static_cast<size_t>(cause)]; }
  uint64_t operator[](Cause cause) const { return causes[static_cast<size_t>(cause)]; }
  uint64_t cycles() const { return std::accumulate(causes.begin(), causes.end(), uint64_t{0}); }
  uint64_t awake_cycles() const { return cycles() - (*this)[Cause::kSleep]; }

  CodeCost& operator+=(const CodeCost& other) {
    instructions += other.instructions;
    entries += other.entries;
    for (size_t i = 0; i < causes.size(); ++i) causes[i] += other.causes[i];
    return *this;
  }
  CodeCost operator*(uint64_t times) const {
    CodeCost product{instructions * times, entries * times, causes};
    for (uint64_t& cycles : product.causes) cycles *= times;
    return product;
  }
};

// Each kind of entry below is numbered from 1 through the whole capture, and 0 means none.

struct CodeName {
  uint32_t number = 0;
  std::string text;
};

struct CodeLine {
  uint32_t number = 0;
  uint32_t file = 0;  // a name
  uint32_t line = 0;
  std::optional<std::string> text;
};

struct CodeFunction {
  uint32_t number = 0;
  uint32_t name = 0;
  uint32_t line = 0;         // that declares it
  bool is_library = false;   // the compiler's or the C library's, so a user would change its caller
  bool is_prologue = false;  // one of -msave-restore's, which are a part of their callers
};

// A function's own code, or one place where it is inlined.
struct CodeScope {
  uint32_t number = 0;
  uint32_t function = 0;
  uint32_t caller = 0;  // the scope that it is inlined in, which has a lower number
  uint32_t call_line = 0;
};

struct CodeInstruction {
  uint32_t number = 0;
  uint32_t image = 0;  // a name
  uint64_t pc = 0;
  uint32_t word = 0;
  uint32_t scope = 0;
  uint32_t line = 0;
  uint32_t loopless_scopes = 0;  // from its own outward: those that run it at most once a call
};

// One line, with what it ran inside. Steps name these.
struct CodePlace {
  uint32_t number = 0;
  std::vector<uint32_t> calls;  // instructions, from the outermost
  uint32_t instruction = 0;     // any of the line's
  std::vector<uint32_t> zones;  // names, from the outermost
  bool is_profiler = false;
};

// What later runs refer to, and no earlier table has.
struct CodeTable {
  std::vector<CodeName> names;
  std::vector<CodeLine> lines;
  std::vector<CodeFunction> functions;
  std::vector<CodeScope> scopes;
  std::vector<CodeInstruction> instructions;
  std::vector<CodeName> disassembly;  // by the instructions' numbers
  std::vector<std::string> notes;     // for the user, on what could not be recorded
  std::vector<CodePlace> places;
};

// What one RISC or hart ran in one op, or outside any. A large one is several of these.
struct CodeRun {
  RiscAddress where;
  uint32_t serial = 0;  // of its launch, if the recorder knows
  std::optional<OpId> op_id;
  uint64_t op_number = 0;  // among the hart's ops, from 1; 0 outside any
  bool has_cycles = true;
  uint32_t costs_number = 0;
  std::string packed_costs;  // empty if an earlier run has the same number
};

// What `packed_costs` holds. Stacks and zones are trees, each of whose nodes is numbered by its place from 1
// and follows its parent. Node 0 is the root.
struct CodeCosts {
  struct Node {
    uint32_t parent = 0;
    uint32_t item = 0;  // the instruction that calls, or the zone's name
  };
  struct Row {
    uint32_t stack = 0;
    uint32_t zone = 0;
    uint32_t instruction = 0;
    CodeCost cost;
  };

  std::vector<Node> stacks;
  std::vector<Node> zones;
  std::vector<Row> rows;
};

std::string pack(const CodeCosts& costs);
// Throws Error if they are malformed.
CodeCosts unpack_costs(std::string_view bytes);

}  // namespace opstamp
