// What the compiler, the assembler and the linker printed, in the order that a user needs it.
#pragma once

#include <string>
#include <string_view>

namespace opstamp {

// The errors and then the warnings, each with its context and notes, in a few thousand bytes. The last line
// says how many were left out.
std::string errors_first(std::string_view output);

}  // namespace opstamp
