/* What one probe's Lanczos coefficients say of z' f(a) z / z' z, and how far that can be trusted.
 */
#ifndef HOIST_ALGORITHMS_PROBE_H
#define HOIST_ALGORITHMS_PROBE_H

#include "algorithms/workspace.h"

struct integrand {
    struct request *request;
    double (*f)(double eigenvalue, void *data); /* null for the logarithm */
    void *data;
    int a_exponent;
};

/* For each of `steps` steps, a diagonal element and then the next beside it, `stride` apart. */
struct probe {
    const double *coefficients;
    int64_t stride, steps, number;
};

struct quadrature {
    double value;
    double rounding;
    /* Of the finite degree: the change from half of it, and to that from a quarter; and what
     * such changes would not show. */
    double last_change, change_before, doubt;
};

/* Returns the degree, which is less than `steps` if the probe has exhausted an invariant subspace.
 */
int64_t integrate_probe(const struct integrand *integrand, struct probe probe,
                        struct quadrature *found);

#endif
