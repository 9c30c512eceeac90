#include "host/record/runtime/kernel_builder.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/process.hpp"
#include "host/record/runtime/diagnostics.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

using Arguments = std::vector<std::string>;

constexpr const char* kArchitecture = "-march=rv32im_zicsr";
constexpr const char* kAbi = "-mabi=ilp32";
constexpr uint64_t kMaxSourceBytes = 256 << 20;
// Version 1 kept kernels whatever files the assembler had read, so its entries must not be found.
constexpr int kCacheVersion = 2;

Arguments operator+(Arguments left, const Arguments& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// With _zicsr in -march, GCC 12 would pick the 64-bit libgcc.
Arguments link_flags() {
  return {"-march=rv32im", kAbi, "-nostdlib", "-Wl,--gc-sections,--no-warn-rwx-segments"};
}

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool is_whole_elf(const fs::path& path) {
  try {
    return !ElfFile::read(path).symbols.empty();
  } catch (const Error&) {
    return false;
  }
}

// Assembly that is cut short may still assemble, so in the cache its last line is its hash.
std::string sealed(const std::string& assembly) {
  return fmt::format("{}# {}\n", assembly, hash_of(assembly));
}

std::optional<std::string> read_sealed(const fs::path& path) {
  try {
    const std::string text = read_file(path, kMaxSourceBytes);
    std::string assembly = text.substr(0, text.rfind("# "));
    return sealed(assembly) == text ? std::optional(std::move(assembly)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// The files that a rule of make's, as --MD writes it, depends on.
std::vector<std::string> prerequisites_of(std::string_view rule) {
  std::vector<std::string> names(1);
  for (size_t i = 0; i < rule.size(); ++i) {
    const bool is_escaped = rule[i] == '\\' && i + 1 < rule.size();
    const char letter = rule[is_escaped ? ++i : i];
    if (letter != '\n' && (letter != ' ' || is_escaped)) {
      names.back() += letter;
    } else {
      names.emplace_back();
    }
  }
  names.erase(names.begin());  // the target
  std::erase(names, "");
  return names;
}

}  // namespace

// One source file on its way to an object.
struct KernelBuilder::Unit {
  fs::path source;
  fs::path stem;    // of its files in the work folder
  std::string key;  // covers all that the compiler reads, and nothing that only the assembler does

  std::string file(std::string_view extension) const { return stem.string().append(extension); }
  std::string failure() const { return source.filename().string() + " does not compile"; }
};

std::string KernelBuilder::run_compiler(Arguments arguments, std::string_view failure) const {
  arguments.insert(arguments.begin(), sdk_.compiler);
  const std::optional<ProcessResult> result = run_process(arguments);
  if (!result) {
    throw Error(
        fmt::format("cannot run the RISC-V cross compiler {}; install Debian's gcc-riscv64-unknown-elf, or "
                    "name another in OPSTAMP_CXX",
                    sdk_.compiler));
  }
  if (result->status == 0) return result->output;
  const std::string output = errors_first(result->output);
  throw Error(fmt::format("{}:\n{}", failure,
                          output.empty() ? fmt::format("exit status {}", result->status) : output));
}

// The assembler's own line table would give `.word` in inline assembly the line before.
Arguments KernelBuilder::compile_flags(const KernelSource& source) const {
  Arguments flags{kArchitecture,
                  kAbi,
                  "-std=gnu++20",
                  "-O2",
                  "-g",
                  "-gno-as-loc-support",
                  "-ffreestanding",
                  "-fno-exceptions",
                  "-fno-rtti",
                  "-fno-threadsafe-statics",
                  "-fno-use-cxa-atexit",
                  "-ffunction-sections",
                  "-fdata-sections",
                  "-fno-working-directory",
                  "-fmax-errors=5",
                  "-I" + (sdk_.root / "include").string(),
                  fmt::format("-DOPSTAMP_PROFILE={}", source.with_markers ? 1 : 0)};
  for (const std::string& define : source.defines) flags.push_back("-D" + define);
  return flags;
}

const std::string& KernelBuilder::toolchain_identity() {
  if (toolchain_identity_.empty()) {
    toolchain_identity_ = hash_of(run_compiler({"--version"}, sdk_.compiler + " does not work") +
                                  read_file(sdk_.root / "lib/kernel.ld", kMaxSourceBytes) +
                                  read_file(sdk_.root / "lib/libsupport.a", kMaxSourceBytes));
  }
  return toolchain_identity_;
}

// Compiles the text that was hashed, in case a source has changed since. Returns the assembly.
std::string KernelBuilder::compile(const KernelSource& source, const Unit& unit) const {
  try {
    run_compiler(compile_flags(source) + Arguments{"-S", unit.file(".ii"), "-o", unit.file(".s")},
                 unit.failure());
  } catch (const Error&) {
    // The source itself gives better messages: right columns, and the macros involved.
    run_compiler(compile_flags(source) + Arguments{"-fsyntax-only", "-x", "c++", unit.source},
                 unit.failure());
    throw;
  }
  return read_file(unit.file(".s"), kMaxSourceBytes);
}

// Returns whether the assembler read files of its own, by .incbin or .include. Only it can say which files
// those names mean at the next build, so the cache then keeps the assembly, to be assembled each time.
bool KernelBuilder::make_object(const KernelSource& source, const Unit& unit) const {
  const fs::path kept = sdk_.cache / (unit.key + ".s");
  const std::optional<std::string> cached = read_sealed(kept);
  const std::string assembly = cached ? *cached : compile(source, unit);
  if (cached) write_file(unit.file(".s"), assembly);
  run_compiler(
      {kArchitecture, kAbi, "-I", sdk_.root / "include", "-I", unit.source.parent_path(), "-Xassembler",
       "--MD", "-Xassembler", unit.file(".d"), "-c", unit.file(".s"), "-o", unit.file(".o")},
      unit.failure());
  // The rule shows even a directive that a macro put together. It names the source whether or not that was
  // read.
  std::vector<std::string> files = prerequisites_of(read_file(unit.file(".d"), kMaxSourceBytes));
  std::erase(files, unit.file(".s"));
  std::erase(files, unit.source.filename().string());
  if (files.empty() && assembly.find(".incbin") == std::string::npos) return false;
  if (!cached) {
    write_file(unit.file(".s"), sealed(assembly));
    fs::rename(unit.file(".s"), kept);
  }
  return true;
}

void KernelBuilder::link(const std::vector<Unit>& units, const fs::path& output) const {
  Arguments objects;
  for (const Unit& unit : units) objects.push_back(unit.file(".o"));
  const std::string linked = units.front().file(".elf");
  run_compiler(
      link_flags() + objects +
          Arguments{"-T", sdk_.root / "lib/kernel.ld", sdk_.root / "lib/libsupport.a", "-lgcc", "-o", linked},
      units.front().source.filename().string() + " does not link");
  fs::rename(linked, output);
}

std::shared_ptr<const Kernel> KernelBuilder::build(const KernelSource& source) {
  if (const auto found = built_.find(source); found != built_.end()) return found->second;
  if (source.files.empty()) throw Error("a kernel needs a source file");
  for (const fs::path& file : source.files) read_file(file, kMaxSourceBytes);
  const Arguments flags = compile_flags(source);
  const std::string tools =
      fmt::format("{} {} {}", kCacheVersion, toolchain_identity(), fmt::join(flags + link_flags(), "\n"));

  // The preprocessor's output covers every header, wherever it was found.
  const TemporaryFolder work(sdk_.cache);
  std::vector<Unit> units;
  std::string identity;
  for (const fs::path& file : source.files) {
    Unit unit{fs::absolute(file).lexically_normal(), work / std::to_string(units.size())};
    run_compiler(flags + Arguments{"-E", "-x", "c++", unit.source, "-o", unit.file(".ii")}, unit.failure());
    unit.key = hash_of(tools + read_file(unit.file(".ii"), kMaxSourceBytes));
    identity += unit.key;
    units.push_back(std::move(unit));
  }
  const auto entry = [&] { return sdk_.cache / (hash_of(identity) + ".elf"); };
  if (!is_whole_elf(entry())) {
    // An object holds whatever the assembler read. So a kernel with such files is never found above.
    for (const Unit& unit : units) {
      if (make_object(source, unit)) identity += hash_of(read_file(unit.file(".o"), kMaxSourceBytes));
    }
    if (!is_whole_elf(entry())) {
      link(units, entry());
      ++compiled_kernels_;
    }
  }
  return built_[source] =
             std::make_shared<Kernel>(Kernel::read(entry(), source.files.front().filename().string()));
}

}  // namespace opstamp
