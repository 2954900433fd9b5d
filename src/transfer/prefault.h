/* A result that the program has just allocated has no pages yet. Left to the unpacking, several
 * threads would clear each page at once while the link waits. So idle copiers fetch them early. */
#ifndef HOIST_TRANSFER_PREFAULT_H
#define HOIST_TRANSFER_PREFAULT_H

#include <stdatomic.h>

#include "base/region.h"

struct prefault {
    _Atomic uintptr_t next, end;
    uintptr_t start;
    atomic_int threads_at_work;
};

/* Also true if the kernel will not say. */
bool is_resident(const void *address);

/* Does nothing unless the region is large and its pages are missing. No value changes. */
void prefault_begin(struct prefault *prefault, const struct region *region);

/* Returns false if there is nothing to do, or enough threads are at it. */
bool prefault_some(struct prefault *prefault, int most_threads);

/* Returns once no thread is touching the region. */
void prefault_end(struct prefault *prefault);

#endif
