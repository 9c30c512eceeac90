// Reads the columns of an ops CSV that say what an op was asked to do.
#pragma once

#include "host/store/ops.hpp"

namespace opstamp {

class DescriptionColumns {
 public:
  DescriptionColumns() = default;
  DescriptionColumns(std::span<const std::string> header, bool has_decimal_comma);

  // Rows with the same key have the same description.
  void write_key(std::span<const std::string_view> cells, std::string& key) const;
  // An empty cell leaves its part of `description` as it is.
  void read(std::span<const std::string_view> cells, OpDescription& description) const;

 private:
  enum class Part : uint8_t {
    kAttributes,
    kFidelity,
    kOperations,
    kDramBytes,
    kSize,
    kLayout,
    kType,
    kMemory
  };

  struct Source {
    size_t column = 0;
    Part part = Part::kAttributes;
    bool is_output = false;
    size_t tensor = 0;
    size_t axis = 0;
  };

  static std::optional<Source> source_of(std::string_view key);
  static void read_tensor(const Source& source, std::string_view cell, OpDescription& description);

  std::vector<Source> sources_;
  bool has_decimal_comma_ = false;
};

}  // namespace opstamp
