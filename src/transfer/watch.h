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

/* The whole pages between a matrix's first element and its last. */
struct range pages_within(const struct region *matrix);

hoist_status watch_begin(const struct region *matrix, watch_id *id);
void watch_end(watch_id id);

/* A watch may end by itself once its matrix has been written. */
bool watch_is_on(watch_id id);

/* Whether `part` of the matrix is as it was when the watch began. If not, the watch ends. */
bool watch_confirm(watch_id id, const struct region *part);

/* Ends all watches for good, since a range can have only one userfaultfd. */
void watch_give_way(void);

void watch_after_fork(void);

#endif
