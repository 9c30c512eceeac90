#include "host/ingest/dump/snapshots.hpp"

#include <algorithm>
#include <map>

#include "host/base/text.hpp"
#include "host/capture/frames/scanner.hpp"
#include "host/ingest/dump/buffers.hpp"

namespace opstamp::dump {
namespace {

// It grows with every record that any of the streams writes.
std::pair<uint64_t, uint64_t> progress_of(const PoolView& pool) {
  if (is_of_unit(pool.buffer)) return UnitView(pool).progress();
  std::pair<uint64_t, uint64_t> progress{0, value_of(pool.buffer.stop_cycle)};
  for (uint32_t stream = 0; stream < pool.buffer.streams.count; ++stream) {
    const opstamp_stream_state state = pool.state(stream);
    const std::optional<uint32_t> cursor = pool.cursor_in(state);
    if (const std::optional<PoolPage> page = cursor ? pool.page(pool.page_of(*cursor)) : std::nullopt)
      progress.first +=
          uint64_t{page->header.sequence} * pool.buffer.pages.stride_bytes + *cursor - page->offset;
    progress.second += value_of(state.strays);
    for (const opstamp_unwritten_sum& sum : pool.unwritten_sums(stream)) progress.second += sum.count;
  }
  return progress;
}

// As far as both have been written, a page that both hold has the same times in it.
// If the page was reused, the copy with the higher sequence number must not have opened earlier.
bool pages_agree(const PoolView& one, const PoolView& other, uint32_t index) {
  const PoolPage& first = one.pages()[index];
  const PoolPage& second = other.pages()[index];
  if (first.stream() != second.stream() || first.stream() >= one.buffer.streams.count) return true;
  if (first.header.state != second.header.state) {
    const bool is_first_older = first.header.sequence < second.header.sequence;
    const auto [older, newer] = is_first_older ? std::pair(&first, &second) : std::pair(&second, &first);
    return older->header.sequence == newer->header.sequence || one.buffer.clock_bits < 64 ||
           value_of(older->header.open_cycle) <= value_of(newer->header.open_cycle);
  }
  if (first.header.sequence != second.header.sequence) return false;
  uint32_t end = one.edge_of(first);
  for (const PoolView* pool : {&one, &other}) {
    const std::optional<uint32_t> cursor = pool->cursor_in(pool->state(first.stream()));
    if (cursor && pool->holds(first, cursor)) end = std::min(end, *cursor);
  }
  bool agree = value_of(first.header.open_cycle) == value_of(second.header.open_cycle);
  for (uint32_t at = first.first_slot() + offsetof(opstamp_slot, value); agree && at < end; at += kSlotBytes)
    agree = one.at<uint32_t>(at) == other.at<uint32_t>(at);
  return agree;
}

bool share_a_page(const PoolView& one, const PoolView& other) {
  if (is_of_unit(one.buffer)) return UnitView(one).agrees_with(UnitView(other)).has_value();
  for (size_t index = 0; index < std::min(one.pages().size(), other.pages().size()); ++index) {
    const PoolPage& page = one.pages()[index];
    if (page.stream() < one.buffer.streams.count && page.header.state == other.pages()[index].header.state)
      return true;
  }
  return false;
}

}  // namespace

PoolView::Read Snapshots::Snapshot::reader() const {
  return [this](uint64_t at, void* into, size_t count) {
    return at <= bytes.size() && bytes.copy(static_cast<char*>(into), count, at) == count;
  };
}

// Two cores may run one image from one reset, so that only their markers tell them apart.
bool Snapshots::are_of_one_run(const Snapshot& one, const Snapshot& other) {
  if (!is_same_buffer(one.description, other.description)) return false;
  const PoolView::Read read_one = one.reader();
  const PoolView::Read read_other = other.reader();
  const PoolView first(one.description, read_one);
  const PoolView second(other.description, read_other);
  if (is_of_unit(one.description)) return UnitView(first).agrees_with(UnitView(second)).value_or(true);
  for (uint32_t index = 0; index < std::min(first.pages().size(), second.pages().size()); ++index) {
    if (!pages_agree(first, second, index)) return false;
  }
  return true;
}

// Most of a buffer may be unknown and do no harm. What matters is whether other bits there give other frames.
void Snapshots::check_unknown_bits(Snapshot snapshot, std::string_view unknown, const std::string& name) {
  const auto frames_of = [&] {
    std::string bytes;
    CaptureWriter capture([&](std::string_view more) { bytes += more; });
    FrameRecorder frames(capture, frames_.images(), {});
    BufferScanner(frames, 0, snapshot.description).scan(snapshot.reader(), true);
    frames.finish();
    return bytes + snapshot.bytes.substr(0, sizeof(opstamp_buffer));
  };
  const std::string with_zeros = frames_of();
  for (size_t i = 0; i < std::min(unknown.size(), snapshot.bytes.size()); ++i)
    snapshot.bytes[i] = static_cast<char>(snapshot.bytes[i] | unknown[i]);
  if (frames_of() == with_zeros) return;
  frames_.write(Finding{
      FindingKind::kCorruptData,
      fmt::format(
          "{}: the buffer at byte {} has x or z digits in what the firmware recorded; they were taken "
          "for 0, so some of hart {}'s times or values may be wrong",
          name, snapshot.offset, snapshot.description.hart)});
}

// Returns why it was skipped, if it was.
std::optional<Finding> Snapshots::add_buffer(std::span<const Extent> dump, const Extent& extent,
                                             size_t offset, const std::string& name) {
  const std::string_view bytes = extent.bytes.substr(offset);
  const opstamp_buffer buffer = description_in(bytes);
  const auto skip = [&](FindingKind kind, const std::string& fault) {
    return skipped_buffer(kind, extent.offset + offset, fault, name);
  };
  if (bytes.size() < sizeof buffer) return skip(FindingKind::kTruncated, "is cut short");
  if (const std::string fault = fault_in_version(buffer.version, false); !fault.empty())
    return skip(FindingKind::kCorruptData, fault);
  if (!is_sound(buffer)) return skip(FindingKind::kCorruptData, "has a damaged header");
  Snapshot snapshot{buffer, std::string(bytes.substr(0, buffer.bytes)), names_.size(),
                    extent.offset + offset};
  if (extent.unknown_bits.size() > offset)
    check_unknown_bits(snapshot, extent.unknown_bits.substr(offset), name);
  // A buffer knows its own address, which gives the dump's.
  std::vector<CodeCheck> checks;
  for (const FirmwareFile& image : frames_.images())
    checks.push_back(compare_code(image.elf, value_of(buffer.code_address), dump,
                                  value_of(buffer.address) - snapshot.offset));

  Core* own = nullptr;
  for (Core& core : cores_) {
    const std::vector<Snapshot>& earlier = core.levels.at(buffer.level);
    if (core.description.hart != buffer.hart ||
        value_of(core.description.code_address) != value_of(buffer.code_address))
      continue;
    // The firmware's own copy of memory, or an earlier boot's.
    if (!earlier.empty() && earlier.back().dump == names_.size()) {
      return skip(FindingKind::kCorruptData,
                  fmt::format("claims hart {}, as that at byte {} does", buffer.hart, earlier.back().offset));
    }
    const bool has_other_image =
        !std::ranges::equal(checks, core.checks, [](const CodeCheck& one, const CodeCheck& other) {
          return one.compared_bytes == 0 || other.compared_bytes == 0 || one.proves() == other.proves();
        });
    const bool fits =
        is_same_start(core.description, buffer) && !has_other_image &&
        std::ranges::all_of(earlier, [&](const Snapshot& other) { return are_of_one_run(snapshot, other); });
    if (fits) own = &core;
  }
  if (own == nullptr) own = &cores_.emplace_back(Core{name, buffer, checks});
  if (std::ranges::none_of(own->checks, &CodeCheck::compared_bytes)) own->checks = checks;
  bytes_ += snapshot.bytes.size();
  own->levels.at(buffer.level).push_back(std::move(snapshot));
  return std::nullopt;
}

void Snapshots::add(std::span<const Extent> dump, const std::string& name) {
  std::vector<Finding> skipped;
  size_t buffers = 0;
  for (const Extent& extent : dump) {
    for (const size_t offset : find_buffers(extent.bytes)) {
      ++buffers;
      if (std::optional<Finding> fault = add_buffer(dump, extent, offset, name))
        skipped.push_back(std::move(*fault));
    }
  }
  if (buffers == skipped.size()) throw Error(why_none_was_read(skipped, name));
  for (const Finding& finding : skipped) frames_.write(finding);
  names_.push_back(name);
}

const std::string* Snapshots::dump_of(const opstamp_buffer& buffer) const {
  const auto core = std::ranges::find_if(cores_, [&](const Core& other) {
    return other.description.hart == buffer.hart && is_same_start(other.description, buffer);
  });
  return core == cores_.end() ? nullptr : &core->dump_name;
}

// Cores that run one image from one reset start alike, so only a page that both hold proves them one hart.
void Snapshots::report_unproven(const Core& core) {
  const std::vector<Snapshot>& snapshots = core.levels.front();
  const auto first = std::ranges::adjacent_find(snapshots, [](const Snapshot& one, const Snapshot& next) {
    return !share_a_page({one.description, one.reader()}, {next.description, next.reader()});
  });
  if (first == snapshots.end()) return;
  frames_.write(finding_at(
      FindingKind::kMarkersDropped, track_of_hart(core.hart),
      fmt::format(
          "{} and {} were taken for snapshots of this hart, but share no buffer page; if they are of two "
          "cores, give each its own OPSTAMP_PORT_HART(), and decode two runs apart",
          names_.at(first->dump), names_.at(std::next(first)->dump))));
}

// A level with fewer snapshots than another has the latest.
void Snapshots::scan(Core& core, const std::function<void(uint64_t bytes)>& on_read) {
  std::array<std::optional<BufferScanner>, OPSTAMP_DUMP_LEVELS> scanners;
  size_t left = 0;
  for (const std::vector<Snapshot>& snapshots : core.levels) left = std::max(left, snapshots.size());
  for (; left != 0; --left) {
    for (uint32_t level = 0; level < OPSTAMP_DUMP_LEVELS; ++level) {
      if (core.levels[level].size() < left) continue;
      const Snapshot& snapshot = *(core.levels[level].end() - static_cast<ptrdiff_t>(left));
      const opstamp_buffer& buffer = snapshot.description;
      if (level == 0 && left == 1) frames_.bind_fitting(core.hart, core.checks, buffer);
      std::optional<BufferScanner>& scanner = scanners.at(level);
      if (!scanner) scanner.emplace(frames_, core.hart, buffer);
      scanner->describe(buffer);
      const PoolView::Read read = snapshot.reader();
      if (const size_t lacking =
              is_of_unit(buffer) ? 0 : buffer.pages.count - PoolView(buffer, read).pages().size()) {
        frames_.write(finding_at(FindingKind::kTruncated, track_of_hart(core.hart, level),
                                 "the dump ends inside this buffer, and lacks " + counted(lacking, "page")));
      }
      scanner->scan(read, left == 1);
      on_read(snapshot.bytes.size());
    }
    frames_.end_round(core.hart);
  }
}

void Snapshots::write(HartNumbers& numbers, const std::function<void(double fraction)>& on_progress) {
  for (const Core& core : cores_) numbers.reserve(core.description.hart);
  std::map<uint32_t, Core*> by_hart;
  for (Core& core : cores_) by_hart[core.hart = numbers.take(core.description.hart, core.dump_name)] = &core;
  uint64_t read_bytes = 0;
  for (const auto& [hart, core] : by_hart) {
    for (std::vector<Snapshot>& snapshots : core->levels) {
      std::multimap<std::pair<uint64_t, uint64_t>, Snapshot> in_order;
      for (Snapshot& snapshot : snapshots) {
        const auto progress = progress_of({snapshot.description, snapshot.reader()});
        in_order.emplace(progress, std::move(snapshot));
      }
      snapshots.clear();
      for (auto& [progress, snapshot] : in_order) snapshots.push_back(std::move(snapshot));
    }
    frames_.bind_fitting(hart, core->checks, core->description);
    report_unproven(*core);
    scan(*core, [&](uint64_t bytes) {
      if (on_progress) on_progress(static_cast<double>(read_bytes += bytes) / static_cast<double>(bytes_));
    });
    core->levels = {};
  }
}

}  // namespace opstamp::dump
