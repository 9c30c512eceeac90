// Reads any input into a store, in one pass.
#pragma once

#include "host/capture/codec.hpp"
#include "host/ingest/input.hpp"
#include "host/store/store.hpp"

namespace opstamp {

// Of an ops CSV, it has only the ops, and findings about bad rows.
struct Loaded : Store {
  explicit Loaded(Options options = {}) : Store(std::move(options)) {}

  std::filesystem::path file;
  InputKind kind = InputKind::kCapture;
};

// `on_record` is as in CaptureOptions; of a device log it sees only the RunInfo. Throws Error if nothing can
// be read.
Loaded load(const std::filesystem::path& path, Store::Options store, const InputOptions& options,
            const std::function<void(const Record&, uint64_t order)>& on_record = {});

struct LiveView;

// Likewise, for a capture that `source` gives as it grows. `path` is the input that the user named, and
// `file` the one that is read.
Loaded load_live(const std::filesystem::path& path, const std::filesystem::path& file, ByteSource source,
                 Store::Options store, const InputOptions& options, LiveView& view,
                 const std::function<void(const Record&, uint64_t order)>& on_record);

}  // namespace opstamp
