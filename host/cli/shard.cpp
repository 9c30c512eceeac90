#include <fmt/core.h>

#include <cstdio>

#include "host/cli/commands.hpp"
#include "host/model/files.hpp"
#include "host/model/text.hpp"
#include "host/output/placement_json.hpp"
#include "host/output/placement_map.hpp"

namespace opstamp::cli {
namespace {

constexpr uint64_t kMaxSpecBytes = uint64_t{4} << 20;

std::string answer_shard(const ShardArguments& arguments) {
  const PlacementRequest request = arguments.spec
                                       ? parse_placement_json(read_file(*arguments.spec, kMaxSpecBytes))
                                       : parse_placement_flags(arguments.flags);
  for (const std::string& note : unused_settings(request.spec))
    fmt::print(stderr, "opstamp: warning: {}\n", note);
  const Placement placement(request.spec);
  if (!arguments.json) return render_placement_map(placement, request.elements);
  if (placement.device_pages() > kMaxListedSlots) {
    fmt::print(stderr,
               "opstamp: warning: \"pages\" is left out: it would list {} slots, and the limit is {}\n",
               grouped(placement.device_pages()), grouped(kMaxListedSlots));
  }
  return render_placement_json(placement, request.elements);
}

}  // namespace

int shard(const ShardArguments& arguments) {
  try {
    fmt::print("{}", answer_shard(arguments));
  } catch (const InvalidSpec& error) {
    if (arguments.json) fmt::print("{{\"error\": \"{}\"}}\n", error.name());
    const std::string place = arguments.spec ? printable(*arguments.spec) + ": " : "";
    throw Error(fmt::format("{}{} ({})", place, error.what(), error.name()));
  }
  if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
  return kClean;
}

}  // namespace opstamp::cli
