/* Level 2, and the copies of a matrix, which memory's speed limits too. */
#include "operations.h"

static void copy_by_geam(struct rig *r, cublasOperation_t trans) {
    BLAS(r, geam, trans, CUBLAS_OP_N, r->n, r->n, native(r, ONE), r->a.data, r->n, native(r, ZERO),
         r->b.data, r->n, r->b.data, r->n);
}

static void direct_matrix_copy(struct rig *r) {
    copy_by_geam(r, CUBLAS_OP_N);
}

static hoist_status api_matrix_copy(struct rig *r) {
    return hoist_matrix_copy(r->context, HOIST_NO_TRANS, r->a, r->b);
}

static void direct_matrix_copy_t(struct rig *r) {
    copy_by_geam(r, CUBLAS_OP_T);
}

static hoist_status api_matrix_copy_t(struct rig *r) {
    return hoist_matrix_copy(r->context, HOIST_TRANS, r->a, r->b);
}

static void direct_gemv(struct rig *r) {
    BLAS(r, gemv, CUBLAS_OP_N, r->n, r->n, native(r, ALPHA), r->a.data, r->n, r->x.data, 1,
         native(r, BETA), r->y.data, 1);
}

static hoist_status api_gemv(struct rig *r) {
    return hoist_gemv(r->context, HOIST_NO_TRANS, r->constants[ALPHA], r->a, r->x,
                      r->constants[BETA], r->y);
}

static void direct_hemv(struct rig *r) {
    BLAS_PAIR(r, symv, hemv, CUBLAS_FILL_MODE_LOWER, r->n, native(r, ALPHA), r->a.data, r->n,
              r->x.data, 1, native(r, BETA), r->y.data, 1);
}

static hoist_status api_symv(struct rig *r) {
    return hoist_symv(r->context, HOIST_LOWER, r->constants[ALPHA], r->a, r->x, r->constants[BETA],
                      r->y);
}

static hoist_status api_hemv(struct rig *r) {
    return hoist_hemv(r->context, HOIST_LOWER, r->constants[ALPHA], r->a, r->x, r->constants[BETA],
                      r->y);
}

static void direct_trmv(struct rig *r) {
    BLAS(r, trmv, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, r->n, r->a.data, r->n,
         r->x.data, 1);
}

static hoist_status api_trmv(struct rig *r) {
    return hoist_trmv(r->context, HOIST_LOWER, HOIST_NO_TRANS, HOIST_NON_UNIT, r->a, r->x);
}

static void direct_trsv(struct rig *r) {
    BLAS(r, trsv, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, r->n, r->a.data, r->n,
         r->x.data, 1);
}

static hoist_status api_trsv(struct rig *r) {
    return hoist_trsv(r->context, HOIST_LOWER, HOIST_NO_TRANS, HOIST_NON_UNIT, r->a, r->x);
}

static void direct_ger(struct rig *r) {
    BLAS_PAIR(r, ger, geru, r->n, r->n, native(r, ALPHA), r->x.data, 1, r->y.data, 1, r->a.data,
              r->n);
}

static hoist_status api_ger(struct rig *r) {
    return hoist_ger(r->context, r->constants[ALPHA], r->x, r->y, r->a);
}

static void direct_gerc(struct rig *r) {
    BLAS_PAIR(r, ger, gerc, r->n, r->n, native(r, ALPHA), r->x.data, 1, r->y.data, 1, r->a.data,
              r->n);
}

static hoist_status api_gerc(struct rig *r) {
    return hoist_gerc(r->context, r->constants[ALPHA], r->x, r->y, r->a);
}

static void direct_her(struct rig *r) {
    BLAS_PAIR(r, syr, her, CUBLAS_FILL_MODE_LOWER, r->n, native(r, ALPHA), r->x.data, 1, r->a.data,
              r->n);
}

static hoist_status api_syr(struct rig *r) {
    return hoist_syr(r->context, HOIST_LOWER, r->constants[ALPHA].real, r->x, r->a);
}

static hoist_status api_her(struct rig *r) {
    return hoist_her(r->context, HOIST_LOWER, r->constants[ALPHA].real, r->x, r->a);
}

static void direct_her2(struct rig *r) {
    BLAS_PAIR(r, syr2, her2, CUBLAS_FILL_MODE_LOWER, r->n, native(r, ALPHA), r->x.data, 1,
              r->y.data, 1, r->a.data, r->n);
}

static hoist_status api_syr2(struct rig *r) {
    return hoist_syr2(r->context, HOIST_LOWER, r->constants[ALPHA], r->x, r->y, r->a);
}

static hoist_status api_her2(struct rig *r) {
    return hoist_her2(r->context, HOIST_LOWER, r->constants[ALPHA], r->x, r->y, r->a);
}

static void make_operands(struct rig *r) {
    r->a = new_matrix(r, r->n, r->n);
    r->b = new_matrix(r, r->n, r->n);
    r->x = new_vector(r, r->type, r->n);
    r->y = new_vector(r, r->type, r->n);
}

static const struct operation operations[] = {
    {"matrix_copy", .direct = direct_matrix_copy, .hoist = api_matrix_copy},
    {"matrix_copy_t", .direct = direct_matrix_copy_t, .hoist = api_matrix_copy_t},
    {"gemv", .direct = direct_gemv, .hoist = api_gemv},
    {"symv", .direct = direct_hemv, .hoist = api_symv, .is_real_only = true},
    {"hemv", .direct = direct_hemv, .hoist = api_hemv},
    {"trmv", .direct = direct_trmv, .hoist = api_trmv, .prepare = bring_a_near_identity},
    {"trsv", .direct = direct_trsv, .hoist = api_trsv, .prepare = bring_a_near_identity},
    {"ger", .direct = direct_ger, .hoist = api_ger},
    {"gerc", .direct = direct_gerc, .hoist = api_gerc},
    {"syr", .direct = direct_her, .hoist = api_syr, .is_real_only = true},
    {"her", .direct = direct_her, .hoist = api_her},
    {"syr2", .direct = direct_her2, .hoist = api_syr2, .is_real_only = true},
    {"her2", .direct = direct_her2, .hoist = api_her2},
};

const struct family level2_family = {{64, 8001}, make_operands, OPERATIONS(operations)};
