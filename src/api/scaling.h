/* The vendors' solvers lack LAPACK's guards against overflow and underflow, and may hide a NaN. So
 * the API measures a matrix first, and scales it by a power of two. */
#ifndef HOIST_API_SCALING_H
#define HOIST_API_SCALING_H

#include "offload/lapack/trip.h"

/* A power of two near the mean magnitude, whose reciprocal the type can hold too. Fails the trip
 * if the matrix is not finite. */
double scale_of(struct trip *trip, const char *name, struct device_matrix a);

/* The same, but 1 where squares are safe. */
double scale_if_extreme(struct trip *trip, const char *name, struct device_matrix a);

/* Multiplies a square's triangle, with its diagonal. A factor of 0 hides even NaN. */
void scale_triangle(struct trip *trip, char uplo, double factor, struct device_matrix square);

#endif
