#include "host/ingest/instructions/instruction_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"
#include "host/ingest/instructions/hart_log.hpp"
#include "host/ingest/instructions/line_blocks.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace instructions {
namespace {

using Programs = std::vector<const code::Program*>;

class LoadedPrograms {
 public:
  explicit LoadedPrograms(const FirmwareFiles& firmware) {
    for (const FirmwareFile& file : firmware.all())
      all.push_back(&owned_.emplace_back(file.elf, file.name, code::MarkerCode::Port::kStandalone));
  }

  Programs all;

 private:
  std::deque<code::Program> owned_;
};

struct Guess {
  size_t format = 0;
  size_t lines = 0;        // that it reads as instructions
  size_t known_lines = 0;  // of those, with a PC in the programs
};

void with_format(size_t number, auto action) {
  std::apply([&](auto... formats) { ((number-- == 0 ? action(formats) : void()), ...); }, Formats());
}

// Spike's -l also lists what traps, so it must read far more to be taken over the commits beside it.
Guess guess_format(std::string_view block, const Programs& programs) {
  code::InstructionFinder finder(programs);
  Guess best;
  for (size_t number = 0; number < std::tuple_size_v<Formats>; ++number) {
    Guess guess{number};
    with_format(number, [&](auto format) {
      each_line(block, [&](std::string_view text) {
        LogLine line;
        if (format.parse(text, line) > Kind::kBlock) return;
        ++guess.lines;
        guess.known_lines += finder.at(line.pc).program != nullptr ? 1 : 0;
      });
    });
    // Any word of hex digits could be a PC, so such a list must be most of the lines, or fit the programs.
    const bool is_list = number + 1 == std::tuple_size_v<Formats>;
    if (is_list && guess.known_lines == 0 &&
        2 * guess.lines < static_cast<size_t>(std::ranges::count(block, '\n')))
      continue;
    if (guess.lines > 2 * best.lines) best = guess;
  }
  return best;
}

// Ibex's trace_core_0000000a.log is in hex, and CVA6's trace_hart_10.log is not.
uint64_t hart_named_in(const std::string& name) {
  const std::string file = fs::path(name).filename();
  for (const auto& [mark, base] : {std::pair("core_", 16), std::pair("hart_", 10)}) {
    const size_t start = file.find(mark);
    if (start == std::string::npos) continue;
    const std::string rest = file.substr(start + std::strlen(mark));
    return exact_number<uint16_t>(rest.substr(0, rest.find_first_of("._-")), base).value_or(0);
  }
  return 0;
}

struct Conversion {
  CaptureWriter& capture;
  const Programs& programs;
  const InstructionLogOptions& options;
  code::CodeWriter writer{capture, false};
  std::map<uint32_t, Interval> harts;
  std::optional<bool> has_cycles;
};

class LogFile {
 public:
  LogFile(const RawInput& input, Conversion& conversion)
      : input_(input), conversion_(conversion), file_(input.file), named_hart_(hart_named_in(input.name)) {}

  void convert() {
    std::string_view block = blocks_.next();
    const std::string start(block.substr(0, 64));
    Guess guess;
    // A simulator may print much before the first instruction.
    for (; !block.empty() && (guess = guess_format(block, conversion_.programs)).lines == 0;
         block = blocks_.next()) {
      each_line(block, [&](std::string_view /*text*/) { faults_.foreign.add(++number_); });
      if (file_.bytes_read() > kSearchedBytes) break;
    }
    if (guess.lines == 0) refuse(start);
    with_format(guess.format, [&](auto format) { read(format, block); });
    finish();
  }

 private:
  static constexpr uint64_t kSearchedBytes = 64 << 20;
  static constexpr uint64_t kMostHarts = 1024;

  size_t read_bytes(std::span<char> into) {
    const InstructionLogOptions& options = conversion_.options;
    if (options.should_stop && options.should_stop()) return 0;
    std::error_code has_no_size;
    if (const uint64_t bytes = fs::file_size(input_.file, has_no_size);
        !has_no_size && bytes != 0 && options.on_progress)
      options.on_progress(static_cast<double>(file_.bytes_read()) / static_cast<double>(bytes));
    return file_.read(into);
  }

  [[noreturn]] void refuse(std::string_view start) const {
    file_.throw_if_damaged();
    if (start.empty()) throw Error(input_.name + ": the log is empty");
    if (start.starts_with(kCaptureMagic))
      throw Error(input_.name + ": this is a capture, which needs no --elf");
    const std::string_view complaint = complaint_about_text(start);
    throw Error(fmt::format(
        "{}: this is no instruction log: {}", input_.name,
        complaint.empty() ? "no line is an instruction as Spike, Ibex, CV32E40P, CVA6, Rocket or QEMU (-d "
                            "exec,nochain) logs one, or a PC in hex"
                          : complaint));
  }

  HartLog& hart(uint64_t number) {
    std::unique_ptr<HartLog>& log = harts_.at(number);
    if (!log) {
      log = std::make_unique<HartLog>(conversion_.writer, number % kMaxHarts, conversion_.programs, traits_,
                                      conversion_.options.splits_ops, faults_);
    }
    return *log;
  }

  template <typename Format>
  void read(Format /*format*/, std::string_view block) {
    traits_ = Format::kTraits;
    if (std::exchange(conversion_.has_cycles, traits_.has_cycles) == !traits_.has_cycles)
      throw Error(input_.name + ": one log has cycles and another has none, so they cannot be added up");
    for (; !block.empty(); block = blocks_.next()) {
      const bool is_cut = blocks_.lacks_line_end();
      each_line(block, [&](std::string_view text) {
        LogLine line;
        const Kind kind = Format::parse(text, line);
        ++number_;
        if (kind == Kind::kInstruction && line.hart == last_hart_ && last_ != nullptr && !is_cut) {
          last_->add_instruction(line, number_);
        } else {
          add(kind, line, text);
        }
      });
    }
  }

  void add(Kind kind, const LogLine& line, std::string_view text) {
    if (kind == Kind::kNothing || text.find_first_not_of(" \t\r") == std::string_view::npos) return;
    if (kind == Kind::kChained) return faults_.chained.add(number_);
    const uint64_t number = line.hart != LogLine::kNone ? line.hart : named_hart_ % kMostHarts;
    if (kind < Kind::kChained && number >= kMostHarts) kind = Kind::kGarbled;
    if (blocks_.lacks_line_end() &&
        (kind >= Kind::kGarbled || (kind == Kind::kInstruction && line.word == LogLine::kNone &&
                                    !hart(number).can_come_next(line.pc)))) {
      faults_.is_cut = true;
    } else if (kind >= Kind::kGarbled) {
      (kind == Kind::kGarbled ? faults_.garbled : faults_.foreign).add(number_);
      faults_.last_unread = number_;
    } else if (kind == Kind::kStopped || kind == Kind::kRewound) {
      stop_block(kind, line);
    } else {
      last_ = &hart(number);
      last_hart_ = line.hart;
      kind == Kind::kInstruction ? last_->add_instruction(line, number_) : last_->add(kind, line, number_);
    }
  }

  // The line names no hart, and another's may have come between.
  void stop_block(Kind kind, const LogLine& line) {
    HartLog* stopped = last_;
    for (size_t i = 0; i < harts_.size() && stopped != nullptr && !stopped->is_in_block_at(line.pc); ++i) {
      if (harts_[i] && harts_[i]->is_in_block_at(line.pc)) stopped = harts_[i].get();
    }
    if (stopped != nullptr) stopped->add(kind, line, number_);
  }

  void report(FindingKind kind, const std::string& text) {
    conversion_.capture.write(Finding{kind, input_.name + ": " + text});
  }

  void report_lines(FindingKind kind, const LineCount& count, std::string_view what, std::string_view more) {
    if (count.lines == 0) return;
    report(kind, fmt::format("{} in {}, {}line {}; {}", what, counted(count.lines, "line"),
                             count.lines == 1 ? "" : "first ", count.first, more));
  }

  void report_faults() {
    constexpr FindingKind kCorrupt = FindingKind::kCorruptData;
    report_lines(kCorrupt, faults_.garbled, "no instruction can be read", "the cycles go to the next one");
    report_lines(kCorrupt, faults_.bad_cycles, "the cycle is out of order",
                 "the cycles go to the next instruction");
    report_lines(FindingKind::kClockAnomaly, faults_.restarts, "the cycles start again",
                 "the parts are added up");
    report_lines(FindingKind::kClockAnomaly, faults_.long_ends, "the last instruction takes most of the run",
                 "its cycle may be garbled");
    report_lines(kCorrupt, faults_.chained, "QEMU chains blocks",
                 "it leaves those out, so run it with -d exec,nochain");
    report_lines(FindingKind::kSymbolsMismatch, faults_.other_words, "the instruction is not the ELF file's",
                 faults_.first_other_word + ". Another program ran, or another build of it");
    if (!file_.damage().empty())
      report(kCorrupt, "the gzip file is damaged or cut short after line " + std::to_string(number_));
    if (faults_.is_cut && file_.damage().empty())
      report(FindingKind::kTruncated,
             fmt::format("the log is cut short in line {}, which is left out", number_));
    if (faults_.foreign.lines != 0) {
      conversion_.writer.note(fmt::format("{} has {} of other text, from line {}.", input_.name,
                                          counted(faults_.foreign.lines, "line"), faults_.foreign.first));
    }
  }

  void finish() {
    bool has_met_a_program = false;
    for (uint32_t number = 0; number < harts_.size(); ++number) {
      if (!harts_[number]) continue;
      if (!conversion_.harts.emplace(number % kMaxHarts, harts_[number]->finish()).second &&
          number < kMaxHarts)
        conversion_.writer.note(fmt::format("Several logs are of hart {}, and are added up.", number));
      has_met_a_program = has_met_a_program || harts_[number]->has_met_a_program();
      if (number >= kMaxHarts)
        conversion_.writer.note(
            fmt::format("Harts from {0} on are counted with the hart {0} below.", kMaxHarts));
    }
    if (!has_met_a_program && faults_.other_words.lines == 0)
      report(FindingKind::kSymbolsMismatch,
             "none of its PCs is in the ELF file's code; another program ran, or at another address");
    report_faults();
  }

  const RawInput& input_;
  Conversion& conversion_;
  InputFile file_;
  LineBlocks blocks_{text_source([this](std::span<char> into) { return read_bytes(into); })};
  uint64_t named_hart_;
  Traits traits_;
  LogFaults faults_;
  uint64_t number_ = 0;  // of the line
  std::vector<std::unique_ptr<HartLog>> harts_{kMostHarts};
  HartLog* last_ = nullptr;
  uint64_t last_hart_ = 0;  // as its line gave it
};

}  // namespace
}  // namespace instructions

bool is_instruction_log(const fs::path& file, const FirmwareFiles& firmware) {
  using namespace instructions;
  LineBlocks blocks(text_source(file_source(file)));
  const std::string_view block = blocks.next();
  if (block.find('\0') != std::string_view::npos) return false;
  const Guess guess = guess_format(block, LoadedPrograms(firmware).all);
  // A $writememh file looks like a list of PCs.
  return guess.format + 1 == std::tuple_size_v<Formats> ? 2 * guess.known_lines > guess.lines
                                                        : guess.lines != 0;
}

void convert_logs(std::span<const RawInput> logs, const FirmwareFiles& firmware, const fs::path& capture,
                  const InstructionLogOptions& options) {
  const instructions::LoadedPrograms programs(firmware);
  AtomicFile file(capture);
  CaptureWriter writer([&](std::string_view bytes) { file.write(bytes); });
  code::WholeProgramCapture whole(writer, *programs.all.at(0));
  instructions::Conversion conversion{writer, programs.all, options};
  for (const RawInput& log : logs) instructions::LogFile(log, conversion).convert();
  conversion.writer.finish();
  whole.finish(conversion.harts);
  file.commit();
}

}  // namespace opstamp
