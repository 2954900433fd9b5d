/* NumPy's LAPACK operands come fresh from malloc, and taking their pages one column at a time costs
 * more than copying them. So the pages are fetched at once, and as huge ones like NumPy's arrays.
 */
#ifndef HOIST_TRANSFER_FRESH_BLOCK_H
#define HOIST_TRANSFER_FRESH_BLOCK_H

#include "base/cores.h"

/* For a matrix that is being filled from `start`, and is at most `most_bytes` long. Does nothing
 * unless it heads an anonymous mapping of about its size, untouched beyond `filled_bytes`. */
void fetch_fresh_block(char *start, int64_t filled_bytes, int64_t most_bytes,
                       struct thread_pool pool);

#endif
