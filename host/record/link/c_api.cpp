// <opstamp/link.h>. No exception leaves it, and after the first failure it does nothing more.
#include <opstamp/link.h>

#include <new>

#include "host/base/error.hpp"
#include "host/record/link/testbench_link.hpp"

struct opstamp_link {
  std::optional<opstamp::link::TestbenchLink> working;
  std::optional<std::string> error;
};

namespace {

const char* text_or_empty(const char* text) { return text != nullptr ? text : ""; }

int attempt(opstamp_link* link, auto action) {
  if (link == nullptr || link->error) return -1;
  try {
    if (!link->working) throw opstamp::Error("the link has been finished");
    action(*link->working);
    return 0;
  } catch (const std::exception& error) {
    link->error = error.what();
    if (link->working) link->working->give_up(*link->error);
    link->working.reset();
    return -1;
  }
}

void retire(opstamp_link* link, uint32_t hart, uint64_t pc, uint64_t cycle, std::optional<uint32_t> value) {
  if (link != nullptr && link->working)
    attempt(link, [&](auto& working) { working.retire(hart, pc, cycle, value); });
}

}  // namespace

opstamp_link* opstamp_link_open(const char* capture_path) {
  auto* link = new (std::nothrow) opstamp_link;
  try {
    if (link != nullptr) link->working.emplace(text_or_empty(capture_path));
  } catch (const std::exception& error) {
    link->error = error.what();
  }
  return link;
}

int opstamp_link_set(opstamp_link* link, const char* key, const char* value) {
  return attempt(link, [&](auto& working) { working.set(text_or_empty(key), text_or_empty(value)); });
}

int opstamp_link_add_hart(opstamp_link* link, uint32_t hart, const char* elf_path, opstamp_link_read read,
                          opstamp_link_write write, void* context) {
  return attempt(link, [&](auto& working) {
    working.add_hart(hart, text_or_empty(elf_path), {read, write, context});
  });
}

uint32_t opstamp_link_expect(opstamp_link* link, uint32_t op_id, const char* name, uint64_t harts) {
  uint32_t serial = 0;
  attempt(link, [&](auto& working) { serial = working.expect(op_id, text_or_empty(name), harts); });
  return serial;
}

// A clock may go on ticking after the end.
int opstamp_link_tick(opstamp_link* link, uint64_t cycle) {
  if (link != nullptr && !link->error && (!link->working || !link->working->is_due(cycle))) return 0;
  return attempt(link, [&](auto& working) { working.poll(cycle); });
}

void opstamp_link_retire(opstamp_link* link, uint32_t hart, uint64_t pc, uint64_t cycle) {
  retire(link, hart, pc, cycle, std::nullopt);
}

void opstamp_link_retire_value(opstamp_link* link, uint32_t hart, uint64_t pc, uint64_t cycle,
                               uint64_t value) {
  retire(link, hart, pc, cycle, static_cast<uint32_t>(value));
}

int opstamp_link_finish(opstamp_link* link) {
  if (link != nullptr && !link->error && !link->working) return 0;
  const int result = attempt(link, [](auto& working) { working.finish(); });
  if (link != nullptr) link->working.reset();
  return result;
}

const char* opstamp_link_error(const opstamp_link* link) {
  if (link == nullptr) return "there is no memory for the link";
  return link->error ? link->error->c_str() : nullptr;
}

void opstamp_link_free(opstamp_link* link) {
  try {
    if (link != nullptr && link->working) link->working->flush();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the capture then decodes as cut short
  }
  delete link;
}
