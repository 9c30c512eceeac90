#include "host/ingest/pages/read_ahead.hpp"

#include <sched.h>

#include "host/ingest/pages/page_parser.hpp"

namespace opstamp {
namespace {

constexpr size_t kJobsAhead = 32;
// A smaller batch is paired sooner than it is handed over.
constexpr size_t kLeastSharedPages = 4;

bool has_second_processor() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

}  // namespace

ReadAhead::ReadAhead(CaptureReader& capture, Store& store, const Symbols& symbols,
                     const CaptureOptions& options)
    : capture_(capture),
      symbols_(symbols),
      // A dump's clock may stand still between two markers, which no plain page does.
      pairs_(options.uses_plain_pages && !store.profile.run.is_from_dump),
      may_share_(pairs_ && options.uses_second_thread && has_second_processor()),
      own_pages_(store.slabs(), store.profile.run.costs, options.uses_avx2),
      helpers_pages_(store.slabs(), store.profile.run.costs, options.uses_avx2) {}

ReadAhead::~ReadAhead() {
  if (!helper_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_over_ = true;
  }
  has_work_.notify_one();
  helper_.join();
}

// The pages of a batch that are plain are those in the middle of a launch, so its middle names their image.
bool ReadAhead::find_symbols(Job& job) const {
  const auto* batch = std::get_if<PageBatchView>(&job.item.content);
  if (!pairs_ || batch == nullptr || batch->pages.empty()) return false;
  const std::optional<opstamp_page> header = parse_header(batch->pages[batch->pages.size() / 2]);
  if (!header) return false;
  job.image = header->image;
  job.symbols = symbols_.find(job.image);
  return job.symbols != nullptr;
}

bool ReadAhead::read_one() {
  std::optional<CaptureReader::Item> content = capture_.next_in_place();
  if (!content) return false;
  Job& job = jobs_.emplace_back();
  job.item.content = std::move(*content);
  const auto* batch = std::get_if<PageBatchView>(&job.item.content);
  if (!may_share_ || batch == nullptr || batch->pages.size() < kLeastSharedPages || !find_symbols(job))
    return true;
  ++shared_jobs_;
  if (!helper_.joinable()) helper_ = std::thread([this] { help(); });
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(&job);
  }
  has_work_.notify_one();
  return true;
}

ReadAhead::Job* ReadAhead::take_waiting() {
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) return nullptr;
  Job* job = waiting_.front();
  waiting_.pop_front();
  return job;
}

void ReadAhead::do_job(Job& job, PlainPages& pages) {
  try {
    pages.pair(std::get<PageBatchView>(job.item.content), job.image, *job.symbols, job.item.plain);
  } catch (const std::bad_alloc&) {
    // The pages that are left take the general way, on the thread that can report this.
  }
  job.is_done.store(true, std::memory_order_release);
}

void ReadAhead::help() {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    has_work_.wait(lock, [this] { return is_over_ || !waiting_.empty(); });
    if (is_over_) return;
    Job& job = *waiting_.front();
    waiting_.pop_front();
    lock.unlock();
    do_job(job, helpers_pages_);
  }
}

ReadAhead::Item* ReadAhead::next() {
  if (std::exchange(has_given_, true) && !jobs_.empty()) jobs_.pop_front();
  // With nothing to share, reading on would only push what was read out of the cache.
  while ((jobs_.empty() || (shared_jobs_ > 0 && jobs_.size() < kJobsAhead)) && read_one()) {
  }
  if (jobs_.empty()) return nullptr;
  Job& job = jobs_.front();
  if (job.symbols == nullptr) {
    if (find_symbols(job)) do_job(job, own_pages_);
    return &job.item;
  }
  --shared_jobs_;
  while (!job.is_done.load(std::memory_order_acquire)) {
    if (Job* other = take_waiting()) {
      do_job(*other, own_pages_);
    } else {
      std::this_thread::yield();
    }
  }
  return &job.item;
}

}  // namespace opstamp
