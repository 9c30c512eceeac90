// Fast dispatch: the host feeds the dispatcher's command queue, and keeps recordings in DRAM for it.
#pragma once

#include "host/record/runtime/command_builder.hpp"

namespace opstamp {

class FastSender final : public Sender {
 public:
  FastSender(Device& device, CommandBuilder builder, Pump pump)
      : device_(device), builder_(std::move(builder)), pump_(std::move(pump)) {}

  void send(const LaunchOrder& order, const std::vector<const LaunchOrder*>& earlier) override;
  bool replay(const std::vector<LaunchOrder>& orders) override;
  uint32_t l1_end() const override { return std::max(builder_.l1_end(), replayed_l1_end_); }
  void forget_l1() override;

 private:
  struct Recording {
    uint32_t address = 0;
    uint32_t bytes = 0;
    uint32_t l1_end = 0;
  };

  std::optional<Recording> record(const std::vector<LaunchOrder>& orders);
  void enqueue(const Commands& commands);
  bool make_room(uint32_t bytes);
  void publish();

  Device& device_;
  CommandBuilder builder_;
  Pump pump_;
  uint32_t written_bytes_ = 0;
  uint32_t read_bytes_ = 0;                   // when last seen
  std::map<uint32_t, Recording> recordings_;  // by trace id
  uint32_t recorded_bytes_ = 0;
  uint32_t replayed_l1_end_ = 0;
};

}  // namespace opstamp
