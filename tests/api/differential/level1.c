#include "operand.h"

static int64_t draw_length(void) {
    return trial.twist == LARGE ? draw_between(99000, 101000) : draw_size();
}

static struct operand *draw_vector(int64_t length) {
    return place_vector(draw_dense(length, 1));
}

static struct dense one_by_one(number value) {
    struct dense result = zeros(1, 1);
    result.elements[0] = value;
    return result;
}

static void copy(void) {
    struct operand *x = draw_vector(draw_length());
    struct operand *y = place_vector(nans(x->value.rows, 1));
    assert_ok(hoist_copy(context, x->vector, y->vector));
    expect_equal(fetch(y), x->value);
}

static void matrix_copy(void) {
    hoist_trans trans = draw_trans();
    int64_t rows = draw_size();
    struct operand *a = place(draw_dense(rows, draw_depth()));
    struct dense expected = op(trans, a->value);
    struct operand *b = place(nans(expected.rows, expected.columns));
    assert_ok(hoist_matrix_copy(context, trans, a->matrix, b->matrix));
    expect_equal(fetch(b), expected);
}

static void swap(void) {
    struct operand *x = draw_vector(draw_length());
    struct operand *y = draw_vector(x->value.rows);
    assert_ok(hoist_swap(context, x->vector, y->vector));
    expect_equal(fetch(x), y->value);
    expect_equal(fetch(y), x->value);
}

/* The rows interleave in memory, but share no element. */
static void swap_rows_of_one_matrix(void) {
    struct operand *a = place(draw_dense(2, 37));
    hoist_vector rows[2];
    assert_ok(hoist_row(a->matrix, 0, &rows[0]));
    assert_ok(hoist_row(a->matrix, 1, &rows[1]));
    assert_ok(hoist_swap(context, rows[0], rows[1]));
    struct dense result = fetch(a);
    for (int i = 0; i < 2; i++)
        expect_equal(block(result, i, 0, 1, 37), block(a->value, 1 - i, 0, 1, 37));
}

static void scal(void) {
    number alpha = draw_alpha();
    struct operand *x = place_vector(draw_factored(alpha, draw_length(), 1));
    assert_ok(hoist_scal(context, scalar(alpha), x->vector));
    expect_sum(fetch(x), times(alpha, x->value));
}

static void axpy(void) {
    number alpha = draw_alpha();
    struct operand *x = place_vector(draw_factored(alpha, draw_length(), 1));
    struct operand *y = draw_vector(x->value.rows);
    assert_ok(hoist_axpy(context, scalar(alpha), x->vector, y->vector));
    expect_sum(fetch(y), times(alpha, x->value), times(1, y->value));
}

static void rot(void) {
    double c = creal(draw_number());
    double s = creal(draw_number());
    struct operand *x = draw_vector(draw_length());
    struct operand *y = draw_vector(x->value.rows);
    assert_ok(hoist_rot(context, x->vector, y->vector, c, s));
    expect_sum(fetch(x), times(c, x->value), times(s, y->value));
    expect_sum(fetch(y), times(c, y->value), times(-s, x->value));
}

static void dot_and_dotc(void) {
    struct operand *x = draw_vector(draw_length());
    struct operand *y = draw_vector(x->value.rows);
    hoist_scalar plain = {NAN, NAN};
    hoist_scalar conjugated = {NAN, NAN};
    assert_ok(hoist_dot(context, x->vector, y->vector, &plain));
    assert_ok(hoist_dotc(context, x->vector, y->vector, &conjugated));
    expect_sum(one_by_one(NUMBER(plain.real, plain.imaginary)),
               {1, op(HOIST_TRANS, x->value), y->value});
    expect_sum(one_by_one(NUMBER(conjugated.real, conjugated.imaginary)),
               {1, adjoint(x->value), y->value});
}

static void expect_norm(struct dense value, double scale) {
    note(" scale %g,", scale);
    struct operand *x = place_vector(scaled(scale, value));
    double norm = NAN;
    assert_ok(hoist_nrm2(context, x->vector, &norm));
    number expected = csqrt(product(adjoint(value), value).elements[0]);
    expect_near(one_by_one(norm / scale), 1 + sqrt((double)value.rows) / 16,
                times(1, one_by_one(expected)));
}

static void nrm2(void) {
    expect_norm(draw_dense(draw_length(), 1), 1);
}

static void nrm2_at_extreme_scales(void) {
    struct dense value = draw_dense(draw_length(), 1);
    expect_norm(value, huge_scale());
    expect_norm(value, 1 / huge_scale());
}

/* Small whole numbers add up exactly in any order. */
static struct dense draw_whole_numbers(int64_t length) {
    struct dense result = scaled(4, draw_dense(length, 1));
    for (int64_t i = 0; i < length; i++)
        AT(result, i, 0) = NUMBER(trunc(creal(AT(result, i, 0))), trunc(cimag(AT(result, i, 0))));
    return result;
}

static void asum(void) {
    struct operand *x = place_vector(draw_whole_numbers(draw_length()));
    double expected = 0;
    for (int64_t i = 0; i < x->value.rows; i++)
        expected += fabs(creal(AT(x->value, i, 0))) + fabs(cimag(AT(x->value, i, 0)));
    double sum = NAN;
    assert_ok(hoist_asum(context, x->vector, &sum));
    expect_equal(one_by_one(sum), one_by_one(expected));
}

static int64_t iamax_of(struct dense value, int64_t stride) {
    int64_t found = -2;
    assert_ok(hoist_iamax(context, place_strided(value, trial.type, stride)->vector, &found));
    return found;
}

static void iamax_takes_the_first_of_a_tie(void) {
    struct dense value = draw_dense(draw_length(), 1);
    int64_t last = value.rows - 1;
    int64_t expected = -1;
    if (last >= 0) {
        expected = draw_between(0, last * 3 / 4);
        /* In complex precisions, the winner has the smallest modulus of the four. */
        AT(value, draw_between(0, last), 0) = 5;
        AT(value, draw_between(expected, last), 0) = 6;
        AT(value, last, 0) = -6;
        AT(value, expected, 0) = is_complex() ? NUMBER(3, -3) : -6;
    }
    assert_int_equal(iamax_of(value, draw_between(1, 2)), expected);
    assert_int_equal(iamax_of(value, -draw_between(1, 2)), expected);
}

static void iamax_of_nan_is_an_index(void) {
    int64_t length = larger(1, draw_length());
    assert_in_range(iamax_of(nans(length, 1), trial.round % 2 ? -1 : 1), 0, length - 1);
}

const struct check level1_checks[] = {
    CHECK(copy, TWIST_COUNT),
    CHECK(matrix_copy, TWIST_COUNT),
    CHECK(swap, TWIST_COUNT),
    CHECK(swap_rows_of_one_matrix, 1),
    CHECK(scal, TWIST_COUNT),
    CHECK(axpy, TWIST_COUNT),
    CHECK(rot, TWIST_COUNT),
    CHECK(dot_and_dotc, TWIST_COUNT),
    CHECK(nrm2, TWIST_COUNT),
    CHECK(nrm2_at_extreme_scales, 2),
    CHECK(asum, TWIST_COUNT),
    CHECK(iamax_takes_the_first_of_a_tie, TWIST_COUNT),
    CHECK(iamax_of_nan_is_an_index, 2),
    {0},
};
