#include <fmt/core.h>

#include <cstdio>

#include "host/base/files.hpp"
#include "host/base/text.hpp"
#include "host/cli/commands.hpp"
#include "host/render/placement/placement_json.hpp"
#include "host/render/placement/placement_map.hpp"
#include "host/render/placement/placement_page.hpp"

namespace opstamp::cli {
namespace {

constexpr uint64_t kMaxSpecBytes = uint64_t{4} << 20;

std::string shard_json(const Placement& placement, std::span<const Shape> elements) {
  if (placement.device_pages() > kMaxListedSlots) {
    fmt::print(stderr,
               "opstamp: warning: \"pages\" is left out: it would list {} slots, and the limit is {}\n",
               grouped(placement.device_pages()), grouped(kMaxListedSlots));
  }
  return render_placement_json(placement, elements);
}

void check_explorer_path(const ShardArguments& arguments) {
  if (!arguments.html) return;
  if (arguments.html->empty()) throw Error("--html: give a file name, such as placement.html");
  if (arguments.spec && is_same_file(*arguments.spec, *arguments.html)) {
    throw Error(
        fmt::format("--html: {} is the spec; give the page another name", printable(*arguments.html)));
  }
}

std::string answer_shard(const ShardArguments& arguments) {
  check_explorer_path(arguments);
  const PlacementRequest request = arguments.spec
                                       ? parse_placement_json(read_file(*arguments.spec, kMaxSpecBytes))
                                       : parse_placement_flags(arguments.flags);
  for (const std::string& note : unused_settings(request.spec))
    fmt::print(stderr, "opstamp: warning: {}\n", note);
  const Placement placement(request.spec);
  // The answer comes first, because it is what refuses an element outside the tensor.
  std::string answer = arguments.json ? shard_json(placement, request.elements)
                                      : render_placement_map(placement, request.elements);
  if (arguments.html) write_placement_page(*arguments.html, request);
  return answer;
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
