// The released parts of the capture's decoder, each over the reader that does its job now.
#include "host/compat/sink_feed.hpp"
#include "host/compat/stream_decoder.hpp"
#include "host/compat/validator.hpp"
#include "host/ingest/pages/launch_check.hpp"
#include "host/ingest/pages/track_reader.hpp"

namespace opstamp {

// A store for one RISC's rows, with the caller's sites and findings.
struct LoneStore {
  explicit LoneStore(RunContext& given) : context{store, given.sites, given.findings}, sink(given.sink) {
    store.profile.run.costs = given.costs;
    store.profile.run.is_from_dump = given.is_from_dump;
  }

  Store store{{}};
  PageContext context;
  ProfileSink& sink;
};

struct RunBuilder::Parts : LoneStore {
  Parts(RunContext& given, const Origin& origin) : LoneStore(given), reader(context, origin) {}
  RunReader reader;
};

static_assert(kMaxZoneDepth == RunReader::kMaxDepth);

RunBuilder::RunBuilder(RunContext& context, const Origin& origin)
    : parts_(std::make_unique<Parts>(context, origin)) {}
RunBuilder::RunBuilder(RunBuilder&&) noexcept = default;
RunBuilder::~RunBuilder() = default;

const Origin& RunBuilder::origin() const { return parts_->reader.origin(); }
void RunBuilder::begin_firmware(uint64_t cycle) { parts_->reader.begin_firmware(cycle); }
void RunBuilder::end_firmware(uint64_t cycle) { parts_->reader.end_firmware(cycle); }
void RunBuilder::begin_kernel(uint64_t cycle) { parts_->reader.begin_kernel(cycle); }
void RunBuilder::end_kernel(uint64_t cycle) { parts_->reader.end_kernel(cycle); }
void RunBuilder::begin(const Marker& marker, uint64_t position) { parts_->reader.begin(marker, position); }
bool RunBuilder::end(Marker marker, bool is_counted) { return parts_->reader.end(marker, is_counted); }
void RunBuilder::point(const Marker& marker) { parts_->reader.point(marker); }
void RunBuilder::lose(uint64_t markers) { parts_->reader.lose(markers); }
void RunBuilder::begin_lost() { parts_->reader.begin_lost(); }
void RunBuilder::end_lost() { parts_->reader.end_lost(); }
void RunBuilder::add_record_bytes(uint64_t bytes) { parts_->reader.add_record_bytes(bytes); }
void RunBuilder::forget_open_zones() { parts_->reader.forget_open_zones(); }
void RunBuilder::distrust_clock() { parts_->reader.distrust_clock(); }
void RunBuilder::report(FindingKind kind, std::string_view text) { parts_->reader.report(kind, text); }
void RunBuilder::flush() { parts_->reader.flush(); }

bool RunBuilder::add_plain_page(const opstamp_page& header, std::span<const uint32_t> words,
                                const ImageSymbols& symbols) {
  std::vector<PlainStretch> plain;
  const PageBatchView batch{.pages = {{reinterpret_cast<const char*>(words.data()), words.size_bytes()}}};
  PlainPages(parts_->store.slabs(), parts_->context.costs(), true).pair(batch, header.image, symbols, plain);
  return !plain.empty() && parts_->reader.add(plain.front().rows);
}

void RunBuilder::turn_page(uint64_t close_cycle, uint64_t open_cycle, bool stalled) {
  parts_->reader.turn_page(close_cycle, open_cycle, stalled);
}

void RunBuilder::resume(uint32_t depth, std::span<const uint64_t> positions) {
  parts_->reader.resume(depth, positions);
}

RiscRun RunBuilder::finish(std::optional<uint64_t> halt_cycle) {
  RiscRun run = parts_->reader.finish(halt_cycle);
  feed_run(run, parts_->context.sites, parts_->sink);
  return run;
}

struct StreamDecoder::Parts : LoneStore {
  Parts(const RiscAddress& where, RunContext& given, Symbols& symbols, RunHandler on_run)
      : LoneStore(given), reader(where, context, symbols, [this, on_run = std::move(on_run)](RiscRun run) {
          feed_run(run, context.sites, sink);
          on_run(std::move(run));
        }) {}
  TrackReader reader;
};

StreamDecoder::StreamDecoder(const RiscAddress& where, RunContext& context, Symbols& symbols,
                             RunHandler on_run)
    : parts_(std::make_unique<Parts>(where, context, symbols, std::move(on_run))) {}
StreamDecoder::StreamDecoder(StreamDecoder&&) noexcept = default;
StreamDecoder::~StreamDecoder() = default;

void StreamDecoder::add(const PageBatch& batch) {
  PageBatchView view{batch.where, batch.depth, batch.open_zones};
  for (const PageWords& page : batch.pages)
    view.pages.emplace_back(reinterpret_cast<const char*>(page.data()), page.size() * sizeof(uint32_t));
  parts_->reader.add(view);
}

void StreamDecoder::expect_missing_pages() { parts_->reader.expect_missing_pages(); }
void StreamDecoder::finish(std::optional<uint64_t> halt_cycle) { parts_->reader.finish(halt_cycle); }
bool StreamDecoder::is_in(uint32_t serial) const { return parts_->reader.is_in(serial); }

Validator::Validator(const RunInfo& run, Findings& findings, ProfileSink& sink,
                     std::vector<HaltReport>& halts, bool checks_ids)
    : sink_(sink),
      check_(std::make_unique<LaunchCheck>(run, findings, halts, checks_ids,
                                           [&sink](const OpRecord& launch) { sink.op(launch); })) {}
Validator::Validator(Validator&&) noexcept = default;
Validator::~Validator() = default;

void Validator::expect(Launch launch) { check_->expect(std::move(launch)); }
void Validator::signpost(const Signpost& signpost) { sink_.signpost(check_->take_order(), signpost); }
void Validator::host_op(const HostOp& op) { sink_.host_op(check_->take_order(), op); }
void Validator::add(RiscRun run) { check_->add(std::move(run)); }
void Validator::end(const LaunchEnd& end) { check_->end(end); }
void Validator::finish(bool is_cut) { check_->finish(is_cut); }
void Validator::note_damage() { check_->note_damage(); }
uint64_t Validator::launches() const { return check_->launches(); }

}  // namespace opstamp
