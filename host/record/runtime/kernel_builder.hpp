// Builds kernels with the cross compiler, and keeps them by the content of all that went into them.
#pragma once

#include <compare>
#include <map>
#include <memory>
#include <vector>

#include "host/record/runtime/executable.hpp"
#include "host/record/runtime/sdk.hpp"

namespace opstamp {

struct KernelSource {
  std::vector<std::filesystem::path> files;  // linked together
  std::vector<std::string> defines;          // NAME or NAME=VALUE
  bool with_markers = true;
  bool operator<(const KernelSource& other) const {
    return std::tie(files, defines, with_markers) < std::tie(other.files, other.defines, other.with_markers);
  }
};

class KernelBuilder {
 public:
  explicit KernelBuilder(Sdk sdk) : sdk_(std::move(sdk)) {}

  // Throws Error with the compiler's own words, errors first. One builder builds each source once.
  std::shared_ptr<const Kernel> build(const KernelSource& source);

  const Sdk& sdk() const { return sdk_; }

  // How many of the kernels were not in the cache.
  size_t compiled_kernels() const { return compiled_kernels_; }

 private:
  std::string run_compiler(std::vector<std::string> arguments, std::string_view failure) const;
  std::vector<std::string> compile_flags(const KernelSource& source) const;
  const std::string& toolchain_identity();
  struct Unit;
  std::string compile(const KernelSource& source, const Unit& unit) const;
  bool make_object(const KernelSource& source, const Unit& unit) const;
  void link(const std::vector<Unit>& units, const std::filesystem::path& output) const;

  Sdk sdk_;
  std::string toolchain_identity_;
  std::map<KernelSource, std::shared_ptr<const Kernel>> built_;
  size_t compiled_kernels_ = 0;
};

}  // namespace opstamp
