/* What CG, LSQR and Lanczos share. They work on vectors and an operator that are scaled by powers
 * of two to about 1, so that no square overflows or underflows. */
#ifndef HOIST_ALGORITHMS_KRYLOV_H
#define HOIST_ALGORITHMS_KRYLOV_H

#include "algorithms/operator.h"

/* a x = b, with its arguments checked. */
struct linear_system {
    struct linear_operator a;
    struct vector_argument b, x;
};

struct linear_system take_system(struct workspace *space, hoist_operator a, const hoist_vector *b,
                                 const hoist_vector *x);

/* Gives x and the result if the request is still live, and ends the request. */
hoist_status conclude_solve(struct linear_system *system, char *x, hoist_solve_result found,
                            hoist_solve_result *result);

static inline struct vector adjacent(char *data) {
    return (struct vector){data, 1};
}

/* Fails unless it is finite, and then names `sources` as where NaN or Inf may have come from. */
double finite_norm(struct request *request, char *vector, int64_t length, const char *sources);

/* By 2^exponent, which need not be in range. */
void scale_exactly(struct request *request, char *vector, int64_t length, int exponent);

/* Enqueues steps, a batch at a time, until the state stops or there are `limit` in all. */
struct stepper {
    struct linear_operator *a;
    void (*step)(void *method, int64_t index_in_batch);
    void *method;
    int64_t taken, limit;
    double state[STATE_SIZE];
};

/* Starts from the state that the device has, and leaves a copy of the last. Returns its stop. */
int take_steps(struct stepper *stepper);

#endif
