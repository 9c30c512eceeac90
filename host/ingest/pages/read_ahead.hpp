// Gives a capture's records in order, with their plain pages already paired. A second thread shares that
// work, whichever tracks the pages are of.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "host/ingest/pages/capture_reader.hpp"
#include "host/ingest/pages/plain_pages.hpp"

namespace opstamp {

class ReadAhead {
 public:
  struct Item {
    CaptureReader::Item content;
    std::vector<PlainStretch> plain;  // of a batch of pages
  };

  // `symbols` is looked at only inside next().
  ReadAhead(CaptureReader& capture, Store& store, const Symbols& symbols, const CaptureOptions& options);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  // It lasts until the next call. Null at the end.
  Item* next();

 private:
  struct Job {
    Item item;
    uint32_t image = 0;
    const ImageSymbols* symbols = nullptr;  // null until the job can be done
    std::atomic<bool> is_done = false;
  };

  bool read_one();
  bool find_symbols(Job& job) const;
  Job* take_waiting();
  static void do_job(Job& job, PlainPages& pages);
  void help();

  CaptureReader& capture_;
  const Symbols& symbols_;
  bool pairs_;
  bool may_share_;
  PlainPages own_pages_;
  PlainPages helpers_pages_;
  std::deque<Job> jobs_;  // the first has been given out, unless none has
  bool has_given_ = false;
  size_t shared_jobs_ = 0;  // among those

  std::mutex mutex_;  // for the next three
  std::condition_variable has_work_;
  std::deque<Job*> waiting_;
  bool is_over_ = false;
  std::thread helper_;
};

}  // namespace opstamp
