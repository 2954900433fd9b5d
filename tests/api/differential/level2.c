#include "operand.h"

static void gemv(void) {
    hoist_trans trans = draw_trans();
    number alpha = draw_alpha();
    number beta = draw_beta();
    int64_t m = draw_size();
    int64_t n = draw_depth();
    struct operand *a = place(op(trans, draw_factored(alpha, m, n)));
    struct operand *x = place_vector(draw_factored(alpha, n, 1));
    struct operand *y = place_vector(draw_factored(beta, m, 1));
    assert_ok(
        hoist_gemv(context, trans, scalar(alpha), a->matrix, x->vector, scalar(beta), y->vector));
    expect_sum(fetch(y), {alpha, op(trans, a->value), x->value}, times(beta, y->value));
}

static void mirrored_product(enum structure structure) {
    struct form form = {structure, draw_uplo()};
    number alpha = draw_alpha();
    number beta = draw_beta();
    int64_t n = draw_size();
    struct operand *a = place_matrix(draw_factored(alpha, n, n), form, ON_DEVICE);
    struct operand *x = place_vector(draw_factored(alpha, n, 1));
    struct operand *y = place_vector(draw_factored(beta, n, 1));
    assert_ok((structure == HERMITIAN ? hoist_hemv : hoist_symv)(
        context, form.uplo, scalar(alpha), a->matrix, x->vector, scalar(beta), y->vector));
    expect_sum(fetch(y), {alpha, a->value, x->value}, times(beta, y->value));
}

static void symv(void) {
    mirrored_product(SYMMETRIC);
}

static void hemv(void) {
    mirrored_product(HERMITIAN);
}

static void triangular(bool solves) {
    hoist_uplo uplo = draw_uplo();
    hoist_trans trans = draw_trans();
    hoist_diag diag = draw_diag();
    int64_t n = draw_size();
    struct dense value = solves ? draw_conditioned(n, n) : draw_dense(n, n);
    struct operand *a = place_matrix(value, triangle(uplo, diag), ON_DEVICE);
    struct operand *x = place_vector(draw_dense(n, 1));
    assert_ok((solves ? hoist_trsv : hoist_trmv)(context, uplo, trans, diag, a->matrix, x->vector));
    if (solves)
        expect_sum(x->value, {1, op(trans, a->value), fetch(x)});
    else
        expect_sum(fetch(x), {1, op(trans, a->value), x->value});
}

static void trmv(void) {
    triangular(false);
}

static void trsv(void) {
    triangular(true);
}

static void general_update(hoist_trans trans) {
    number alpha = draw_alpha();
    struct operand *x = place_vector(draw_factored(alpha, draw_size(), 1));
    struct operand *y = place_vector(draw_factored(alpha, draw_depth(), 1));
    struct operand *a = place(draw_dense(x->value.rows, y->value.rows));
    assert_ok((trans == HOIST_TRANS ? hoist_ger : hoist_gerc)(context, scalar(alpha), x->vector,
                                                              y->vector, a->matrix));
    expect_sum(fetch(a), {alpha, x->value, op(trans, y->value)}, times(1, a->value));
}

static void ger(void) {
    general_update(HOIST_TRANS);
}

static void gerc(void) {
    general_update(HOIST_CONJ_TRANS);
}

static void rank_one_update(enum structure structure) {
    struct form form = {structure, draw_uplo()};
    double alpha = creal(draw_alpha());
    int64_t n = draw_size();
    struct operand *x = place_vector(draw_factored(alpha, n, 1));
    struct operand *a = place_matrix(draw_dense(n, n), form, ON_DEVICE);
    assert_ok((structure == HERMITIAN ? hoist_her : hoist_syr)(context, form.uplo, alpha, x->vector,
                                                               a->matrix));
    expect_sum(fetch(a), {alpha, x->value, adjoint(x->value)}, times(1, a->value));
}

static void syr(void) {
    rank_one_update(SYMMETRIC);
}

static void her(void) {
    rank_one_update(HERMITIAN);
}

static void rank_two_update(enum structure structure) {
    struct form form = {structure, draw_uplo()};
    number alpha = draw_alpha();
    int64_t n = draw_size();
    struct operand *x = place_vector(draw_factored(alpha, n, 1));
    struct operand *y = place_vector(draw_factored(alpha, n, 1));
    struct operand *a = place_matrix(draw_dense(n, n), form, ON_DEVICE);
    assert_ok((structure == HERMITIAN ? hoist_her2 : hoist_syr2)(context, form.uplo, scalar(alpha),
                                                                 x->vector, y->vector, a->matrix));
    expect_sum(fetch(a), {alpha, x->value, adjoint(y->value)},
               {conj(alpha), y->value, adjoint(x->value)}, times(1, a->value));
}

static void syr2(void) {
    rank_two_update(SYMMETRIC);
}

static void her2(void) {
    rank_two_update(HERMITIAN);
}

const struct check level2_checks[] = {
    CHECK(gemv, 2 * TWIST_COUNT),  REAL_CHECK(symv, TWIST_COUNT), CHECK(hemv, TWIST_COUNT),
    CHECK(trmv, TWIST_COUNT),      CHECK(trsv, TWIST_COUNT),      CHECK(ger, TWIST_COUNT),
    CHECK(gerc, TWIST_COUNT),      REAL_CHECK(syr, TWIST_COUNT),  CHECK(her, TWIST_COUNT),
    REAL_CHECK(syr2, TWIST_COUNT), CHECK(her2, TWIST_COUNT),      {0},
};
