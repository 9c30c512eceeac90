#include "dispatcher.hpp"

#include <cstdlib>
#include <utility>

namespace {

// Op ids differ from serials, so that neither can pass for the other.
constexpr uint32_t kFirstOpId = 1001;
constexpr size_t kQueueDepth = 4;

struct Op {
  const char* name;
  uint64_t harts;
};
constexpr std::array<Op, 5> kOpsInTurn = {
    {{"square", 0b01}, {"odd part", 0b10}, {"square", 0b01}, {"odd part", 0b10}, {"both", 0b11}}};

}  // namespace

Dispatcher::Dispatcher(Options options, Announce announce)
    : options_(std::move(options)), announce_(std::move(announce)) {}

std::optional<Launch> Dispatcher::next_for(uint32_t hart) {
  std::deque<Launch>& queue = queues_[hart];
  while (queue.empty() && made_ < options_.launches && queues_[1 - hart].size() < kQueueDepth) make_launch();
  if (queue.empty()) return std::nullopt;
  const Launch launch = queue.front();
  queue.pop_front();
  return launch;
}

bool Dispatcher::has_sent_all() const {
  return made_ == options_.launches && queues_[0].empty() && queues_[1].empty();
}

void Dispatcher::make_launch() {
  const Op& op = kOpsInTurn[made_ % kOpsInTurn.size()];
  const uint32_t op_id = kFirstOpId + made_;
  if (++made_ == options_.abort_at) std::abort();
  const Launch launch{op_id, announce_(op_id, op.name, op.harts), made_};
  if (op.harts & 0b01) queues_[0].push_back(launch);
  if (op.harts & 0b10) queue_for_hart_1(launch, op.harts == 0b10);
}

void Dispatcher::queue_for_hart_1(Launch launch, bool is_alone) {
  std::deque<Launch>& queue = queues_[1];
  const uint32_t last_op_id = std::exchange(last_op_id_of_hart_1_, launch.op_id);
  // A launch for both harts has no wrong hart to go to.
  const bool is_faulty =
      faulty_op_id_ == 0 && made_ >= options_.fault_at && (is_alone || options_.fault != Fault::kWrongHart);
  if (is_faulty) faulty_op_id_ = launch.op_id;
  switch (is_faulty ? options_.fault : Fault::kNone) {
    case Fault::kSkip: return;
    case Fault::kRepeat: queue.push_back(launch); break;
    case Fault::kSwap: held_back_ = launch; return;
    case Fault::kStaleId: launch.op_id = last_op_id; break;
    case Fault::kWrongHart: queues_[0].push_back(launch); return;
    case Fault::kHang: launch.argument = 0; break;
    default: break;
  }
  queue.push_back(launch);
  if (held_back_) queue.push_back(*std::exchange(held_back_, std::nullopt));
}
