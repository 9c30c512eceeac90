#include "options.hpp"

#include <charconv>
#include <map>
#include <stdexcept>

namespace {

uint32_t parse_count(const std::string& flag, const std::string& text) {
  uint32_t count = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count == 0 || count > 1'000'000'000)
    throw std::invalid_argument(flag + " takes a number from 1 to 1000000000, not \"" + text + "\"");
  return count;
}

Fault parse_fault(const std::string& name) {
  const std::map<std::string, Fault> faults = {{"skip", Fault::kSkip},
                                               {"repeat", Fault::kRepeat},
                                               {"swap", Fault::kSwap},
                                               {"stale-id", Fault::kStaleId},
                                               {"wrong-hart", Fault::kWrongHart},
                                               {"no-boot", Fault::kNoBoot},
                                               {"hang", Fault::kHang},
                                               {"wrong-cycle", Fault::kWrongCycle},
                                               {"wrong-value", Fault::kWrongValue},
                                               {"wrong-data", Fault::kWrongData}};
  const auto found = faults.find(name);
  if (found == faults.end()) throw std::invalid_argument("unknown fault \"" + name + "\"; see run.sh --help");
  return found->second;
}

}  // namespace

Options parse_options(const std::vector<std::string>& flags) {
  Options options;
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    const auto value = [&] {
      if (++i == flags.size()) throw std::invalid_argument(flag + " needs a value");
      return flags[i];
    };
    if (flag == "--launches") {
      options.launches = parse_count(flag, value());
    } else if (flag == "--on-full") {
      options.on_full = value();
    } else if (flag == "--dump") {
      options.dump = value();
    } else if (flag == "--poll-cycles") {
      options.poll_cycles = parse_count(flag, value());
    } else if (flag == "--abort-at") {
      options.abort_at = parse_count(flag, value());
    } else if (flag == "--fault") {
      options.fault = parse_fault(value());
    } else if (flag == "--fault-at") {
      options.fault_at = parse_count(flag, value());
    } else if (flag == "--stamp") {
      const std::string how = value();
      if (how != "software" && how != "unit") throw std::invalid_argument("--stamp takes software or unit");
      options.stamp_unit = how == "unit";
    } else if (flag == "--no-audit") {
      options.audit = false;
    } else if (flag == "--no-link") {
      options.link = options.audit = false;
    } else if (flag == "--no-serial") {
      options.serials = false;
    } else {
      throw std::invalid_argument("unknown flag " + flag + "; see run.sh --help");
    }
  }
  if (options.fault_at == 0) options.fault_at = (options.launches + 1) / 2;
  return options;
}
