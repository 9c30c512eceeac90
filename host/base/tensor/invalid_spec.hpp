#pragma once

#include <string>
#include <utility>

#include "host/base/error.hpp"

namespace opstamp {

// A tensor that cannot be placed. what() gives the cause in words.
class InvalidSpec : public Error {
 public:
  InvalidSpec(std::string name, const std::string& cause) : Error(cause), name_(std::move(name)) {}

  // For scripts: "bad_tile", "too_large" and the rest of the table in docs/sharding.md.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

}  // namespace opstamp
