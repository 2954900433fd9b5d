/* Level 1, and the copy of a matrix. */
#include "api/steps.h"

enum outputs { READS_BOTH, WRITES_ONE };

static struct vector_call take_pair(struct request *request, enum vector_operation operation,
                                    const hoist_vector *x, const hoist_vector *y,
                                    enum outputs outputs) {
    struct vector_argument first = take_vector(request, "x", x);
    struct vector_argument second = take_vector(request, "y", y);
    require_length(request, &second, first.length, "'x'");
    if (outputs == WRITES_ONE)
        require_apart(request, vector_footprint(&second), vector_footprint(&first));
    return (struct vector_call){operation, .n = first.length, .x = first.vector,
                                .y = second.vector};
}

hoist_status hoist_copy(hoist_context *context, hoist_vector x, hoist_vector y) {
    struct request request = request_begin(context, __func__);
    run_vector(&request, take_pair(&request, VECTOR_COPY, &x, &y, WRITES_ONE));
    return request_end(&request);
}

hoist_status hoist_matrix_copy(hoist_context *context, hoist_trans trans, hoist_matrix a,
                               hoist_matrix b) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument from = take_matrix(&request, "a", &a);
    struct matrix_argument to = take_matrix(&request, "b", &b);
    char flag = take_trans(&request, "trans", trans);
    require_shape(&request, &to, flag, from.matrix.rows, from.matrix.columns, "'a'");
    require_apart(&request, matrix_footprint(&to), matrix_footprint(&from));
    if (!is_empty(to.matrix))
        ON_DEVICE(&request, copy, flag, 1, &from.matrix, &to.matrix);
    return request_end(&request);
}

hoist_status hoist_swap(hoist_context *context, hoist_vector x, hoist_vector y) {
    struct request request = request_begin(context, __func__);
    run_vector(&request, take_pair(&request, VECTOR_SWAP, &x, &y, WRITES_ONE));
    return request_end(&request);
}

hoist_status hoist_scal(hoist_context *context, hoist_scalar alpha, hoist_vector x) {
    struct request request = request_begin(context, __func__);
    struct vector_argument scaled = take_vector(&request, "x", &x);
    scale_vector(&request, take_scalar(&request, "alpha", alpha), &scaled);
    return request_end(&request);
}

hoist_status hoist_axpy(hoist_context *context, hoist_scalar alpha, hoist_vector x,
                        hoist_vector y) {
    struct request request = request_begin(context, __func__);
    struct vector_call call = take_pair(&request, VECTOR_AXPY, &x, &y, WRITES_ONE);
    call.alpha = take_scalar(&request, "alpha", alpha);
    if (!is_zero(call.alpha))
        run_vector(&request, call);
    return request_end(&request);
}

hoist_status hoist_rot(hoist_context *context, hoist_vector x, hoist_vector y, double c, double s) {
    struct request request = request_begin(context, __func__);
    struct vector_call call = take_pair(&request, VECTOR_ROT, &x, &y, WRITES_ONE);
    call.alpha.real = c;
    call.beta.real = s;
    run_vector(&request, call);
    return request_end(&request);
}

/* An empty reduction waits too. */
static struct vector_result reduce(struct request *request, struct vector_call call,
                                   const void *result) {
    given(request, "result", result);
    if (call.n == 0)
        wait_for_work(request);
    return run_vector(request, call);
}

static hoist_status dot(struct request *request, enum vector_operation operation,
                        const hoist_vector *x, const hoist_vector *y, hoist_scalar *result) {
    struct scalar sum =
        reduce(request, take_pair(request, operation, x, y, READS_BOTH), result).number;
    if (is_live(request))
        *result = hoist_complex(sum.real, sum.imaginary);
    return request_end(request);
}

hoist_status hoist_dot(hoist_context *context, hoist_vector x, hoist_vector y,
                       hoist_scalar *result) {
    struct request request = request_begin(context, __func__);
    return dot(&request, VECTOR_DOT, &x, &y, result);
}

hoist_status hoist_dotc(hoist_context *context, hoist_vector x, hoist_vector y,
                        hoist_scalar *result) {
    struct request request = request_begin(context, __func__);
    return dot(&request, VECTOR_DOTC, &x, &y, result);
}

static hoist_status norm(struct request *request, enum vector_operation operation,
                         const hoist_vector *x, double *result) {
    struct vector_argument taken = take_vector(request, "x", x);
    struct vector_call call = {operation, .n = taken.length, .x = forwards(&taken)};
    double size = reduce(request, call, result).number.real;
    if (is_live(request))
        *result = size;
    return request_end(request);
}

hoist_status hoist_nrm2(hoist_context *context, hoist_vector x, double *result) {
    struct request request = request_begin(context, __func__);
    return norm(&request, VECTOR_NRM2, &x, result);
}

hoist_status hoist_asum(hoist_context *context, hoist_vector x, double *result) {
    struct request request = request_begin(context, __func__);
    return norm(&request, VECTOR_ASUM, &x, result);
}

hoist_status hoist_iamax(hoist_context *context, hoist_vector x, int64_t *result) {
    struct request request = request_begin(context, __func__);
    struct vector_argument taken = take_vector(&request, "x", &x);
    struct vector_call call = {VECTOR_IAMAX, .n = taken.length, .x = taken.vector};
    /* Read from its lowest address, it would give the last of equals. */
    if (call.x.stride < 0) {
        call.x = (struct vector){scratch(&request, call.n), 1};
        copy_vector(&request, call.n, taken.vector, call.x);
    }
    int64_t index = reduce(&request, call, result).index;
    if (is_live(&request))
        *result = smaller(larger(index, 0), call.n - 1);
    return request_end(&request);
}
