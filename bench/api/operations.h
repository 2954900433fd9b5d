/* The tables of what `time_api operations` times. */
#ifndef HOIST_BENCH_API_OPERATIONS_H
#define HOIST_BENCH_API_OPERATIONS_H

#include "rig.h"

struct operation {
    const char *name;
    void (*direct)(struct rig *r);
    hoist_status (*hoist)(struct rig *r);
    /* Neither is timed, and each may be null. */
    void (*prepare)(struct rig *r); /* once, after the inputs are filled */
    void (*restore)(struct rig *r); /* before each burst */
    bool is_real_only;
};

/* Operations that share their operands. */
struct family {
    int sizes[2];
    void (*make_operands)(struct rig *r); /* of the size r->n */
    const struct operation *operations;
    size_t count;
    bool is_timed_singly; /* rather than in bursts */
};

#define OPERATIONS(table) .operations = (table), .count = COUNT_OF(table)

extern const struct family level1_family, level2_family, level3_family, batched_family,
    factor_family, least_squares_family, spectral_family, sparse_family;

#endif
