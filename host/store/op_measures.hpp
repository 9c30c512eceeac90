// Each op's hardware counters and NoC events, added up by name over its cores.
#pragma once

#include <map>

#include "host/store/nullable_column.hpp"
#include "host/store/records.hpp"

namespace opstamp {

struct Measure {
  enum class Kind : uint8_t {
    kCounter,
    kNocEvent,
    kListed,  // a figure that tt-metal worked out from counters, in an ops CSV
  };
  Kind kind = Kind::kCounter;
  std::string_view name;  // it lasts as long as the table
  uint64_t count = 0;     // of readings or events
  double value = 0;       // the readings' sum, the events' bytes, or the listed figure
  double reference_cycles = 0;
};

class OpMeasures {
 public:
  void add_launch(size_t row, std::span<const RiscRun> runs, const SiteTable& sites);
  // Give each row's measures together.
  void add(size_t row, Measure measure);

  std::span<const Measure> operator[](size_t row) const;
  void reorder(std::span<const size_t> sources) { ranges_.reorder(sources); }

 private:
  struct Range {
    uint32_t first = 0;
    uint32_t size = 0;
  };

  std::set<std::string, std::less<>> names_;
  std::vector<Measure> measures_;
  NullableColumn<Range> ranges_;
  size_t plain_sites_ = 0;  // this many, from the first, are known to have no payload
};

}  // namespace opstamp
