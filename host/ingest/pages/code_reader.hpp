// Reads a capture's cycles by instruction, and its waits, into the store.
#pragma once

#include "host/store/store.hpp"

namespace opstamp {

class CodeReader {
 public:
  void add(const CodeTable& table);
  static void add(const StepBatch& batch, Store& store);
  void add(const CodeRun& run) { code_.add(run); }
  // Only for the testbench link, whose runs do not know their launches.
  void add(const OpRecord& launch);
  void finish(Store& store);

 private:
  struct Part {
    uint64_t begin_cycle = 0;
    OpId op_id = OpId::kUntagged;
    uint32_t serial = 0;
  };

  void join_to_launches();

  CodeProfile code_;
  std::vector<CodePlace> places_;
  std::map<CoreCoord, std::vector<Part>> parts_;  // of each hart in launches
};

}  // namespace opstamp
