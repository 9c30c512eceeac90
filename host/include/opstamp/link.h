// The testbench link: drains standalone firmware's buffers while it runs, and writes a capture.
// docs/testbench.md. Link with -lopstamp_link.
//
// No call blocks, prints or exits. One that fails returns -1, or 0 for a serial, and opstamp_link_error()
// says why. A link belongs to one thread.
#ifndef OPSTAMP_LINK_H
#define OPSTAMP_LINK_H

#include <stddef.h>
#include <stdint.h>

#define OPSTAMP_LINK_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

struct opstamp_link;

// A hart's view of memory, which takes no simulated time. The address and the count are multiples of 4. They
// return 0, or anything else where there is no memory.
// NOLINTBEGIN(modernize-use-using): this is C
typedef int (*opstamp_link_read)(void* context, uint64_t address, void* bytes, size_t count);
typedef int (*opstamp_link_write)(void* context, uint64_t address, const void* bytes, size_t count);
// NOLINTEND(modernize-use-using)

// Creates the capture file, and its folder if need be. A link that could not has an error, and does nothing.
// Null only if there is no memory.
OPSTAMP_LINK_API struct opstamp_link* opstamp_link_open(const char* capture_path);

// Before the first tick. Defaults are in brackets.
//   on_full             stall, drop or overwrite (stall; overwrite for a hart with no `write`)
//   poll_cycles         between two looks at the buffers (512)
//   cycles_per_tick     of the testbench's cycles in one of the firmware's clock, for the audit (1)
//   audit_slack_cycles  by which the audit lets a read of the clock retire early or late (0)
//   hotspots            on or off: whether retirements are also added up by instruction (on)
//   markers             off for firmware without opstamp.c, which needs no `read`. Before the first hart (on)
OPSTAMP_LINK_API int opstamp_link_set(struct opstamp_link* link, const char* key, const char* value);

// Before the first tick, for each hart that runs profiled firmware. `hart` is below 64, and is its number in
// the profile. Harts may share an ELF file and a memory. `write` may be null.
OPSTAMP_LINK_API int opstamp_link_add_hart(struct opstamp_link* link, uint32_t hart, const char* elf_path,
                                           opstamp_link_read read, opstamp_link_write write, void* context);

// Says that the harts in the mask are to run this op next, and gives the launch's serial, from 1. Call it no
// later than they start. `name` may be null.
OPSTAMP_LINK_API uint32_t opstamp_link_expect(struct opstamp_link* link, uint32_t op_id, const char* name,
                                              uint64_t harts);

// Call it on every cycle, or as often as suits. It is cheap between polls.
OPSTAMP_LINK_API int opstamp_link_tick(struct opstamp_link* link, uint64_t cycle);

// For the audit and the hotspots: either of these for every instruction that a hart retires, from reset on.
// `value` is what a store wrote (rvfi_mem_wdata), and adds op ids and data markers' values to what is
// checked.
OPSTAMP_LINK_API void opstamp_link_retire(struct opstamp_link* link, uint32_t hart, uint64_t pc,
                                          uint64_t cycle);
OPSTAMP_LINK_API void opstamp_link_retire_value(struct opstamp_link* link, uint32_t hart, uint64_t pc,
                                                uint64_t cycle, uint64_t value);

// Reads the buffers a last time, and ends the capture. Returns -1 if this or any earlier call failed.
OPSTAMP_LINK_API int opstamp_link_finish(struct opstamp_link* link);

// Of the first call that failed, or null. It lasts as long as the link.
OPSTAMP_LINK_API const char* opstamp_link_error(const struct opstamp_link* link);

// It touches no hart's memory. Without opstamp_link_finish(), the capture has what was drained, and decodes
// as cut short.
OPSTAMP_LINK_API void opstamp_link_free(struct opstamp_link* link);

#ifdef __cplusplus
}
#endif

#endif
