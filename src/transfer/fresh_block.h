/* NumPy's LAPACK operands come fresh from malloc, and taking their pages one column at a time costs
 * more than copying them. So several threads fetch them a little ahead, and as huge pages like
 * those of NumPy's own arrays. */
#ifndef HOIST_TRANSFER_FRESH_BLOCK_H
#define HOIST_TRANSFER_FRESH_BLOCK_H

#include "base/cores.h"

/* Memory that is being filled from its start. */
struct fresh_block {
    char *start;
    int64_t filled, fetched;
};

/* Notes that the bytes at `to` are about to be written. Only a block that glibc's malloc has mapped
 * on its own gets pages, and none beyond its end. */
void fresh_block_fill(struct fresh_block *block, char *to, int64_t bytes, struct thread_pool pool);

#endif
