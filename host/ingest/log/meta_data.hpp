// A log's "meta data": one flat JSON object, unquoted, with `;` for `,`.
#pragma once

#include <span>

#include "host/store/point_fields.hpp"

namespace opstamp {

class MetaData {
 public:
  // It may hold the file's separator, and so take up several cells.
  explicit MetaData(std::span<const std::string_view> cells);

  std::optional<std::string_view> text(std::string_view key) const;
  std::optional<uint32_t> count(std::string_view key) const;

 private:
  std::string text_;
  bool is_whole_ = false;  // one that is cut short may end inside a number
};

}  // namespace opstamp
