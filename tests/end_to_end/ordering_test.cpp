// Our core keeps a RISC's accesses nearly in order, so a missing fence would fail no other test. These read
// the retire trace for the fences that a core with RISC-V's weak ordering needs.
#include <set>

#include "tests/end_to_end/project.hpp"

namespace opstamp::test {
namespace {

constexpr const char* kPipelineKernel = R"(volatile uint32_t shared;
void kernel_main() {
  const opstamp::CircularBuffer buffer(0);
  for (uint32_t i = 0; i < 4; ++i) {
    if (opstamp::risc_index() == 0) {
      opstamp::sleep(i == 0 ? 3000 : 1);
      buffer.reserve_back();
      *buffer.back() = i;
      buffer.push_back();
    } else if (opstamp::risc_index() == 1) {
      buffer.wait_front();
      opstamp::sleep(1000);
      shared = *buffer.front();
      buffer.pop_front();
    } else {
      opstamp::sleep((opstamp::risc_index() + i) % 3 * 1000 + 1);
      shared = i;
      opstamp::sync_triscs();
    }
  }
})";

class Ordering : public Project, public RetireObserver {
 protected:
  enum Kind : uint8_t { kLoad, kStore, kFence, kInstructionFence, kSleep, kKernelEntry };
  struct Access {
    Kind kind;
    uint32_t pc;
    uint32_t address = 0;
  };
  struct Trace {
    std::array<uint32_t, 32> registers{};
    std::vector<Access> accesses;
  };

  void SetUp() override {
    kernel_ = build(kPipelineKernel);
    std::vector<std::unique_ptr<Device>> devices;
    devices.push_back(sim::make_device({.chip = {.grid_x = 1, .grid_y = 1}}));
    // From reset, so that every register's value is known.
    ASSERT_TRUE(devices[0]->observe(this));
    Session live(std::move(devices), firmware_, {}, [] { return [](std::string_view) {}; });
    Program program{.name = "pipeline", .circular_buffers = {{.page_bytes = 16, .pages = 1}}};
    program.kernels.fill(kernel_);
    for (int i = 0; i < 2; ++i) live.launch(program);
    live.finish();
  }

  void retired(CoreCoord core, Risc risc, const Retired& instruction) override {
    Trace& trace = traces_[(core == kDispatchCore ? OPSTAMP_RISC_COUNT : 0) + index_of(risc)];
    const uint32_t pc = instruction.pc;
    const uint32_t word = pc - OPSTAMP_L1_BASE < firmware_.bytes.size()
                              ? word_at(firmware_.bytes, pc - OPSTAMP_L1_BASE)
                              : word_at(kernel_->bytes, pc - OPSTAMP_KERNEL_BASE);
    const uint32_t opcode = word & 0x7F;
    const uint32_t rd = word >> 7 & 31;
    const uint32_t address = trace.registers[word >> 15 & 31] + (static_cast<int32_t>(word) >> 20);
    if (pc == kernel_->elf.entry) trace.accesses.push_back({kKernelEntry, pc});
    if (opcode == 0x03) trace.accesses.push_back({kLoad, pc, address});
    if (opcode == 0x23) trace.accesses.push_back({kStore, pc, address - (word >> 20 & 31) + rd});
    if (word == 0x0FF0000F) trace.accesses.push_back({kFence, pc});
    if (word == 0x0000100F) trace.accesses.push_back({kInstructionFence, pc});
    if (word == 0x10500073) trace.accesses.push_back({kSleep, pc});
    if (opcode != 0x23 && opcode != 0x63 && rd != 0) trace.registers[rd] = instruction.value;
  }

  static bool is_shared(const Access& access) {
    return access.kind <= kStore && (access.address - OPSTAMP_L1_BASE < OPSTAMP_L1_BYTES ||
                                     access.address - OPSTAMP_KERNEL_BASE < OPSTAMP_KERNEL_WINDOW_BYTES);
  }
  static bool starts_wait(const Access& access) {
    return access.kind == kStore && access.address == OPSTAMP_REG_EVENT_CLEAR;
  }

  // The words that the host polls, and those that a RISC read just before it slept.
  std::set<uint32_t> flags() const {
    std::set<uint32_t> flags{OPSTAMP_MAILBOX_ADDRESS(progress.done), OPSTAMP_MAILBOX_ADDRESS(boot.stage),
                             OPSTAMP_MAILBOX_ADDRESS(dispatch.clock_answer),
                             OPSTAMP_MAILBOX_ADDRESS(dispatch.queue_read_bytes)};
    for (const Trace& trace : traces_) {
      std::set<uint32_t> read;
      for (const Access& access : trace.accesses) {
        if (starts_wait(access)) read.clear();
        if (access.kind == kLoad && is_shared(access)) read.insert(access.address);
        if (access.kind == kSleep) flags.merge(read);
      }
    }
    return flags;
  }

  void fault(const Access& access) {
    Stop stop{.pc = access.pc};
    symbolise(access.pc - OPSTAMP_L1_BASE < firmware_.bytes.size() ? *firmware_.elf : kernel_->elf, stop);
    faults_.insert(fmt::format("{:#x} at {}:{}", access.address, stop.file, stop.line));
  }

  Firmware firmware_ = Firmware::read(sdk_.firmware(true));
  std::shared_ptr<const Kernel> kernel_;
  std::array<Trace, size_t{2} * OPSTAMP_RISC_COUNT> traces_;
  std::set<std::string> faults_;
};

TEST_F(Ordering, AFenceLiesBetweenDataAndItsFlag) {
  std::set<uint32_t> polled = flags();
  // The buffer's two counters, and the three TRISCs' arrivals, in each launch.
  EXPECT_EQ(std::distance(polled.lower_bound(OPSTAMP_MAILBOX_BASE + OPSTAMP_MAILBOX_BYTES), polled.end()),
            10);
  // BRISC only clears these.
  for (uint32_t slot = 0; slot < kLaunchSlots; ++slot) polled.erase(OPSTAMP_MAILBOX_ADDRESS(go) + 4 * slot);
  for (const Trace& trace : traces_) {
    bool has_booted = false;
    bool is_fenced = true;
    for (const Access& access : trace.accesses) {
      if (access.kind == kFence) is_fenced = true;
      if (access.kind != kStore || !is_shared(access)) continue;
      // Until the stage is raised, nobody polls the other words.
      has_booted |= access.address == OPSTAMP_MAILBOX_ADDRESS(boot.stage) || &trace != traces_.data();
      if (!polled.contains(access.address)) {
        is_fenced = false;
      } else if (has_booted && !is_fenced) {
        fault(access);
      }
    }
  }
  EXPECT_THAT(faults_, IsEmpty());
}

TEST_F(Ordering, AWaitHasAFenceBeforeItsTestAndAnotherBeforeTheData) {
  const std::set<uint32_t> polled = flags();
  for (const Trace& trace : traces_) {
    int fences = 2;  // since the wait began
    for (const Access& access : trace.accesses) {
      if (starts_wait(access)) fences = 0;
      if (access.kind == kFence) ++fences;
      if (is_shared(access) && fences < (polled.contains(access.address) ? 1 : 2)) fault(access);
    }
  }
  EXPECT_THAT(faults_, IsEmpty());
}

TEST_F(Ordering, EachKernelIsFetchedAfterAFenceI) {
  int kernels = 0;
  for (const Trace& trace : traces_) {
    bool is_fenced = false;
    for (const Access& access : trace.accesses) {
      if (access.kind == kStore && access.address == OPSTAMP_REG_KERNEL_OFFSET) is_fenced = false;
      if (access.kind == kInstructionFence) is_fenced = true;
      if (access.kind == kKernelEntry && std::exchange(is_fenced, false)) ++kernels;
    }
  }
  EXPECT_EQ(kernels, 2 * OPSTAMP_RISC_COUNT);
}

}  // namespace
}  // namespace opstamp::test
