/* A dense, sparse or caller's operator, behind one product. */
#ifndef HOIST_ALGORITHMS_OPERATOR_H
#define HOIST_ALGORITHMS_OPERATOR_H

#include "algorithms/workspace.h"

struct linear_operator {
    struct workspace *space;
    hoist_operator given;
    struct matrix_argument shape; /* it has data only if it is dense */
    struct csr *stored[2];        /* a sparse one, and its transpose */
    char *products;               /* for one that is not fused */
    char *states, *sums;          /* for each column */
};

/* Sets the request's type. */
struct linear_operator take_operator(struct workspace *space, hoist_operator given);

/* Before the workspace opens. */
void reserve_for_products(struct linear_operator *a, int64_t columns, bool with_transpose);

/* Between the columns of a block of vectors. */
static inline int64_t pitch_for(int64_t length) {
    return round_up(larger(length, 1), 32);
}

/* y = alpha op(a) x + beta y with the factors in each column's state, unless that has stopped. */
struct product {
    char trans;
    char *x, *y;
    int64_t columns;
    bool dots_with_x; /* the sums are of y x, and not of y y */
};

/* Returns how many sums each column has. */
int64_t apply(struct linear_operator *a, struct product product);

/* The same with the given factors, which replace the states. */
void apply_with(struct linear_operator *a, double alpha, double beta, struct product product);

/* Gives every column this state. */
void set_states(struct linear_operator *a, const double state[STATE_SIZE], int64_t columns);

/* Of a square one that is not a callback. */
void copy_diagonal(struct linear_operator *a, char *to);

#endif
