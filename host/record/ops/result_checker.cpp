#include "host/record/ops/result_checker.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace opstamp {
namespace {

bool is_among(const Tensor& tensor, const std::vector<Tensor>& tensors) {
  return std::ranges::find(tensors, tensor) != tensors.end();
}

// Empty if there is none.
std::string describe_difference(const DeviceTensor& tensor, const Values& expected, const Values& actual) {
  const auto first = std::ranges::mismatch(expected, actual);
  if (first.in1 == expected.end()) return "";
  uint64_t wrong = 0;
  for (size_t i = 0; i < expected.size(); ++i) wrong += expected[i] != actual[i] ? 1 : 0;
  Shape index(tensor.shape().size());
  uint64_t rest = first.in1 - expected.begin();
  for (size_t axis = index.size(); axis-- > 0; rest /= tensor.shape()[axis])
    index[axis] = rest % tensor.shape()[axis];
  return fmt::format(
      "{} of the {} elements of {} differ from the host's computation; the first is [{}], which is {} and "
      "should be {}",
      wrong, expected.size(), describe(tensor), fmt::join(index, ", "), *first.in2, *first.in1);
}

}  // namespace

std::vector<const Values*> TensorUse::input_values(size_t device) const {
  std::vector<const Values*> values;
  values.reserve(inputs.size());
  for (const Tensor& tensor : inputs) values.push_back(&tensor->copies.at(device));
  return values;
}

bool ResultChecker::Flight::writes(const Tensor& tensor) const {
  return is_among(tensor, use.outputs) || (use.may_write_inputs && is_among(tensor, use.inputs));
}

bool ResultChecker::Flight::repeats(const Flight& other) const {
  return use.reference && name == other.name && args == other.args && use.inputs == other.use.inputs &&
         use.outputs == other.use.outputs && !is_among(use.outputs.front(), use.inputs);
}

void ResultChecker::refresh(DeviceTensor& tensor) {
  tensor.copies.clear();
  for (size_t device = 0; device < session_.setup().devices; ++device)
    tensor.copies.push_back(tensor.read(session_.device(device), false));
}

void ResultChecker::prepare(const Program& program, const TensorUse& use) {
  const Flight next{program.op_id, program.name, program.args, use};
  const bool is_repeat = !flights_.empty() && next.repeats(flights_.back());
  const auto must_wait_for = [&](const Flight& flight) {
    if (flight.use.reference) return !is_repeat && next.writes(flight.use.outputs.front());
    return use.reference &&
           std::ranges::any_of(use.inputs, [&](const Tensor& input) { return flight.writes(input); });
  };
  if (std::ranges::any_of(flights_, must_wait_for)) session_.synchronise();
  for (const Tensor& input : use.inputs) {
    const auto writes_it = [&](const Flight& flight) { return flight.writes(input); };
    if (use.reference && input->copies.empty() && std::ranges::none_of(flights_, writes_it)) refresh(*input);
  }
}

Session::OnDone ResultChecker::expect(const Program& program, const TensorUse& use) {
  if (use.inputs.empty() && use.outputs.empty()) return {};
  const auto flight = flights_.insert(flights_.end(), {program.op_id, program.name, program.args, use});
  return [this, flight](uint32_t serial) {
    check(serial, flight);
    flights_.erase(flight);
  };
}

// The reference starts from what the inputs really held, so one wrong result does not condemn the next.
// Within a replay the host cannot wait, so there a result may be gone, or its input unknown, and goes
// unchecked.
void ResultChecker::check(uint32_t serial, std::list<Flight>::iterator flight) {
  const TensorUse& use = flight->use;
  if (!use.reference ||
      std::ranges::any_of(use.inputs, [](const Tensor& input) { return input->copies.empty(); })) {
    for (const auto* tensors : {&use.inputs, &use.outputs}) {
      for (const Tensor& tensor : *tensors) {
        if (flight->writes(tensor)) tensor->copies.clear();
      }
    }
    return;
  }
  const Tensor& output = use.outputs.front();
  std::vector<Values> expected;
  for (size_t device = 0; device < session_.setup().devices; ++device)
    expected.push_back(use.reference(use.input_values(device)));
  const auto after_repeats = std::find_if(std::next(flight), flights_.end(),
                                          [&](const Flight& later) { return !later.repeats(*flight); });
  if (std::any_of(after_repeats, flights_.end(), [&](const Flight& later) { return later.writes(output); })) {
    output->copies = std::move(expected);
    return;
  }
  refresh(*output);
  for (size_t device = 0; device < expected.size(); ++device) {
    session_.record(ResultCheck{serial, flight->op_id, static_cast<uint16_t>(device),
                                describe_difference(*output, expected[device], output->copies[device])});
  }
}

bool ResultChecker::holds_dropped_tensor() const {
  std::map<const DeviceTensor*, long> other_holders;
  for (const Flight& flight : flights_) {
    for (const auto* tensors : {&flight.use.inputs, &flight.use.outputs}) {
      for (const Tensor& tensor : *tensors) {
        if (--other_holders.try_emplace(tensor.get(), tensor.use_count()).first->second == 0) return true;
      }
    }
  }
  return false;
}

}  // namespace opstamp
