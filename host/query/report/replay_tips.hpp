// Advice that the replay of an op's waits has shown to help.
#pragma once

#include "host/query/report/line.hpp"

namespace opstamp::report {

// Nothing if the op cannot be replayed. Otherwise these take the place of all guesses from waits and lines.
std::optional<std::vector<Tip>> replay_tips_for(const RatedLine& op);

}  // namespace opstamp::report
