/* Copies into and out of pinned memory that leave it where the device reaches it fastest.
 *
 * That is the shared cache. The device is slow to take a line from a core's own cache, and a trip
 * through main memory costs bandwidth that the link then lacks. */
#ifndef HOIST_TRANSFER_STAGING_H
#define HOIST_TRANSFER_STAGING_H

#include <stdint.h>

void copy_to_staging(char *staging, const char *from, int64_t bytes);

/* Another thread sees the bytes only after `finish_copies_from_staging`. */
void copy_from_staging(char *to, const char *staging, int64_t bytes);
void finish_copies_from_staging(void);

/* The processor's own prefetcher stops at each page, and cannot foresee the next column. */
void prefetch_start(const char *from, int64_t bytes);

#endif
