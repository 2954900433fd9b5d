#include "linear_system.h"

#include "../input/allocate.h"
#include "../input/matrix_market.h"
#include "../input/messages.h"
#include "output.h"

enum { SHOWN_ELEMENTS = 6 };

/* One triangle saved as "general" is a common slip, and CG would only fail to converge on it. */
static void check_symmetric_shape(const char *path, struct triplets matrix) {
    if (matrix.rows != matrix.columns)
        FAIL(path, 0, "the matrix is %" PRId64 " x %" PRId64 ", but must be square", matrix.rows,
             matrix.columns);
    bool has_lower = false;
    bool has_upper = false;
    for (int64_t i = 0; i < matrix.entries; i++) {
        has_lower |= matrix.row_indices[i] > matrix.column_indices[i];
        has_upper |= matrix.row_indices[i] < matrix.column_indices[i];
    }
    if (has_lower != has_upper)
        FAIL(path, 0,
             "the matrix is triangular; to mirror it, put 'symmetric' for 'general' in line 1");
}

struct sparse_matrix load_matrix(hoist_context *context, const char *path, enum shape shape) {
    struct source source = load_source(path);
    struct triplets matrix = read_matrix_market(&source);
    free(source.bytes);
    if (shape == SYMMETRIC)
        check_symmetric_shape(path, matrix);
    printf("matrix: %" PRId64 " x %" PRId64 ", %" PRId64 " entries\n", matrix.rows, matrix.columns,
           matrix.entries);

    hoist_sparse_arrays arrays = {.format = HOIST_TRIPLETS,
                                  .type = HOIST_DOUBLE,
                                  .index_type = HOIST_INT32,
                                  .rows = matrix.rows,
                                  .columns = matrix.columns,
                                  .entries = matrix.entries,
                                  .row_indices = matrix.row_indices,
                                  .column_indices = matrix.column_indices,
                                  .values = matrix.values};
    hoist_sparse *sparse;
    HOIST_CHECK(hoist_sparse_create(context, &arrays, &sparse));
    free_triplets(matrix);
    return (struct sparse_matrix){hoist_sparse_operator(sparse), arrays.rows, arrays.columns};
}

static double *ones(int64_t count) {
    double *values = allocate_zeros(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = 1;
    return values;
}

static double *read_vector(const char *path, struct table_layout layout, int64_t length) {
    struct table table = read_table(path, layout);
    if (table.rows > 1 && table.columns > 1)
        FAIL(path, 0,
             "b has %" PRId64
             " columns; choose one with --columns, or give --decimal for decimal commas",
             table.columns);
    if (table.rows * table.columns != length)
        FAIL(path, 0, "b has %" PRId64 " values, but the matrix has %" PRId64 " rows",
             table.rows * table.columns, length);
    return table.values;
}

hoist_vector load_right_side(hoist_context *context, const char *path, struct table_layout layout,
                             int64_t rows) {
    double *values = path ? read_vector(path, layout, rows) : ones(rows);
    printf("b: %s\n", path ? path : "all ones, since no file was given");
    hoist_vector b;
    HOIST_CHECK(hoist_vector_create(context, HOIST_DOUBLE, rows, &b));
    HOIST_CHECK(hoist_vector_upload(context, b, values));
    free(values);
    return b;
}

void report_solution(hoist_context *context, hoist_solve_result result, hoist_vector x,
                     const char *path) {
    double *values = allocate_zeros(x.length, sizeof *values);
    HOIST_CHECK(hoist_vector_download(context, x, values));
    printf("stopped: %s\n", hoist_stop_name(result.stop));
    printf("iterations: %" PRId64 "\n", result.iterations);
    printf("x:");
    for (int64_t i = 0; i < x.length && i < SHOWN_ELEMENTS; i++)
        printf(" %.6g", values[i]);
    puts(x.length > SHOWN_ELEMENTS ? " ..." : "");
    printf("residual: %.6g\n", result.residual);
    if (path)
        write_values(path, values, x.length);
    free(values);
}
