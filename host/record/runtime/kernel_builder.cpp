#include "host/record/runtime/kernel_builder.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/record/runtime/process.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

using Arguments = std::vector<std::string>;

constexpr uint64_t kMaxSourceBytes = 256 << 20;
constexpr size_t kMaxDiagnosticBytes = 4000;

Arguments operator+(Arguments left, const Arguments& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// With _zicsr in -march, GCC 12 would pick the 64-bit libgcc.
Arguments link_flags() {
  return {"-march=rv32im", "-mabi=ilp32", "-nostdlib", "-Wl,--gc-sections,--no-warn-rwx-segments"};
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

}  // namespace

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
  std::string_view output = result->output;
  output = output.substr(0, output.rfind('\n', kMaxDiagnosticBytes));
  throw Error(fmt::format("{}:\n{}", failure,
                          output.empty() ? fmt::format("exit status {}", result->status) : output));
}

// The assembler's own line table would give `.word` in inline assembly the line before.
Arguments KernelBuilder::compile_flags(const KernelSource& source) const {
  Arguments flags{"-march=rv32im_zicsr",
                  "-mabi=ilp32",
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

// Compiles the text that was hashed, in case a source has changed since.
void KernelBuilder::compile(const KernelSource& source, const std::vector<fs::path>& preprocessed,
                            const fs::path& output) const {
  Arguments objects;
  for (size_t i = 0; i < preprocessed.size(); ++i) {
    const std::string failure = source.files[i].filename().string() + " does not compile";
    objects.push_back(fs::path(preprocessed[i]).replace_extension(".o").string());
    try {
      run_compiler(compile_flags(source) + Arguments{"-c", preprocessed[i], "-o", objects.back()}, failure);
    } catch (const Error&) {
      // The source itself gives better messages: right columns, and the macros involved.
      run_compiler(
          compile_flags(source) + Arguments{"-fsyntax-only", "-x", "c++", fs::absolute(source.files[i])},
          failure);
      throw;
    }
  }
  run_compiler(
      link_flags() + objects +
          Arguments{"-T", sdk_.root / "lib/kernel.ld", sdk_.root / "lib/libsupport.a", "-lgcc", "-o", output},
      source.files.front().filename().string() + " does not link");
}

std::shared_ptr<const Kernel> KernelBuilder::build(const KernelSource& source) {
  if (const auto found = built_.find(source); found != built_.end()) return found->second;
  if (source.files.empty()) throw Error("a kernel needs a source file");
  for (const fs::path& file : source.files) read_file(file, kMaxSourceBytes);
  const Arguments flags = compile_flags(source);
  std::string identity = fmt::format("{} {}", toolchain_identity(), fmt::join(flags + link_flags(), "\n"));

  // The preprocessor's output covers every header, wherever it was found.
  const TemporaryFolder work(sdk_.cache);
  std::vector<fs::path> preprocessed;
  for (const fs::path& file : source.files) {
    preprocessed.push_back(work / fmt::format("{}.ii", preprocessed.size()));
    run_compiler(flags + Arguments{"-E", "-x", "c++", fs::absolute(file).lexically_normal(), "-o",
                                   preprocessed.back()},
                 file.filename().string() + " does not compile");
    identity += hash_of(read_file(preprocessed.back(), kMaxSourceBytes));
  }
  const fs::path cached = sdk_.cache / (hash_of(identity) + ".elf");
  if (!is_whole_elf(cached)) {
    compile(source, preprocessed, work / "kernel.elf");
    fs::rename(work / "kernel.elf", cached);
    ++compiled_kernels_;
  }
  return built_[source] =
             std::make_shared<Kernel>(Kernel::read(cached, source.files.front().filename().string()));
}

}  // namespace opstamp
