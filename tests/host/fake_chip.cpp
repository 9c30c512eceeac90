#include "tests/host/fake_chip.hpp"

#include <cstring>

namespace opstamp::test {
namespace {

constexpr uint32_t kFakePageBytes = OPSTAMP_MIN_PAGE_BYTES;
constexpr uint32_t kFakeSumSite = 0x10000;

// The port's functions take no arguments.
FakeChip* current_chip = nullptr;

}  // namespace

struct FakePort {
  static FakeChip& ticked() {
    current_chip->tick();
    return *current_chip;
  }
  static opstamp_stream* stream() { return &current_chip->stream_; }
  static opstamp_place* cursor() { return &ticked().cursor_; }
  static opstamp_sum* sum() { return &current_chip->sum_; }
  static uint32_t clock_high() { return ticked().cycle_ >> 32; }
  static uint32_t clock_low() {
    FakeChip& chip = ticked();
    return chip.last_sample_ = chip.cycle_;
  }
  static void wait() {
    FakeChip& chip = ticked();
    if (chip.is_halted_) {
      chip.ring_.tail = chip.ring_.head;
    } else {
      chip.host_step();
    }
  }
};

FakeChip::FakeChip(const Options& options)
    : options_(options),
      random_(options.seed),
      cycle_(options.start_cycle),
      memory_((options.pages * kFakePageBytes + OPSTAMP_GAP_AREA_BYTES) / sizeof(uint64_t)),
      reader_({0, kFakePageBytes, options.pages, options.on_full}) {
  current_chip = this;
  for (uint64_t& stale : memory_) stale = random_() % 2 == 0 ? 0x100000001 : random_();
  options_.calls_per_host_step = 0;
  options_.halt_at_call = UINT64_MAX;
  const opstamp_config config{&ring_, memory_.data(), kFakePageBytes, options.pages,
                              static_cast<uint32_t>(options.on_full)};
  opstamp_init(&config);
  options_ = options;
  calls_ = 0;

  Image image{1, "fake"};
  for (char name = 'a'; name <= 'z'; ++name) image.sites.push_back({OPSTAMP_PORT_SITE(0, &name), {name}});
  image.sites.push_back({kFakeSumSite, "sum"});
  records_ = {RunInfo{.chip = {.grid_x = 1, .grid_y = 1}}, image};
}

FakeChip::~FakeChip() { current_chip = nullptr; }

void FakeChip::tick() {
  cycle_ += 1 + random_() % 8;
  if (is_halted_) return;
  if (calls_++ == options_.halt_at_call) {
    drain(RingReader::When::kHalted);
    end_launch(Outcome::kInterrupted);
    is_halted_ = true;
  } else if (options_.calls_per_host_step != 0 && random_() % options_.calls_per_host_step == 0) {
    host_step();
  }
}

void FakeChip::copy(const RingReader::Read& read) const {
  std::memcpy(read.into.data(), reinterpret_cast<const char*>(memory_.data()) + read.address,
              read.into.size());
}

void FakeChip::keep(std::vector<PageWords> pages) {
  for (PageWords& page : pages) batcher_.add(std::move(page));
  if (auto batch = batcher_.take()) records_.emplace_back(std::move(*batch));
}

// The firmware runs on between any two steps of a poll.
void FakeChip::host_step() {
  if (!host_steps_.empty()) {
    host_steps_.back()();
    host_steps_.pop_back();
    return;
  }
  host_steps_.emplace_back([this] { ring_.tail = reader_.tail(); });
  host_steps_.emplace_back([this] { keep(reader_.collect(ring_)); });
  for (const RingReader::Read& read : reader_.plan(ring_, RingReader::When::kRunning)) {
    host_steps_.insert(host_steps_.begin() + 2, [this, read] { copy(read); });
  }
}

void FakeChip::drain(RingReader::When when) {
  while (!host_steps_.empty()) host_step();
  for (const RingReader::Read& read : reader_.plan(ring_, when)) copy(read);
  const auto cursor = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(cursor_.next) -
                                            reinterpret_cast<uintptr_t>(memory_.data()));
  keep(reader_.collect(ring_, when == RingReader::When::kHalted
                                  ? std::optional(RingReader::Halt{cursor, cycle_})
                                  : std::nullopt));
  ring_.tail = reader_.tail();
}

void FakeChip::end_launch(Outcome outcome) {
  end_.outcome = outcome;
  end_.done_cycle = cycle_;
  records_.emplace_back(end_);
}

void FakeChip::launch(uint32_t serial, const std::function<void()>& kernel) {
  if (is_halted_) return;
  records_.emplace_back(Launch{serial, OpId{serial}, "fake", {{0, 0}}});
  end_ = {.serial = serial, .sent_cycle = cycle_};
  const opstamp_launch launch{serial, serial, 1, 0, 0};
  opstamp_launch_begin(&launch);
  opstamp_sums_reset(&sum_, &sum_ + 1);
  opstamp_kernel_begin();
  kernel();
  opstamp_kernel_end();
  opstamp_sums_flush(&sum_, &sum_ + 1);
  opstamp_launch_end();
  if (is_halted_) return;
  drain(RingReader::When::kLaunchDone);
  end_launch(Outcome::kDone);
}

std::vector<Record> FakeChip::finish() {
  records_.emplace_back(RunEnd{is_halted_ ? Outcome::kInterrupted : Outcome::kDone});
  return std::move(records_);
}

}  // namespace opstamp::test

using opstamp::test::FakePort;

opstamp_stream* opstamp_port_stream() { return FakePort::stream(); }
volatile opstamp_place* opstamp_port_cursor() { return FakePort::cursor(); }
uint32_t opstamp_port_clock_low() { return FakePort::clock_low(); }
uint32_t opstamp_port_clock_high() { return FakePort::clock_high(); }
void opstamp_port_fence() { FakePort::ticked(); }
void opstamp_port_prepare_wait() { FakePort::ticked(); }
void opstamp_port_wait() { FakePort::wait(); }
opstamp_sum* opstamp_fake_sum() { return FakePort::sum(); }
uint32_t opstamp_sum_site(const opstamp_sum* /*sum*/) { return opstamp::test::kFakeSumSite; }
