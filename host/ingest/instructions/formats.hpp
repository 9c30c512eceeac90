// One line of each kind of instruction log. docs/hotspots.md shows them.
#pragma once

#include <optional>
#include <tuple>

#include "host/ingest/instructions/line_cursor.hpp"

namespace opstamp::instructions {

struct LogLine {
  enum class Kind : uint8_t {
    kInstruction,
    kBlock,     // QEMU ran from `pc`, for at most `count` instructions if that is not 0
    kTrap,      // a handler comes next. If the last instruction was at `pc`, it did not retire
    kStopped,   // the last block ran only up to `pc`
    kRewound,   // likewise, but QEMU 7 gives the block's start, and only the next block shows the true place
    kRepeated,  // the last instruction ran `count` times in all
    kChained,   // QEMU will leave blocks out
    kNothing,   // a line of the format that says nothing we need
    kGarbled,   // it starts as one of the format's does
    kForeign,
  };
  static constexpr uint64_t kNone = UINT64_MAX;

  uint64_t hart = kNone;
  uint64_t pc = kNone;
  uint64_t word = kNone;
  uint64_t count = 0;  // of an instruction, its cycle
  std::string_view effects;
};
using Kind = LogLine::Kind;

struct Traits {
  bool has_cycles = false;
  bool may_expand = false;  // a compressed instruction, to the full one that it stands for
  bool wraps = false;       // its cycle, at 32 bits
};

// "0x80000000 (0x00000297)"
inline bool take_pc_and_word(LineCursor& in, LogLine& line) {
  const bool is_whole =
      in.take("0x") && in.hex(line.pc) && in.take(" (0x") && in.hex(line.word, 4, 8) && in.take(')');
  line.effects = in.rest();
  return is_whole;
}

// Spike, with --log-commits or else -l. With both flags, it lists each instruction in both ways.
template <bool kTakesCommits>
struct Spike {
  static constexpr Traits kTraits{};

  static Kind parse(std::string_view text, LogLine& line) {
    LineCursor in(text);
    if (!in.take("core ")) {
      // The program's own output may lack a line end.
      const size_t start = text.find("core   ");
      return start != std::string_view::npos ? parse(text.substr(start), line) : Kind::kForeign;
    }
    if (!(in.any_blanks() && in.decimal(line.hart) && in.take(": "))) return Kind::kGarbled;
    const bool is_commit = in.take_one_of("0123");
    if (is_commit || in.peek() == '0') {
      if (!take_pc_and_word(in, line)) return Kind::kGarbled;
      if (!is_commit) line.effects = {};
      return is_commit == kTakesCommits ? Kind::kInstruction : Kind::kNothing;
    }
    return parse_remark(in, line);
  }

  static Kind parse_remark(LineCursor& in, LogLine& line) {
    if (in.take("exception ")) {
      const size_t epc = in.rest().find("epc 0x");
      if (!kTakesCommits && epc != std::string_view::npos && in.peek() == 't')
        LineCursor(in.rest().substr(epc + 6)).hex(line.pc);
      return Kind::kTrap;
    }
    if (in.take("Executed ") && in.decimal(line.count) && in.take(" times"))
      return kTakesCommits ? Kind::kNothing : Kind::kRepeated;
    return in.any_blanks() && (in.take(">>>>") || in.take("tval")) ? Kind::kNothing : Kind::kGarbled;
  }
};

// Rocket's commit log, and CVA6's of RVFI: Spike's lines with no "core 0:".
struct BareCommits {
  static constexpr Traits kTraits{.may_expand = true};

  static Kind parse(std::string_view text, LogLine& line) {
    LineCursor in(text);
    if (in.take_one_of("0123")) return take_pc_and_word(in, line) ? Kind::kInstruction : Kind::kGarbled;
    if (text.find(" exception ") != std::string_view::npos) return Kind::kTrap;
    uint64_t number = 0;
    const bool is_late_result =
        (in.take('x') || in.take('f')) && in.any_blanks() && in.decimal(number) && in.take(" p");
    return is_late_result || text.starts_with("core ") ? Kind::kNothing : Kind::kForeign;
  }
};

inline Kind kind_of_tracers_remark(std::string_view text) {
  if (text.find("Exception") != std::string_view::npos) return Kind::kTrap;
  return text.find("tval") != std::string_view::npos || text.find("Cycle") != std::string_view::npos
             ? Kind::kNothing
             : Kind::kForeign;
}

// Ibex's and CV32E40P's tracers give a time, a cycle, a PC and a word. CVA6's adds a privilege and a flag.
struct Tracer {
  static constexpr Traits kTraits{.has_cycles = true, .may_expand = true};

  static Kind parse(std::string_view text, LogLine& line) {
    LineCursor in(text);
    uint64_t time = 0;
    if (!(in.any_blanks() && in.decimal(time))) return kind_of_tracers_remark(text);
    if (in.take('.')) in.decimal(time);
    in.blanks();
    if (in.peek() > '9' && (in.take('n') || in.take('p') || in.take('f') || in.take('u') || in.take('m')))
      in.take('s');
    if (!(in.any_blanks() && in.decimal(line.count) && in.blanks())) return Kind::kGarbled;
    const bool is_cva6 = in.take_one_of("MSUDH");
    if (!(in.hex(line.pc, 8) && in.blanks() && (!is_cva6 || in.take_one_of("01x")) &&
          in.hex(line.word, 4, 8) && in.blanks()))
      return Kind::kGarbled;
    line.effects = in.rest();
    return Kind::kInstruction;
  }
};

// "265 0x10000 M (0x00100413) DASM(00100413)"
struct Cva6Dasm {
  static constexpr Traits kTraits{.has_cycles = true, .may_expand = true};

  static Kind parse(std::string_view text, LogLine& line) {
    LineCursor in(text);
    if (!(in.any_blanks() && in.decimal(line.count) && in.blanks() && in.take("0x")))
      return kind_of_tracers_remark(text);
    return in.hex(line.pc) && in.blanks() && in.take_one_of("MSUDH") && in.take("(0x") &&
                   in.hex(line.word, 4, 8) && in.take(')')
               ? Kind::kInstruction
               : Kind::kGarbled;
  }
};

// "C0: 19 [1] pc=[0000000000010040] W[...] R[...] R[...] inst=[00000517] DASM(00000517)"
struct Rocket {
  static constexpr Traits kTraits{.has_cycles = true, .may_expand = true, .wraps = true};

  static Kind parse(std::string_view text, LogLine& line) {
    LineCursor in(text);
    if (!(in.take('C') && in.any_blanks() && in.decimal(line.hart) && in.take(':'))) return Kind::kForeign;
    if (!(in.any_blanks() && in.decimal(line.count))) return Kind::kGarbled;
    if (in.take(" [0] ")) return Kind::kNothing;
    const size_t word = text.rfind("inst=[");
    if (word == std::string_view::npos) return Kind::kGarbled;
    LineCursor tail(text.substr(word + 6));
    return in.take(" [1] pc=[") && in.hex(line.pc) && in.take(']') && tail.hex(line.word, 4, 8) &&
                   tail.take(']')
               ? Kind::kInstruction
               : Kind::kGarbled;
  }
};

// -d exec,nochain: "Trace 0: 0x7f0000000100 [00000000/80000000/00109003/ff000201] _start"
struct QemuBlocks {
  static constexpr Traits kTraits{};

  static Kind parse(std::string_view text, LogLine& line) {
    constexpr uint64_t kCountMask = 0x1FF;
    LineCursor in(text);
    uint64_t other = 0;
    if (!in.take("Trace ")) return parse_remark(in, line);
    if (!(in.decimal(line.hart) && in.take(": 0x") && in.hex(other) && in.take(" [") && in.hex(other) &&
          in.take('/') && in.hex(line.pc) && in.take('/') && in.hex(other)))
      return Kind::kGarbled;
    if (in.take('/') && in.hex(other)) line.count = other & kCountMask;
    return in.take(']') ? Kind::kBlock : Kind::kGarbled;
  }

  static Kind parse_remark(LineCursor& in, LogLine& line) {
    uint64_t other = 0;
    if (in.take("Stopped execution of TB chain before 0x"))
      return in.hex(other) && in.take(" [") && in.hex(line.pc) && in.take(']') ? Kind::kStopped
                                                                               : Kind::kGarbled;
    if (in.take("cpu_io_recompile: rewound execution of TB to "))
      return in.hex(line.pc) ? Kind::kRewound : Kind::kGarbled;
    if (in.take("Linking TBs")) return Kind::kChained;
    if (!in.take("riscv_cpu_do_interrupt: hart:")) return Kind::kForeign;
    const size_t epc = in.rest().find("epc:0x");
    if (!(in.decimal(line.hart) && epc != std::string_view::npos)) return Kind::kGarbled;
    if (const std::string_view rest = in.rest(); rest.starts_with(", async:0"))
      LineCursor(rest.substr(rest.find("epc:0x") + 6)).hex(line.pc);
    return Kind::kTrap;
  }
};

// The execlog plugin: 0, 0x80000000, 0x297, "auipc t0,0"
struct QemuExeclog {
  static constexpr Traits kTraits{};

  static Kind parse(std::string_view text, LogLine& line) {
    LineCursor in(text);
    if (!(in.decimal(line.hart) && in.take(", 0x"))) return Kind::kForeign;
    return in.hex(line.pc) && in.take(", 0x") && in.hex(line.word, 1, 8) && in.take(", \"")
               ? Kind::kInstruction
               : Kind::kGarbled;
  }
};

struct PcList {
  static constexpr Traits kTraits{};

  static Kind parse(std::string_view text, LogLine& line) {
    LineCursor in(text);
    in.blanks();
    const bool has_prefix = in.take("0x") || in.take("0X");
    if (in.hex(line.pc) && in.any_blanks() && (in.peek() == '\n' || in.rest() == "\r"))
      return Kind::kInstruction;
    if (has_prefix) return Kind::kGarbled;
    return text.starts_with('#') ? Kind::kNothing : Kind::kForeign;
  }
};

// Of two that read as much of a log, the earlier is taken.
using Formats = std::tuple<Spike<true>, BareCommits, Spike<false>, Tracer, Cva6Dasm, Rocket, QemuBlocks,
                           QemuExeclog, PcList>;

// What an instruction stored, or else wrote to that register, if its line says.
std::optional<uint64_t> value_in(std::string_view effects, bool is_store, uint8_t written_register);

}  // namespace opstamp::instructions
