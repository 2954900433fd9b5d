#include "api/arguments.h"

#include <stdlib.h>

/* No array is larger, so sums and small multiples of sizes cannot overflow. */
static const int64_t MOST_BYTES = (int64_t)1 << 56;

int64_t size_of_type(hoist_type type) {
    if (type >= HOIST_FLOAT && type <= HOIST_COMPLEX_DOUBLE)
        return element_size((enum element_type)(type - HOIST_FLOAT));
    return type == HOIST_INT64 ? 8 : 0;
}

const char *name_of_type(hoist_type type) {
    static const char *const names[] = {"HOIST_FLOAT",         "HOIST_DOUBLE",
                                        "HOIST_COMPLEX_FLOAT", "HOIST_COMPLEX_DOUBLE",
                                        "HOIST_INT32",         "HOIST_INT64"};
    return type >= HOIST_FLOAT && type <= HOIST_INT64 ? names[type - HOIST_FLOAT] : "no type";
}

static bool fits(int64_t count, int64_t step, int64_t size) {
    int64_t bytes = 0;
    return !__builtin_mul_overflow(larger(count, 1), step, &bytes) &&
           !__builtin_mul_overflow(bytes, size, &bytes) && bytes <= MOST_BYTES &&
           bytes >= -MOST_BYTES;
}

void check_matrix_shape(struct request *request, const char *name, const hoist_matrix *matrix) {
    int64_t size = size_of_type(matrix->type);
    REQUIRE(request, size > 0, "'%s' is not a matrix: it has %s", name, name_of_type(matrix->type));
    REQUIRE(request, matrix->rows >= 0 && matrix->columns >= 0, "'%s' is %ld x %ld", name,
            matrix->rows, matrix->columns);
    REQUIRE(request, matrix->ld >= larger(matrix->rows, 1),
            "'%s' has %ld rows, but its 'ld' is %ld", name, matrix->rows, matrix->ld);
    REQUIRE(request, fits(matrix->columns, matrix->ld, size),
            "the size of '%s' overflows: it has %ld 'rows' and %ld 'columns', with an 'ld' of %ld",
            name, matrix->rows, matrix->columns, matrix->ld);
}

void check_vector_shape(struct request *request, const char *name, const hoist_vector *vector) {
    int64_t size = size_of_type(vector->type);
    REQUIRE(request, size > 0, "'%s' is not a vector: it has %s", name, name_of_type(vector->type));
    REQUIRE(request, vector->length >= 0 && vector->stride != 0,
            "'%s' has a 'length' of %ld and a stride of %ld", name, vector->length, vector->stride);
    REQUIRE(request, fits(vector->length, vector->stride, size),
            "the size of '%s' overflows: it has a 'length' of %ld", name, vector->length);
}

bool lies_within(const hoist_context *context, uint64_t allocation, const char *first,
                 int64_t bytes) {
    const struct allocation *whole = allocation_named(&context->allocations, allocation);
    uint64_t offset = (uintptr_t)first - (uintptr_t)whole->data;
    return bytes <= 0 ||
           (offset <= (uint64_t)whole->bytes && bytes <= whole->bytes - (int64_t)offset);
}

static void check_memory(struct request *request, const char *name, const hoist_context *owner,
                         uint64_t allocation, struct region bytes) {
    const hoist_context *context = request->context;
    REQUIRE(request, owner, "'%s' is on the host, which only level 3 and k-means take", name);
    REQUIRE(request, owner == context, "'%s' belongs to another context", name);
    REQUIRE(request, allocation_named(&context->allocations, allocation), "'%s' has been freed",
            name);
    REQUIRE(request,
            bytes.rows == 0 || bytes.columns == 0 ||
                lies_within(context, allocation, bytes.data,
                            span_of(bytes.rows, bytes.columns, bytes.ld)),
            "'%s' reaches outside its array", name);
}

static struct matrix_argument as_argument(const struct request *request, const char *name,
                                          const hoist_matrix *matrix) {
    if (!is_live(request))
        return (struct matrix_argument){name, {.ld = 1}, false};
    return (struct matrix_argument){
        name,
        {moved_type(matrix->type), matrix->data, matrix->ld, matrix->rows, matrix->columns},
        !matrix->context};
}

struct matrix_argument take_stored_matrix(struct request *request, const char *name,
                                          const hoist_matrix *matrix) {
    check_matrix_shape(request, name, matrix);
    struct matrix_argument argument = as_argument(request, name, matrix);
    check_memory(request, name, matrix->context, matrix->allocation,
                 matrix_footprint(&argument).region);
    return argument;
}

struct vector_argument take_stored_vector(struct request *request, const char *name,
                                          const hoist_vector *vector) {
    check_vector_shape(request, name, vector);
    if (!is_live(request))
        return (struct vector_argument){name, {.stride = 1}, 0, 1};
    struct vector_argument argument = {name,
                                       {vector->data, vector->length > 1 ? vector->stride : 1},
                                       vector->length,
                                       size_of_type(vector->type)};
    check_memory(request, name, vector->context, vector->allocation,
                 vector_footprint(&argument).region);
    return argument;
}

void check_precision(struct request *request, const char *name, hoist_type type) {
    if (is_live(request) && (type == HOIST_DOUBLE || type == HOIST_COMPLEX_DOUBLE) &&
        !request->context->description.has_fp64)
        request->status = FAIL(HOIST_NO_FP64, "'%s' is %s, but %s has only single precision", name,
                               name_of_type(type), request->context->description.name);
}

void take_type(struct request *request, const char *name, hoist_type type) {
    REQUIRE(request, type >= HOIST_FLOAT && type <= HOIST_COMPLEX_DOUBLE,
            "'%s' has %s, but needs a floating-point type", name, name_of_type(type));
    if (is_live(request) && !request->typed_by) {
        request->type = (enum element_type)(type - HOIST_FLOAT);
        request->typed_by = name;
        check_precision(request, name, type);
    }
    hoist_type wanted = (hoist_type)(request->type + HOIST_FLOAT);
    REQUIRE(request, type == wanted, "'%s' is %s, but '%s' is %s", name, name_of_type(type),
            request->typed_by, name_of_type(wanted));
}

void require_real_type(struct request *request) {
    REQUIRE(request, !is_complex(request->type), "'%s' is complex, but must be real",
            request->typed_by);
}

static void check_indices(struct request *request, const char *name, const hoist_matrix *matrix) {
    if (is_live(request) && larger(matrix->ld, matrix->columns) > INT32_MAX)
        request->status =
            FAIL(HOIST_TOO_LARGE, "'%s' has a side that is too long for 32 bits", name);
    if (!is_live(request) || !matrix->context ||
        request->context->description.backend != HOIST_OPENCL)
        return;
    /* CLBlast would find this only midway through a call. */
    const char *array = allocation_named(&request->context->allocations, matrix->allocation)->data;
    int64_t first = ((const char *)matrix->data - array) / element_size(request->type);
    if (first + span_of(matrix->rows, matrix->columns, matrix->ld) > INT32_MAX)
        request->status = FAIL(HOIST_TOO_LARGE, "'%s' ends beyond CLBlast's 32-bit indices", name);
}

struct matrix_argument take_matrix(struct request *request, const char *name,
                                   const hoist_matrix *matrix) {
    struct matrix_argument argument = take_stored_matrix(request, name, matrix);
    take_type(request, name, matrix->type);
    check_indices(request, name, matrix);
    return argument;
}

struct matrix_argument take_matrix_anywhere(struct request *request, const char *name,
                                            const hoist_matrix *matrix) {
    if (matrix->context)
        return take_matrix(request, name, matrix);
    check_matrix_shape(request, name, matrix);
    REQUIRE(request, matrix->data || matrix->rows == 0 || matrix->columns == 0,
            "'%s' has a null pointer", name);
    take_type(request, name, matrix->type);
    check_indices(request, name, matrix);
    return as_argument(request, name, matrix);
}

struct vector_argument take_vector(struct request *request, const char *name,
                                   const hoist_vector *vector) {
    struct vector_argument argument = take_stored_vector(request, name, vector);
    take_type(request, name, vector->type);
    return argument;
}

struct scalar take_scalar(struct request *request, const char *name, hoist_scalar scalar) {
    REQUIRE(request, is_complex(request->type) || scalar.imaginary == 0,
            "'%s' has an imaginary part, but '%s' is real", name, request->typed_by);
    /* Rounded here, so that every back end agrees on whether it is zero. */
    union native_scalar rounded =
        native_scalar((struct scalar){scalar.real, scalar.imaginary}, request->type);
    return scalar_at(request->type, &rounded, 0);
}

static char take_flag(struct request *request, const char *name, int value, int first,
                      const char *letters, int count, const char *type) {
    REQUIRE(request, value >= first && value < first + count, "'%s' is %d, which is not a %s", name,
            value, type);
    return letters[is_live(request) ? value - first : 0];
}

char take_trans(struct request *request, const char *name, hoist_trans trans) {
    return take_flag(request, name, trans, HOIST_NO_TRANS,
                     is_complex(request->type) ? "NTC" : "NTT", 3, "hoist_trans");
}

char take_uplo(struct request *request, hoist_uplo uplo) {
    return take_flag(request, "uplo", uplo, HOIST_UPPER, "UL", 2, "hoist_uplo");
}

char take_diag(struct request *request, hoist_diag diag) {
    return take_flag(request, "diag", diag, HOIST_NON_UNIT, "NU", 2, "hoist_diag");
}

char take_side(struct request *request, hoist_side side) {
    return take_flag(request, "side", side, HOIST_LEFT, "LR", 2, "hoist_side");
}

void require_shape(struct request *request, const struct matrix_argument *argument, char trans,
                   int64_t rows, int64_t columns, const char *by) {
    struct device_matrix matrix = argument->matrix;
    struct device_matrix wanted = {.rows = rows, .columns = columns};
    REQUIRE(request, rows_as(trans, matrix) == rows && columns_as(trans, matrix) == columns,
            "'%s' is %ld x %ld, but must be %ld x %ld to match %s", argument->name, matrix.rows,
            matrix.columns, rows_as(trans, wanted), columns_as(trans, wanted), by);
}

void require_square(struct request *request, const struct matrix_argument *argument) {
    REQUIRE(request, argument->matrix.rows == argument->matrix.columns,
            "'%s' is %ld x %ld, but must be square", argument->name, argument->matrix.rows,
            argument->matrix.columns);
}

void require_length(struct request *request, const struct vector_argument *argument, int64_t length,
                    const char *by) {
    REQUIRE(request, argument->length == length,
            "'%s' has %ld elements, but must have %ld to match %s", argument->name,
            argument->length, length, by);
}

struct footprint matrix_footprint(const struct matrix_argument *argument) {
    struct device_matrix matrix = argument->matrix;
    int64_t size = element_size(matrix.type);
    return (struct footprint){
        argument->name,
        {matrix.data, matrix.ld * size, matrix.rows * size, matrix.columns, .element_size = 1}};
}

struct footprint vector_footprint(const struct vector_argument *argument) {
    int64_t size = argument->element_size;
    int64_t step = argument->vector.stride * size;
    char *lowest =
        step < 0 ? argument->vector.data + (argument->length - 1) * step : argument->vector.data;
    return (struct footprint){argument->name,
                              {lowest, labs(step), size, argument->length, .element_size = 1}};
}

static bool is_solid(const struct region *region) {
    return region->columns == 1 || region->ld == region->rows;
}

/* As one column with another's stride, so that the two can be compared exactly. */
static void restride(struct region *solid, int64_t ld) {
    *solid = (struct region){solid->data, ld, solid->rows * solid->columns, 1, .element_size = 1};
}

static bool surely_overlap(struct region a, struct region b) {
    if (!regions_overlap(&a, &b))
        return false;
    if (is_solid(&a) && is_solid(&b))
        return true;
    if (is_solid(&a))
        restride(&a, b.ld);
    else if (is_solid(&b))
        restride(&b, a.ld);
    return a.ld == b.ld ? regions_overlap(&a, &b) : a.data == b.data;
}

void require_apart(struct request *request, struct footprint output, struct footprint other) {
    REQUIRE(request, !surely_overlap(output.region, other.region), "'%s' overlaps '%s'",
            output.name, other.name);
}
