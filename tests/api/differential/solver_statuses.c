/* What the dense solvers refuse. An operand that is not fetched must be unchanged. */
#include "problems.h"

static int64_t draw_order(void) {
    return trial.round == 0 ? draw_large_size() : draw_between(3, 70);
}

static void expect_failure(hoist_status status, hoist_status expected, int64_t vendor_code) {
    assert_int_equal(status, expected);
    assert_int_equal(hoist_last_error()->status, expected);
    assert_int_equal(hoist_last_error()->vendor_code, vendor_code);
}

static struct dense with_zero_column(struct dense a, int64_t column) {
    for (int64_t i = 0; i < a.rows; i++)
        AT(a, i, column) = 0;
    return a;
}

static void lu_counts_to_the_first_zero_pivot(void) {
    int64_t n = draw_order();
    int64_t column = draw_between(n / 2, n - 1);
    struct operand *a = place(with_zero_column(with_zero_column(draw_dense(n, n), column), n - 1));
    struct operand *pivots = place_beside(a, HOIST_INT64);
    expect_failure(hoist_lu(context, a->matrix, pivots->vector), HOIST_SINGULAR, column + 1);
    struct dense factors = fetch(a);
    struct dense rows = fetch(pivots);
    assert_true(AT(factors, column, column) == 0);
    for (int64_t i = 0; i < n; i++) {
        assert_in_range((int64_t)creal(rows.elements[i]), i + 1, n);
        assert_true(isfinite(cabs(AT(factors, n - 1, i))));
    }
}

static struct operand *place_with_diagonal(int64_t order, int64_t at, double value) {
    struct dense a = draw_conditioned(order, order);
    AT(a, at, at) = value;
    return place_matrix(a, (struct form){HERMITIAN, draw_uplo()}, ON_DEVICE);
}

static void cholesky_counts_to_the_first_bad_minor(void) {
    int64_t n = draw_order();
    int64_t at = trial.round == 1 ? 0 : draw_between(n / 2, n - 1);
    struct operand *a = place_with_diagonal(n, at, at == 0 ? 0 : -1);
    expect_failure(hoist_cholesky(context, a->form.uplo, a->matrix), HOIST_NOT_DEFINITE, at + 1);
    fetch(a); /* for its guards */
}

static void cholesky_does_not_hide_nan(void) {
    int64_t n = draw_order();
    int64_t at = draw_between(0, n - 1);
    struct operand *a = place_with_diagonal(n, at, NAN);
    hoist_status status = hoist_cholesky(context, a->form.uplo, a->matrix);
    struct dense factor = fetch(a);
    assert_true(status == HOIST_NOT_DEFINITE ||
                (status == HOIST_OK && isnan(creal(AT(factor, at, at)))));
}

static void least_squares_needs_full_rank(void) {
    int64_t n = draw_order();
    struct dense tall = with_zero_column(draw_dense(n + 5, n), draw_between(0, n - 1));
    struct operand *a = place(trial.round % 2 ? adjoint(tall) : tall);
    struct operand *b = place(draw_dense(a->value.rows, 2));
    struct operand *x = place(draw_dense(a->value.columns, 2));
    assert_int_equal(hoist_least_squares(context, a->matrix, b->matrix, x->matrix), HOIST_SINGULAR);
}

/* Starts, ends and durations: the rounding comes from columns far longer than the dependent one. */
static void least_squares_sees_long_columns_cancel(void) {
    struct dense table = zeros(100, 3);
    for (int64_t i = 0; i < table.rows; i++) {
        AT(table, i, 0) = (double)draw_between(1000, 1999);
        AT(table, i, 2) = (double)draw_between(0, 2);
        AT(table, i, 1) = AT(table, i, 0) + AT(table, i, 2);
    }
    hoist_matrix b = place(draw_dense(table.rows, 1))->matrix;
    hoist_matrix x = place(draw_dense(3, 1))->matrix;
    assert_int_equal(hoist_least_squares(context, place(table)->matrix, b, x), HOIST_SINGULAR);
}

static void least_squares_takes_the_largest_numbers(void) {
    struct dense a = scaled(is_single() ? 0x1p127 : 0x1p1023, identity(2));
    AT(a, 1, 0) = AT(a, 0, 0);
    struct operand *x = place(nans(2, 1));
    assert_ok(hoist_least_squares(context, place(a)->matrix, place(block(a, 0, 0, 2, 1))->matrix,
                                  x->matrix));
    struct dense found = fetch(x);
    assert_true(cabs(AT(found, 0, 0) - 1) + cabs(AT(found, 1, 0)) < 1e-5);
}

/* cuSOLVER makes finite factors of this one. */
static void lu_finds_one_nan_in_a_large_matrix(void) {
    struct dense value = draw_dense(600, 600);
    AT(value, 417, 333) = NAN;
    struct operand *a = place(value);
    assert_int_equal(hoist_lu(context, a->matrix, place_beside(a, HOIST_INT64)->vector),
                     HOIST_NOT_FINITE);
}

static void solvers_refuse_nan_and_infinity(void) {
    int64_t n = draw_between(3, 70);
    double poison = (const double[]){NAN, INFINITY, -INFINITY}[trial.round % 3];
    struct dense value = draw_dense(n, n);
    AT(value, n - 1, draw_between(0, n - 2)) =
        is_complex() && draw_bool() ? NUMBER(1, poison) : poison;
    struct operand *matrix = place(value);
    hoist_matrix a = matrix->matrix;
    hoist_matrix first = place(draw_dense(n, n))->matrix;
    hoist_matrix second = place(draw_dense(n, n))->matrix;
    hoist_vector pivots = place_beside(matrix, HOIST_INT64)->vector;
    hoist_vector tau = place_beside(matrix, trial.type)->vector;
    hoist_vector values = place_beside(matrix, real_type())->vector;
    assert_int_equal(hoist_lu(context, a, pivots), HOIST_NOT_FINITE);
    assert_int_equal(hoist_qr(context, a, tau), HOIST_NOT_FINITE);
    assert_int_equal(hoist_least_squares(context, a, first, second), HOIST_NOT_FINITE);
    assert_int_equal(hoist_symmetric_eigen(context, HOIST_LOWER, a, values, &first),
                     HOIST_NOT_FINITE);
    assert_int_equal(hoist_svd(context, a, values, &first, &second), HOIST_NOT_FINITE);
}

const struct check solver_status_checks[] = {
    CHECK(lu_counts_to_the_first_zero_pivot, 2),
    CHECK(cholesky_counts_to_the_first_bad_minor, 3),
    CHECK(cholesky_does_not_hide_nan, 2),
    CHECK(least_squares_needs_full_rank, 2),
    CHECK(least_squares_sees_long_columns_cancel, 5),
    CHECK(least_squares_takes_the_largest_numbers, 1),
    CHECK(lu_finds_one_nan_in_a_large_matrix, 1),
    CHECK(solvers_refuse_nan_and_infinity, 3),
    {0},
};
