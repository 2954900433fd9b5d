/* Gauss's rule for the spectral measure of a probe, from its Lanczos coefficients. */
#ifndef HOIST_ALGORITHMS_QUADRATURE_H
#define HOIST_ALGORITHMS_QUADRATURE_H

#include "base/util.h"

/* On entry `nodes` is the diagonal of a symmetric tridiagonal matrix with entries of about 1, and
 * `beside` starts with the elements beside it. On return `nodes` has the rising eigenvalues, and
 * `weights` the squares of the eigenvectors' first elements. Each array has room for `order`
 * numbers. */
bool find_gauss_rule(int64_t order, double *nodes, double *beside, double *weights);

#endif
