// The words for what `explain` speaks of. Users' text in them is made printable.
#pragma once

#include "host/query/explain/survey.hpp"

namespace opstamp::explain {

// What a part of the critical path is spent on, or what limits an op.
enum class Cost : uint8_t { kCompute, kBuffer, kDramBank, kLink, kL1Port, kLatency, kDispatch, kUnknown };
inline constexpr std::array<std::string_view, 8> kCostNames{"compute", "buffer",  "dram_bank", "link",
                                                            "l1_port", "latency", "dispatch",  "unknown"};
inline std::string_view name_of(Cost cost) { return kCostNames.at(static_cast<size_t>(cost)); }
Cost cost_of(const Resource& resource);

// "core (1,0)", or "DRAM bank 0".
std::string describe_node(CoreCoord node);
// "DRAM bank 0", "the link east of core (1,0)", "the port out of core (0,0)'s L1".
std::string describe(const Resource& resource);
// "TRISC_1 of core (1,0)", or "hart 2".
std::string describe_risc(const RiscAddress& where, const RunInfo& run);
// "scale at norm.cpp:4", or `zone "stage" at chain.c:11`.
std::string describe(const WaitGraph::Place& place);
// What a wait is for: "data in buffer 0", "semaphore 1", "its reads".
std::string describe(const SyncObject& object, const Subject& subject);
// As the kernel API's sum zones have it: "CB-WAIT-FRONT".
std::string_view zone_name_of(const SyncObject& object);
// For tables: "buffer_data", "semaphore", "reads"...
std::string_view kind_name_of(const SyncObject& object);

}  // namespace opstamp::explain
