/* Views of parts of arrays. They touch no device. */
#include "api/arguments.h"

static void require_range(struct request *request, const char *first_name, int64_t first,
                          const char *count_name, int64_t count, int64_t length) {
    REQUIRE(request, first >= 0 && first <= length && count >= 0 && count <= length - first,
            "'%s' is %ld and '%s' is %ld, but there are %ld", first_name, first, count_name, count,
            length);
}

static void require_index(struct request *request, const char *name, int64_t index,
                          int64_t length) {
    REQUIRE(request, index >= 0 && index < length, "'%s' is %ld, but there are %ld", name, index,
            length);
}

/* An empty view stays where its parent is, since its own place may be past the end. */
static void *shifted(void *data, hoist_type type, int64_t elements, bool is_empty_view) {
    return is_empty_view ? data : (char *)data + elements * size_of_type(type);
}

static struct request begin_view(const char *function, const hoist_matrix *matrix,
                                 const void *view) {
    struct request request = {.function = function};
    check_matrix_shape(&request, "matrix", matrix);
    given(&request, "view", view);
    return request;
}

hoist_status hoist_block(hoist_matrix matrix, int64_t row, int64_t column, int64_t rows,
                         int64_t columns, hoist_matrix *view) {
    struct request request = begin_view(__func__, &matrix, view);
    require_range(&request, "row", row, "rows", rows, matrix.rows);
    require_range(&request, "column", column, "columns", columns, matrix.columns);
    if (is_live(&request)) {
        matrix.data =
            shifted(matrix.data, matrix.type, row + column * matrix.ld, rows == 0 || columns == 0);
        matrix.rows = rows;
        matrix.columns = columns;
        *view = matrix;
    }
    return request_end(&request);
}

static hoist_vector line_of(hoist_matrix matrix, int64_t first, int64_t length, int64_t stride) {
    return (hoist_vector){matrix.context,
                          matrix.allocation,
                          shifted(matrix.data, matrix.type, first, length == 0),
                          matrix.type,
                          length,
                          stride};
}

hoist_status hoist_row(hoist_matrix matrix, int64_t row, hoist_vector *view) {
    struct request request = begin_view(__func__, &matrix, view);
    require_index(&request, "row", row, matrix.rows);
    if (is_live(&request))
        *view = line_of(matrix, row, matrix.columns, matrix.ld);
    return request_end(&request);
}

hoist_status hoist_column(hoist_matrix matrix, int64_t column, hoist_vector *view) {
    struct request request = begin_view(__func__, &matrix, view);
    require_index(&request, "column", column, matrix.columns);
    if (is_live(&request))
        *view = line_of(matrix, column * matrix.ld, matrix.rows, 1);
    return request_end(&request);
}

hoist_status hoist_diagonal(hoist_matrix matrix, hoist_vector *view) {
    struct request request = begin_view(__func__, &matrix, view);
    if (is_live(&request))
        *view = line_of(matrix, 0, smaller(matrix.rows, matrix.columns), matrix.ld + 1);
    return request_end(&request);
}

hoist_status hoist_slice(hoist_vector vector, int64_t first, int64_t length, int64_t step,
                         hoist_vector *view) {
    struct request request = {.function = __func__};
    check_vector_shape(&request, "vector", &vector);
    given(&request, "view", view);
    REQUIRE(&request, length >= 0, "'length' is %ld", length);
    REQUIRE(&request, step != 0, "'step' is 0");
    if (length == 0)
        require_range(&request, "first", first, "length", 0, vector.length);
    else
        require_index(&request, "first", first, vector.length);
    int64_t reach = 0;
    REQUIRE(&request,
            length == 0 || (!__builtin_mul_overflow(length - 1, step, &reach) && reach >= -first &&
                            reach < vector.length - first),
            "with 'first' %ld, 'length' %ld and 'step' %ld, it leaves the %ld elements of 'vector'",
            first, length, step, vector.length);
    if (is_live(&request)) {
        vector.data = shifted(vector.data, vector.type, first * vector.stride, length == 0);
        vector.stride = length > 1 ? vector.stride * step : 1;
        vector.length = length;
        *view = vector;
    }
    return request_end(&request);
}

hoist_status hoist_as_matrix(hoist_vector vector, hoist_matrix *view) {
    struct request request = {.function = __func__};
    check_vector_shape(&request, "vector", &vector);
    REQUIRE(&request, vector.stride == 1 || vector.length <= 1,
            "'vector' has a stride of %ld, not 1", vector.stride);
    if (given(&request, "view", view))
        *view = (hoist_matrix){
            vector.context,          vector.allocation, vector.data, vector.type, vector.length, 1,
            larger(vector.length, 1)};
    return request_end(&request);
}
