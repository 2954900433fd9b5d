#ifndef HOIST_BENCH_API_POISSON_H
#define HOIST_BENCH_API_POISSON_H

#include <hoist.h>

/* The 7-point Laplacian on a cube of side^3 points, as sorted CSR with 32-bit indices. */
hoist_sparse_arrays poisson_make(hoist_type type, int side);
void poisson_free(const hoist_sparse_arrays *arrays);

#endif
