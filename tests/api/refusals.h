/* The arrays of test_errors.c, and what it expects of a call that is refused. */
#ifndef HOIST_TESTS_REFUSALS_H
#define HOIST_TESTS_REFUSALS_H

#include "api/testing.h"

enum { ORDER = 4, ELEMENTS = ORDER * ORDER, MAX_ARRAYS = 24 };

static hoist_context *context, *other_context;
static hoist_matrix a, b, c, wide, singles, za, zb, zc, freed, foreign, on_host;
static hoist_vector x, y, short_vector, single_vector, zx, zy, pivots, freed_vector;
static hoist_sparse *sparse;

/* Outputs that no refused call may write. */
static struct {
    hoist_context *context;
    hoist_sparse *sparse;
    hoist_matrix matrix;
    hoist_vector vector;
    hoist_scalar scalar;
    hoist_device device;
    void *native;
    int64_t integer;
    double real, elements[2 * ELEMENTS];
    int count;
} out;

static const double contents[2 * ELEMENTS] = {9, 1, 2, 3, 1, 9, 4, 1, 2, 4, 9, 2, 3, 1, 2, 9};
static const int32_t starts[] = {0, 1, 2, 3, 4};
static const int32_t indices[] = {0, 1, 2, 3};
static const hoist_sparse_arrays diagonal = {
    HOIST_CSR, HOIST_DOUBLE, HOIST_INT32, ORDER, ORDER, ORDER, starts, indices, indices, contents};

static hoist_matrix watched[MAX_ARRAYS];
static int watched_count;

static hoist_matrix watched_matrix(hoist_type type, int64_t rows, int64_t columns) {
    hoist_matrix *matrix = &watched[watched_count++];
    assert_ok(hoist_matrix_create(context, type, rows, columns, matrix));
    assert_ok(hoist_matrix_upload(context, *matrix, contents, rows));
    return *matrix;
}

static hoist_vector column_of(hoist_matrix matrix, int64_t column) {
    hoist_vector view;
    assert_ok(hoist_column(matrix, column, &view));
    return view;
}

static hoist_matrix block_of(hoist_matrix matrix, int64_t row, int64_t column, int64_t rows,
                             int64_t columns) {
    hoist_matrix view;
    assert_ok(hoist_block(matrix, row, column, rows, columns, &view));
    return view;
}

static hoist_vector slice_of(hoist_vector vector, int64_t first, int64_t length, int64_t step) {
    hoist_vector view;
    assert_ok(hoist_slice(vector, first, length, step, &view));
    return view;
}

static hoist_vector watched_vector(hoist_type type, int64_t length) {
    return column_of(watched_matrix(type, length, 1), 0);
}

static int make_arrays(void **state) {
    (void)state;
    assert_ok(hoist_open(HOIST_HOST, 0, &context));
    assert_ok(hoist_open(HOIST_HOST, 0, &other_context));
    assert_ok(hoist_matrix_create(other_context, HOIST_DOUBLE, ORDER, ORDER, &foreign));
    /* Freed first, so that later arrays may take its memory or its name. */
    assert_ok(hoist_matrix_create(context, HOIST_DOUBLE, ORDER, ORDER, &freed));
    freed_vector = column_of(freed, 1);
    assert_ok(hoist_matrix_free(context, freed));
    hoist_matrix *const real_squares[] = {&a, &b, &c};
    hoist_matrix *const complex_squares[] = {&za, &zb, &zc};
    for (size_t i = 0; i < COUNT_OF(real_squares); i++) {
        *real_squares[i] = watched_matrix(HOIST_DOUBLE, ORDER, ORDER);
        *complex_squares[i] = watched_matrix(HOIST_COMPLEX_DOUBLE, ORDER, ORDER);
    }
    wide = watched_matrix(HOIST_DOUBLE, ORDER - 1, ORDER + 1);
    singles = watched_matrix(HOIST_FLOAT, ORDER, ORDER);
    x = watched_vector(HOIST_DOUBLE, ORDER);
    y = watched_vector(HOIST_DOUBLE, ORDER);
    short_vector = watched_vector(HOIST_DOUBLE, ORDER - 1);
    single_vector = watched_vector(HOIST_FLOAT, ORDER);
    zx = watched_vector(HOIST_COMPLEX_DOUBLE, ORDER);
    zy = watched_vector(HOIST_COMPLEX_DOUBLE, ORDER);
    pivots = watched_vector(HOIST_INT64, ORDER);
    on_host = hoist_host_matrix(HOIST_DOUBLE, out.elements, ORDER, ORDER, ORDER);
    assert_ok(hoist_sparse_create(context, &diagonal, &sparse));
    memset(&out, 0x5a, sizeof out);
    return 0;
}

static int close_contexts(void **state) {
    (void)state;
    assert_ok(hoist_sparse_free(context, sparse));
    hoist_close(other_context);
    hoist_close(context);
    return 0;
}

static bool is_all_unchanged(void) {
    for (int i = 0; i < watched_count; i++) {
        /* The download covers the start of this copy, whatever the type. */
        unsigned char now[sizeof contents];
        memcpy(now, contents, sizeof now);
        assert_ok(hoist_matrix_download(context, watched[i], now, watched[i].rows));
        if (memcmp(now, (const unsigned char *)contents, sizeof now) != 0)
            return false;
    }
    for (size_t i = 0; i < sizeof out; i++)
        if (((const unsigned char *)&out)[i] != 0x5a)
            return false;
    return true;
}

static bool quotes_one_of(const char *message, const char *names) {
    while (*names) {
        int length = (int)strcspn(names, "|");
        char quoted[64];
        snprintf(quoted, sizeof quoted, "'%.*s'", length, names);
        if (strstr(message, quoted))
            return true;
        names += length + (names[length] == '|');
    }
    return false;
}

static void expect_refusal(hoist_status status, const char *prefix, const char *names, int line) {
    const hoist_error *error = hoist_last_error();
    if (status != HOIST_BAD_ARGUMENT || error->status != status)
        fail_with("line %d: %s%s", line, prefix, hoist_strerror(status));
    if (strncmp(error->message, prefix, strlen(prefix)) != 0 ||
        !quotes_one_of(error->message, names))
        fail_with("line %d: expected %s%s, not \"%s\"", line, prefix, names, error->message);
    if (!is_all_unchanged())
        fail_with("line %d: %san output changed", line, prefix);
}

/* `names` is the argument at fault, or "a|b" where either may be blamed. */
#define REFUSES(names, function, ...) \
    expect_refusal(hoist_##function(__VA_ARGS__), "hoist_" #function ": ", names, __LINE__)

#endif
