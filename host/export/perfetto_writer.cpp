// Perfetto's protobuf: one sequence of track events, with names and places interned.
#include <map>
#include <protozero/pbf_writer.hpp>
#include <utility>

#include "host/export/trace_writer.hpp"
#include "host/model/files.hpp"

namespace opstamp {
namespace {

using protozero::pbf_writer;

// Field numbers, from Perfetto's schema.
enum PacketField : uint32_t {
  kPacket = 1,
  kTimestamp = 8,
  kSequenceId = 10,
  kEvent = 11,
  kInterned = 12,
  kSequenceFlags = 13,
  kTrack = 60
};
enum TrackField : uint32_t { kTrackUuid = 1, kTrackName = 2, kTrackParent = 5, kTrackCounter = 8 };
enum EventField : uint32_t {
  kAnnotation = 4,
  kType = 9,
  kNameId = 10,
  kOnTrack = 11,
  kCounterValue = 30,
  kPlaceId = 34
};
enum EventType : uint32_t { kSliceBegin = 1, kSliceEnd = 2, kInstant = 3, kCounter = 4 };
enum InternedField : uint32_t {
  kEventNames = 2,
  kAnnotationNames = 3,
  kPlaces = 4,
  kEntryId = 1,
  kEntryText = 2,
  kEntryLine = 4
};
enum AnnotationField : uint32_t { kAnnotationNameId = 1, kAnnotationNumber = 3, kAnnotationText = 6 };
enum SequenceFlag : uint32_t { kStateCleared = 1, kNeedsState = 2 };
enum AnnotationName : uint32_t { kOpIdName = 1, kValueName, kFindingName };

class PerfettoWriter final : public TraceWriter {
 public:
  explicit PerfettoWriter(const std::filesystem::path& path) : file_(path) {
    packet(kStateCleared, [](pbf_writer&) {});
    intern(kAnnotationNames, kOpIdName, "op_id");
    intern(kAnnotationNames, kValueName, "value");
    intern(kAnnotationNames, kFindingName, "finding");
  }

  void add_track(uint16_t device, const std::string& name) override {
    tracks_.push_back(describe_track(name, device_track(device), false));
  }
  void begin(const TraceEvent& event) override { named_event(kSliceBegin, event); }
  void end(uint32_t track, uint64_t ns) override {
    track_event(kSliceEnd, tracks_[track], ns, [](pbf_writer&) {});
  }
  void instant(const TraceEvent& event) override { named_event(kInstant, event); }

  void count(uint16_t device, const std::string& name, uint64_t ns, uint64_t value) override {
    uint64_t& track = counters_[name];
    if (track == 0) track = describe_track(name, device_track(device), true);
    track_event(kCounter, track, ns, [&](pbf_writer& event) { event.add_uint64(kCounterValue, value); });
  }

  void commit() override {
    file_.write(pending_);
    file_.commit();
  }

 private:
  static constexpr size_t kBlockBytes = 256 << 10;

  template <typename Fill>
  void packet(SequenceFlag flag, Fill fill) {
    if (pending_.size() >= kBlockBytes) file_.write(std::exchange(pending_, {}));
    pbf_writer trace(pending_);
    pbf_writer out(trace, kPacket);
    out.add_uint32(kSequenceId, 1);
    out.add_uint32(kSequenceFlags, flag);
    fill(out);
  }

  void intern(InternedField table, uint64_t id, std::string_view text, uint32_t line = 0) {
    packet(kNeedsState, [&](pbf_writer& out) {
      pbf_writer interned(out, kInterned);
      pbf_writer entry(interned, table);
      entry.add_uint64(kEntryId, id);
      entry.add_string(kEntryText, std::string(text));
      if (line != 0) entry.add_uint32(kEntryLine, line);
    });
  }

  uint64_t describe_track(const std::string& name, uint64_t parent, bool is_counter) {
    packet(kNeedsState, [&](pbf_writer& out) {
      pbf_writer track(out, kTrack);
      track.add_uint64(kTrackUuid, ++last_uuid_);
      track.add_string(kTrackName, name);
      if (parent != 0) track.add_uint64(kTrackParent, parent);
      if (is_counter) track.add_message(kTrackCounter, "", 0);
    });
    return last_uuid_;
  }

  uint64_t device_track(uint16_t device) {
    uint64_t& track = devices_[device];
    if (track == 0) track = describe_track("device " + std::to_string(device), 0, false);
    return track;
  }

  template <typename Fill>
  void track_event(EventType type, uint64_t track, uint64_t ns, Fill fill) {
    packet(kNeedsState, [&](pbf_writer& out) {
      out.add_uint64(kTimestamp, ns);
      pbf_writer event(out, kEvent);
      event.add_uint32(kType, type);
      event.add_uint64(kOnTrack, track);
      fill(event);
    });
  }

  void named_event(EventType type, const TraceEvent& event) {
    uint64_t& name = names_[std::string(event.name)];
    if (name == 0) intern(kEventNames, name = names_.size(), event.name);
    const bool has_place = event.site != nullptr && event.site->line != 0;
    if (has_place && places_.try_emplace(event.site, places_.size() + 1).second) {
      intern(kPlaces, places_.size(), event.site->file, event.site->line);
    }
    track_event(type, tracks_[event.track], event.ns, [&](pbf_writer& out) {
      out.add_uint64(kNameId, name);
      if (has_place) out.add_uint64(kPlaceId, places_[event.site]);
      const auto annotation = [&](AnnotationName which) {
        pbf_writer entry(out, kAnnotation);
        entry.add_uint64(kAnnotationNameId, which);
        return entry;
      };
      if (event.op_id) annotation(kOpIdName).add_uint64(kAnnotationNumber, value_of(*event.op_id));
      if (event.value) annotation(kValueName).add_uint64(kAnnotationNumber, *event.value);
      if (!event.finding.empty())
        annotation(kFindingName).add_string(kAnnotationText, std::string(event.finding));
    });
  }

  AtomicFile file_;
  std::string pending_;
  uint64_t last_uuid_ = 0;
  std::vector<uint64_t> tracks_;
  std::map<uint16_t, uint64_t> devices_;
  std::map<std::string, uint64_t> counters_;
  std::map<std::string, uint64_t> names_;
  std::map<const Site*, uint64_t> places_;
};

}  // namespace

std::unique_ptr<TraceWriter> make_perfetto_writer(const std::filesystem::path& path) {
  return std::make_unique<PerfettoWriter>(path);
}

}  // namespace opstamp
