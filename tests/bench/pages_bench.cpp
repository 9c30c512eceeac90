// Pages to zones in memory, on one thread, beside memcpy of the same bytes.
//   pages_bench CAPTURE      prints bytes, zones, and the median CPU seconds of each
// The capture's pages are copied until they far outgrow the cache. Each copy is decoded as a RISC of its own.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <opstamp/host.hpp>

#include "host/ingest/pages/stream_decoder.hpp"

namespace {

using namespace opstamp;

constexpr size_t kLeastBytes = 512 << 20;
constexpr int kRounds = 7;

struct Recording {
  RunInfo run;
  std::vector<Image> images;
  std::vector<PageBatch> batches;  // of BRISC on core (0,0)
  size_t bytes = 0;
};

Recording read_recording(const char* path) {
  Recording recording;
  CaptureReader reader(file_source(path), path);
  while (const auto item = reader.next()) {
    const Record& record = std::get<Record>(*item);
    if (const auto* run = std::get_if<RunInfo>(&record)) recording.run = *run;
    if (const auto* image = std::get_if<Image>(&record)) recording.images.push_back(*image);
    const auto* batch = std::get_if<PageBatch>(&record);
    if (batch == nullptr || batch->where != RiscAddress{}) continue;
    recording.batches.push_back(*batch);
    for (const PageWords& page : batch->pages) recording.bytes += page.size() * sizeof(uint32_t);
  }
  return recording;
}

struct Counter final : ProfileSink {
  void zones(const Origin& /*origin*/, std::span<const Zone> zones) override { count += zones.size(); }
  uint64_t count = 0;
};

uint64_t count_zones(const Recording& recording, const std::vector<std::vector<PageBatch>>& copies) {
  Profile profile;
  Orphans orphans;
  Counter counter;
  RunContext context{recording.run.costs, profile.sites, profile.findings, orphans, counter};
  context.plain = std::make_unique<PlainPage>();
  Symbols symbols(profile.sites);
  for (const Image& image : recording.images) symbols.add(image);
  for (const std::vector<PageBatch>& batches : copies) {
    StreamDecoder decoder({}, context, symbols, [](const RiscRun&) {});
    for (const PageBatch& batch : batches) decoder.add(batch);
  }
  if (!profile.findings.all().empty()) throw Error(profile.findings.all().front().message);
  return counter.count;
}

double seconds_of(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw Error("usage: pages_bench CAPTURE");
  const Recording recording = read_recording(argv[1]);
  if (recording.bytes == 0) throw Error("the capture has no pages");
  const std::vector copies(kLeastBytes / recording.bytes + 1, recording.batches);
  std::vector<uint32_t> source;
  for (const std::vector<PageBatch>& batches : copies) {
    for (const PageBatch& batch : batches) {
      for (const PageWords& page : batch.pages) source.insert(source.end(), page.begin(), page.end());
    }
  }
  std::vector<uint32_t> target(source.size(), 1);
  const size_t bytes = source.size() * sizeof(uint32_t);
  uint64_t zones = 0;
  std::array<double, kRounds> decoding{};
  std::array<double, kRounds> copying{};
  for (int round = 0; round < kRounds; ++round) {
    decoding.at(round) = seconds_of([&] { zones = count_zones(recording, copies); });
    copying.at(round) = seconds_of([&] { std::memcpy(target.data(), source.data(), bytes); });
  }
  if (target != source) throw Error("the copy differs");
  std::ranges::sort(decoding);
  std::ranges::sort(copying);
  fmt::print("{} {} {} {}\n", bytes, zones, decoding[kRounds / 2], copying[kRounds / 2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "pages_bench: %s\n", error.what());
  return 1;
}
