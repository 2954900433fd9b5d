/* Watches a program's matrices for writes. Any thread may call these.
 *
 * Whole pages are write-protected. The partial ones at the ends hold other data too, and so are
 * compared with a copy. A page under one watch is never protected again for another, which would
 * hide a write. */
#ifndef HOIST_TRANSFER_WATCH_H
#define HOIST_TRANSFER_WATCH_H

#include "base/region.h"
#include "base/status.h"

enum { MAX_WATCHES = 256 };

/* Never 0, and never given twice. */
typedef uint64_t watch_id;

/* Fails, with the reason, if this process cannot track writes. */
hoist_status watch_probe(void);

/* The same for one matrix. */
hoist_status watch_vet(const struct region *matrix);

hoist_status watch_begin(const struct region *matrix, watch_id *id);
void watch_end(watch_id id);

/* A watch may end by itself once its matrix has been written, or is no longer used. */
bool watch_is_on(watch_id id);

/* The same, but it does not depend on whether a write has been noticed yet. It proves nothing. */
bool watch_glance(watch_id id);

/* Whether `part` of the matrix is as it was when the watch began. If not, the watch ends. */
bool watch_confirm(watch_id id, const struct region *part);

/* Ends all watches for good. It leaves the thread's state as it was. */
void watch_give_way(void);

void watch_after_fork(void);

#endif
