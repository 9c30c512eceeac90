// The testbench link of <opstamp/link.h>, for C++17 and later. No call throws: see finish() and error().
#pragma once

#include <opstamp/link.h>

#include <deque>
#include <functional>
#include <string>
#include <utility>

namespace opstamp {

class Link {
 public:
  // They return false where there is no memory.
  using Read = std::function<bool(uint64_t address, void* bytes, size_t count)>;
  using Write = std::function<bool(uint64_t address, const void* bytes, size_t count)>;

  explicit Link(const std::string& capture_path) : link_(opstamp_link_open(capture_path.c_str())) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  // The memories may be gone by now, so it does not finish().
  ~Link() { opstamp_link_free(link_); }

  bool set(const std::string& key, const std::string& value) {
    return opstamp_link_set(link_, key.c_str(), value.c_str()) == 0;
  }

  bool add_hart(uint32_t hart, const std::string& elf_path, Read read, Write write = nullptr) {
    Memory& memory = memories_.emplace_back(Memory{std::move(read), std::move(write)});
    return opstamp_link_add_hart(link_, hart, elf_path.c_str(), read_from, memory.write ? write_to : nullptr,
                                 &memory) == 0;
  }

  // `harts` has a bit for each. Gives the launch's serial, or 0.
  uint32_t expect(uint32_t op_id, const std::string& name, uint64_t harts = 1) {
    return opstamp_link_expect(link_, op_id, name.c_str(), harts);
  }

  bool tick(uint64_t cycle) { return opstamp_link_tick(link_, cycle) == 0; }

  void retire(uint32_t hart, uint64_t pc, uint64_t cycle) { opstamp_link_retire(link_, hart, pc, cycle); }
  void retire(uint32_t hart, uint64_t pc, uint64_t cycle, uint64_t stored_value) {
    opstamp_link_retire_value(link_, hart, pc, cycle, stored_value);
  }

  // False if this or any earlier call failed.
  [[nodiscard]] bool finish() { return opstamp_link_finish(link_) == 0; }
  // Null if none has.
  const char* error() const { return opstamp_link_error(link_); }

 private:
  struct Memory {
    Read read;
    Write write;
  };

  static int read_from(void* memory, uint64_t address, void* bytes, size_t count) {
    return static_cast<Memory*>(memory)->read(address, bytes, count) ? 0 : -1;
  }
  static int write_to(void* memory, uint64_t address, const void* bytes, size_t count) {
    return static_cast<Memory*>(memory)->write(address, bytes, count) ? 0 : -1;
  }

  opstamp_link* link_;
  std::deque<Memory> memories_;
};

}  // namespace opstamp
