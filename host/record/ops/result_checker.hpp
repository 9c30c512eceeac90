// Reads each op's result back when its launch is done, and compares it with the host's own computation.
// It holds the tensors of launches in flight, and makes the host wait where a later launch would spoil a
// check.
#pragma once

#include <list>

#include "host/record/ops/tensor.hpp"
#include "host/record/runtime/session.hpp"

namespace opstamp {

// The values that an op should leave in its output, given those of its inputs.
using Reference = std::function<Values(const std::vector<const Values*>& inputs)>;

struct TensorUse {
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  Reference reference;  // if set, the one output is read back and compared with it
  bool may_write_inputs = false;

  // From the host's copies.
  std::vector<const Values*> input_values(size_t device) const;
};

class ResultChecker {
 public:
  explicit ResultChecker(Session& session) : session_(session) {}

  // Call this before the launch, and then expect(). A replay calls it for all of its launches first.
  void prepare(const Program& program, const TensorUse& use);
  Session::OnDone expect(const Program& program, const TensorUse& use);

  // Whether a tensor lives on only because a launch still uses it.
  bool holds_dropped_tensor() const;

 private:
  struct Flight {
    OpId op_id = OpId::kUntagged;
    std::string name;
    std::vector<uint32_t> args;
    TensorUse use;

    bool writes(const Tensor& tensor) const;
    // If so, it writes what is already there.
    bool repeats(const Flight& other) const;
  };

  void refresh(DeviceTensor& tensor);
  void check(uint32_t serial, std::list<Flight>::iterator flight);

  Session& session_;
  std::list<Flight> flights_;
};

}  // namespace opstamp
