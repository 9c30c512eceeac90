// Who waits for whom, in an op that never ended.
#pragma once

#include "host/query/explain/survey.hpp"

namespace opstamp::explain {

struct Hang {
  struct Waiter {
    size_t run = 0;
    std::optional<size_t> awaited;  // the run that would have to signal, if only one can
    std::string sentence;
  };

  std::vector<Waiter> waiters;  // each is followed by the one that it waits for, where that is new
  std::vector<size_t> cycle;    // runs, each of which waits for the next, and the last for the first
  std::string sentence;
};

Hang hang_of(const Subject& subject, const Survey& survey);

}  // namespace opstamp::explain
