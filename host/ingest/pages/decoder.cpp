#include "host/ingest/pages/decoder.hpp"

#include <fmt/core.h>

#include <map>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/ingest/pages/stream_decoder.hpp"
#include "host/ingest/pages/validator.hpp"
#include "host/store/fan_out.hpp"

namespace opstamp {
namespace {

Finding finding_of(const Damage& damage) {
  const std::string skipped =
      damage.bytes == 0 ? "" : fmt::format("; {} skipped", counted(damage.bytes, "byte"));
  return {FindingKind::kCorruptData,
          fmt::format("at byte {} of the capture, {}{}", damage.offset, damage.cause, skipped)};
}

// Takes the records that follow the RunInfo.
class CaptureDecoder {
 public:
  CaptureDecoder(Profile& profile, ProfileSink& sink, Orphans& orphans, const DecodeOptions& options)
      : profile_(profile),
        context_{profile.run.costs, profile.sites, profile.findings, orphans, sink, profile.run.is_from_dump},
        symbols_(profile.sites),
        validator_(profile.run, profile.findings, sink, profile.halts,
                   options.checks_ids && !profile.run.is_from_dump) {
    if (options.uses_plain_pages && !profile.run.is_from_dump) context_.plain = std::make_unique<PlainPage>();
  }

  void operator()(const RunInfo& /*spare*/) {}
  void operator()(const Signpost& signpost) { validator_.signpost(signpost); }
  void operator()(Launch& launch) { validator_.expect(std::move(launch)); }
  void operator()(const WitnessBatch& batch) { context_.sink.witnessed(batch); }
  void operator()(const PageBatch& batch) { stream(batch.where).add(batch); }
  void operator()(const GraphEvent& event) { context_.sink.graph_event(event); }
  void operator()(const RunEnd& end) { outcome_ = end.outcome; }

  void operator()(const SyncPoint& point) { context_.sink.sync_point(point); }
  void operator()(const HostOp& op) { validator_.host_op(op); }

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
    symbols_.add(image);
    context_.sink.image(image);
  }

  void operator()(const LaunchEnd& end) {
    const bool was_halted = end.outcome != Outcome::kDone;
    for (auto entry = streams_.lower_bound({end.device}); entry != streams_.end(); ++entry) {
      if (entry->first.device != end.device) break;
      if (entry->second.is_in(end.serial))
        entry->second.finish(was_halted ? std::optional(end.done_cycle) : std::nullopt);
    }
    validator_.end(end);
  }

  void operator()(const Damage& damage) {
    if (damage.is_cut && !outcome_) {
      cut_bytes_ = damage.bytes;
      return;
    }
    profile_.findings.add(finding_of(damage));
    is_damaged_ = true;
    validator_.note_damage();
    for (auto& [where, stream] : streams_) stream.expect_missing_pages();
  }

  void finish(uint64_t file_bytes) {
    if (!outcome_) {
      profile_.findings.add(
          {FindingKind::kTruncated,
           fmt::format(
               "the capture is cut short: it was decoded up to byte {}{}, and has no record of the run's end",
               file_bytes - cut_bytes_,
               cut_bytes_ == 0 ? "" : fmt::format(" ({} skipped)", counted(cut_bytes_, "more byte")))});
    } else if (outcome_ == Outcome::kInterrupted) {
      profile_.findings.add(
          {FindingKind::kTruncated, "the run was interrupted; all that ran until then is decoded"});
    }
    for (auto& [where, stream] : streams_) stream.finish();
    validator_.finish(!outcome_);
    profile_.launches = validator_.launches();
  }

 private:
  StreamDecoder& stream(const RiscAddress& where) {
    const auto [entry, is_new] = streams_.try_emplace(where, where, context_, symbols_, [this](RiscRun run) {
      profile_.markers += run.kept_markers;
      profile_.lost_markers += run.lost_markers;
      validator_.add(std::move(run));
    });
    if (is_new && is_damaged_) entry->second.expect_missing_pages();
    return entry->second;
  }

  Profile& profile_;
  RunContext context_;
  Symbols symbols_;
  Validator validator_;
  std::map<RiscAddress, StreamDecoder> streams_;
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

OrphanSet decode(CaptureReader& capture, const std::string& name, const std::vector<ProfileSink*>& sinks,
                 Profile& profile, const DecodeOptions& options) {
  std::vector<Damage> early_damage;
  profile.run = read_run_info(capture, name, early_damage);
  FanOut sink(sinks);
  Orphans orphans{.known = options.orphans};
  CaptureDecoder decoder(profile, sink, orphans, options);
  sink.begin(profile.run, profile.sites);
  for (const Damage& damage : early_damage) decoder(damage);
  while (auto item = capture.next()) {
    if (Record* record = std::get_if<Record>(&*item)) {
      std::visit(decoder, *record);
    } else {
      decoder(std::get<Damage>(*item));
    }
  }
  decoder.finish(capture.offset());
  sink.end();
  return std::move(orphans.found);
}

}  // namespace opstamp
