#include "host/render/arrow/stream.hpp"

#include <cerrno>
#include <condition_variable>
#include <thread>

#include "host/base/unicode.hpp"
#include "host/render/arrow/batches.hpp"

namespace opstamp::arrow {
namespace {

// A table pushes its rows, and a stream is pulled. So the table runs on a thread of its own, but only while
// the reader waits for it.
class Puller {
 public:
  Puller(std::shared_ptr<SharedStore> source, tables::Table table, size_t rows)
      : source_(std::move(source)), table_(std::move(table)), rows_(rows) {}
  Puller(const Puller&) = delete;
  Puller& operator=(const Puller&) = delete;
  ~Puller() {
    if (!thread_.joinable()) return;
    is_dropped_ = true;
    run_table();
    thread_.join();
  }

  const tables::Table& table() const { return table_; }
  const std::string& error() const { return error_; }

  // A released array marks the end.
  int next(Array& out) {
    if (!thread_.joinable()) thread_ = std::thread([this] { produce(); });
    run_table();
    out = batch_.hand_on();
    return error_.empty() ? 0 : EIO;
  }

 private:
  struct Dropped : std::exception {};

  void run_table() {
    if (has_ended_) return;
    const std::lock_guard turn(source_->turn);
    pass(true);
    await(false);
  }

  void pass(bool to_table) {
    const std::lock_guard lock(mutex_);
    is_tables_turn_ = to_table;
    changed_.notify_all();
  }
  void await(bool is_table) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return is_tables_turn_ == is_table; });
  }

  void produce() {
    await(true);
    try {
      each_batch(*source_->store, table_, rows_, [this](Owned<Array> batch) {
        batch_ = std::move(batch);
        pass(false);
        await(true);
        if (is_dropped_) throw Dropped();
      });
    } catch (const std::exception& error) {
      error_ = printable(error.what());
    }
    has_ended_ = true;
    pass(false);
  }

  std::shared_ptr<SharedStore> source_;
  tables::Table table_;
  size_t rows_;
  Owned<Array> batch_;
  std::string error_;
  bool is_dropped_ = false;
  bool has_ended_ = false;
  bool is_tables_turn_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::thread thread_;
};

Puller& puller_of(Stream* stream) { return *static_cast<Puller*>(stream->owner); }

// No exception may pass into the reader's C.
int as_errno(auto action) noexcept {
  try {
    return action();
  } catch (const std::exception&) {
    return ENOMEM;
  }
}

}  // namespace

Owned<Stream> stream_of(std::shared_ptr<SharedStore> source, tables::Table table, size_t rows) {
  Stream stream{.owner = new Puller(std::move(source), std::move(table), rows)};
  stream.get_schema = [](Stream* self, Schema* out) {
    return as_errno([&] {
      *out = schema_of(puller_of(self).table()).hand_on();
      return 0;
    });
  };
  stream.get_next = [](Stream* self, Array* out) {
    return as_errno([&] { return puller_of(self).next(*out); });
  };
  stream.get_last_error = [](Stream* self) { return puller_of(self).error().c_str(); };
  stream.release = [](Stream* self) {
    delete &puller_of(self);
    self->release = nullptr;
  };
  return Owned<Stream>(stream);
}

}  // namespace opstamp::arrow
