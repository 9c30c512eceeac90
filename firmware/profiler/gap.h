#ifndef OPSTAMP_GAP_H
#define OPSTAMP_GAP_H

#include <opstamp/format.h>

// Sets `gap` to `earlier`, which may be null, plus what must outlive `page`. Leaves `slot` and `slots`
// to the caller. Safe whatever the page holds, as long as `page_bytes` of it can be read.
void opstamp_gap_fold(struct opstamp_gap* gap, const struct opstamp_gap* earlier,
                      const struct opstamp_page* page, uint32_t page_bytes);

// Copies the parts of a gap that are in use.
void opstamp_gap_copy(struct opstamp_gap* to, const struct opstamp_gap* from);

#endif
