/* Copies between a program's matrix and the dense layout that crosses the link. */
#ifndef HOIST_TRANSFER_PACK_H
#define HOIST_TRANSFER_PACK_H

#include "base/region.h"

/* The leading dimension of a packed block. */
int64_t packed_ld(int64_t rows, int64_t element_size);

static inline int64_t packed_column_bytes(const struct region *region) {
    return packed_ld(region->rows, region->element_size) * region->element_size;
}

static inline int64_t packed_bytes(const struct region *region) {
    return packed_column_bytes(region) * region->columns;
}

/* `packed` holds just the given columns. What is outside the region is packed as zero, and is
 * neither read nor written in the matrix. staging.h explains `demotes`. */
void pack(const struct region *region, struct range columns, char *packed, bool demotes);
void unpack(const struct region *region, struct range columns, char *packed, bool demotes);

#endif
