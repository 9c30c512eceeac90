// Perfetto's protobuf: one sequence of track events, with names and places interned.
#include <map>
#include <protozero/pbf_writer.hpp>

#include "host/base/files.hpp"
#include "host/render/trace/trace_writer.hpp"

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
enum TrackField : uint32_t {
  kTrackUuid = 1,
  kTrackName = 2,
  kTrackParent = 5,
  kTrackCounter = 8,
  kChildOrder = 11,
  kTrackRank = 12
};
enum ChildOrder : uint32_t { kByRank = 3 };
enum EventField : uint32_t {
  kAnnotation = 4,
  kType = 9,
  kNameId = 10,
  kOnTrack = 11,
  kCounterValue = 30,
  kPlaceId = 34,
  kCounterReal = 44,
  kFlow = 47,
  kFlowEnd = 48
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
enum AnnotationField : uint32_t {
  kAnnotationNameId = 1,
  kAnnotationNumber = 3,
  kAnnotationText = 6,
  kAnnotationName = 10
};
enum SequenceFlag : uint32_t { kStateCleared = 1, kNeedsState = 2 };
enum AnnotationName : uint32_t { kOpIdName = 1, kValueName, kFindingName, kRealNsName, kRunningNsName };

class PerfettoWriter final : public TraceWriter {
 public:
  explicit PerfettoWriter(const std::filesystem::path& path) : file_(path) {
    packet(kStateCleared, [](pbf_writer&) {});
    intern(kAnnotationNames, kOpIdName, "op_id");
    intern(kAnnotationNames, kValueName, "value");
    intern(kAnnotationNames, kFindingName, "finding");
    intern(kAnnotationNames, kRealNsName, "real_ns");
    intern(kAnnotationNames, kRunningNsName, "running_ns");
    // Tracks without a parent are sorted by name, which would put the host far from the ops that it sends.
    root_ = describe_track("opstamp", [](pbf_writer& track) { track.add_uint32(kChildOrder, kByRank); });
  }

  // The ids of tracks and counters are their uuids.
  TrackId add_track(const TrackPlace& place, std::string_view name) override {
    return TrackId{describe_child(place, name, false)};
  }
  CounterId add_counter(const TrackPlace& place, std::string_view name) override {
    return CounterId{describe_child(place, name, true)};
  }

  LabelId add_label(const Site& site) override {
    has_place_.push_back(site.line != 0);
    const auto id = static_cast<uint32_t>(has_place_.size());
    intern(kEventNames, id, site.name);
    if (site.line != 0) intern(kPlaces, id, site.file, site.line);
    return LabelId{id};
  }

  void begin(const TraceEvent& event) override { named_event(kSliceBegin, event); }
  void end(TrackId track, uint64_t ns) override {
    track_event(kSliceEnd, static_cast<uint32_t>(track), ns, [](pbf_writer&) {});
  }
  void instant(const TraceEvent& event) override { named_event(kInstant, event); }

  // The integer field is signed.
  void count(CounterId counter, uint64_t ns, uint64_t value) override {
    track_event(kCounter, static_cast<uint32_t>(counter), ns, [&](pbf_writer& event) {
      if (value > INT64_MAX) return event.add_double(kCounterReal, static_cast<double>(value));
      event.add_uint64(kCounterValue, value);
    });
  }

  void commit() override {
    file_.write(pending_);
    file_.commit();
  }

 private:
  static constexpr size_t kBlockBytes = 256 << 10;

  template <typename Fill>
  void packet(SequenceFlag flag, Fill fill) {
    if (pending_.size() >= kBlockBytes) {
      file_.write(pending_);
      pending_.clear();
    }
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
      entry.add_string(kEntryText, text.data(), text.size());
      if (line != 0) entry.add_uint32(kEntryLine, line);
    });
  }

  template <typename Fill>
  uint32_t describe_track(std::string_view name, Fill fill) {
    packet(kNeedsState, [&](pbf_writer& out) {
      pbf_writer track(out, kTrack);
      track.add_uint64(kTrackUuid, ++last_uuid_);
      track.add_string(kTrackName, name.data(), name.size());
      fill(track);
    });
    return last_uuid_;
  }

  uint32_t describe_child(const TrackPlace& place, std::string_view name, bool is_counter) {
    uint32_t& group = groups_[place.device];
    if (group == 0) {
      group = describe_track(place.device ? "device " + std::to_string(*place.device) : "host",
                             [&](pbf_writer& track) {
                               track.add_uint64(kTrackParent, root_);
                               track.add_int32(kTrackRank, place.device ? *place.device + 1 : 0);
                               track.add_uint32(kChildOrder, kByRank);
                             });
    }
    return describe_track(name, [&](pbf_writer& track) {
      track.add_uint64(kTrackParent, group);
      track.add_int32(kTrackRank, place.rank);
      if (is_counter) track.add_message(kTrackCounter, "", 0);
    });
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
    const auto label = static_cast<uint32_t>(event.label);
    track_event(type, static_cast<uint32_t>(event.track), event.ns, [&](pbf_writer& out) {
      out.add_uint64(kNameId, label);
      if (has_place_[label - 1]) out.add_uint64(kPlaceId, label);
      // An id that several slices share would chain them, so each arrow has its own.
      for (uint64_t i = 0; i < event.arrows_out.count; ++i)
        out.add_fixed64(kFlow, event.arrows_out.first + i);
      if (event.arrow_in) out.add_fixed64(kFlowEnd, event.arrow_in->source.first + event.arrow_in->index);
      const auto annotation = [&](AnnotationName which) {
        pbf_writer entry(out, kAnnotation);
        entry.add_uint64(kAnnotationNameId, which);
        return entry;
      };
      if (event.op_id) annotation(kOpIdName).add_uint64(kAnnotationNumber, value_of(*event.op_id));
      if (event.value) annotation(kValueName).add_uint64(kAnnotationNumber, *event.value);
      for (const PointField& field : event.fields) {
        pbf_writer entry(out, kAnnotation);
        entry.add_string(kAnnotationName, field.name.data(), field.name.size());
        entry.add_uint64(kAnnotationNumber, field.value);
      }
      if (event.running_ns) annotation(kRunningNsName).add_uint64(kAnnotationNumber, *event.running_ns);
      if (event.real_ns) annotation(kRealNsName).add_uint64(kAnnotationNumber, *event.real_ns);
      if (!event.finding.empty())
        annotation(kFindingName).add_string(kAnnotationText, event.finding.data(), event.finding.size());
    });
  }

  AtomicFile file_;
  std::string pending_;
  uint32_t last_uuid_ = 0;
  uint32_t root_ = 0;
  std::map<std::optional<uint16_t>, uint32_t> groups_;  // for the host and each device
  std::vector<bool> has_place_;                         // for each label
};

}  // namespace

std::unique_ptr<TraceWriter> make_perfetto_writer(const std::filesystem::path& path) {
  return std::make_unique<PerfettoWriter>(path);
}

}  // namespace opstamp
