/* The solver's routines for a back end that has none, from the rest of its table. Cholesky and QR
 * take each panel to the CPU, while the device is still applying the one before. */
#ifndef HOIST_OFFLOAD_LAPACK_COMPOSED_COMPOSED_H
#define HOIST_OFFLOAD_LAPACK_COMPOSED_COMPOSED_H

#include "offload/lapack/steps.h"

enum { WIDEST_QR_PANEL = 128 };

/* Narrower for a small matrix, so that it has several. */
static inline int64_t panel_width(int64_t order, int64_t widest) {
    return smaller(round_up(divide_up(order, 8), 32), widest);
}

/* Each takes the call as a solver would, and its A. Those that can fail return the info. */
int64_t composed_getrf(struct trip *trip, const struct lapack_call *call, struct device_matrix a);
void composed_getrs(struct trip *trip, const struct lapack_call *call, struct device_matrix a);
int64_t composed_potrf(struct trip *trip, const struct lapack_call *call, struct device_matrix a);
void composed_geqrf(struct trip *trip, const struct lapack_call *call, struct device_matrix a);
void composed_orgqr(struct trip *trip, const struct lapack_call *call, struct device_matrix a);
void composed_ormqr(struct trip *trip, const struct lapack_call *call, struct device_matrix a);

/* These need the trip's `system_lapack`, and syevd a lower triangle. */
int64_t composed_syevd(struct trip *trip, const struct lapack_call *call, struct device_matrix a);
int64_t composed_gesdd(struct trip *trip, const struct lapack_call *call, struct device_matrix a);

int64_t run_composed(struct trip *trip, const struct lapack_call *call, struct device_matrix a);

#endif
