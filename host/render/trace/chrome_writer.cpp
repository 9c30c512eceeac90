// Chrome's JSON, as both Perfetto and Tracy's importer take it.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/base/files.hpp"
#include "host/base/json_text.hpp"
#include "host/render/trace/trace_writer.hpp"

namespace opstamp {
namespace {

// Perfetto takes any quote after a backslash for an escaped one, so a last backslash goes by its number.
std::string json_string(std::string_view text) {
  std::string json = json_quoted(text);
  if (text.ends_with('\\')) json.replace(json.size() - 2, 1, "u005c");
  return json;
}

constexpr size_t kTimeBytes = 23;  // enough for any 64-bit count of ns

// Tracy truncates to ns, so a quarter of one is added to keep the whole ones exact.
class Microseconds {
 public:
  explicit Microseconds(uint64_t ns) {
    char* out = fmt::format_to(bytes_.data(), FMT_COMPILE("{}."), ns / 1000);
    for (const uint64_t digit : {ns / 100 % 10, ns / 10 % 10, ns % 10, uint64_t{2}, uint64_t{5}})
      *out++ = static_cast<char>('0' + digit);
    size_ = out - bytes_.data();
  }

  std::string_view text() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, kTimeBytes> bytes_{};
  size_t size_ = 0;
};

// A slice must come before those inside it, and has its length in it. So room is left for the length, and
// filled in when the slice ends.
class ChromeWriter final : public TraceWriter {
 public:
  explicit ChromeWriter(const std::filesystem::path& path) : file_(path) {
    put(R"({"displayTimeUnit":"ns","traceEvents":[)");
  }

  TrackId add_track(const TrackPlace& place, std::string_view name) override {
    tracks_.push_back({fmt::format(R"(,"pid":{},"tid":{})", process_of(place), tracks_.size() + 1)});
    start(R"({"ph":"M","name":"thread_name")");
    put(fmt::format(R"({},"args":{{"name":{}}}}})", tracks_.back().ids, json_string(name)));
    return static_cast<TrackId>(tracks_.size() - 1);
  }

  // Tracy names a counter by its key alone.
  CounterId add_counter(const TrackPlace& place, std::string_view name) override {
    counters_.push_back(fmt::format(R"({{"ph":"C","name":"data","pid":{},"tid":0,"args":{{{}:)",
                                    process_of(place), json_string(name)));
    return static_cast<CounterId>(counters_.size() - 1);
  }

  LabelId add_label(const Site& site) override {
    std::string& label = labels_.emplace_back(R"("name":)" + json_string(site.name));
    if (site.line != 0) label += R"(,"loc":)" + json_string(fmt::format("{}:{}", site.file, site.line));
    return static_cast<LabelId>(labels_.size() - 1);
  }

  void begin(const TraceEvent& event) override {
    start(R"({"ph":"X",)");
    put_fields(event);
    // Flows that are bound to slices, since an event of its own could fall in the neighbour of a short one.
    if (event.arrows_out.count > 0) put_number(R"(,"flow_out":true,"bind_id":)", event.arrows_out.first);
    if (event.arrow_in) put_number(R"(,"flow_in":true,"bind_id":)", event.arrow_in->source.first);
    put(R"(,"dur":)");
    track_of(event.track).open.push_back({event.ns, written_bytes_ + pending_.size()});
    put(kRoom);
  }

  void end(TrackId track, uint64_t ns) override {
    const Slice slice = track_of(track).open.back();
    track_of(track).open.pop_back();
    const Microseconds length(ns - slice.begin_ns);
    if (slice.length_offset < written_bytes_) return file_.write_at(slice.length_offset, length.text());
    const size_t offset = slice.length_offset - written_bytes_;
    std::ranges::copy(length.text(), pending_.data() + offset);
    // Most slices hold nothing, and can give back the room that they did not need.
    if (offset + kRoom.size() != pending_.size()) return;
    pending_.resize(offset + length.text().size());
    put("}");
  }

  // As a slice of no length: of an instant Tracy keeps only the name, and takes some names for frame marks.
  void instant(const TraceEvent& event) override {
    start(R"({"ph":"X",)");
    put_fields(event);
    put(R"(,"dur":0})");
  }

  void count(CounterId counter, uint64_t ns, uint64_t value) override {
    start(counters_[static_cast<size_t>(counter)]);
    // Perfetto reads the digits before a point as a signed integer.
    if (value > INT64_MAX) {
      fmt::format_to(fmt::appender(pending_), "{:.16e}", static_cast<double>(value));
    } else {
      put_number("", value);
    }
    put(R"(},"ts":)");
    put(Microseconds(ns).text());
    put("}");
  }

  void commit() override {
    put("\n]}\n");
    spill();
    file_.commit();
  }

 private:
  static constexpr std::string_view kRoom = "                       }";
  static_assert(kRoom.size() == kTimeBytes + 1);
  static constexpr size_t kBlockBytes = 256 << 10;
  // Above any device's, and not 0, which Perfetto takes for the idle process.
  static constexpr uint32_t kHostProcess = 100'000;

  struct Slice {
    uint64_t begin_ns = 0;
    uint64_t length_offset = 0;
  };

  struct Track {
    std::string ids;
    std::vector<Slice> open;
  };

  Track& track_of(TrackId track) { return tracks_[static_cast<size_t>(track)]; }

  uint32_t process_of(const TrackPlace& place) {
    const uint32_t process = place.device ? *place.device + 1 : kHostProcess;
    if (processes_.insert(process).second) {
      start(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}})", process,
                        place.device ? fmt::format("device {}", *place.device) : "host"));
    }
    return process;
  }

  void put(std::string_view text) {
    const size_t size = pending_.size();
    pending_.resize(size + text.size());
    std::ranges::copy(text, pending_.data() + size);
  }

  void put_number(std::string_view before, uint64_t number) {
    const fmt::format_int digits(number);
    put(before);
    put({digits.data(), digits.size()});
  }

  void put_fields(const TraceEvent& event) {
    put(labels_[static_cast<size_t>(event.label)]);
    put(track_of(event.track).ids);
    put(R"(,"ts":)");
    put(Microseconds(event.ns).text());
    put(R"(,"args":)");
    // Each member has a comma before it, and the first of those becomes the brace.
    const size_t brace = pending_.size();
    if (event.op_id) put_number(R"(,"op_id":)", value_of(*event.op_id));
    // Perfetto's integers are signed, and a real number would lose digits.
    if (event.value && *event.value > INT64_MAX) {
      put_number(R"(,"value":")", *event.value);
      put("\"");
    } else if (event.value) {
      put_number(R"(,"value":)", *event.value);
    }
    for (const PointField& field : event.fields)
      put_number(fmt::format(R"(,"{}":)", field.name), field.value);
    if (event.running_ns) put_number(R"(,"running_ns":)", *event.running_ns);
    if (event.real_ns) put_number(R"(,"real_ns":)", *event.real_ns);
    if (!event.finding.empty()) {
      put(R"(,"finding":")");
      put(event.finding);
      put("\"");
    }
    put(pending_.size() == brace ? "{}" : "}");
    pending_[brace] = '{';
  }

  void start(std::string_view opening) {
    if (pending_.size() >= kBlockBytes) spill();
    put(separator_);
    separator_ = ",\n";
    put(opening);
  }

  void spill() {
    file_.write({pending_.data(), pending_.size()});
    written_bytes_ += pending_.size();
    pending_.clear();
  }

  AtomicFile file_;
  fmt::memory_buffer pending_;
  std::string_view separator_ = "\n";
  uint64_t written_bytes_ = 0;
  std::set<uint32_t> processes_;
  std::vector<Track> tracks_;
  // The parts of events that never change, as JSON.
  std::vector<std::string> labels_;
  std::vector<std::string> counters_;
};

}  // namespace

std::unique_ptr<TraceWriter> make_chrome_writer(const std::filesystem::path& path) {
  return std::make_unique<ChromeWriter>(path);
}

}  // namespace opstamp
