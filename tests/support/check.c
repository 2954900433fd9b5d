/* The check multiplies both sides of the routine's equation by a random vector, so its cost is that
 * of reading the matrices, and one wrong element shows. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/problem.h"

enum { BAND = 256 };

static void add_band(const struct stored_matrix *matrix, enum element_type type, char trans,
                     struct range rows, struct range columns, const number *x, number *y) {
    for (int64_t column = columns.first; column < range_end(columns); column++) {
        for (int64_t row = rows.first; row < range_end(rows); row++) {
            if (!is_stored(matrix, row, column) || (matrix->uplo && row == column))
                continue;
            number value = load(matrix, type, row, column);
            if (trans == 'N')
                y[row] += value * x[column];
            else
                y[column] += (trans == 'C' ? conj(value) : value) * x[row];
        }
    }
}

/* Adds op(stored elements) x to y, leaving out the diagonal of a triangle. */
static void add_product(const struct problem *problem, const struct stored_matrix *matrix,
                        char trans, const number *x, number *y) {
    int64_t length = trans == 'N' ? matrix->rows : matrix->columns;
    IN_PARALLEL
    for (int64_t first = 0; first < length; first += BAND) {
        struct range band = range_between(first, smaller(first + BAND, length));
        add_band(matrix, problem->call.type, trans,
                 trans == 'N' ? band : (struct range){0, matrix->rows},
                 trans == 'N' ? (struct range){0, matrix->columns} : band, x, y);
    }
}

/* Returns op(matrix) x, with a triangle read as the routine reads it. */
static number *times(const struct problem *problem, const struct stored_matrix *matrix, char trans,
                     const number *x) {
    const struct level3_call *call = &problem->call;
    number *y = calloc((size_t)larger(matrix->rows, matrix->columns), sizeof *y);
    add_product(problem, matrix, trans, x, y);
    if (matrix->uplo && !is_triangular(call->operation))
        add_product(problem, matrix, mirror_flag(call->operation), x, y);
    for (int64_t i = 0; matrix->uplo && i < matrix->rows; i++) {
        number diagonal = load(matrix, call->type, i, i);
        if (is_hermitian(call->operation))
            diagonal = creal(diagonal);
        else if (is_triangular(call->operation) && call->diag == 'U')
            diagonal = 1;
        y[i] += (trans == 'C' ? conj(diagonal) : diagonal) * x[i];
    }
    return y;
}

struct term {
    const struct stored_matrix *left; /* may be null */
    char left_trans;
    const struct stored_matrix *right;
    char right_trans;
};

static void add_term(const struct problem *problem, number weight, struct term term,
                     const number *x, number *sum) {
    number *inner = times(problem, term.right, term.right_trans, x);
    number *outer = term.left ? times(problem, term.left, term.left_trans, inner) : NULL;
    for (int64_t i = 0; i < problem->call.m; i++)
        sum[i] += weight * (outer ? outer : inner)[i];
    free(inner);
    free(outer);
}

static struct term sided_term(const struct problem *problem, const struct stored_matrix *other) {
    char trans = (char)(is_triangular(problem->call.operation) ? problem->call.trans_a : 'N');
    return problem->call.side == 'L' ? (struct term){&problem->a, trans, other, 'N'}
                                     : (struct term){other, 'N', &problem->a, trans};
}

static void add_residual(const struct problem *problem, const number *x, number *sum) {
    const struct level3_call *call = &problem->call;
    number alpha = NUMBER(call->alpha.real, call->alpha.imaginary);
    const struct stored_matrix *a = &problem->a;
    const struct stored_matrix *b = problem->b.data ? &problem->b : a;
    struct term before = {.right = &problem->c_before, .right_trans = 'N'};
    if (call->operation == OP_TRSM) {
        add_term(problem, -1, sided_term(problem, &problem->c), x, sum);
        add_term(problem, alpha, before, x, sum);
        return;
    }
    add_term(problem, -1, (struct term){.right = &problem->c, .right_trans = 'N'}, x, sum);
    if (!is_zero(call->beta))
        add_term(problem, NUMBER(call->beta.real, call->beta.imaginary), before, x, sum);
    char other = (char)(call->trans_a == 'N' ? mirror_flag(call->operation) : 'N');
    if (is_sided(call->operation))
        add_term(problem, alpha,
                 sided_term(problem, call->operation == OP_TRMM ? &problem->c_before : b), x, sum);
    else
        add_term(problem, alpha,
                 (struct term){a, call->trans_a, b,
                               (char)(call->operation == OP_GEMM ? call->trans_b : other)},
                 x, sum);
    if (is_rank_2k(call->operation))
        add_term(problem, is_hermitian(call->operation) ? conj(alpha) : alpha,
                 (struct term){b, call->trans_a, a, other}, x, sum);
}

static const char *check_layout(const struct problem *problem) {
    const struct stored_matrix *c = &problem->c;
    int64_t size = element_size(problem->call.type);
    for (int64_t column = 0; column < c->columns; column++) {
        int64_t first = c->uplo == 'L' ? column : 0;
        int64_t end = c->uplo == 'U' ? column + 1 : c->rows;
        const char *now = c->data + column * c->ld * size;
        const char *before = problem->c_before.data + column * c->ld * size;
        if (memcmp(now, before, (size_t)(first * size)) != 0 ||
            memcmp(now + end * size, before + end * size,
                   (size_t)((column_length(c, column) - end) * size)) != 0)
            return "an element outside the output was written";
        if (c->uplo && is_hermitian(problem->call.operation) &&
            cimag(load(c, problem->call.type, column, column)) != 0)
            return "the diagonal is not real";
    }
    for (const char *at = problem->guarded ? first_page(c) : c->data; at < c->data; at++)
        if (*at)
            return "the memory before the output was written";
    return NULL;
}

const char *problem_check(const struct problem *problem) {
    const struct level3_call *call = &problem->call;
    number *x = calloc((size_t)call->n, sizeof *x);
    number *residual = calloc((size_t)call->m, sizeof *residual);
    uint64_t state = 1;
    for (int64_t i = 0; i < call->n; i++)
        x[i] = random_between(&state, 0, 1) ? (double)random_between(&state, 512, 1536) / 1024 : -1;
    add_residual(problem, x, residual);

    /* Random rounding errors grow as square roots. This is tight enough to catch TF32. */
    double terms = sqrt((double)call->k);
    double typical = (is_triangular(call->operation) ? 2 : terms + 1) * sqrt((double)call->n);
    if (call->operation == OP_SYRK || call->operation == OP_HERK)
        typical += (double)call->k / 2; /* the diagonal is a sum of squares */
    typical *= 1 + hypot(call->alpha.real, call->alpha.imaginary);
    double tolerance =
        (is_double(call->type) ? 4 * DBL_EPSILON : 2 * FLT_EPSILON) * (terms + 8) * typical;
    const char *fault = check_layout(problem);
    for (int64_t i = 0; i < call->m; i++)
        if (!(cabs(residual[i]) <= tolerance))
            fault = "the result is wrong";
    free(x);
    free(residual);
    return fault;
}
