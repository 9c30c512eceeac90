// Standard output and standard error.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace opstamp::cli {

// Opens /dev/null for each standard descriptor that is closed, so that no file of ours gets its number.
void hold_standard_descriptors();

// What the user asked for. Throws Error if standard output does not take it.
void print_result(std::string_view text);

// The account of a command whose result is a file. It goes to standard error if that file is standard output,
// and nowhere if standard output is closed.
void print_summary(std::string_view text, const std::filesystem::path& output = {});

// To standard error. Control characters other than line ends become escapes.
void print_note(std::string_view text);

// The width of standard output, if it is a terminal.
std::optional<size_t> terminal_columns();

// "Wrote:", and a line for each.
std::string list_of_written(std::span<const std::filesystem::path> files);

}  // namespace opstamp::cli
