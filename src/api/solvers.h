/* What the dense solvers share. */
#ifndef HOIST_API_SOLVERS_H
#define HOIST_API_SOLVERS_H

#include "api/arguments.h"

/* Pivots, tau or values, as a column. */
struct device_matrix take_numbers(struct request *request, const char *name,
                                  const hoist_vector *vector, hoist_type type,
                                  const struct matrix_argument *a);

static inline struct footprint numbers_footprint(const char *name, struct device_matrix column) {
    return matrix_footprint(&(struct matrix_argument){name, column, false});
}

/* Starts the solver, runs the driver unless `a` is empty, and ends the request. */
hoist_status solve_with(struct request *request, void (*drive)(struct trip *trip), const void *job,
                        struct device_matrix a);

#endif
