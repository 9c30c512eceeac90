#pragma once

#include <stdexcept>
#include <string>

namespace opstamp {

// Nothing can be done. The message says what is wrong, where, and what to do about it.
// Trouble that spoils only part of a profile is a Finding instead.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Calls `action`, and puts `place` in front of any Error that it throws.
template <typename Action>
auto at_place(const std::string& place, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(place + ": " + error.what());
  }
}

}  // namespace opstamp
