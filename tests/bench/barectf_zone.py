"""An empty zone traced by barectf, as a kernel for our core.

barectf has what is fastest for it: aligned fields, no context fields, the 32-bit clock that our markers read,
one buffer that nothing drains, and its code in the kernel's own file, inlined into each zone.
"""

import re

from harness import output_of

CONFIG = """--- !<tag:barectf.org,2020/3/config>
trace:
  type:
    native-byte-order: little-endian
    $features:
      magic-field-type: false
      data-stream-type-id-field-type: false
    clock-types:
      wall: {frequency: 1000000000, $c-type: uint32_t}
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: wall
        $features:
          packet:
            total-size-field-type: &word {class: uint, size: 32, alignment: 32}
            content-size-field-type: *word
            beginning-timestamp-field-type: *word
            end-timestamp-field-type: *word
            discarded-event-records-counter-snapshot-field-type: *word
          event-record:
            type-id-field-type: *word
            timestamp-field-type: *word
        # The type's id is the site, so there is no payload.
        event-record-types: {begin: {}, end: {}}
"""

PLATFORM = """
#define assert(condition)
#define strlen __builtin_strlen
// Every field is aligned, so each is one store.
#define memcpy(to, from, bytes) __builtin_memcpy(__builtin_assume_aligned(to, 4), from, bytes)
#include "barectf.c"

// In local RAM, like our profiler's state, where loads are cheapest. This kernel has no sums there.
#define context (*opstamp::at<barectf_default_ctx>(OPSTAMP_SUMS_BASE))
alignas(8) static uint8_t packet[PACKET_BYTES];

static void start_tracing() {
  const barectf_platform_callbacks callbacks{
      .wall_clock_get_value = [](void*) { return opstamp::clock(); },
      .is_backend_full = [](void*) { return 0; },
      .open_packet = [](void*) { barectf_default_open_packet(&context); },
      .close_packet = [](void*) { barectf_default_close_packet(&context); }};
  barectf_init(&context, packet, sizeof packet, callbacks, nullptr);
  barectf_default_open_packet(&context);
}

#define ZONE() (barectf_default_trace_begin(&context), barectf_default_trace_end(&context))
"""


def generate(folder, packet_bytes):
    """Puts the tracer in the folder, and returns source that defines start_tracing() and ZONE()."""
    (folder / "barectf.yaml").write_text(CONFIG)
    places = [f"--{kind}-dir={folder}" for kind in ("code", "headers", "metadata")]
    output_of("barectf", "generate", *places, folder / "barectf.yaml")
    source = folder / "barectf.c"
    source.write_text(
        re.sub(r"#include <(string|assert)\.h>", "", source.read_text())
    )  # there is no C library
    return PLATFORM.replace("PACKET_BYTES", str(packet_bytes))
