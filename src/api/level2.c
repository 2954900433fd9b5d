/* Level 2. */
#include "api/steps.h"

static struct vector_call call_on(enum vector_operation operation,
                                  const struct matrix_argument *a) {
    return (struct vector_call){operation, .trans = 'N', .m = a->matrix.rows,
                                .n = a->matrix.columns, .a = matrix_of(a->matrix)};
}

static void require_real(struct request *request, const char *other) {
    REQUIRE(request, !is_complex(request->type), "'%s' is complex: use %s", request->typed_by,
            other);
}

/* gemv and hemv. */
static hoist_status multiply_vector(struct request *request, struct vector_call call,
                                    const struct matrix_argument *a, hoist_scalar alpha,
                                    const hoist_vector *x, hoist_scalar beta,
                                    const hoist_vector *y) {
    struct vector_argument input = take_vector(request, "x", x);
    struct vector_argument output = take_vector(request, "y", y);
    require_length(request, &input, vector_x_length(&call), "'a'");
    require_length(request, &output, vector_y_length(&call), "'a'");
    require_apart(request, vector_footprint(&output), vector_footprint(&input));
    require_apart(request, vector_footprint(&output), matrix_footprint(a));
    call.alpha = take_scalar(request, "alpha", alpha);
    call.beta = take_scalar(request, "beta", beta);
    call.x = input.vector;
    call.y = output.vector;
    if (is_zero(call.alpha) || input.length == 0)
        scale_vector(request, call.beta, &output);
    else
        run_vector(request, call);
    return request_end(request);
}

hoist_status hoist_gemv(hoist_context *context, hoist_trans trans, hoist_scalar alpha,
                        hoist_matrix a, hoist_vector x, hoist_scalar beta, hoist_vector y) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    struct vector_call call = call_on(VECTOR_GEMV, &matrix);
    call.trans = take_trans(&request, "trans", trans);
    return multiply_vector(&request, call, &matrix, alpha, &x, beta, &y);
}

static struct vector_call call_on_triangle(struct request *request, enum vector_operation operation,
                                           hoist_uplo uplo, const struct matrix_argument *a) {
    struct vector_call call = call_on(operation, a);
    require_square(request, a);
    call.uplo = take_uplo(request, uplo);
    return call;
}

hoist_status hoist_symv(hoist_context *context, hoist_uplo uplo, hoist_scalar alpha, hoist_matrix a,
                        hoist_vector x, hoist_scalar beta, hoist_vector y) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    require_real(&request, "hoist_hemv, or hoist_symm");
    return multiply_vector(&request, call_on_triangle(&request, VECTOR_HEMV, uplo, &matrix),
                           &matrix, alpha, &x, beta, &y);
}

hoist_status hoist_hemv(hoist_context *context, hoist_uplo uplo, hoist_scalar alpha, hoist_matrix a,
                        hoist_vector x, hoist_scalar beta, hoist_vector y) {
    struct request request = request_begin(context, __func__);
    struct matrix_argument matrix = take_matrix(&request, "a", &a);
    return multiply_vector(&request, call_on_triangle(&request, VECTOR_HEMV, uplo, &matrix),
                           &matrix, alpha, &x, beta, &y);
}

static hoist_status apply_triangle(struct request *request, enum vector_operation operation,
                                   hoist_uplo uplo, hoist_trans trans, hoist_diag diag,
                                   const hoist_matrix *a, const hoist_vector *x) {
    struct matrix_argument matrix = take_matrix(request, "a", a);
    struct vector_argument output = take_vector(request, "x", x);
    struct vector_call call = call_on_triangle(request, operation, uplo, &matrix);
    call.trans = take_trans(request, "trans", trans);
    call.diag = take_diag(request, diag);
    call.x = output.vector;
    require_length(request, &output, call.n, "'a'");
    require_apart(request, vector_footprint(&output), matrix_footprint(&matrix));
    run_vector(request, call);
    return request_end(request);
}

hoist_status hoist_trmv(hoist_context *context, hoist_uplo uplo, hoist_trans trans, hoist_diag diag,
                        hoist_matrix a, hoist_vector x) {
    struct request request = request_begin(context, __func__);
    return apply_triangle(&request, VECTOR_TRMV, uplo, trans, diag, &a, &x);
}

hoist_status hoist_trsv(hoist_context *context, hoist_uplo uplo, hoist_trans trans, hoist_diag diag,
                        hoist_matrix a, hoist_vector x) {
    struct request request = request_begin(context, __func__);
    return apply_triangle(&request, VECTOR_TRSV, uplo, trans, diag, &a, &x);
}

static struct vector take_factor(struct request *request, const char *name,
                                 const hoist_vector *vector, int64_t length,
                                 const struct matrix_argument *a) {
    struct vector_argument factor = take_vector(request, name, vector);
    require_length(request, &factor, length, "'a'");
    require_apart(request, matrix_footprint(a), vector_footprint(&factor));
    return factor.vector;
}

struct update {
    enum vector_operation operation;
    hoist_uplo uplo;
    const char *for_complex; /* what to use instead, if it takes only real operands */
    hoist_scalar alpha;
    const hoist_vector *x, *y;
    const hoist_matrix *a;
};

static hoist_status update(hoist_context *context, const char *function, struct update given) {
    struct request request = request_begin(context, function);
    struct matrix_argument a = take_matrix(&request, "a", given.a);
    bool is_general = given.operation == VECTOR_GER || given.operation == VECTOR_GERC;
    struct vector_call call = is_general
                                  ? call_on(given.operation, &a)
                                  : call_on_triangle(&request, given.operation, given.uplo, &a);
    if (given.for_complex)
        require_real(&request, given.for_complex);
    call.x = take_factor(&request, "x", given.x, call.m, &a);
    if (given.y)
        call.y = take_factor(&request, "y", given.y, call.n, &a);
    call.alpha = take_scalar(&request, "alpha", given.alpha);
    if (!is_zero(call.alpha))
        run_vector(&request, call);
    return request_end(&request);
}

hoist_status hoist_ger(hoist_context *context, hoist_scalar alpha, hoist_vector x, hoist_vector y,
                       hoist_matrix a) {
    return update(context, __func__,
                  (struct update){VECTOR_GER, HOIST_LOWER, NULL, alpha, &x, &y, &a});
}

hoist_status hoist_gerc(hoist_context *context, hoist_scalar alpha, hoist_vector x, hoist_vector y,
                        hoist_matrix a) {
    return update(context, __func__,
                  (struct update){VECTOR_GERC, HOIST_LOWER, NULL, alpha, &x, &y, &a});
}

hoist_status hoist_syr(hoist_context *context, hoist_uplo uplo, double alpha, hoist_vector x,
                       hoist_matrix a) {
    return update(
        context, __func__,
        (struct update){VECTOR_HER, uplo, "hoist_her, or hoist_syrk", {alpha, 0}, &x, NULL, &a});
}

hoist_status hoist_her(hoist_context *context, hoist_uplo uplo, double alpha, hoist_vector x,
                       hoist_matrix a) {
    return update(context, __func__,
                  (struct update){VECTOR_HER, uplo, NULL, {alpha, 0}, &x, NULL, &a});
}

hoist_status hoist_syr2(hoist_context *context, hoist_uplo uplo, hoist_scalar alpha, hoist_vector x,
                        hoist_vector y, hoist_matrix a) {
    return update(
        context, __func__,
        (struct update){VECTOR_HER2, uplo, "hoist_her2, or hoist_syr2k", alpha, &x, &y, &a});
}

hoist_status hoist_her2(hoist_context *context, hoist_uplo uplo, hoist_scalar alpha, hoist_vector x,
                        hoist_vector y, hoist_matrix a) {
    return update(context, __func__, (struct update){VECTOR_HER2, uplo, NULL, alpha, &x, &y, &a});
}
