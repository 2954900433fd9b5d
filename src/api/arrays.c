/* Making, wrapping and freeing arrays. A vector is stored as a matrix of one column. */
#include "api/arguments.h"

static int64_t bytes_of(const hoist_matrix *matrix) {
    if (matrix->rows == 0 || matrix->columns == 0)
        return 0;
    return span_of(matrix->rows, matrix->columns, matrix->ld) * size_of_type(matrix->type);
}

static hoist_status find_memory(hoist_context *context, void *native,
                                struct allocation *allocation) {
    struct device *device = context->device;
    size_t bytes = (size_t)allocation->bytes;
    if (native) {
        TRY(device->backend->adopt(device, native, (size_t)larger(allocation->bytes, 1),
                                   &allocation->data));
        allocation->needs_release = allocation->data != native;
        return HOIST_OK;
    }
    /* An empty array has an address too. */
    TRY(context_allocate(context, (size_t)larger(allocation->bytes, 1), &allocation->data));
    allocation->needs_release = true;
    return bytes > 0 ? device->backend->clear(device, allocation->data, bytes) : HOIST_OK;
}

static void check_type(struct request *request, hoist_type type) {
    REQUIRE(request, size_of_type(type) > 0, "'type' is %d, which no array can have", (int)type);
    check_precision(request, "type", type);
}

/* The host aligns a complex number only as its parts, and a cl_mem is no address. */
static uintptr_t alignment_on(const hoist_context *context, hoist_type type) {
    if (context->description.backend == HOIST_OPENCL)
        return 1;
    enum element_type moved = moved_type(type);
    return (uintptr_t)element_size(context->description.backend == HOIST_HOST ? real_type(moved)
                                                                              : moved);
}

/* In new memory if `native` is null. */
static void store(struct request *request, void *native, hoist_matrix *matrix) {
    hoist_context *context = request->context;
    REQUIRE(request, (uintptr_t)native % alignment_on(context, matrix->type) == 0,
            "'native' is not aligned to the size of an element");
    struct allocation *allocation = NULL;
    if (on_device(request))
        request->status = allocation_add(&context->allocations, &allocation);
    if (!allocation)
        return;
    allocation->bytes = bytes_of(matrix);
    request->status = find_memory(context, native, allocation);
    matrix->allocation = allocation->name;
    matrix->data = allocation->data;
    if (!is_live(request))
        context_release(context, allocation);
}

static hoist_status new_matrix_in(struct request *request, void *native, hoist_matrix made,
                                  hoist_matrix *matrix) {
    given(request, "matrix", matrix);
    check_type(request, made.type);
    REQUIRE(request, made.rows >= 0, "'rows' is %ld", made.rows);
    REQUIRE(request, made.columns >= 0, "'columns' is %ld", made.columns);
    check_matrix_shape(request, "matrix", &made);
    store(request, native, &made);
    if (is_live(request))
        *matrix = made;
    return request_end(request);
}

static hoist_status new_vector_in(struct request *request, void *native, hoist_vector made,
                                  hoist_vector *vector) {
    given(request, "vector", vector);
    check_type(request, made.type);
    check_vector_shape(request, "vector", &made);
    hoist_matrix column = {.type = made.type, .rows = made.length, .columns = 1};
    store(request, native, &column);
    made.allocation = column.allocation;
    made.data = column.data;
    if (is_live(request))
        *vector = made;
    return request_end(request);
}

hoist_status hoist_matrix_create(hoist_context *context, hoist_type type, int64_t rows,
                                 int64_t columns, hoist_matrix *matrix) {
    struct request request = request_begin(context, __func__);
    return new_matrix_in(&request, NULL,
                         (hoist_matrix){context, 0, NULL, type, rows, columns, larger(rows, 1)},
                         matrix);
}

hoist_status hoist_vector_create(hoist_context *context, hoist_type type, int64_t length,
                                 hoist_vector *vector) {
    struct request request = request_begin(context, __func__);
    return new_vector_in(&request, NULL, (hoist_vector){context, 0, NULL, type, length, 1}, vector);
}

hoist_status hoist_matrix_wrap(hoist_context *context, hoist_type type, void *native, int64_t rows,
                               int64_t columns, int64_t ld, hoist_matrix *matrix) {
    struct request request = request_begin(context, __func__);
    given(&request, "native", native);
    return new_matrix_in(&request, native,
                         (hoist_matrix){context, 0, NULL, type, rows, columns, ld}, matrix);
}

hoist_status hoist_vector_wrap(hoist_context *context, hoist_type type, void *native,
                               int64_t length, hoist_vector *vector) {
    struct request request = request_begin(context, __func__);
    given(&request, "native", native);
    return new_vector_in(&request, native, (hoist_vector){context, 0, NULL, type, length, 1},
                         vector);
}

static hoist_status free_array(struct request *request, uint64_t name, struct footprint whole) {
    if (!is_live(request))
        return request_end(request);
    struct allocation *allocation = allocation_named(&request->context->allocations, name);
    struct region bytes = whole.region;
    int64_t span = bytes.rows && bytes.columns ? span_of(bytes.rows, bytes.columns, bytes.ld) : 0;
    REQUIRE(request, bytes.data == allocation->data && span == allocation->bytes,
            "'%s' is only a view of its array", whole.name);
    wait_for_work(request);
    if (is_live(request))
        context_release(request->context, allocation);
    return request_end(request);
}

hoist_status hoist_matrix_free(hoist_context *context, hoist_matrix matrix) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument whole = take_stored_matrix(&request, "matrix", &matrix);
    return free_array(&request, matrix.allocation, matrix_footprint(&whole));
}

hoist_status hoist_vector_free(hoist_context *context, hoist_vector vector) {
    struct request request = request_begin(context, __func__);
    struct vector_argument whole = take_stored_vector(&request, "vector", &vector);
    REQUIRE(&request, whole.vector.stride == 1, "'vector' is only a view of its array");
    return free_array(&request, vector.allocation, vector_footprint(&whole));
}

static hoist_status locate(struct request *request, char *data, hoist_type type, void **native,
                           int64_t *offset) {
    if (given(request, "native", native) && given(request, "offset", offset)) {
        struct device *device = request->context->device;
        size_t bytes = 0;
        *native = data;
        if (device->backend->locate)
            device->backend->locate(device, data, native, &bytes);
        *offset = (int64_t)bytes / size_of_type(type);
    }
    return request_end(request);
}

hoist_status hoist_matrix_native(hoist_context *context, hoist_matrix matrix, void **native,
                                 int64_t *offset) {
    struct request request = request_begin(context, __func__);
    take_stored_matrix(&request, "matrix", &matrix);
    return locate(&request, matrix.data, matrix.type, native, offset);
}

hoist_status hoist_vector_native(hoist_context *context, hoist_vector vector, void **native,
                                 int64_t *offset) {
    struct request request = request_begin(context, __func__);
    take_stored_vector(&request, "vector", &vector);
    return locate(&request, vector.data, vector.type, native, offset);
}
