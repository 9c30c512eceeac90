// Chrome's JSON, as both Perfetto and Tracy's importer take it.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "host/export/trace_writer.hpp"
#include "host/model/files.hpp"

namespace opstamp {
namespace {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Tracy truncates to ns, so a quarter of one is added to keep the whole ones exact.
std::string microseconds(uint64_t ns) { return fmt::format("{}.{:03}25", ns / 1000, ns % 1000); }

// A slice must come before those inside it, and has its length in it. So room is left for the length, and
// filled in when the slice ends.
class ChromeWriter final : public TraceWriter {
 public:
  explicit ChromeWriter(const std::filesystem::path& path) : file_(path) {}

  void add_track(uint16_t device, const std::string& name) override {
    tracks_.push_back({device});
    add(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"device {}"}}}})",
                    device + 1, device));
    add(fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})", device + 1,
                    tracks_.size(), json_string(name)));
  }

  void begin(const TraceEvent& event) override {
    add(fmt::format(R"({{"ph":"X",{},"dur":{:{}}}})", fields_of(event), "", kLengthBytes));
    tracks_[event.track].open.push_back({event.ns, written_bytes_ + pending_.size() - kLengthBytes - 1});
  }

  void end(uint32_t track, uint64_t ns) override {
    const Slice slice = tracks_[track].open.back();
    tracks_[track].open.pop_back();
    const std::string length = microseconds(ns - slice.begin_ns);
    if (slice.length_offset >= written_bytes_) {
      pending_.replace(slice.length_offset - written_bytes_, length.size(), length);
    } else {
      file_.write_at(slice.length_offset, length);
    }
  }

  void instant(const TraceEvent& event) override {
    add(fmt::format(R"({{"ph":"i","s":"t",{}}})", fields_of(event)));
  }

  // Tracy names a counter by its key alone.
  void count(uint16_t device, const std::string& name, uint64_t ns, uint64_t value) override {
    add(fmt::format(R"({{"ph":"C","name":"data","pid":{},"tid":0,"ts":{},"args":{{{}:{}}}}})", device + 1,
                    microseconds(ns), json_string(name), value));
  }

  void commit() override {
    file_.write(pending_ + "\n]}\n");
    file_.commit();
  }

 private:
  static constexpr size_t kLengthBytes = 23;  // enough for any 64-bit count of ns
  static constexpr size_t kBlockBytes = 256 << 10;

  struct Slice {
    uint64_t begin_ns = 0;
    uint64_t length_offset = 0;
  };

  struct Track {
    uint16_t device = 0;
    std::vector<Slice> open;
  };

  std::string fields_of(const TraceEvent& event) const {
    std::vector<std::string> args;
    if (event.op_id) args.push_back(fmt::format(R"("op_id":{})", value_of(*event.op_id)));
    if (event.value) args.push_back(fmt::format(R"("value":{})", *event.value));
    if (!event.finding.empty()) args.push_back(fmt::format(R"("finding":"{}")", event.finding));
    const bool has_place = event.site != nullptr && event.site->line != 0;
    return fmt::format(
        R"("name":{},"pid":{},"tid":{},"ts":{},"args":{{{}}}{})", json_string(event.name),
        tracks_[event.track].device + 1, event.track + 1, microseconds(event.ns), fmt::join(args, ","),
        has_place ? R"(,"loc":)" + json_string(fmt::format("{}:{}", event.site->file, event.site->line))
                  : "");
  }

  void add(std::string_view event) {
    if (pending_.size() >= kBlockBytes) {
      written_bytes_ += pending_.size();
      file_.write(std::exchange(pending_, {}));
    }
    pending_.append(std::exchange(separator_, ",\n")).append(event);
  }

  AtomicFile file_;
  std::string pending_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
  std::string_view separator_ = "\n";
  uint64_t written_bytes_ = 0;
  std::vector<Track> tracks_;
};

}  // namespace

std::unique_ptr<TraceWriter> make_chrome_writer(const std::filesystem::path& path) {
  return std::make_unique<ChromeWriter>(path);
}

}  // namespace opstamp
