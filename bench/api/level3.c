#include "operations.h"

static void direct_gemm(struct rig *r) {
    BLAS(r, gemm, CUBLAS_OP_N, CUBLAS_OP_N, r->n, r->n, r->n, native(r, ALPHA), r->a.data, r->n,
         r->b.data, r->n, native(r, BETA), r->c.data, r->n);
}

static hoist_status api_gemm(struct rig *r) {
    return hoist_gemm(r->context, HOIST_NO_TRANS, HOIST_NO_TRANS, r->constants[ALPHA], r->a, r->b,
                      r->constants[BETA], r->c);
}

static void direct_symm(struct rig *r) {
    BLAS(r, symm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, r->n, r->n, native(r, ALPHA), r->a.data,
         r->n, r->b.data, r->n, native(r, BETA), r->c.data, r->n);
}

static hoist_status api_symm(struct rig *r) {
    return hoist_symm(r->context, HOIST_LEFT, HOIST_LOWER, r->constants[ALPHA], r->a, r->b,
                      r->constants[BETA], r->c);
}

static void direct_hemm(struct rig *r) {
    BLAS_PAIR(r, symm, hemm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, r->n, r->n, native(r, ALPHA),
              r->a.data, r->n, r->b.data, r->n, native(r, BETA), r->c.data, r->n);
}

static hoist_status api_hemm(struct rig *r) {
    return hoist_hemm(r->context, HOIST_LEFT, HOIST_LOWER, r->constants[ALPHA], r->a, r->b,
                      r->constants[BETA], r->c);
}

static void direct_syrk(struct rig *r) {
    BLAS(r, syrk, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, r->n, r->n, native(r, ALPHA), r->a.data,
         r->n, native(r, BETA), r->c.data, r->n);
}

static hoist_status api_syrk(struct rig *r) {
    return hoist_syrk(r->context, HOIST_LOWER, HOIST_NO_TRANS, r->constants[ALPHA], r->a,
                      r->constants[BETA], r->c);
}

static void direct_herk(struct rig *r) {
    BLAS_PAIR(r, syrk, herk, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, r->n, r->n, native(r, ALPHA),
              r->a.data, r->n, native(r, BETA), r->c.data, r->n);
}

static hoist_status api_herk(struct rig *r) {
    return hoist_herk(r->context, HOIST_LOWER, HOIST_NO_TRANS, r->constants[ALPHA].real, r->a,
                      r->constants[BETA].real, r->c);
}

static void direct_syr2k(struct rig *r) {
    BLAS(r, syr2k, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, r->n, r->n, native(r, ALPHA), r->a.data,
         r->n, r->b.data, r->n, native(r, BETA), r->c.data, r->n);
}

static hoist_status api_syr2k(struct rig *r) {
    return hoist_syr2k(r->context, HOIST_LOWER, HOIST_NO_TRANS, r->constants[ALPHA], r->a, r->b,
                       r->constants[BETA], r->c);
}

static void direct_her2k(struct rig *r) {
    BLAS_PAIR(r, syr2k, her2k, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, r->n, r->n, native(r, ALPHA),
              r->a.data, r->n, r->b.data, r->n, native(r, BETA), r->c.data, r->n);
}

static hoist_status api_her2k(struct rig *r) {
    return hoist_her2k(r->context, HOIST_LOWER, HOIST_NO_TRANS, r->constants[ALPHA], r->a, r->b,
                       r->constants[BETA].real, r->c);
}

/* In place, as Hoist's is. */
static void direct_trmm(struct rig *r) {
    BLAS(r, trmm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, r->n,
         r->n, native(r, ALPHA), r->a.data, r->n, r->b.data, r->n, r->b.data, r->n);
}

static hoist_status api_trmm(struct rig *r) {
    return hoist_trmm(r->context, HOIST_LEFT, HOIST_LOWER, HOIST_NO_TRANS, HOIST_NON_UNIT,
                      r->constants[ALPHA], r->a, r->b);
}

static void direct_trsm(struct rig *r) {
    BLAS(r, trsm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, r->n,
         r->n, native(r, ALPHA), r->a.data, r->n, r->b.data, r->n);
}

static hoist_status api_trsm(struct rig *r) {
    return hoist_trsm(r->context, HOIST_LEFT, HOIST_LOWER, HOIST_NO_TRANS, HOIST_NON_UNIT,
                      r->constants[ALPHA], r->a, r->b);
}

static void make_operands(struct rig *r) {
    r->a = new_matrix(r, r->n, r->n);
    r->b = new_matrix(r, r->n, r->n);
    r->c = new_matrix(r, r->n, r->n);
}

static const struct operation operations[] = {
    {"gemm", .direct = direct_gemm, .hoist = api_gemm},
    {"symm", .direct = direct_symm, .hoist = api_symm},
    {"hemm", .direct = direct_hemm, .hoist = api_hemm},
    {"syrk", .direct = direct_syrk, .hoist = api_syrk},
    {"herk", .direct = direct_herk, .hoist = api_herk},
    {"syr2k", .direct = direct_syr2k, .hoist = api_syr2k},
    {"her2k", .direct = direct_her2k, .hoist = api_her2k},
    {"trmm", .direct = direct_trmm, .hoist = api_trmm, .prepare = bring_a_near_identity},
    {"trsm", .direct = direct_trsm, .hoist = api_trsm, .prepare = bring_a_near_identity},
};

const struct family level3_family = {{64, 3001}, make_operands, OPERATIONS(operations)};
