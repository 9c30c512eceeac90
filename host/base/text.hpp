// Words and numbers as messages and reports show them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "host/base/run.hpp"
#include "host/base/unicode.hpp"

namespace opstamp {

// 1234567 is "1,234,567".
std::string grouped(uint64_t number);

// "1,287.7", or nothing.
std::string fixed_text(const std::optional<double>& number, int decimals = 1);

// "1 marker", "1,200 markers", "2 launches".
std::string counted(uint64_t number, std::string_view noun);

std::string in_capitals(std::string_view text);

// `; did you mean "x"?` if one of `known` is close to `word`, or else a list of them.
std::string suggestion(std::string_view word, std::span<const std::string_view> known);

// As tt-metal's ops CSV has them: {'name': 'value'; ...}, with no commas.
std::string attributes_text(std::span<const Attribute> attributes);

// "pc 0x20000124 in kernel_main() at spin.cpp:7"
std::string describe_place(const Stop& stop);

// "illegal instruction 0x00000000"
std::string describe(const Trap& trap);

}  // namespace opstamp
