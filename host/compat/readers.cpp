// The released ways to read a whole capture or device log.
#include "host/compat/audit.hpp"
#include "host/compat/decoder.hpp"
#include "host/compat/fan_out.hpp"
#include "host/compat/import_device_log.hpp"
#include "host/compat/named_pairing.hpp"
#include "host/compat/sink_feed.hpp"
#include "host/compat/sink_load.hpp"
#include "host/ingest/log/log_reader.hpp"
#include "host/ingest/log/log_run_reader.hpp"
#include "host/ingest/pages/capture_reader.hpp"
#include "host/ingest/pages/marker_audit.hpp"

namespace opstamp {
namespace {

std::shared_ptr<Profile> borrowed(Profile& profile) { return {std::shared_ptr<void>(), &profile}; }

auto record_feed(ProfileSink& sink, const Profile& profile) {
  return [&sink, &profile](const Record& record, uint64_t order) {
    if (std::holds_alternative<RunInfo>(record)) sink.begin(profile.run, profile.sites);
    if (const auto* image = std::get_if<Image>(&record)) sink.image(*image);
    if (const auto* batch = std::get_if<WitnessBatch>(&record)) sink.witnessed(*batch);
    if (const auto* point = std::get_if<SyncPoint>(&record)) sink.sync_point(*point);
    if (const auto* signpost = std::get_if<Signpost>(&record)) sink.signpost(order, *signpost);
    if (const auto* op = std::get_if<HostOp>(&record)) sink.host_op(order, *op);
  };
}

}  // namespace

OrphanSet decode(CaptureReader& capture, const std::string& name, const std::vector<ProfileSink*>& sinks,
                 Profile& profile, const DecodeOptions& options) {
  FanOut sink(sinks);
  SinkFeed feed(sink);
  Store store({.folds = {&feed}, .profile = borrowed(profile)});
  read_capture(capture, name, store,
               {.checks_ids = options.checks_ids,
                .audits = false,
                .uses_plain_pages = options.uses_plain_pages,
                .on_record = record_feed(sink, profile)});
  sink.end();
  return {};
}

void import_device_log(TableReader& table, ProfileSink& sink, Profile& profile, size_t held_rows) {
  SinkFeed feed(sink);
  Store store({.folds = {&feed}, .profile = borrowed(profile)});
  read_device_log(table, store,
                  {.held_rows = held_rows, .on_read = [&] { sink.begin(profile.run, profile.sites); }});
  sink.end();
}

Loaded load_profile(const std::filesystem::path& path, const std::vector<ProfileSink*>& sinks,
                    const InputOptions& options) {
  FanOut sink(sinks);
  SinkFeed feed(sink);
  const auto profile = std::make_shared<Profile>();
  Loaded input = load(
      path, {.folds = sinks.empty() ? std::vector<Fold*>() : std::vector<Fold*>{&feed}, .profile = profile},
      options, record_feed(sink, *profile));
  if (input.kind != InputKind::kOpsCsv) sink.end();
  return input;
}

Loaded load_profile(const std::filesystem::path& path, const SinkMaker& make_sinks,
                    const InputOptions& options) {
  return load_profile(
      path, identify_input(path).second == InputKind::kOpsCsv ? std::vector<ProfileSink*>() : make_sinks(),
      options);
}

void NamedPairing::pair(RowRange rows, RiscRun& run) {
  SinkFeed feed(sink_);
  Store store({.folds = {&feed}, .profile = borrowed(profile_)});
  LogRunReader(file_, store).read(rows, run);
  profile_.markers -= run.kept_markers;  // which its caller counts
}

struct Audit::Parts {
  Parts(const SiteTable& sites, Findings& findings) : audit(sites, findings, slabs) {}
  Slabs slabs;
  MarkerAudit audit;
};

Audit::Audit(Findings& findings) : findings_(findings) {}
Audit::Audit(Audit&&) noexcept = default;
Audit::~Audit() = default;

void Audit::begin(const RunInfo& run, const SiteTable& sites) {
  parts_ = run.audited ? std::make_unique<Parts>(sites, findings_) : nullptr;
}

void Audit::image(const Image& image) {
  if (parts_) parts_->audit.add(image);
}

void Audit::witnessed(const WitnessBatch& batch) {
  if (parts_) parts_->audit.add(batch);
}

void Audit::markers(const Origin& origin, std::span<const Marker> markers) {
  if (!parts_) return;
  for (const Marker& marker : markers) parts_->audit.check(origin, marker);
}

void Audit::run_ended(const RiscRun& run) {
  if (parts_) parts_->audit.end_run(run);
}

void Audit::end() {
  if (parts_) parts_->audit.finish();
}

uint64_t Audit::matched_markers() const { return parts_ ? parts_->audit.matched_markers() : 0; }

}  // namespace opstamp
