// The ELF sections that markers leave for the host. None is loaded onto the device.
// Values are plain numbers because assembly uses them too.
#ifndef OPSTAMP_SECTIONS_H
#define OPSTAMP_SECTIONS_H

// A site is two words: the address of its text, and its line. Its own address is its id.
// The text is the name and then the file, each ending in a zero byte.
#define OPSTAMP_SITES_SECTION ".opstamp.sites"
#define OPSTAMP_TEXT_SECTION ".opstamp.text"
#define OPSTAMP_SITE_BYTES 8  // with the stamp unit, as many zeros follow
// A name that starts with this byte is a function's, padded with zeros to this length after it.
#define OPSTAMP_FUNCTION_MARK 1
#define OPSTAMP_FUNCTION_NAME_BYTES 96
// With the stamp unit, this comes before the name of an OPSTAMP_BEGIN or OPSTAMP_END in standalone firmware.
#define OPSTAMP_NAMED_MARK "\002"

// A name that starts with one of these is a wait's, its key's or a signal's.
#define OPSTAMP_WAIT_PREFIX "SYNC-WAIT "
#define OPSTAMP_KEY_PREFIX "SYNC-KEY "
#define OPSTAMP_SIGNAL_PREFIX "SYNC-SIGNAL "

// Sites of sum zones are padded, and linked at the address of the running sums.
#define OPSTAMP_SUMS_SECTION ".opstamp.sums"
#define OPSTAMP_SUM_BYTES 32

// A probe tells a reader of the retire trace what one instruction means. It is three words: the
// instruction's address, one of the kinds below, and a site's address or 0.
#define OPSTAMP_PROBES_SECTION ".opstamp.probes"
#define OPSTAMP_PROBE_BYTES 12

// The instruction makes a marker visible. Its time is the last sample of the clock.
#define OPSTAMP_PROBE_BEGIN 1
#define OPSTAMP_PROBE_END 2
#define OPSTAMP_PROBE_EVENT 3
#define OPSTAMP_PROBE_DATA 4
#define OPSTAMP_PROBE_KERNEL_BEGIN 5
#define OPSTAMP_PROBE_KERNEL_END 6
#define OPSTAMP_PROBE_TOTAL 7
#define OPSTAMP_PROBE_PAGE_OPEN 8
#define OPSTAMP_PROBE_PAGE_CLOSE 9  // and stores the page's extent
// It samples the clock for a sum zone.
#define OPSTAMP_PROBE_SUM_START 10
#define OPSTAMP_PROBE_SUM_STOP 11
// It stores the value named.
#define OPSTAMP_PROBE_VALUE_LOW 12
#define OPSTAMP_PROBE_VALUE_HIGH 13
#define OPSTAMP_PROBE_TOTAL_SITE 14
#define OPSTAMP_PROBE_OP_ID 15
#define OPSTAMP_PROBE_IMAGE 16
#define OPSTAMP_PROBE_PAGE_FLAGS 17
// In firmware without the profiler: it stands where a marker would, and its value is the serial.
#define OPSTAMP_PROBE_BARE_LAUNCH_BEGIN 18
#define OPSTAMP_PROBE_BARE_KERNEL_BEGIN 19
#define OPSTAMP_PROBE_BARE_KERNEL_END 20
#define OPSTAMP_PROBE_BARE_LAUNCH_END 21
// In standalone firmware, the probe of a marker or of an op's edge is on its read of the clock. So are the
// first two of these.
#define OPSTAMP_PROBE_START 22
#define OPSTAMP_PROBE_SWITCH 23
// The next marker, or the next pass through a sum zone, is not meant to be recorded.
#define OPSTAMP_PROBE_PAUSED 24
#define OPSTAMP_PROBE_SUM_PAUSED 25
// With the stamp unit, a probe is on a store to it. These two store a part of the next value.
#define OPSTAMP_PROBE_UNIT_HIGH 26
#define OPSTAMP_PROBE_UNIT_LOW 27
// The rest stamp, as do the kinds up to TOTAL. Each stores its low word, unless UNIT_LOW came before it.
#define OPSTAMP_PROBE_UNIT_DATA 28
#define OPSTAMP_PROBE_UNIT_WIDE_DATA 29
#define OPSTAMP_PROBE_UNIT_NOTE 30
#define OPSTAMP_PROBE_UNIT_SUM 31  // the site of the next total
#define OPSTAMP_PROBE_UNIT_IMAGE 32
#define OPSTAMP_PROBE_UNIT_LAUNCH 33  // the op id, with the serial as its high word
#define OPSTAMP_PROBE_UNIT_LAUNCH_END 34

#endif
