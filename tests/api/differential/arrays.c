/* Arrays, views and transfers. */
#include "operand.h"

static void new_arrays_are_zero(void) {
    int64_t rows = draw_size();
    int64_t columns = draw_depth();
    hoist_matrix matrix;
    hoist_vector vector;
    assert_ok(hoist_matrix_create(context, trial.type, rows, columns, &matrix));
    assert_ok(hoist_vector_create(context, trial.type, rows, &vector));
    assert_true(matrix.context == context && matrix.type == trial.type);
    assert_true(matrix.rows == rows && matrix.columns == columns);
    assert_true(matrix.ld == rows || rows == 0);
    assert_true(vector.length == rows && vector.stride == 1);

    struct operand *all = place_matrix(nans(rows, columns), FULL, ON_HOST);
    struct operand *one = place_matrix(nans(rows, 1), FULL, ON_HOST);
    assert_ok(hoist_matrix_download(context, matrix, all->matrix.data, all->matrix.ld));
    assert_ok(hoist_vector_download(context, vector, one->matrix.data));
    expect_equal(fetch(all), zeros(rows, columns));
    expect_equal(fetch(one), zeros(rows, 1));
    assert_ok(hoist_matrix_free(context, matrix));
    assert_ok(hoist_vector_free(context, vector));
}

static void expect_vector(hoist_vector vector, struct dense expected) {
    assert_int_equal(vector.length, expected.rows);
    struct operand *to = place_matrix(nans(expected.rows, 1), FULL, ON_HOST);
    assert_ok(hoist_vector_download(context, vector, to->matrix.data));
    expect_equal(fetch(to), expected);
}

static void expect_matrix(hoist_matrix matrix, struct dense expected) {
    assert_true(matrix.rows == expected.rows && matrix.columns == expected.columns);
    struct operand *to = place_matrix(nans(expected.rows, expected.columns), FULL, ON_HOST);
    assert_ok(hoist_matrix_download(context, matrix, to->matrix.data, to->matrix.ld));
    expect_equal(fetch(to), expected);
}

static void transfer_matrix(int64_t rows, int64_t columns) {
    struct operand *from = place_matrix(draw_dense(rows, columns), FULL, ON_HOST);
    struct operand *a = place(nans(rows, columns));
    assert_ok(hoist_matrix_upload(context, a->matrix, from->matrix.data, from->matrix.ld));
    expect_equal(fetch(a), from->value);
    expect_matrix(a->matrix, from->value);
}

static void matrix_transfers(void) {
    int64_t rows = draw_size();
    transfer_matrix(rows, draw_depth());
}

static void wide_transfers(void) {
    transfer_matrix(3, 200000);
}

static void tall_transfers(void) {
    transfer_matrix(200000, 3);
}

static void vector_transfers(void) {
    static const struct {
        int64_t length, stride;
    } cases[] = {{1000003, 1}, {50001, -2}, {67, 3}, {33, -1}, {1, -5}, {0, 1}};
    size_t turn = (size_t)trial.round % COUNT_OF(cases);
    struct operand *from = place_matrix(draw_dense(cases[turn].length, 1), FULL, ON_HOST);
    struct operand *x = place_strided(nans(cases[turn].length, 1), trial.type, cases[turn].stride);
    assert_ok(hoist_vector_upload(context, x->vector, from->matrix.data));
    expect_equal(fetch(x), from->value);
    expect_vector(x->vector, from->value);
}

static struct dense picked(struct dense a, int64_t first, int64_t length, int64_t step) {
    struct dense result = zeros(length, 1);
    for (int64_t i = 0; i < length; i++)
        result.elements[i] = a.elements[first + i * step];
    return result;
}

static void views_of_views(void) {
    enum { ROWS = 9, COLUMNS = 13 };
    struct operand *a = place(draw_dense(ROWS, COLUMNS));
    hoist_matrix matrix;
    hoist_vector vector;
    assert_ok(hoist_block(a->matrix, 2, 3, 7, 4, &matrix));
    expect_matrix(matrix, block(a->value, 2, 3, 7, 4));
    assert_ok(hoist_diagonal(matrix, &vector));
    expect_vector(vector, picked(a->value, 2 + 3 * ROWS, 4, ROWS + 1));
    assert_ok(hoist_diagonal(a->matrix, &vector));
    expect_vector(vector, picked(a->value, 0, ROWS, ROWS + 1));

    assert_ok(hoist_row(a->matrix, 4, &vector));
    expect_vector(vector, picked(a->value, 4, COLUMNS, ROWS));
    assert_ok(hoist_slice(vector, 12, 7, -2, &vector));
    expect_vector(vector, picked(a->value, 4 + 12 * ROWS, 7, -2L * ROWS));
    assert_ok(hoist_slice(vector, 6, 3, -3, &vector));
    expect_vector(vector, picked(a->value, 4, 3, 6L * ROWS));

    assert_ok(hoist_column(a->matrix, COLUMNS - 1, &vector));
    assert_ok(hoist_as_matrix(vector, &matrix));
    expect_matrix(matrix, block(a->value, 0, COLUMNS - 1, ROWS, 1));
}

static void wrapped_matrix_shares_its_elements(void) {
    struct operand *a = place(nans(7, 5));
    struct operand *from = place(draw_dense(7, 5));
    void *native = NULL;
    int64_t offset = -1;
    hoist_matrix wrapped;
    hoist_matrix view;
    assert_ok(hoist_matrix_native(context, a->whole, &native, &offset));
    assert_int_equal(offset, 0);
    int64_t ld = a->whole.ld;
    assert_ok(hoist_matrix_wrap(context, trial.type, native, ld, a->whole.columns, ld, &wrapped));
    assert_ok(hoist_block(wrapped, a->first % ld, a->first / ld, 7, 5, &view));
    assert_ok(hoist_matrix_copy(context, HOIST_NO_TRANS, from->matrix, view));
    assert_ok(hoist_matrix_free(context, wrapped));
    expect_equal(fetch(a), from->value);
}

static void wrapped_vector_starts_at_the_native_offset(void) {
    struct operand *x = place_strided(draw_dense(11, 1), trial.type, 1);
    void *native = NULL;
    int64_t offset = -1;
    hoist_device device;
    assert_ok(hoist_vector_native(context, x->vector, &native, &offset));
    assert_ok(hoist_describe(context, &device));
    if (device.backend == HOIST_OPENCL)
        assert_int_equal(offset, x->first);
    else
        assert_true(native == x->vector.data && offset == 0);
    hoist_vector wrapped;
    hoist_vector view;
    assert_ok(hoist_vector_wrap(context, trial.type, native, offset + 11, &wrapped));
    assert_ok(hoist_slice(wrapped, offset, 11, 1, &view));
    expect_vector(view, x->value);
    assert_ok(hoist_vector_free(context, wrapped));
}

/* Here no guard follows the view, so a driver that looks a whole column ahead refuses it. */
static void the_last_corner_of_an_array_moves(void) {
    int64_t n = trial.round ? 300 : 5;
    size_t bytes = (size_t)(n * n) * size_of(trial.type);
    char *given = test_malloc(bytes);
    char *returned = test_calloc(bytes, 1);
    for (int64_t i = 0; i < n * n; i++)
        store(given, trial.type, i, (double)i);
    hoist_matrix whole;
    hoist_matrix corner;
    assert_ok(hoist_matrix_create(context, trial.type, n + 2, n + 1, &whole));
    assert_ok(hoist_block(whole, 2, 1, n, n, &corner));
    assert_ok(hoist_matrix_upload(context, corner, given, n));
    assert_ok(hoist_matrix_download(context, corner, returned, n));
    assert_memory_equal(given, returned, bytes);
    assert_ok(hoist_matrix_free(context, whole));
    test_free(given);
    test_free(returned);
}

const struct check array_checks[] = {
    CHECK(new_arrays_are_zero, TWIST_COUNT),
    CHECK(matrix_transfers, TWIST_COUNT),
    CHECK(wide_transfers, 1),
    CHECK(tall_transfers, 1),
    CHECK(vector_transfers, 6),
    CHECK(views_of_views, 1),
    CHECK(wrapped_matrix_shares_its_elements, 1),
    CHECK(wrapped_vector_starts_at_the_native_offset, 2),
    CHECK(the_last_corner_of_an_array_moves, 2),
    {0},
};
