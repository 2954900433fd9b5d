/* Lanczos steps on a block of random probes. */
#ifndef HOIST_ALGORITHMS_LANCZOS_H
#define HOIST_ALGORITHMS_LANCZOS_H

#include "algorithms/krylov.h"

struct lanczos {
    struct linear_operator a;
    struct lanczos_job job; /* `step` is how many have been taken */
    int a_exponent;         /* the coefficients are those of a over 2 to this power */
};

/* Opens the workspace, and checks that a is symmetric. Returns how many probes a block may have. */
int64_t lanczos_open(struct lanczos *lanczos, const hoist_trace_options *options,
                     int64_t most_steps);

void lanczos_begin(struct lanczos *lanczos, struct range probes);
void lanczos_advance(struct lanczos *lanczos, int64_t steps_in_all);

/* For each step so far, each probe's diagonal element and then each one's next beside it. The
 * caller frees them. Null after a failure. */
double *lanczos_coefficients(struct lanczos *lanczos);

#endif
