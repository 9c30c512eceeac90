// What `opstamp explain` prints. Each output goes to `write` in pieces, since a path can be long.
#pragma once

#include <functional>

#include "host/query/explain/explanation.hpp"
#include "host/store/store.hpp"

namespace opstamp::explain {

using TextSink = std::function<void(std::string_view)>;

// Past `most_ops`, only the longest are shown.
void write_text(const Store& store, std::span<const size_t> rows, const Options& options, size_t most_ops,
                const TextSink& write);
void write_json(const Store& store, std::span<const size_t> rows, const Options& options,
                const TextSink& write);

// A line for each of the longest few ops, for the summary of a run.
std::string limiters_text(const Ops& ops);

}  // namespace opstamp::explain
