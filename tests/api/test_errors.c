/* Bad arguments, on the host: each is named, and nothing changes. */
#include "api/refusals.h"

#define N HOIST_NO_TRANS
#define ONE hoist_real(1)

/* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): bad flags are the subject. */

static void null_contexts(void **state) {
    (void)state;
    REFUSES("context", open, HOIST_HOST, 0, NULL);
    REFUSES("context", wait, NULL);
    REFUSES("context", describe, NULL, &out.device);
    REFUSES("context", native_stream, NULL, &out.native);
    REFUSES("context", matrix_create, NULL, HOIST_DOUBLE, 1, 1, &out.matrix);
    REFUSES("context", matrix_free, NULL, a);
    REFUSES("context", vector_download, NULL, x, out.elements);
    REFUSES("context", axpy, NULL, ONE, x, y);
    REFUSES("context", gemv, NULL, N, ONE, a, x, ONE, y);
    REFUSES("context", gemm, NULL, N, N, ONE, a, b, ONE, on_host);
    REFUSES("context", lu, NULL, a, pivots);
    REFUSES("context", sparse_create, NULL, &diagonal, &out.sparse);
    REFUSES("context", spmv, NULL, N, ONE, sparse, x, ONE, y);
}

static void null_pointers(void **state) {
    (void)state;
    REFUSES("count", list_devices, &out.device, 1, NULL);
    REFUSES("devices", list_devices, NULL, 1, &out.count);
    REFUSES("device", describe, context, NULL);
    REFUSES("stream", native_stream, context, NULL);
    REFUSES("matrix", matrix_create, context, HOIST_DOUBLE, 1, 1, NULL);
    REFUSES("vector", vector_create, context, HOIST_DOUBLE, 1, NULL);
    REFUSES("native", matrix_wrap, context, HOIST_DOUBLE, NULL, 2, 2, 2, &out.matrix);
    REFUSES("native", matrix_native, context, a, NULL, &out.integer);
    REFUSES("offset", vector_native, context, x, &out.native, NULL);
    REFUSES("view", block, a, 0, 0, 1, 1, NULL);
    REFUSES("view", slice, x, 0, 1, 1, NULL);
    REFUSES("from", matrix_upload, context, a, NULL, ORDER);
    REFUSES("to", matrix_download, context, a, NULL, ORDER);
    REFUSES("from", vector_upload, context, x, NULL);
    REFUSES("to", vector_download, context, x, NULL);
    REFUSES("result", dot, context, x, y, NULL);
    REFUSES("result", nrm2, context, x, NULL);
    REFUSES("result", asum, context, x, NULL);
    REFUSES("result", iamax, context, x, NULL);
    hoist_matrix nowhere = hoist_host_matrix(HOIST_DOUBLE, NULL, ORDER, ORDER, ORDER);
    REFUSES("b", gemm, context, N, N, ONE, a, nowhere, ONE, c);
    REFUSES("arrays", sparse_create, context, NULL, &out.sparse);
    REFUSES("matrix", sparse_create, context, &diagonal, NULL);
    REFUSES("a", spmm, context, N, ONE, NULL, b, ONE, c);
    REFUSES("a", sparse_solve, context, HOIST_SPARSE_QR, NULL, x, y);
}

static void zeroed_structs(void **state) {
    (void)state;
    const hoist_matrix no_matrix = {0};
    const hoist_vector no_vector = {0};
    REFUSES("matrix", diagonal, no_matrix, &out.vector);
    REFUSES("vector", as_matrix, no_vector, &out.matrix);
    REFUSES("x", scal, context, ONE, no_vector);
    REFUSES("y", swap, context, x, no_vector);
    REFUSES("a", ger, context, ONE, x, y, no_matrix);
    REFUSES("c", gemm, context, N, N, ONE, a, b, ONE, no_matrix);
    REFUSES("u", svd, context, a, x, &no_matrix, NULL);
}

static void wrong_types(void **state) {
    (void)state;
    REFUSES("type", matrix_create, context, 0, 1, 1, &out.matrix);
    REFUSES("type", vector_create, context, 7, 1, &out.vector);
    REFUSES("x|y", copy, context, x, single_vector);
    REFUSES("x|y", dotc, context, zx, y, &out.scalar);
    REFUSES("x", nrm2, context, pivots, &out.real);
    REFUSES("x", gemv, context, N, ONE, a, single_vector, ONE, y);
    REFUSES("a|x|y", symv, context, HOIST_UPPER, ONE, za, zx, ONE, zy);
    REFUSES("a|x", syr, context, HOIST_UPPER, 1, zx, za);
    REFUSES("a|x|y", syr2, context, HOIST_UPPER, ONE, zx, zy, za);
    REFUSES("b", gemm, context, N, N, ONE, a, singles, ONE, c);
    REFUSES("pivots", lu, context, a, x);
    REFUSES("tau", qr, context, za, x);
    REFUSES("values", symmetric_eigen, context, HOIST_UPPER, za, zx, NULL);
    REFUSES("values", svd, context, a, single_vector, NULL, NULL);
    REFUSES("x", spmv, context, N, ONE, sparse, single_vector, ONE, y);
}

static void mismatched_shapes(void **state) {
    (void)state;
    REFUSES("x|y", axpy, context, ONE, short_vector, y);
    REFUSES("x|y", rot, context, x, short_vector, 0.6, 0.8);
    REFUSES("a|b", matrix_copy, context, HOIST_TRANS, block_of(a, 0, 0, 3, 4),
            block_of(b, 0, 0, 3, 4));
    REFUSES("x", gemv, context, N, ONE, a, short_vector, ONE, y);
    REFUSES("y", hemv, context, HOIST_LOWER, ONE, a, x, ONE, short_vector);
    REFUSES("a", trsv, context, HOIST_LOWER, N, HOIST_UNIT, wide, short_vector);
    REFUSES("a|y", gerc, context, ONE, x, short_vector, a);
    REFUSES("b", gemm, context, N, N, ONE, a, wide, ONE, c);
    REFUSES("c", gemm, context, N, N, ONE, a, b, ONE, wide);
    REFUSES("a", symm, context, HOIST_LEFT, HOIST_LOWER, ONE, wide, b, ONE, c);
    REFUSES("a|c", herk, context, HOIST_LOWER, N, 1, wide, 1, c);
    REFUSES("b", syr2k, context, HOIST_LOWER, N, ONE, a, wide, ONE, c);
    REFUSES("a|b", trsm, context, HOIST_RIGHT, HOIST_LOWER, N, HOIST_UNIT, ONE, a, wide);
    REFUSES("pivots", lu, context, wide, pivots);
    REFUSES("lu", lu_solve, context, N, wide, slice_of(pivots, 0, 3, 1), block_of(b, 0, 0, 3, 1));
    REFUSES("a", cholesky, context, HOIST_LOWER, wide);
    REFUSES("b", cholesky_solve, context, HOIST_LOWER, a, wide);
    REFUSES("tau", qr, context, a, short_vector);
    REFUSES("tau", qr, context, a, slice_of(x, ORDER - 1, ORDER, -1));
    REFUSES("c", qr_multiply, context, HOIST_LEFT, N, a, x, wide);
    REFUSES("q", qr_form_q, context, a, x, block_of(c, 0, 0, ORDER, ORDER - 1));
    REFUSES("x", least_squares, context, a, b, wide);
    REFUSES("vectors", symmetric_eigen, context, HOIST_LOWER, a, x, &wide);
    REFUSES("vh", svd, context, a, x, &b, &wide);
    REFUSES("y", spmv, context, N, ONE, sparse, x, ONE, short_vector);
    REFUSES("b", spmm, context, N, ONE, sparse, block_of(b, 0, 0, ORDER - 1, ORDER), ONE, c);
    REFUSES("b", sparse_solve, context, HOIST_SPARSE_QR, sparse, short_vector, y);
}

static void bad_flags(void **state) {
    (void)state;
    REFUSES("backend", open, 9, 0, &out.context);
    REFUSES("trans", gemv, context, 'N', ONE, a, x, ONE, y);
    REFUSES("uplo", her, context, 0, 1, x, a);
    REFUSES("diag", trmv, context, HOIST_UPPER, N, HOIST_UNIT + 1, a, x);
    REFUSES("trans_a", gemm, context, HOIST_CONJ_TRANS + 1, N, ONE, a, b, ONE, c);
    REFUSES("trans_b", gemm, context, N, N - 1, ONE, a, b, ONE, c);
    REFUSES("side", trmm, context, 0, HOIST_UPPER, N, HOIST_UNIT, ONE, a, b);
    REFUSES("trans", syrk, context, HOIST_UPPER, HOIST_CONJ_TRANS, ONE, za, ONE, zc);
    REFUSES("trans", syr2k, context, HOIST_UPPER, HOIST_CONJ_TRANS, ONE, za, zb, ONE, zc);
    REFUSES("trans", herk, context, HOIST_UPPER, HOIST_TRANS, 1, za, 1, zc);
    REFUSES("trans", her2k, context, HOIST_UPPER, HOIST_TRANS, ONE, za, zb, 1, zc);
    REFUSES("trans", qr_multiply, context, HOIST_LEFT, HOIST_TRANS, za, zx, zc);
    REFUSES("uplo", cholesky, context, 'L', a);
    REFUSES("trans", spmv, context, 0, ONE, sparse, x, ONE, y);
    REFUSES("method", sparse_solve, context, 0, sparse, x, y);
}

static void imaginary_scalars_with_real_operands(void **state) {
    (void)state;
    hoist_scalar imaginary = hoist_complex(1, 1e-300);
    REFUSES("alpha", scal, context, imaginary, single_vector);
    REFUSES("alpha", her2, context, HOIST_UPPER, imaginary, x, y, a);
    REFUSES("beta", gemv, context, N, ONE, a, x, imaginary, y);
    REFUSES("alpha", gemm, context, N, N, imaginary, a, b, ONE, c);
    REFUSES("beta", hemm, context, HOIST_LEFT, HOIST_UPPER, ONE, a, b, imaginary, c);
    REFUSES("beta", spmm, context, N, ONE, sparse, b, imaginary, c);
}

static void impossible_sizes(void **state) {
    (void)state;
    int64_t big = INT64_C(1) << 32;
    void *memory = out.elements;
    REFUSES("capacity", list_devices, &out.device, -1, &out.count);
    REFUSES("rows", matrix_create, context, HOIST_DOUBLE, -1, 1, &out.matrix);
    REFUSES("columns", matrix_create, context, HOIST_DOUBLE, 0, -1, &out.matrix);
    REFUSES("length", vector_create, context, HOIST_DOUBLE, -1, &out.vector);
    REFUSES("rows|columns", matrix_create, context, HOIST_DOUBLE, big, big, &out.matrix);
    REFUSES("length", vector_create, context, HOIST_DOUBLE, INT64_C(1) << 61, &out.vector);
    REFUSES("ld", matrix_wrap, context, HOIST_DOUBLE, memory, 3, 2, 2, &out.matrix);
    REFUSES("ld|columns", matrix_wrap, context, HOIST_DOUBLE, memory, 1, big, big, &out.matrix);
    REFUSES("native", vector_wrap, context, HOIST_DOUBLE, (char *)memory + 4, 2, &out.vector);
    REFUSES("ld", matrix_upload, context, a, contents, ORDER - 1);
    REFUSES("ld", matrix_download, context, a, memory, INT64_MAX);
    const int64_t bad_lds[] = {-1, ORDER - 1, INT64_MAX};
    for (size_t i = 0; i < COUNT_OF(bad_lds); i++)
        REFUSES("a", gemm, context, N, N, ONE,
                hoist_host_matrix(HOIST_DOUBLE, contents, ORDER, ORDER, bad_lds[i]), b, ONE, c);
}

static void views_out_of_range(void **state) {
    (void)state;
    REFUSES("row", block, a, -1, 0, 1, 1, &out.matrix);
    REFUSES("columns", block, a, 0, 0, 1, -1, &out.matrix);
    REFUSES("row|rows", block, a, 1, 0, ORDER, 1, &out.matrix);
    REFUSES("column|columns", block, a, 0, 2, 1, INT64_MAX, &out.matrix);
    REFUSES("row", row, a, ORDER, &out.vector);
    REFUSES("column", column, a, -1, &out.vector);
    REFUSES("first", slice, x, -1, 1, 1, &out.vector);
    REFUSES("step", slice, x, 0, 2, 0, &out.vector);
    REFUSES("first|length|step", slice, x, 0, 3, 2, &out.vector);
    REFUSES("first|length|step", slice, x, 1, 3, -1, &out.vector);
    REFUSES("first|length|step", slice, x, 0, 3, INT64_MIN, &out.vector);
    REFUSES("vector", as_matrix, slice_of(x, 0, 2, 2), &out.matrix);

    hoist_vector stretched = x;
    stretched.length++;
    REFUSES("x", scal, context, hoist_real(2), stretched);
    stretched = x;
    stretched.stride = 0;
    REFUSES("x", asum, context, stretched, &out.real);
    hoist_matrix spread = c;
    spread.ld++;
    REFUSES("c", gemm, context, N, N, ONE, a, b, ONE, spread);
}

static void freed_arrays(void **state) {
    (void)state;
    REFUSES("matrix", matrix_free, context, freed);
    REFUSES("matrix", matrix_native, context, freed, &out.native, &out.integer);
    REFUSES("to", matrix_upload, context, freed, contents, ORDER);
    REFUSES("x", copy, context, freed_vector, y);
    REFUSES("b", gemm, context, N, N, ONE, a, freed, ONE, c);
    REFUSES("matrix", matrix_free, context, block_of(a, 1, 1, 2, 2));
    REFUSES("matrix", matrix_free, context, block_of(a, 0, 0, 2, 2));
    REFUSES("vector", vector_free, context, column_of(a, 0));

    hoist_vector forgotten;
    assert_ok(hoist_vector_wrap(context, HOIST_DOUBLE, out.elements, ORDER, &forgotten));
    assert_ok(hoist_vector_free(context, forgotten));
    REFUSES("y", copy, context, x, forgotten);
    REFUSES("vector", vector_free, context, forgotten);
}

static void arrays_from_elsewhere(void **state) {
    (void)state;
    REFUSES("matrix", matrix_free, context, foreign);
    REFUSES("x", iamax, context, column_of(foreign, 0), &out.integer);
    REFUSES("a", gemm, context, N, N, ONE, foreign, b, ONE, c);
    REFUSES("a", spmm, other_context, N, ONE, sparse, block_of(foreign, 0, 0, ORDER, 1), ONE,
            block_of(foreign, 0, 1, ORDER, 1));
    REFUSES("matrix", sparse_free, other_context, sparse);

    REFUSES("matrix", matrix_free, context, on_host);
    REFUSES("to", matrix_upload, context, on_host, contents, ORDER);
    REFUSES("b", matrix_copy, context, N, a, on_host);
    REFUSES("a", gemv, context, N, ONE, on_host, x, ONE, y);
    REFUSES("c", gemm_batched, context, N, N, ONE, a, b, ONE, on_host, (hoist_batch){.count = 1});
    REFUSES("a", lu, context, on_host, pivots);
    REFUSES("c", spmm, context, N, ONE, sparse, b, ONE, on_host);
}

static void overlapping_outputs(void **state) {
    (void)state;
    hoist_vector row;
    assert_ok(hoist_row(a, 2, &row));
    REFUSES("x|y", axpy, context, ONE, x, x);
    REFUSES("x|y", copy, context, x, slice_of(x, ORDER - 1, ORDER, -1));
    REFUSES("x|y", swap, context, row, column_of(a, 1));
    REFUSES("b", matrix_copy, context, HOIST_TRANS, a, a);
    REFUSES("y", gemv, context, N, ONE, a, x, ONE, row);
    REFUSES("a", ger, context, ONE, column_of(a, 3), y, a);
    REFUSES("c", gemm, context, N, N, ONE, a, b, ONE, b);
    REFUSES("c", gemm, context, N, N, ONE, on_host, b, ONE, on_host);
    REFUSES("c", syrk, context, HOIST_UPPER, N, ONE, block_of(a, 0, 0, 2, 2), ONE,
            block_of(a, 1, 1, 2, 2));
    REFUSES("b", trsm, context, HOIST_LEFT, HOIST_UPPER, N, HOIST_UNIT, ONE, a, a);
    REFUSES("a|tau", qr, context, a, column_of(a, 0));
    REFUSES("x", least_squares, context, a, b, b);
    REFUSES("u|vh", svd, context, a, x, &b, &b);
    REFUSES("y", spmv, context, N, ONE, sparse, x, ONE, x);
}

static void batches_that_do_not_fit(void **state) {
    (void)state;
    const struct {
        const char *names;
        hoist_batch batch;
    } cases[] = {
        {"batch|count", {-1, 8, 8, 8}},
        {"batch|a|stride_a", {2, 11, 8, 8}},
        {"batch|b|stride_b", {2, 8, -1, 8}},
        {"batch|c|stride_c", {3, 0, 0, 8}},
        {"batch|c|stride_c", {2, 8, 8, 0}},
        {"batch|c|stride_c", {2, 8, 8, 1}},
        {"batch|a|stride_a", {3, INT64_MIN, 0, 4}},
        {"batch|c|count|stride_c", {INT64_MAX, 0, 0, 8}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSES(cases[i].names, gemm_batched, context, N, N, ONE, block_of(a, 0, 0, 2, 2),
                block_of(b, 0, 0, 2, 2), ONE, block_of(c, 0, 0, 2, 2), cases[i].batch);
}

static hoist_sparse_arrays diagonal_as(hoist_sparse_format format) {
    hoist_sparse_arrays arrays = diagonal;
    arrays.format = format;
    return arrays;
}

/* The diagonal matrix, but for one field. */
#define MALFORMED(names, format, field, ...)                          \
    {                                                                 \
        hoist_sparse_arrays arrays = diagonal_as(format);             \
        arrays.field = __VA_ARGS__;                                   \
        REFUSES(names, sparse_create, context, &arrays, &out.sparse); \
    }

static void malformed_sparse_arrays(void **state) {
    (void)state;
    MALFORMED("format", HOIST_CSR, format, 0);
    MALFORMED("type", HOIST_CSR, type, HOIST_INT32);
    MALFORMED("index_type", HOIST_CSR, index_type, HOIST_FLOAT);
    MALFORMED("rows", HOIST_CSR, rows, -1);
    MALFORMED("columns", HOIST_CSC, columns, -1);
    MALFORMED("entries", HOIST_TRIPLETS, entries, -1);
    MALFORMED("values", HOIST_CSR, values, NULL);
    for (hoist_sparse_format layout = HOIST_CSR; layout <= HOIST_CSC; layout++) {
        MALFORMED("starts", layout, starts, NULL);
        MALFORMED("starts", layout, starts, (int32_t[]){1, 1, 2, 3, 4});
        MALFORMED("starts", layout, starts, (int32_t[]){0, 2, 1, 3, 4});
        MALFORMED("starts", layout, starts, (int32_t[]){0, 1, INT32_MAX, 3, 4});
        MALFORMED("starts", layout, starts, (int32_t[]){0, 1, 2, 3, 3});
        MALFORMED("starts", layout, starts, (int32_t[]){0, 1, 2, 3, 5});
    }
    const int32_t *const bad_indices[] = {NULL, (int32_t[]){0, -1, 2, 3}, (int32_t[]){0, 1, 2, 4}};
    for (size_t i = 0; i < COUNT_OF(bad_indices); i++) {
        MALFORMED("column_indices", HOIST_CSR, column_indices, bad_indices[i]);
        MALFORMED("row_indices", HOIST_CSC, row_indices, bad_indices[i]);
        MALFORMED("column_indices", HOIST_TRIPLETS, column_indices, bad_indices[i]);
        MALFORMED("row_indices", HOIST_TRIPLETS, row_indices, bad_indices[i]);
    }

    /* It would be in range if it were cut to 32 bits. */
    hoist_sparse_arrays long_indices = diagonal;
    long_indices.index_type = HOIST_INT64;
    long_indices.starts = (int64_t[]){0, 1, 2, 3, 4};
    long_indices.column_indices = (int64_t[]){0, 1, 2, (INT64_C(1) << 32) + 3};
    REFUSES("column_indices", sparse_create, context, &long_indices, &out.sparse);
}

/* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_contexts),
        cmocka_unit_test(null_pointers),
        cmocka_unit_test(zeroed_structs),
        cmocka_unit_test(wrong_types),
        cmocka_unit_test(mismatched_shapes),
        cmocka_unit_test(bad_flags),
        cmocka_unit_test(imaginary_scalars_with_real_operands),
        cmocka_unit_test(impossible_sizes),
        cmocka_unit_test(views_out_of_range),
        cmocka_unit_test(freed_arrays),
        cmocka_unit_test(arrays_from_elsewhere),
        cmocka_unit_test(overlapping_outputs),
        cmocka_unit_test(batches_that_do_not_fit),
        cmocka_unit_test(malformed_sparse_arrays),
    };
    return cmocka_run_group_tests(tests, make_arrays, close_contexts);
}
