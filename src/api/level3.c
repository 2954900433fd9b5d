/* Level 3, and the batched product. */
#include "api/placement.h"
#include "api/steps.h"

/* A call whose flags and sizes are still to be filled in. */
struct taken_call {
    struct placed_call placed;
    struct matrix_argument a, b, c;
};

/* `b` is null for a routine that takes none, and `c` for one that works in `b`. */
static struct taken_call take_call(struct request *request, enum operation operation,
                                   const hoist_matrix *a, const hoist_matrix *b,
                                   const hoist_matrix *c, hoist_scalar alpha, hoist_scalar beta) {
    struct taken_call taken = {.a = take_matrix_anywhere(request, "a", a)};
    taken.b = b ? take_matrix_anywhere(request, "b", b) : taken.a;
    taken.c = c ? take_matrix_anywhere(request, "c", c) : taken.b;
    const struct matrix_argument *operands[] = {&taken.a, &taken.b, &taken.c};
    struct level3_call *call = &taken.placed.call;
    for (enum operand operand = 0; operand < OPERAND_COUNT; operand++) {
        call->matrices[operand] = matrix_of(operands[operand]->matrix);
        taken.placed.is_on_host[operand] = operands[operand]->is_on_host;
    }
    require_apart(request, matrix_footprint(&taken.c), matrix_footprint(&taken.a));
    if (b && c)
        require_apart(request, matrix_footprint(&taken.c), matrix_footprint(&taken.b));
    /* Each Hermitian routine follows its symmetric one. */
    call->operation =
        is_hermitian(operation) && !is_complex(request->type) ? operation - 1 : operation;
    call->type = request->type;
    call->trans_a = call->trans_b = 'N';
    call->m = taken.c.matrix.rows;
    call->n = taken.c.matrix.columns;
    call->alpha = take_scalar(request, "alpha", alpha);
    call->beta = take_scalar(request, "beta", beta);
    return taken;
}

static void shape_product(struct request *request, struct taken_call *taken, hoist_trans trans_a,
                          hoist_trans trans_b) {
    struct level3_call *call = &taken->placed.call;
    call->trans_a = take_trans(request, "trans_a", trans_a);
    call->trans_b = take_trans(request, "trans_b", trans_b);
    call->k = columns_as(call->trans_a, taken->a.matrix);
    int64_t columns = columns_as(call->trans_b, taken->b.matrix);
    require_shape(request, &taken->b, call->trans_b, call->k, columns, "'a'");
    require_shape(request, &taken->c, 'N', rows_as(call->trans_a, taken->a.matrix), columns,
                  "'a' and 'b'");
}

hoist_status hoist_gemm(hoist_context *context, hoist_trans trans_a, hoist_trans trans_b,
                        hoist_scalar alpha, hoist_matrix a, hoist_matrix b, hoist_scalar beta,
                        hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    struct taken_call taken = take_call(&request, OP_GEMM, &a, &b, &c, alpha, beta);
    shape_product(&request, &taken, trans_a, trans_b);
    run_level3(&request, &taken.placed);
    return request_end(&request);
}

static hoist_status run_sided(struct request *request, struct taken_call *taken, hoist_side side,
                              hoist_uplo uplo) {
    struct level3_call *call = &taken->placed.call;
    call->side = take_side(request, side);
    call->uplo = take_uplo(request, uplo);
    call->k = taken->a.matrix.rows;
    struct device_matrix b = taken->b.matrix;
    require_square(request, &taken->a);
    require_shape(request, &taken->b, 'N', call->side == 'L' ? call->k : b.rows,
                  call->side == 'L' ? b.columns : call->k, "'a'");
    require_shape(request, &taken->c, 'N', b.rows, b.columns, "'b'");
    run_level3(request, &taken->placed);
    return request_end(request);
}

hoist_status hoist_symm(hoist_context *context, hoist_side side, hoist_uplo uplo,
                        hoist_scalar alpha, hoist_matrix a, hoist_matrix b, hoist_scalar beta,
                        hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    struct taken_call taken = take_call(&request, OP_SYMM, &a, &b, &c, alpha, beta);
    return run_sided(&request, &taken, side, uplo);
}

hoist_status hoist_hemm(hoist_context *context, hoist_side side, hoist_uplo uplo,
                        hoist_scalar alpha, hoist_matrix a, hoist_matrix b, hoist_scalar beta,
                        hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    struct taken_call taken = take_call(&request, OP_HEMM, &a, &b, &c, alpha, beta);
    return run_sided(&request, &taken, side, uplo);
}

static hoist_status run_triangular(struct request *request, enum operation operation,
                                   hoist_side side, hoist_uplo uplo, hoist_trans trans,
                                   hoist_diag diag, hoist_scalar alpha, const hoist_matrix *a,
                                   const hoist_matrix *b) {
    struct taken_call taken = take_call(request, operation, a, b, NULL, alpha, hoist_real(0));
    taken.placed.call.trans_a = take_trans(request, "trans", trans);
    taken.placed.call.diag = take_diag(request, diag);
    return run_sided(request, &taken, side, uplo);
}

hoist_status hoist_trmm(hoist_context *context, hoist_side side, hoist_uplo uplo, hoist_trans trans,
                        hoist_diag diag, hoist_scalar alpha, hoist_matrix a, hoist_matrix b) {
    struct request request = request_begin(context, __func__);
    return run_triangular(&request, OP_TRMM, side, uplo, trans, diag, alpha, &a, &b);
}

hoist_status hoist_trsm(hoist_context *context, hoist_side side, hoist_uplo uplo, hoist_trans trans,
                        hoist_diag diag, hoist_scalar alpha, hoist_matrix a, hoist_matrix b) {
    struct request request = request_begin(context, __func__);
    return run_triangular(&request, OP_TRSM, side, uplo, trans, diag, alpha, &a, &b);
}

static hoist_status run_rank_update(struct request *request, struct taken_call *taken,
                                    hoist_uplo uplo, hoist_trans trans) {
    struct level3_call *call = &taken->placed.call;
    struct device_matrix a = taken->a.matrix;
    call->uplo = take_uplo(request, uplo);
    call->trans_a = take_trans(request, "trans", trans);
    REQUIRE(request, call->trans_a == 'N' || call->trans_a == mirror_flag(call->operation),
            "with complex operands, 'trans' cannot be %s",
            call->trans_a == 'T' ? "HOIST_TRANS" : "HOIST_CONJ_TRANS");
    call->k = columns_as(call->trans_a, a);
    require_shape(request, &taken->b, 'N', a.rows, a.columns, "'a'");
    require_shape(request, &taken->c, 'N', rows_as(call->trans_a, a), rows_as(call->trans_a, a),
                  "'a'");
    run_level3(request, &taken->placed);
    return request_end(request);
}

hoist_status hoist_syrk(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                        hoist_scalar alpha, hoist_matrix a, hoist_scalar beta, hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    struct taken_call taken = take_call(&request, OP_SYRK, &a, NULL, &c, alpha, beta);
    return run_rank_update(&request, &taken, uplo, trans);
}

hoist_status hoist_herk(hoist_context *context, hoist_uplo uplo, hoist_trans trans, double alpha,
                        hoist_matrix a, double beta, hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    struct taken_call taken =
        take_call(&request, OP_HERK, &a, NULL, &c, hoist_real(alpha), hoist_real(beta));
    return run_rank_update(&request, &taken, uplo, trans);
}

hoist_status hoist_syr2k(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                         hoist_scalar alpha, hoist_matrix a, hoist_matrix b, hoist_scalar beta,
                         hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    struct taken_call taken = take_call(&request, OP_SYR2K, &a, &b, &c, alpha, beta);
    return run_rank_update(&request, &taken, uplo, trans);
}

hoist_status hoist_her2k(hoist_context *context, hoist_uplo uplo, hoist_trans trans,
                         hoist_scalar alpha, hoist_matrix a, hoist_matrix b, double beta,
                         hoist_matrix c) {
    struct request request = request_begin(context, __func__);
    struct taken_call taken = take_call(&request, OP_HER2K, &a, &b, &c, alpha, hoist_real(beta));
    return run_rank_update(&request, &taken, uplo, trans);
}

static void check_members(struct request *request, const struct matrix_argument *first,
                          const hoist_matrix *given, int64_t count, int64_t stride) {
    struct region bytes = matrix_footprint(first).region;
    int64_t reach = 0;
    REQUIRE(request, !first->is_on_host, "'%s' is on the host, which a batch does not take",
            first->name);
    REQUIRE(request, stride >= 0, "'batch' has a 'stride_%s' of %ld", first->name, stride);
    REQUIRE(request,
            count == 0 || is_empty(first->matrix) ||
                (!__builtin_mul_overflow(count * element_size(request->type) -
                                             element_size(request->type),
                                         stride, &reach) &&
                 reach < INT64_MAX / 2 &&
                 lies_within(request->context, given->allocation, bytes.data,
                             reach + span_of(bytes.rows, bytes.columns, bytes.ld))),
            "with its 'count' and 'stride_%s', 'batch' reaches outside the array of '%s'",
            first->name, first->name);
}

hoist_status hoist_gemm_batched(hoist_context *context, hoist_trans trans_a, hoist_trans trans_b,
                                hoist_scalar alpha, hoist_matrix a, hoist_matrix b,
                                hoist_scalar beta, hoist_matrix c, hoist_batch batch) {
    struct request request = request_begin(context, __func__);
    struct taken_call taken = take_call(&request, OP_GEMM, &a, &b, &c, alpha, beta);
    const struct level3_call *call = &taken.placed.call;
    shape_product(&request, &taken, trans_a, trans_b);
    REQUIRE(&request, batch.count >= 0 && batch.count <= INT32_MAX, "'batch' has a 'count' of %ld",
            batch.count);
    check_members(&request, &taken.a, &a, batch.count, batch.stride_a);
    check_members(&request, &taken.b, &b, batch.count, batch.stride_b);
    check_members(&request, &taken.c, &c, batch.count, batch.stride_c);
    if (!is_live(&request) || batch.count == 0 || is_empty(taken.c.matrix))
        return request_end(&request);

    struct batch members = {batch.count, {batch.stride_a, batch.stride_b, batch.stride_c}};
    if (batch.count > 1) {
        struct region first = level3_operand(call, OPERAND_C);
        struct level3_call next = batch_member(call, &members, 1);
        struct region second = level3_operand(&next, OPERAND_C);
        REQUIRE(&request, !regions_overlap(&first, &second),
                "with its 'stride_c', 'batch' makes the members of 'c' overlap");
    }
    if (!has_no_terms(call))
        ON_DEVICE(&request, batched_gemm, call, &members);
    else
        for (int64_t i = 0; i < batch.count && is_live(&request); i++)
            scale_output(&request, batch_member(call, &members, i));
    return request_end(&request);
}
