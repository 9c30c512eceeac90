#pragma once

#include "host/base/error.hpp"

template <typename Parse>
void parse_or_refuse(Parse parse) {
  try {
    parse();
  } catch (const opstamp::Error&) {
    // Refusal is an answer.
  }
}
