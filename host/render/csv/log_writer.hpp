// profile_log_device.csv: every marker, in tt-metal's layout of 2025-10, or in the older one that
// ttnn-visualizer reads.
#pragma once

#include <vector>

#include "host/render/csv/block_file.hpp"
#include "host/render/csv/csv.hpp"
#include "host/store/store.hpp"

namespace opstamp {

enum class LogLayout : uint8_t { kNewest, kVisualizer };

class LogWriter {
 public:
  LogWriter(const std::filesystem::path& path, LogLayout layout) : file_(path), layout_(layout) {}

  // Call it first. The site table must last.
  void write_header(const RunInfo& run, const SiteTable& sites);
  // Every marker, in the order of their arrival.
  void write_runs(const Runs& runs);
  void write_markers(const Origin& origin, std::span<const Marker> markers);
  void commit() { file_.commit(); }

 private:
  // Text with room after it, so that it can be copied in whole blocks.
  struct Padded {
    Padded() = default;
    explicit Padded(std::string text);
    char* copy_to(char* out) const;

    std::string bytes;
    size_t size = 0;
  };
  // What a site and a type of marker give a row.
  struct SiteCells {
    Padded timer;
    Padded names;
    bool has_fields = false;
  };

  void set_origin(const Origin& origin);
  void write_row(const Marker& marker);
  const SiteCells& cells_of(const Marker& marker);
  void make_cells(const Marker& marker);
  char* put_cycle(char* out, uint64_t cycle);

  BlockFile file_;
  LogLayout layout_;
  RunInfo run_;
  const SiteTable* sites_ = nullptr;
  std::vector<std::array<SiteCells, 5>> cells_;  // by site and MarkerType
  Origin origin_;                                // of the next three
  Padded place_;
  Padded launch_;
  bool has_id_in_meta_data_ = false;
  uint64_t leading_ = 0;  // the last cycle but for its last four digits
  Padded leading_digits_;
};

// The store must have kept its runs.
void write_device_log(const std::filesystem::path& path, const Store& store, LogLayout layout);

}  // namespace opstamp
