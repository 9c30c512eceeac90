// Takes captures apart and puts them together, to make faulty ones.
#pragma once

#include <string>
#include <vector>

#include "host/capture/capture.hpp"

namespace opstamp::test {

inline std::vector<Record> records_of(std::string_view capture) {
  CaptureReader reader(source_of(capture), "capture");
  std::vector<Record> records;
  while (auto item = reader.next()) records.push_back(std::get<Record>(std::move(*item)));
  return records;
}

inline std::string capture_of(const std::vector<Record>& records) {
  std::string bytes;
  CaptureWriter writer([&](std::string_view more) { bytes += more; });
  for (const Record& record : records) writer.write(record);
  writer.flush();
  return bytes;
}

// The pages of one kind of RISC, in order.
inline std::vector<PageWords*> pages_of(std::vector<Record>& records, Risc risc) {
  std::vector<PageWords*> pages;
  for (Record& record : records) {
    auto* batch = std::get_if<PageBatch>(&record);
    if (batch == nullptr || batch->where.risc != risc) continue;
    for (PageWords& page : batch->pages) pages.push_back(&page);
  }
  return pages;
}

}  // namespace opstamp::test
