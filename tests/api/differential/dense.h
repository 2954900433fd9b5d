/* The reference: matrices of double complex in scratch memory, and plain loops over them. */
#ifndef HOIST_TESTS_DENSE_H
#define HOIST_TESTS_DENSE_H

#include "trial.h"

struct dense {
    int64_t rows, columns;
    number *elements;
};

#define AT(matrix, row, column) (matrix).elements[(row) + (column) * (matrix).rows]

/* Which elements of a matrix are stored, and what the others are taken to be. */
enum structure { GENERAL, TRIANGULAR, UNIT_TRIANGULAR, SYMMETRIC, HERMITIAN };

struct form {
    enum structure structure;
    hoist_uplo uplo;
};

#define FULL ((struct form){GENERAL, HOIST_UPPER})

static inline struct form triangle(hoist_uplo uplo, hoist_diag diag) {
    return (struct form){diag == HOIST_UNIT ? UNIT_TRIANGULAR : TRIANGULAR, uplo};
}

static inline bool is_stored(struct form form, int64_t row, int64_t column) {
    if (form.structure == GENERAL)
        return true;
    if (row == column)
        return form.structure != UNIT_TRIANGULAR;
    return (row < column) == (form.uplo == HOIST_UPPER);
}

/* The transposition that leaves a symmetric or Hermitian matrix as it is. */
static inline hoist_trans mirror_of(enum structure structure) {
    return structure == HERMITIAN ? HOIST_CONJ_TRANS : HOIST_TRANS;
}

struct dense zeros(int64_t rows, int64_t columns);
struct dense nans(int64_t rows, int64_t columns);
struct dense identity(int64_t order);
struct dense draw_dense(int64_t rows, int64_t columns);

/* NaN if the factor is zero, because such an operand may have no effect. */
struct dense draw_factored(number factor, int64_t rows, int64_t columns);

/* Well conditioned in any form, and positive definite as a Hermitian matrix. */
struct dense draw_conditioned(int64_t rows, int64_t columns);

/* The matrix that the stored elements of `a` stand for. */
struct dense completed(struct dense a, struct form form);

struct dense block(struct dense a, int64_t row, int64_t column, int64_t rows, int64_t columns);
struct dense op(hoist_trans trans, struct dense a);
struct dense adjoint(struct dense a);
struct dense scaled(number factor, struct dense a);
struct dense rounded_dense(struct dense a);
struct dense product(struct dense a, struct dense b);

/* a diag(factors) */
struct dense scaled_columns(struct dense a, struct dense factors);

/* a = (1 - tau v v') a, in place */
void reflect(struct dense a, struct dense v, number tau);

#endif
