#include "host/ingest/pages/capture_reader.hpp"

#include <fmt/core.h>

#include <map>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/ingest/harts/frames_reader.hpp"
#include "host/ingest/ops/intake.hpp"
#include "host/ingest/pages/code_reader.hpp"
#include "host/ingest/pages/launch_check.hpp"
#include "host/ingest/pages/listed_reader.hpp"
#include "host/ingest/pages/marker_audit.hpp"
#include "host/ingest/pages/read_ahead.hpp"
#include "host/ingest/pages/track_reader.hpp"

namespace opstamp {
namespace {

Finding finding_of(const Damage& damage) {
  const std::string skipped =
      damage.bytes == 0 ? "" : fmt::format("; {} skipped", counted(damage.bytes, "byte"));
  return {FindingKind::kCorruptData,
          fmt::format("at byte {} of the capture, {}{}", damage.offset, damage.cause, skipped)};
}

// Takes the records that follow the RunInfo.
class CaptureRecords {
 public:
  CaptureRecords(Store& store, const CaptureOptions& options)
      : store_(store),
        options_(options),
        context_{store, profile_.sites, profile_.findings, nullptr,
                 options.live != nullptr ? &options.live->on_zone : nullptr},
        symbols_(profile_.sites),
        launches_(profile_.run, profile_.findings, profile_.halts,
                  options.checks_ids && !profile_.run.is_from_dump,
                  [this](const OpRecord& launch) { add_launch(launch); }) {
    launches_.name_by([this](const Launch& launch, uint16_t device) { return ops_.name_of(launch, device); });
    if (profile_.run.frames) {
      frames_.emplace(store, launches_, options.expected, options.live);
    } else if (options.audits && profile_.run.audited) {
      audit_.emplace(profile_.sites, profile_.findings, store.slabs());
    }
    if (options.live == nullptr) return;
    options.live->tracks = [this] { return tracks_now(); };
    options.live->lost_markers = [this] {
      return profile_.lost_markers + (frames_ ? frames_->unreported_loss() : 0);
    };
  }
  CaptureRecords(const CaptureRecords&) = delete;
  CaptureRecords& operator=(const CaptureRecords&) = delete;
  ~CaptureRecords() {
    if (options_.live == nullptr) return;
    options_.live->tracks = nullptr;
    options_.live->lost_markers = nullptr;
  }

  const Symbols& symbols() const { return symbols_; }

  void add(ReadAhead::Item& item) {
    if (const auto* batch = std::get_if<PageBatchView>(&item.content))
      return profile_.run.has_listed_pages ? listed(batch->where).add(*batch)
                                           : track(batch->where).add(*batch, item.plain);
    if (const auto* damage = std::get_if<Damage>(&item.content)) return (*this)(*damage);
    if (const auto* record = std::get_if<HartRecord>(&item.content)) return std::visit(*this, *record);
    Record& record = std::get<Record>(item.content);
    if (std::holds_alternative<Signpost>(record) || std::holds_alternative<HostOp>(record))
      order_ = launches_.take_order();
    if (options_.on_record && !std::holds_alternative<RunInfo>(record)) options_.on_record(record, order_);
    std::visit(*this, record);
  }

  void operator()(const RunInfo& /*spare*/) {}
  void operator()(const PageBatch& /*only ever a view*/) {}
  void operator()(const Signpost& signpost) { ops_.appender.add_signpost(order_, signpost); }
  void operator()(const HostOp& op) { ops_.appender.add_host_op(order_, op); }
  void operator()(Launch& launch) { frames_ ? frames_->add(launch) : launches_.expect(std::move(launch)); }
  void operator()(const RunEnd& end) { outcome_ = end.outcome; }
  void operator()(const FrameBatch& batch) { frames_ ? frames_->add(batch) : void(); }
  void operator()(const HartImage& image) { frames_ ? frames_->add(image) : void(); }
  void operator()(const CodeTable& table) { code_.add(table); }
  void operator()(const CodeRun& run) { code_.add(run); }
  void operator()(const StepBatch& batch) { CodeReader::add(batch, store_); }

  void operator()(const GraphEvent& event) {
    ops_.appender.add_graph_event(event);
    store_.add_graph_event(event);
  }

  void operator()(const SyncPoint& point) {
    ops_.appender.add_sync_point(point);
    store_.sync_points.push_back(point);
  }

  void operator()(const WitnessBatch& batch) {
    if (audit_) audit_->add(batch);
    if (frames_ && options_.audits) frames_->add(batch);
  }

  void operator()(const ResultCheck& check) {
    ++profile_.checked_results;
    if (check.difference.empty()) return;
    profile_.findings.add({.kind = FindingKind::kWrongResult,
                           .message = fmt::format("device {}: after op {}, {}", check.device,
                                                  value_of(check.op_id), check.difference),
                           .device = check.device,
                           .op_id = check.op_id,
                           .serial = check.serial});
  }

  void operator()(Finding& finding) {
    if (finding.kind == FindingKind::kMarkersDropped) profile_.lost_markers += finding.count.value_or(0);
    profile_.findings.add(std::move(finding));
  }

  void operator()(const Image& image) {
    frames_ ? frames_->add(image) : symbols_.add(image);
    store_.image_bytes[image.id] = image.bytes;
    if (audit_) audit_->add(image);
  }

  void operator()(const LaunchEnd& end) {
    const bool was_halted = end.outcome != Outcome::kDone;
    for (auto entry = tracks_.lower_bound({end.device}); entry != tracks_.end(); ++entry) {
      if (entry->first.device != end.device) break;
      if (entry->second.is_in(end.serial))
        entry->second.finish(was_halted ? std::optional(end.done_cycle) : std::nullopt);
    }
    launches_.end(end);
  }

  void operator()(const Damage& damage) {
    if (damage.is_cut && !outcome_) {
      cut_bytes_ = damage.bytes;
      return;
    }
    profile_.findings.add(finding_of(damage));
    is_damaged_ = true;
    if (!frames_) launches_.note_damage();
    for (auto& [where, track] : tracks_) track.expect_missing_pages();
  }

  void report_if_interrupted() {
    if (outcome_ != Outcome::kInterrupted) return;
    profile_.findings.add(
        {FindingKind::kTruncated, "the run was interrupted; all that ran until then is decoded"});
  }

  void finish(uint64_t file_bytes) {
    if (!outcome_) {
      profile_.findings.add(
          {FindingKind::kTruncated,
           fmt::format(
               "the capture is cut short: it was decoded up to byte {}{}, and has no record of the run's end",
               file_bytes - cut_bytes_,
               cut_bytes_ == 0 ? "" : fmt::format(" ({} skipped)", counted(cut_bytes_, "more byte")))});
    }
    // A stream has no end of its own, so stopping it cuts nothing unless more launches were to come.
    const bool is_stream =
        frames_ && profile_.run.frames.value_or(FrameInfo{}).source == FrameSource::kStream;
    if (!is_stream) report_if_interrupted();
    for (auto& [where, track] : tracks_) track.finish();
    for (auto& [where, track] : listed_) track.finish();
    if (frames_) frames_->finish(outcome_ != Outcome::kDone, outcome_ == Outcome::kDone && !is_damaged_);
    if (is_stream && frames_->launches().unreached() != 0) report_if_interrupted();
    launches_.finish(!outcome_);
    profile_.launches = launches_.launches();
    if (audit_) {
      audit_->finish();
      profile_.audited_markers = audit_->matched_markers();
    }
    ops_.finish();
    code_.finish(store_);
  }

 private:
  void add_launch(const OpRecord& launch) {
    if (profile_.run.frames.value_or(FrameInfo{}).source == FrameSource::kLink) code_.add(launch);
    if (frames_)
      return ops_.add_checked(launch, frames_->launches().listed(), frames_->launches().checked_harts());
    ops_.add(launch);
    if (options_.live != nullptr && !are_only_interrupts(launch.runs))
      options_.live->on_op({launch.launch.op_id, launch.launch.name, launch.device, launch.runs});
  }

  std::vector<TrackNow> tracks_now() const {
    if (frames_) return frames_->tracks_now();
    std::vector<TrackNow> tracks;
    for (const auto& [where, track] : tracks_) {
      if (std::optional<TrackNow> now = track.now()) tracks.push_back(std::move(*now));
    }
    for (TrackNow& track : tracks) {
      track.op_name = launches_.name_of(track.serial);
    }
    return tracks;
  }

  void add_run(RiscRun run) {
    if (audit_) {
      MarkerCursor(run).advance(UINT64_MAX, [&](const Marker& marker, MarkerCursor::Step /*step*/) {
        audit_->check(run.origin, marker);
      });
      audit_->end_run(run);
    }
    store_.add_run(run);
    launches_.add(std::move(run));
  }

  TrackReader& track(const RiscAddress& where) {
    const auto [entry, is_new] = tracks_.try_emplace(where, where, context_, symbols_,
                                                     [this](RiscRun run) { add_run(std::move(run)); });
    if (is_new && is_damaged_) entry->second.expect_missing_pages();
    return entry->second;
  }

  ListedReader& listed(const RiscAddress& where) {
    return listed_
        .try_emplace(where, where, context_, symbols_, [this](RiscRun run) { add_run(std::move(run)); })
        .first->second;
  }

  Store& store_;
  const CaptureOptions& options_;
  Profile& profile_ = store_.profile;
  OpsIntake ops_{store_, profile_.run.frames ? nullptr : options_.expected};
  PageContext context_;
  Symbols symbols_;
  LaunchCheck launches_;
  CodeReader code_;
  std::optional<MarkerAudit> audit_;
  std::optional<harts::FramesReader> frames_;
  std::map<RiscAddress, TrackReader> tracks_;
  std::map<RiscAddress, ListedReader> listed_;
  uint64_t order_ = 0;  // of the last signpost or host op
  std::optional<Outcome> outcome_;
  uint64_t cut_bytes_ = 0;
  bool is_damaged_ = false;
};

// A capture starts with two copies of its RunInfo, since nothing can be decoded without one.
RunInfo read_run_info(CaptureReader& capture, const std::string& name, std::vector<Damage>& damage) {
  while (auto item = capture.next()) {
    if (const Damage* part = std::get_if<Damage>(&*item)) {
      damage.push_back(*part);
    } else if (const RunInfo* run = std::get_if<RunInfo>(&std::get<Record>(*item))) {
      return *run;
    } else {
      break;
    }
  }
  const bool is_cut = damage.empty() || damage.front().is_cut;
  throw Error(fmt::format("{}: the capture is {} its description of the chip, so nothing can be decoded",
                          name, is_cut ? "cut short before" : "damaged (" + damage.front().cause + ") in"));
}

}  // namespace

void read_capture(CaptureReader& capture, const std::string& name, Store& store,
                  const CaptureOptions& options) {
  // So that a launch of a million zones is folded and dropped without touching the disk.
  constexpr size_t kFoldingResidentBytes = 32 << 20;
  if (!store.keeps_runs()) store.slabs().set_resident_bytes(kFoldingResidentBytes);
  std::vector<Damage> early_damage;
  store.profile.run = read_run_info(capture, name, early_damage);
  store.profile.findings.name_places_by(store.profile.run);
  if (options.on_record) options.on_record(store.profile.run, 0);
  CaptureRecords records(store, options);
  for (const Damage& damage : early_damage) records(damage);
  ReadAhead ahead(capture, store, records.symbols(), options);
  while (ReadAhead::Item* item = ahead.next()) records.add(*item);
  records.finish(capture.offset());
}

}  // namespace opstamp
