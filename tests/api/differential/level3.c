#include "operand.h"

enum { ROUNDS = 12 };

struct locations {
    enum location a, b, output;
};

/* Rounds 0 and 7 are large, and all on one side. Those between are the six mixes. */
static struct locations choose_locations(void) {
    int mix = trial.round % 2 ? 7 : 0;
    if (trial.round % ROUNDS > 0 && trial.round % ROUNDS < 7)
        mix = 1 + (trial.round + (int)trial.type) % 6;
    if (trial.round == 7)
        trial.twist = LARGE;
    return (struct locations){mix & 1, mix >> 1 & 1, mix >> 2};
}

/* An operand a for which op(a) has the given shape. */
static struct operand *draw_input(number alpha, hoist_trans trans, int64_t rows, int64_t columns,
                                  enum location location) {
    return place_matrix(op(trans, draw_factored(alpha, rows, columns)), FULL, location);
}

static struct term sided(number factor, hoist_side side, struct dense a, struct dense b) {
    return side == HOIST_LEFT ? (struct term){factor, a, b} : (struct term){factor, b, a};
}

static void gemm(void) {
    struct locations on = choose_locations();
    hoist_trans trans_a = draw_trans();
    hoist_trans trans_b = draw_trans();
    number alpha = draw_alpha();
    number beta = draw_beta();
    int64_t m = draw_size();
    int64_t n = draw_size();
    int64_t k = draw_depth();
    struct operand *a = draw_input(alpha, trans_a, m, k, on.a);
    struct operand *b = draw_input(alpha, trans_b, k, n, on.b);
    struct operand *c = place_matrix(draw_factored(beta, m, n), FULL, on.output);
    assert_ok(hoist_gemm(context, trans_a, trans_b, scalar(alpha), a->matrix, b->matrix,
                         scalar(beta), c->matrix));
    expect_sum(fetch(c), {alpha, op(trans_a, a->value), op(trans_b, b->value)},
               times(beta, c->value));
}

/* Also shows that the comparison is tight enough to be worth making. */
static void gemm_of_one_array_and_one_wrong_element(void) {
    int64_t n = draw_size();
    struct operand *a = place(draw_dense(n, n));
    struct operand *c = place(nans(n, n));
    assert_ok(hoist_gemm(context, HOIST_NO_TRANS, HOIST_NO_TRANS, hoist_real(1), a->matrix,
                         a->matrix, hoist_real(0), c->matrix));
    struct dense result = fetch(c);
    expect_sum(result, {1, a->value, a->value});
    if (n > 0) {
        AT(result, n / 2, n - 1) += is_single() ? fmax(0.25, (double)n / 1000) : 1e-8;
        assert_false(is_sum(result, 1, TERMS({1, a->value, a->value})));
    }
}

static void mirrored_product(enum structure structure) {
    struct locations on = choose_locations();
    struct form form = {structure, draw_uplo()};
    hoist_side side = draw_side();
    number alpha = draw_alpha();
    number beta = draw_beta();
    int64_t m = draw_size();
    int64_t n = draw_depth();
    int64_t order = side == HOIST_LEFT ? m : n;
    struct operand *a = place_matrix(draw_factored(alpha, order, order), form, on.a);
    struct operand *b = draw_input(alpha, HOIST_NO_TRANS, m, n, on.b);
    struct operand *c = place_matrix(draw_factored(beta, m, n), FULL, on.output);
    assert_ok((structure == HERMITIAN ? hoist_hemm : hoist_symm)(
        context, side, form.uplo, scalar(alpha), a->matrix, b->matrix, scalar(beta), c->matrix));
    expect_sum(fetch(c), sided(alpha, side, a->value, b->value), times(beta, c->value));
}

static void symm(void) {
    mirrored_product(SYMMETRIC);
}

static void hemm(void) {
    mirrored_product(HERMITIAN);
}

static void rank_k_update(enum structure structure) {
    struct locations on = choose_locations();
    struct form form = {structure, draw_uplo()};
    hoist_trans trans = draw_trans_or(mirror_of(structure));
    number alpha = structure == HERMITIAN ? creal(draw_alpha()) : draw_alpha();
    number beta = structure == HERMITIAN ? creal(draw_beta()) : draw_beta();
    int64_t n = draw_size();
    struct operand *a = draw_input(alpha, trans, n, draw_depth(), on.a);
    struct operand *c = place_matrix(draw_factored(beta, n, n), form, on.output);
    if (structure == HERMITIAN)
        assert_ok(
            hoist_herk(context, form.uplo, trans, creal(alpha), a->matrix, creal(beta), c->matrix));
    else
        assert_ok(hoist_syrk(context, form.uplo, trans, scalar(alpha), a->matrix, scalar(beta),
                             c->matrix));
    struct dense op_a = op(trans, a->value);
    expect_sum(fetch(c), {alpha, op_a, op(mirror_of(structure), op_a)}, times(beta, c->value));
}

static void syrk(void) {
    rank_k_update(SYMMETRIC);
}

static void herk(void) {
    rank_k_update(HERMITIAN);
}

static void rank_2k_update(enum structure structure) {
    struct locations on = choose_locations();
    struct form form = {structure, draw_uplo()};
    hoist_trans mirror = mirror_of(structure);
    hoist_trans trans = draw_trans_or(mirror);
    number alpha = draw_alpha();
    number beta = structure == HERMITIAN ? creal(draw_beta()) : draw_beta();
    int64_t n = draw_size();
    int64_t k = draw_depth();
    struct operand *a = draw_input(alpha, trans, n, k, on.a);
    struct operand *b = draw_input(alpha, trans, n, k, on.b);
    struct operand *c = place_matrix(draw_factored(beta, n, n), form, on.output);
    if (structure == HERMITIAN)
        assert_ok(hoist_her2k(context, form.uplo, trans, scalar(alpha), a->matrix, b->matrix,
                              creal(beta), c->matrix));
    else
        assert_ok(hoist_syr2k(context, form.uplo, trans, scalar(alpha), a->matrix, b->matrix,
                              scalar(beta), c->matrix));
    struct dense op_a = op(trans, a->value);
    struct dense op_b = op(trans, b->value);
    expect_sum(fetch(c), {alpha, op_a, op(mirror, op_b)},
               {structure == HERMITIAN ? conj(alpha) : alpha, op_b, op(mirror, op_a)},
               times(beta, c->value));
}

static void syr2k(void) {
    rank_2k_update(SYMMETRIC);
}

static void her2k(void) {
    rank_2k_update(HERMITIAN);
}

static void triangular(bool solves) {
    struct locations on = choose_locations();
    hoist_side side = draw_side();
    hoist_uplo uplo = draw_uplo();
    hoist_trans trans = draw_trans();
    hoist_diag diag = draw_diag();
    number alpha = draw_alpha();
    int64_t m = draw_size();
    int64_t n = draw_depth();
    int64_t order = side == HOIST_LEFT ? m : n;
    bool inverts = solves && alpha != 0;
    struct dense value =
        inverts ? draw_conditioned(order, order) : draw_factored(alpha, order, order);
    struct operand *a = place_matrix(value, triangle(uplo, diag), on.a);
    struct operand *b = place_matrix(draw_factored(alpha, m, n), FULL, on.output);
    assert_ok((solves ? hoist_trsm : hoist_trmm)(context, side, uplo, trans, diag, scalar(alpha),
                                                 a->matrix, b->matrix));
    if (inverts)
        expect_sum(scaled(alpha, b->value), sided(1, side, op(trans, a->value), fetch(b)));
    else
        expect_sum(fetch(b), sided(alpha, side, op(trans, a->value), b->value));
}

static void trmm(void) {
    triangular(false);
}

static void trsm(void) {
    triangular(true);
}

const struct check level3_checks[] = {
    CHECK(gemm, ROUNDS),
    CHECK(gemm_of_one_array_and_one_wrong_element, 2),
    CHECK(symm, ROUNDS),
    CHECK(hemm, ROUNDS),
    CHECK(syrk, ROUNDS),
    CHECK(herk, ROUNDS),
    CHECK(syr2k, ROUNDS),
    CHECK(her2k, ROUNDS),
    CHECK(trmm, ROUNDS),
    CHECK(trsm, ROUNDS),
    {0},
};
