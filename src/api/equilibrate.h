/* Scales a square sparse matrix on the host by powers of two, so that one threshold on its pivots
 * tells whether it is singular, whatever the units of its rows and columns. */
#ifndef HOIST_API_EQUILIBRATE_H
#define HOIST_API_EQUILIBRATE_H

#include "base/csr.h"

/* The exponents by which each row and each column has been scaled. They start as 0. */
struct scales {
    int *rows, *columns;
};

/* Gives it a diagonal near 1. Fails unless that is positive, and the matrix is Hermitian to within
 * `rounding`. */
hoist_status equilibrate_definite(struct csr *a, double rounding, struct scales scales);

/* Gives each row and column a largest entry near 1. Fails if one has only zeros. */
hoist_status equilibrate_general(struct csr *a, struct scales scales);

struct scalar scalar_shifted(struct scalar value, int exponent);

#endif
