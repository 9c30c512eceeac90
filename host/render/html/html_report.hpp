// What report.html gathers while a profile is read, and its writer.
#pragma once

#include "host/ingest/load.hpp"
#include "host/query/ops/common_clock.hpp"
#include "host/query/report/balances.hpp"
#include "host/query/zones/longest_launches.hpp"
#include "host/render/html/lane_packer.hpp"
#include "host/render/html/report_page.hpp"

namespace opstamp {

class HtmlReport {
 public:
  explicit HtmlReport(const PageLimits& limits = {});

  // The store must be made with these.
  std::vector<Fold*> folds() { return {&lanes_, &launches_, &balances_, &first_cycles_}; }
  // Call it once. Throws Error if the file cannot be written.
  void write(const std::filesystem::path& path, const Loaded& input);

 private:
  PageLimits limits_;
  page::LanePacker lanes_;
  page::LongestLaunches launches_;
  report::Balances balances_;
  FirstCycles first_cycles_;
};

}  // namespace opstamp
