// A change to an op, for the replay to try.
#pragma once

#include "host/query/explain/survey.hpp"

namespace opstamp::explain {

struct WhatIf {
  enum class Kind : uint8_t {
    kZone,
    kFunction,
    kLine,
    kBuffer,
    // Only advice tries these:
    kNoContention,  // no RISC waits for another's turn at L1
    kSpread,        // what goes to or comes from `node` is shared out over all banks, or all the op's cores
    kReadAhead,     // a read barrier leaves the latest read on its way
  };

  Kind kind = Kind::kZone;
  std::string name;   // of a zone or a function; "file:line"
  double factor = 1;  // of its time
  uint32_t index = 0;
  uint32_t pages = 0;
  CoreCoord node;

  // As --what-if takes it. Throws Error.
  static WhatIf parse(std::string_view text);
  // Likewise, or nothing.
  std::string text() const;

  bool scales(const WaitGraph::Place& place) const;
  bool touches(const Subject& subject, const Survey& survey) const;
  // What the user could have named instead.
  void list_choices(const Subject& subject, const Survey& survey, std::set<std::string>& choices) const;
};

}  // namespace opstamp::explain
