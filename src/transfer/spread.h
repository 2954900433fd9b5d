/* Spreads a large strided vector copy over threads. NumPy turns every matrix to column order and
 * back with one such copy a column, and each element of it misses the cache and the TLB. */
#ifndef HOIST_TRANSFER_SPREAD_H
#define HOIST_TRANSFER_SPREAD_H

#include <stdbool.h>

#include "base/cores.h"

/* No shorter copy is spread. */
enum { SHORTEST_SPREAD = 2048 };

struct vector_copy {
    char *to;
    const char *from;
    int64_t length, to_step, from_step; /* in elements */
    int64_t element_size;
};

bool is_worth_spreading(const struct vector_copy *copy);

/* On the pool's threads, or on Hoist's own if it has no `run`. */
void spread_copy(const struct vector_copy *copy, struct thread_pool pool);

#endif
