// A capture in memory to the store's zones, beside memcpy of the same bytes. Everything that reading does is
// counted: the copy out of the "file", checksums, protobuf, pairing and the check of op ids.
//   zones_bench CAPTURE    prints bytes, zones, and the median seconds of memcpy, of one thread, of two, and
//   of
//                          one without AVX2
// The capture is of one launch on one device. It is repeated for as many devices as there can be, so that it
// far outgrows the cache.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "host/base/error.hpp"
#include "host/ingest/pages/capture_reader.hpp"

namespace {

using namespace opstamp;

constexpr int kRounds = 7;

std::string on_every_device(const char* path) {
  std::string capture;
  CaptureWriter writer([&](std::string_view bytes) { capture += bytes; });
  for (uint16_t device = 0; device < kMaxDevices; ++device) {
    CaptureReader reader(file_source(path), path);
    while (auto item = reader.next()) {
      Record& record = std::get<Record>(*item);
      auto* const batch = std::get_if<PageBatch>(&record);
      auto* const end = std::get_if<LaunchEnd>(&record);
      if (auto* run = std::get_if<RunInfo>(&record)) run->devices = kMaxDevices;
      if (batch != nullptr) batch->where.device = device;
      if (end != nullptr) end->device = device;
      if (std::holds_alternative<RunEnd>(record) ? device + 1U == kMaxDevices
                                                 : device == 0 || batch != nullptr || end != nullptr)
        writer.write(record);
    }
  }
  writer.flush();
  return capture;
}

struct ZoneCounter final : Fold {
  void launch(const Store& /*store*/, const OpRecord& launch) override {
    for (const RiscRun& run : launch.runs) {
      for (const Block& block : run.rows->zones) count += block.rows;
    }
  }
  uint64_t count = 0;
};

uint64_t count_zones(std::string_view capture, const CaptureOptions& options) {
  ZoneCounter counter;
  Store store({.folds = {&counter}});
  CaptureReader reader(source_of(capture), "capture");
  read_capture(reader, "capture", store, options);
  if (!store.profile.findings.all().empty()) throw Error(store.profile.findings.all().front().message);
  return counter.count;
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw Error("usage: zones_bench CAPTURE");
  const std::string capture = on_every_device(argv[1]);
  std::string copy(capture.size(), '\1');
  const uint64_t zones = count_zones(capture, {.uses_plain_pages = false});
  const auto reading = [&](const CaptureOptions& options) {
    return [&capture, zones, options] {
      if (count_zones(capture, options) != zones) throw Error("the ways of reading disagree");
    };
  };
  const std::array<std::function<void()>, 4> ways{
      [&] { std::memcpy(copy.data(), capture.data(), capture.size()); },
      reading({.uses_second_thread = false}), reading({}),
      reading({.uses_avx2 = false, .uses_second_thread = false})};
  std::array<std::array<double, kRounds>, ways.size()> seconds{};
  for (int round = 0; round < kRounds; ++round) {
    for (size_t way = 0; way < ways.size(); ++way) seconds.at(way).at(round) = seconds_of(ways.at(way));
  }
  if (copy != capture) throw Error("the copy differs");
  fmt::print("{} {}", capture.size(), zones);
  for (std::array<double, kRounds>& own : seconds) {
    std::ranges::sort(own);
    fmt::print(" {}", own[kRounds / 2]);
  }
  fmt::print("\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "zones_bench: %s\n", error.what());
  return 1;
}
