// A comparison as text, Markdown, JUnit XML and JSON.
#pragma once

#include <string>

#include "host/query/diff/comparison.hpp"

namespace opstamp {

// Unless `shows_all`, each list is cut short and unchanged ops are left out.
std::string diff_as_text(const Comparison& comparison, bool shows_all);
std::string diff_as_markdown(const Comparison& comparison, bool shows_all);
// A test case for the profiles' findings, and one for each limit and each op.
std::string diff_as_junit(const Comparison& comparison);
std::string diff_as_json(const Comparison& comparison);

}  // namespace opstamp
