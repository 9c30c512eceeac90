// The findings, as a command's JSON lists them.
#pragma once

#include <nlohmann/json.hpp>

#include "host/base/findings.hpp"

namespace opstamp {

inline nlohmann::ordered_json findings_list(const Findings& findings) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Finding& finding : findings.all()) {
    list.push_back({{"kind", name_of(finding.kind)},
                    {"severity", findings.is_error(finding.kind) ? "error" : "warning"},
                    {"message", finding.message}});
  }
  return list;
}

}  // namespace opstamp
