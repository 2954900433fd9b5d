/* The cost model of the LAPACK drivers. */
#ifndef HOIST_OFFLOAD_LAPACK_COST_H
#define HOIST_OFFLOAD_LAPACK_COST_H

#include "base/lapack.h"
#include "offload/cost.h"

/* No call is worth a look unless a side of its matrix reaches this. */
enum { SMALLEST_ORDER = 192 };

/* Nothing is small under a limit of 0. */
static inline bool is_small_matrix(int64_t m, int64_t n, uint64_t work_limit) {
    return work_limit > 0 &&
           (work_limit > SMALLEST_WORK || (m < SMALLEST_ORDER && n < SMALLEST_ORDER) ||
            m < SMALLEST_LENGTH || n < SMALLEST_LENGTH);
}

/* On so many of the machine's cores, with the best library at its best. */
double lapack_seconds_on_cores(const struct machine *machine, const struct lapack_call *call,
                               int64_t cores);

double lapack_seconds_on_device(const struct machine *machine, const struct lapack_call *call);

/* Whether the call only reads A, as a factor to solve with. */
static inline bool solves_with_factor(const struct lapack_call *call) {
    return call->family == FAMILY_GETRS || call->family == FAMILY_POTRS ||
           call->family == FAMILY_TRTRS;
}

/* The same for such a call if the device has its factor. */
double lapack_seconds_with_copy(const struct machine *machine, const struct lapack_call *call);

#endif
