#include "compress.h"

enum boundary { DIRICHLET, NEUMANN };

/* Powers of i along the grid make a complex Laplacian Hermitian, and keep its eigenvalues. */
static struct dense laplacian(int dimensions, enum boundary boundary) {
    double nodes = trial.round == 0 ? (double)draw_large_size() : (double)draw_between(27, 70);
    int64_t side = lround(pow(nodes, 1.0 / dimensions));
    int64_t order = lround(pow((double)side, dimensions));
    number link = is_complex() ? NUMBER(0, -1) : -1;
    struct dense a = zeros(order, order);
    for (int64_t node = 0; node < order; node++) {
        for (int64_t step = 1; step < order; step *= side) {
            int64_t along = node / step % side;
            AT(a, node, node) += boundary == NEUMANN ? (along > 0) + (along < side - 1) : 2;
            if (along > 0) {
                AT(a, node, node - step) = link;
                AT(a, node - step, node) = conj(link);
            }
        }
    }
    return a;
}

static struct dense poisson(void) {
    return laplacian(2 + (trial.round + (int)trial.type) % 2, DIRICHLET);
}

/* Its rows are rotated, so that the pattern is not symmetric and the diagonal has zeros. */
static struct dense unsymmetric(void) {
    struct dense a = poisson();
    struct dense result = zeros(a.rows, a.rows);
    for (int64_t j = 0; j < a.rows; j++)
        for (int64_t i = 0; i < a.rows; i++)
            AT(result, (i + 2) % a.rows, j) = AT(a, i, j) * (i < j ? 0.5 : 1);
    return result;
}

/* Powers of two, whose spread is more than the precision can resolve once it is squared. */
static struct dense draw_scales(int64_t count, bool vary) {
    int reach = is_single() ? 7 : 24;
    struct dense scales = zeros(count, 1);
    for (int64_t i = 0; i < count; i++)
        scales.elements[i] = vary ? ldexp(1, (int)draw_between(-reach, reach)) : 1;
    return scales;
}

static struct dense scaled_rows(struct dense a, struct dense factors) {
    return adjoint(scaled_columns(adjoint(a), factors));
}

/* Solves the system with its rows and columns scaled, and takes the residual without them. */
static void check_scaled_solve(hoist_sparse_method method, struct dense value,
                               struct dense row_scales, struct dense column_scales) {
    struct dense wanted = draw_dense(value.rows, 1);
    hoist_sparse *a = compress(scaled_rows(scaled_columns(value, column_scales), row_scales));
    struct operand *b = place_vector(scaled_rows(wanted, row_scales));
    struct operand *x = trial.round % 3 == 1 ? b : place_vector(nans(value.rows, 1));
    assert_ok(hoist_sparse_solve(context, method, a, b->vector, x->vector));
    expect_near(wanted, 4, {1, value, scaled_rows(fetch(x), column_scales)});
    assert_ok(hoist_sparse_free(context, a));
}

static void check_solve(hoist_sparse_method method, struct dense value) {
    struct dense ones = draw_scales(value.rows, false);
    check_scaled_solve(method, value, ones, ones);
}

static void sparse_cholesky(void) {
    check_solve(HOIST_SPARSE_CHOLESKY, poisson());
}

static void sparse_qr(void) {
    check_solve(HOIST_SPARSE_QR, poisson());
    check_solve(HOIST_SPARSE_QR, unsymmetric());
}

static void sparse_solve_of_order_zero_and_one(void) {
    for (int64_t order = 0; order <= 1; order++) {
        check_solve(HOIST_SPARSE_CHOLESKY, scaled(3, identity(order)));
        check_solve(HOIST_SPARSE_QR, draw_dense(order, order));
    }
}

static void sparse_solve_of_a_badly_scaled_matrix(void) {
    struct dense value = poisson();
    struct dense uneven = draw_scales(value.rows, true);
    struct dense ones = draw_scales(value.rows, false);
    check_scaled_solve(HOIST_SPARSE_CHOLESKY, value, uneven, uneven);
    check_scaled_solve(HOIST_SPARSE_QR, value, uneven, ones);
    check_scaled_solve(HOIST_SPARSE_QR, value, ones, uneven);
    check_scaled_solve(HOIST_SPARSE_QR, value, uneven, uneven);
}

/* x is not fetched, and so must be unchanged. */
static hoist_status status_with(hoist_sparse_method method, struct dense value,
                                struct dense wanted) {
    hoist_sparse *a = compress(value);
    struct operand *b = place_vector(wanted);
    struct operand *x = place_vector(draw_dense(value.rows, 1));
    hoist_status status = hoist_sparse_solve(context, method, a, b->vector, x->vector);
    assert_ok(hoist_sparse_free(context, a));
    return status;
}

static hoist_status status_of(hoist_sparse_method method, struct dense value) {
    return status_with(method, value, draw_dense(value.rows, 1));
}

static void expect_singular(struct dense value) {
    assert_int_equal(status_of(HOIST_SPARSE_CHOLESKY, value), HOIST_NOT_DEFINITE);
    assert_int_equal(status_of(HOIST_SPARSE_QR, value), HOIST_SINGULAR);
}

/* Rounding leaves a pivot that is tiny, but not zero. */
static void sparse_solve_finds_a_neumann_laplacian_singular(void) {
    expect_singular(laplacian(2 + trial.round % 2, NEUMANN));
}

/* A birth-death chain: its columns add up to zero, yet no diagonal of R is small. */
static void sparse_qr_finds_a_chain_singular(void) {
    int64_t n = 20 << trial.round;
    struct dense value = zeros(n, n);
    for (int64_t i = 0; i + 1 < n; i++) {
        AT(value, i + 1, i) = -1;
        AT(value, i, i + 1) = -3;
        AT(value, i, i) += 1;
        AT(value, i + 1, i + 1) += 3;
    }
    assert_int_equal(status_of(HOIST_SPARSE_QR, value), HOIST_SINGULAR);
    assert_int_equal(status_of(HOIST_SPARSE_QR, adjoint(value)), HOIST_SINGULAR);
}

static void sparse_solve_finds_an_empty_row_singular(void) {
    struct dense value = poisson();
    int64_t empty = draw_between(0, value.rows - 1);
    for (int64_t i = 0; i < value.rows; i++)
        AT(value, empty, i) = AT(value, i, empty) = 0;
    expect_singular(value);
    expect_singular(zeros(4, 4));
}

static void only_sparse_qr_takes_an_indefinite_matrix(void) {
    struct dense value = poisson();
    int64_t at = draw_between(0, value.rows - 1);
    AT(value, at, at) *= -1;
    assert_int_equal(status_of(HOIST_SPARSE_CHOLESKY, value), HOIST_NOT_DEFINITE);
    check_solve(HOIST_SPARSE_QR, value);
}

static void sparse_cholesky_refuses_an_unsymmetric_matrix(void) {
    struct dense value = poisson();
    struct dense half = completed(value, triangle(HOIST_LOWER, HOIST_NON_UNIT));
    assert_int_equal(status_of(HOIST_SPARSE_CHOLESKY, half), HOIST_BAD_ARGUMENT);
    AT(value, 0, 1) *= -1;
    assert_int_equal(status_of(HOIST_SPARSE_CHOLESKY, value), HOIST_BAD_ARGUMENT);
}

static void sparse_solve_refuses_nan_and_infinity(void) {
    hoist_sparse_method method = trial.round % 2 ? HOIST_SPARSE_QR : HOIST_SPARSE_CHOLESKY;
    struct dense value = poisson();
    struct dense wanted = draw_dense(value.rows, 1);
    AT(wanted, value.rows - 1, 0) = INFINITY;
    assert_int_equal(status_with(method, value, wanted), HOIST_NOT_FINITE);
    AT(value, 3, 3) = NAN;
    assert_int_equal(status_of(method, value), HOIST_NOT_FINITE);
}

const struct check sparse_solve_checks[] = {
    CHECK(sparse_cholesky, 3),
    CHECK(sparse_qr, 2),
    CHECK(sparse_solve_of_order_zero_and_one, 1),
    CHECK(sparse_solve_of_a_badly_scaled_matrix, 2),
    CHECK(sparse_solve_finds_a_neumann_laplacian_singular, 2),
    CHECK(sparse_qr_finds_a_chain_singular, 3),
    CHECK(sparse_solve_finds_an_empty_row_singular, 1),
    CHECK(only_sparse_qr_takes_an_indefinite_matrix, 1),
    CHECK(sparse_cholesky_refuses_an_unsymmetric_matrix, 1),
    CHECK(sparse_solve_refuses_nan_and_infinity, 2),
    {0},
};
