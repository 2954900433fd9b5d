/* LU, Cholesky, QR and least squares, by their residuals. */
#include "problems.h"

static int64_t draw_right_hand_sides(void) {
    return trial.round == 5 ? 0 : draw_between(1, draw_bool() ? 2 : 40);
}

static struct dense upper_factor(struct dense factors) {
    return completed(block(factors, 0, 0, smaller(factors.rows, factors.columns), factors.columns),
                     triangle(HOIST_UPPER, HOIST_NON_UNIT));
}

static struct dense with_rows_swapped(struct dense a, struct dense pivots) {
    struct dense result = scaled(1, a);
    for (int64_t i = 0; i < pivots.rows; i++) {
        int64_t other = (int64_t)creal(pivots.elements[i]) - 1;
        assert_in_range(other, i, a.rows - 1);
        for (int64_t j = 0; j < a.columns; j++) {
            number kept = AT(result, i, j);
            AT(result, i, j) = AT(result, other, j);
            AT(result, other, j) = kept;
        }
    }
    return result;
}

static void lu(void) {
    struct problem problem = draw_problem();
    struct operand *a = place(draw_dense(problem.rows, problem.columns));
    struct operand *pivots = place_beside(a, HOIST_INT64);
    assert_ok(hoist_lu(context, a->matrix, pivots->vector));
    struct dense factors = fetch(a);
    struct dense l = completed(block(factors, 0, 0, problem.rows, pivots->value.rows),
                               triangle(HOIST_LOWER, HOIST_UNIT));
    /* A complex pivot is the largest by |real| + |imaginary|, and may not be by modulus. */
    for (int64_t i = 0; i < l.rows * l.columns; i++)
        assert_true(cabs(l.elements[i]) < (is_complex() ? 1.415 : 1.001));
    expect_sum(with_rows_swapped(a->value, fetch(pivots)), {1, l, upper_factor(factors)});
    if (problem.rows != problem.columns)
        return;
    for (hoist_trans trans = HOIST_NO_TRANS; trans <= HOIST_CONJ_TRANS; trans++) {
        note(" trans %d,", trans);
        struct operand *b = place(draw_dense(problem.rows, draw_right_hand_sides()));
        assert_ok(hoist_lu_solve(context, trans, a->matrix, pivots->vector, b->matrix));
        expect_near(b->value, solver_slack(factors) / 4, {1, op(trans, a->value), fetch(b)});
    }
    expect_unchanged(a);
    expect_unchanged(pivots);
}

static void cholesky(void) {
    int64_t n = draw_problem().rows;
    hoist_uplo uplo = trial.round % 2 ? HOIST_UPPER : HOIST_LOWER;
    struct operand *a =
        place_matrix(draw_conditioned(n, n), (struct form){HERMITIAN, uplo}, ON_DEVICE);
    assert_ok(hoist_cholesky(context, uplo, a->matrix));
    a->form = triangle(uplo, HOIST_NON_UNIT);
    struct dense l = uplo == HOIST_LOWER ? fetch(a) : adjoint(fetch(a));
    for (int64_t i = 0; i < n; i++)
        assert_true(creal(AT(l, i, i)) > 0 && cimag(AT(l, i, i)) == 0);
    expect_near(a->value, solver_slack(l) / 4, {1, l, adjoint(l)});

    struct operand *b = place(draw_dense(n, draw_right_hand_sides()));
    assert_ok(hoist_cholesky_solve(context, uplo, a->matrix, b->matrix));
    expect_sum(b->value, {1, a->value, fetch(b)});
    expect_unchanged(a);
}

/* Q c or Q' c, from reflectors in LAPACK's layout. */
static struct dense reflected(struct dense factors, struct dense tau, bool is_adjoint,
                              struct dense c) {
    struct dense reflectors = completed(factors, triangle(HOIST_LOWER, HOIST_UNIT));
    struct dense result = scaled(1, c);
    for (int64_t step = 0; step < tau.rows; step++) {
        int64_t i = is_adjoint ? step : tau.rows - 1 - step;
        reflect(result, block(reflectors, 0, i, factors.rows, 1),
                is_adjoint ? conj(tau.elements[i]) : tau.elements[i]);
    }
    return result;
}

/* A factorization on the device, and a copy of it. */
struct qr {
    struct operand *a, *tau;
    struct dense factors, taus;
};

static void check_qr_multiply(const struct qr *qr, hoist_side side) {
    hoist_trans trans = draw_trans_or(HOIST_CONJ_TRANS);
    bool is_right = side == HOIST_RIGHT;
    hoist_trans to_left = is_right ? HOIST_CONJ_TRANS : HOIST_NO_TRANS;
    struct dense value = draw_dense(qr->factors.rows, draw_right_hand_sides());
    struct operand *c = place(op(to_left, value));
    assert_ok(hoist_qr_multiply(context, side, trans, qr->a->matrix, qr->tau->vector, c->matrix));
    bool is_adjoint = (trans != HOIST_NO_TRANS) != is_right;
    expect_near(op(to_left, fetch(c)), solver_slack(value),
                times(1, reflected(qr->factors, qr->taus, is_adjoint, value)));
}

static struct dense checked_q(const struct qr *qr) {
    int64_t rows = qr->factors.rows;
    const int64_t widths[] = {qr->taus.rows, rows, draw_between(qr->taus.rows, rows)};
    struct operand *formed = place(nans(rows, widths[draw_between(0, 2)]));
    assert_ok(hoist_qr_form_q(context, qr->a->matrix, qr->tau->vector, formed->matrix));
    struct dense q = fetch(formed);
    expect_orthonormal_columns(q);
    struct dense weights = draw_dense(rows, 1);
    for (int64_t i = q.columns; i < rows; i++)
        weights.elements[i] = 0;
    expect_near(reflected(qr->factors, qr->taus, false, weights), solver_slack(q),
                {1, q, block(weights, 0, 0, q.columns, 1)});
    return block(q, 0, 0, rows, qr->taus.rows);
}

static void qr(void) {
    struct problem problem = draw_problem();
    struct dense value = draw_dense(problem.rows, problem.columns);
    struct qr made = {.a = place(scaled(problem.scale, value))};
    made.tau = place_beside(made.a, trial.type);
    assert_ok(hoist_qr(context, made.a->matrix, made.tau->vector));
    made.factors = fetch(made.a);
    made.taus = fetch(made.tau);
    struct dense r = scaled(1 / problem.scale, upper_factor(made.factors));
    expect_near(value, solver_slack(value) / 4, {1, checked_q(&made), r});
    if (problem.scale == 1) {
        check_qr_multiply(&made, HOIST_LEFT);
        check_qr_multiply(&made, HOIST_RIGHT);
    }
    expect_unchanged(made.a);
    expect_unchanged(made.tau);
}

static void least_squares(void) {
    struct problem problem = draw_problem();
    struct dense value = draw_conditioned(problem.rows, problem.columns);
    struct dense wanted = draw_dense(problem.rows, smaller(9, draw_right_hand_sides()));
    bool is_wide = problem.rows < problem.columns;
    /* Of a wide system's solutions, the least is the one that the rows span. */
    struct dense least = product(adjoint(value), wanted);
    if (is_wide)
        wanted = rounded_dense(product(value, least));
    double b_scale = draw_bool() ? problem.scale : 1;
    struct operand *a = place(scaled(problem.scale, value));
    struct operand *b = place(scaled(b_scale, wanted));
    struct operand *x = place(nans(problem.columns, wanted.columns));
    assert_ok(hoist_least_squares(context, a->matrix, b->matrix, x->matrix));
    struct dense solution = scaled(problem.scale / b_scale, fetch(x));
    if (is_wide)
        expect_near(solution, solver_slack(value), times(1, least));
    else
        expect_near(zeros(solution.rows, solution.columns), solver_slack(value) / 4,
                    {1, adjoint(value), product(value, solution)}, {-1, adjoint(value), wanted});
}

const struct check solver_checks[] = {
    CHECK(lu, UNSCALED_ROUNDS),
    CHECK(cholesky, UNSCALED_ROUNDS),
    CHECK(qr, PROBLEM_ROUNDS),
    CHECK(least_squares, PROBLEM_ROUNDS),
    {0},
};
