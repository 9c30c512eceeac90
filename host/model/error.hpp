#pragma once

#include <stdexcept>

namespace opstamp {

// Nothing can be done. The message says what is wrong, where, and what to do about it.
// Trouble that spoils only part of a profile is a Finding instead.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace opstamp
