/* Levels 1 and 2 and copies, on Hoist's own kernels. */
#include <math.h>

#include "backend/opencl/launch.h"

hoist_status opencl_copy(struct device *device, char trans, double factor,
                         const struct device_matrix *from, const struct device_matrix *to) {
    return combine(main_lane(device), (struct shape){to->type, to->rows, to->columns},
                   (struct scalar){factor, 0},
                   operated(matrix_view((struct matrix){from->data, from->ld}, 0), trans),
                   SCALAR_ZERO, matrix_view((struct matrix){to->data, to->ld}, 0));
}

static hoist_status rotate(struct lane lane, const struct vector_call *call) {
    struct launch launch = launch_begin(lane, KERNEL_ROTATE, call->type);
    give_integer(&launch, call->n);
    give_integer(&launch, call->operation == VECTOR_SWAP);
    give_real(&launch, call->alpha.real);
    give_real(&launch, call->beta.real);
    give_view(&launch, vector_view(call->x, 0));
    give_view(&launch, vector_view(call->y, 0));
    return launch_end(&launch, smaller(call->n, MOST_WORK_ITEMS));
}

enum { MOST_GROUPS = 512 };

/* What the groups of a reduction leave. */
struct partials {
    union native_scalar values[MOST_GROUPS];
    int64_t positions[MOST_GROUPS];
};

static struct vector_result gather(const struct partials *partials, int64_t groups, int kind,
                                   enum element_type type) {
    struct vector_result result = {.index = INT64_MAX};
    for (int64_t group = 0; group < groups; group++) {
        struct scalar value = scalar_at(type, partials->values, group);
        int64_t position = partials->positions[group];
        if (kind != REDUCE_LARGEST)
            result.number = scalar_sum(result.number, value);
        else if (value.real == result.number.real ? position < result.index
                                                  : value.real > result.number.real)
            result = (struct vector_result){value, position};
    }
    return result;
}

static hoist_status reduce(struct lane lane, const struct vector_call *call, int kind, double scale,
                           struct vector_result *result) {
    struct partials partials;
    char *scratch = NULL;
    TRY(own_scratch(lane, sizeof partials, &scratch));
    ocl_memory memory = place_of(lane.device, scratch).memory;
    int64_t groups = smaller(divide_up(call->n, (int64_t)8 * GROUP), MOST_GROUPS);
    struct launch launch = launch_begin(lane, KERNEL_REDUCE, call->type);
    give_integer(&launch, call->n);
    give_integer(&launch, kind);
    give_real(&launch, scale);
    give_view(&launch, vector_view(call->x, call->operation == VECTOR_DOTC ? VIEW_CONJUGATED : 0));
    give_view(&launch, vector_view(kind == REDUCE_PRODUCTS ? call->y : call->x, 0));
    give_buffer(&launch, memory);
    give_integer(&launch, offsetof(struct partials, positions) / sizeof(int64_t));
    TRY(launch_end(&launch, groups * GROUP));
    TRY(OPENCL(clEnqueueReadBuffer, queue_of(lane), memory, true, 0, sizeof partials, &partials,
               NO_EVENTS));
    *result = gather(&partials, groups, kind, call->type);
    return HOIST_OK;
}

/* Squares that have overflowed, or are near to underflow, are summed again at another scale. */
static hoist_status norm(struct lane lane, const struct vector_call *call,
                         struct vector_result *result) {
    bool is_wide = is_double(call->type);
    double scale = 1;
    TRY(reduce(lane, call, REDUCE_SQUARES, scale, result));
    if (isinf(result->number.real))
        scale = is_wide ? 0x1p-600 : 0x1p-80;
    else if (result->number.real < (is_wide ? 0x1p-900 : 0x1p-60))
        scale = is_wide ? 0x1p600 : 0x1p90;
    if (scale != 1)
        TRY(reduce(lane, call, REDUCE_SQUARES, scale, result));
    result->number.real = sqrt(result->number.real) / scale;
    return HOIST_OK;
}

static hoist_status update(struct lane lane, const struct vector_call *call) {
    bool is_hermitian = call->operation == VECTOR_HER || call->operation == VECTOR_HER2;
    struct launch launch = launch_begin(lane, KERNEL_UPDATE, call->type);
    give_integer(&launch, call->m);
    give_integer(&launch, call->n);
    give_integer(&launch, call->operation == VECTOR_HER2);
    give_element(&launch, call->alpha);
    give_view(&launch, vector_view(call->x, 0));
    give_view(&launch, vector_view(call->operation == VECTOR_HER ? call->x : call->y,
                                   call->operation == VECTOR_GER ? 0 : VIEW_CONJUGATED));
    give_view(
        &launch,
        matrix_view(call->a, is_hermitian ? triangle_flags(call->uplo, 'N') | VIEW_HERMITIAN : 0));
    return launch_end(&launch, smaller(call->m * call->n, MOST_WORK_ITEMS));
}

/* trmv must not overwrite what it reads, and trsv's column must be dense. */
static hoist_status apply_triangle(struct lane lane, const struct vector_call *call) {
    char *scratch = NULL;
    TRY(own_scratch(lane, call->n * element_size(call->type), &scratch));
    struct shape column = {call->type, call->n, 1};
    struct matrix dense = {scratch, call->n};
    struct view x = vector_view(call->x, 0);
    TRY(combine(lane, column, SCALAR_ONE, x, SCALAR_ZERO, matrix_view(dense, 0)));
    if (call->operation == VECTOR_TRMV)
        return multiply_vector(
            lane, (struct shape){call->type, call->n, call->n}, SCALAR_ONE,
            operated(matrix_view(call->a, triangle_flags(call->uplo, call->diag)), call->trans),
            matrix_view(dense, 0), SCALAR_ZERO, x);
    struct level3_call solve = {OP_TRSM,
                                call->type,
                                call->trans,
                                .side = 'L',
                                .uplo = call->uplo,
                                .diag = call->diag,
                                .m = call->n,
                                .n = 1,
                                .k = call->n,
                                .alpha = SCALAR_ONE,
                                .matrices = {call->a, dense, dense}};
    TRY(opencl_level3(&lane.device->device, lane.number, &solve));
    return combine(lane, column, SCALAR_ONE, matrix_view(dense, 0), SCALAR_ZERO, x);
}

hoist_status opencl_vector(struct device *device, const struct vector_call *call,
                           struct vector_result *result) {
    struct lane lane = main_lane(device);
    struct shape column = {call->type, call->n, 1};
    struct view x = vector_view(call->x, 0);
    struct view y = vector_view(call->y, 0);
    switch (call->operation) {
    case VECTOR_COPY:
        return combine(lane, column, SCALAR_ONE, x, SCALAR_ZERO, y);
    case VECTOR_SCAL:
        return combine(lane, column, call->alpha, x, SCALAR_ZERO, x);
    case VECTOR_AXPY:
        return combine(lane, column, call->alpha, x, SCALAR_ONE, y);
    case VECTOR_SWAP:
    case VECTOR_ROT:
        return rotate(lane, call);
    case VECTOR_DOT:
    case VECTOR_DOTC:
        return reduce(lane, call, REDUCE_PRODUCTS, 1, result);
    case VECTOR_NRM2:
        return norm(lane, call, result);
    case VECTOR_ASUM:
        return reduce(lane, call, REDUCE_MAGNITUDES, 1, result);
    case VECTOR_IAMAX:
        return reduce(lane, call, REDUCE_LARGEST, 1, result);
    case VECTOR_GEMV:
        return multiply_vector(
            lane, (struct shape){call->type, vector_y_length(call), vector_x_length(call)},
            call->alpha, operated(matrix_view(call->a, 0), call->trans), x, call->beta, y);
    case VECTOR_HEMV:
        return multiply_vector(
            lane, (struct shape){call->type, call->n, call->n}, call->alpha,
            matrix_view(call->a, triangle_flags(call->uplo, 'N') | VIEW_MIRRORED | VIEW_HERMITIAN),
            x, call->beta, y);
    case VECTOR_TRMV:
    case VECTOR_TRSV:
        return apply_triangle(lane, call);
    default:
        return update(lane, call);
    }
}
