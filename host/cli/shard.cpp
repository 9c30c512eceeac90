#include <fmt/core.h>

#include "host/base/encoding.hpp"
#include "host/base/files.hpp"
#include "host/base/text.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/render/placement/placement_json.hpp"
#include "host/render/placement/placement_map.hpp"
#include "host/render/placement/placement_page.hpp"

namespace opstamp::cli {
namespace {

constexpr uint64_t kMaxSpecBytes = uint64_t{4} << 20;

std::string shard_json(const Placement& placement, std::span<const Shape> elements) {
  if (placement.device_pages() > kMaxListedSlots) {
    print_note(
        fmt::format("opstamp: warning: \"pages\" is left out: it would list {} slots, and the limit is {}\n",
                    grouped(placement.device_pages()), grouped(kMaxListedSlots)));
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
                                       ? parse_placement_json(read_text_file(*arguments.spec, kMaxSpecBytes))
                                       : parse_placement_flags(arguments.flags);
  for (const std::string& note : unused_settings(request.spec))
    print_note("opstamp: warning: " + note + '\n');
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
    const std::string answer = answer_shard(arguments);
    arguments.html ? print_summary(answer, *arguments.html) : print_result(answer);
  } catch (const InvalidSpec& error) {
    if (arguments.json) print_result(fmt::format("{{\"error\": \"{}\"}}\n", error.name()));
    const std::string place = arguments.spec ? printable(*arguments.spec) + ": " : "";
    throw Error(fmt::format("{}{} ({})", place, error.what(), error.name()));
  }
  return kClean;
}

}  // namespace opstamp::cli
