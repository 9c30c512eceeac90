#include "host/query/explain/names.hpp"

#include <fmt/core.h>

#include "host/base/track_names.hpp"
#include "host/base/unicode.hpp"

namespace opstamp::explain {

std::string describe_node(CoreCoord node) {
  if (is_dram(node)) return fmt::format("DRAM bank {}", node.y);
  return node.x == kDispatchCore.x ? "the dispatcher" : fmt::format("core ({},{})", node.x, node.y);
}

// A bank's ports are its way to the network, and no L1's.
Cost cost_of(const Resource& resource) {
  if (resource.part == Resource::kBank) return Cost::kDramBank;
  return resource.part >= Resource::kInject && !is_dram(resource.node) ? Cost::kL1Port : Cost::kLink;
}

std::string describe(const Resource& resource) {
  constexpr std::array<std::string_view, 4> kWays{"east", "west", "south", "north"};
  const std::string node = describe_node(resource.node);
  if (resource.part == Resource::kBank) return describe_node(resource.node);
  if (resource.part < Resource::kInject)
    return fmt::format("the link {} of {}", kWays.at(resource.part), node);
  return fmt::format("the port {} {}{}", resource.part == Resource::kInject ? "out of" : "into", node,
                     is_dram(resource.node) ? "" : "'s L1");
}

std::string describe_risc(const RiscAddress& where, const RunInfo& run) {
  if (has_harts(run.chip.arch)) return printable(opstamp::describe(where, run));
  return printable(fmt::format("{} of {}", opstamp::name_of(where, run), opstamp::name_of(where.core, run)));
}

std::string describe(const WaitGraph::Place& place) {
  constexpr size_t kLongestName = 60;
  std::string text = place.function;
  if (text.size() > kLongestName && text.find('<') != std::string::npos)
    text = text.substr(0, text.find('<')) + "<...>";
  if (text.empty())
    text = place.zones.empty() ? "code outside zones" : fmt::format("zone \"{}\"", place.zones.back());
  if (place.line != 0) text += " at " + place.short_line();
  return printable(text);
}

std::string describe(const SyncObject& object, const Subject& subject) {
  switch (object.kind) {
    case SyncObject::kPushed: return fmt::format("data in buffer {}", object.index);
    case SyncObject::kPopped: return fmt::format("room in buffer {}", object.index);
    case SyncObject::kSemaphore:
      return subject.op.is_from_markers ? fmt::format("the semaphore at {:#x}", object.index)
                                        : fmt::format("semaphore {}", object.index);
    case SyncObject::kTrisc: return fmt::format("TRISC_{} in sync_triscs()", object.index);
    case SyncObject::kFlag: return fmt::format("the word at {:#x}", object.index);
    case SyncObject::kReads: return "its reads";
    case SyncObject::kWrites: return "its writes";
    case SyncObject::kKey:
      if (object.index < subject.graph.keys.size()) return printable(subject.graph.keys[object.index]);
      [[fallthrough]];
    default: return "something that was not recorded";
  }
}

std::string_view zone_name_of(const SyncObject& object) {
  constexpr std::array<std::string_view, SyncObject::kKey + 1> kNames{
      "WAIT",       "CB-WAIT-FRONT", "CB-RESERVE-BACK",  "SEMAPHORE-WAIT",
      "TRISC-SYNC", "FLAG-WAIT",     "DMA-READ-BARRIER", "DMA-WRITE-BARRIER",
      "WAIT"};
  return kNames.at(object.kind);
}

std::string_view kind_name_of(const SyncObject& object) {
  constexpr std::array<std::string_view, SyncObject::kKey + 1> kNames{
      "unknown", "buffer_data", "buffer_room", "semaphore", "trisc_sync", "flag", "reads", "writes", "key"};
  return kNames.at(object.kind);
}

}  // namespace opstamp::explain
