/* Copies into and out of pinned memory.
 *
 * The device is slow to take a line from a core's own cache, and a trip through main memory costs
 * bandwidth that the link then lacks. So a copy may demote each pinned line to the shared cache.
 * That slows the copiers, which have no time to spare in long two-way traffic. */
#ifndef HOIST_TRANSFER_STAGING_H
#define HOIST_TRANSFER_STAGING_H

#include <stdbool.h>
#include <stdint.h>

void copy_to_staging(char *staging, const char *from, int64_t bytes, bool demotes);
void copy_from_staging(char *to, const char *staging, int64_t bytes, bool demotes);

/* Only after this do other threads, and the device, see what those two wrote. */
void finish_copies(void);

/* The processor's own prefetcher stops at each page, and cannot foresee the next column. */
void prefetch_start(const char *from, int64_t bytes);

#endif
