/* Products with a Poisson matrix. The size is the side of its cube. */
#include "operations.h"
#include "poisson.h"

enum { DENSE_COLUMNS = 8 };

#define SPMV_OPERANDS(r)                                                                          \
    r->sparse, r->work.trans, native(r, ALPHA), r->work.a, r->work.x, native(r, BETA), r->work.y, \
        r->cuda_type, CUSPARSE_SPMV_ALG_DEFAULT
#define SPMM_OPERANDS(r)                                                                     \
    r->sparse, r->work.trans, CUSPARSE_OPERATION_NON_TRANSPOSE, native(r, ALPHA), r->work.a, \
        r->work.b, native(r, BETA), r->work.c, r->cuda_type, CUSPARSE_SPMM_ALG_DEFAULT

/* Anew for each operation, since preprocessing ties a descriptor to its workspace. */
static void describe_operands(struct rig *r, cusparseOperation_t trans) {
    struct workspace *work = &r->work;
    int64_t rows = r->x.length;
    work->trans = trans;
    VENDOR(cusparseCreateCsr(&work->a, rows, rows, r->poisson.entries, r->poisson.starts,
                             r->poisson.columns, r->poisson.values, CUSPARSE_INDEX_32I,
                             CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, r->cuda_type));
    VENDOR(cusparseCreateDnVec(&work->x, rows, r->x.data, r->cuda_type));
    VENDOR(cusparseCreateDnVec(&work->y, rows, r->y.data, r->cuda_type));
    VENDOR(cusparseCreateDnMat(&work->b, rows, DENSE_COLUMNS, rows, r->b.data, r->cuda_type,
                               CUSPARSE_ORDER_COL));
    VENDOR(cusparseCreateDnMat(&work->c, rows, DENSE_COLUMNS, rows, r->c.data, r->cuda_type,
                               CUSPARSE_ORDER_COL));
}

static void reserve_spmv(struct rig *r, cusparseOperation_t trans) {
    describe_operands(r, trans);
    size_t bytes = 0;
    VENDOR(cusparseSpMV_bufferSize(SPMV_OPERANDS(r), &bytes));
    reserve_workspace(r, bytes, 0);
}

static void prepare_spmv(struct rig *r) {
    reserve_spmv(r, CUSPARSE_OPERATION_NON_TRANSPOSE);
    VENDOR(cusparseSpMV_preprocess(SPMV_OPERANDS(r), r->work.device));
}

static void prepare_spmv_t(struct rig *r) {
    reserve_spmv(r, CUSPARSE_OPERATION_TRANSPOSE);
}

static void direct_spmv(struct rig *r) {
    VENDOR(cusparseSpMV(SPMV_OPERANDS(r), r->work.device));
}

static hoist_status api_spmv(struct rig *r) {
    return hoist_spmv(r->context, HOIST_NO_TRANS, r->constants[ALPHA], r->poisson.hoist, r->x,
                      r->constants[BETA], r->y);
}

static hoist_status api_spmv_t(struct rig *r) {
    return hoist_spmv(r->context, HOIST_TRANS, r->constants[ALPHA], r->poisson.hoist, r->x,
                      r->constants[BETA], r->y);
}

static void reserve_spmm(struct rig *r, cusparseOperation_t trans) {
    describe_operands(r, trans);
    size_t bytes = 0;
    VENDOR(cusparseSpMM_bufferSize(SPMM_OPERANDS(r), &bytes));
    reserve_workspace(r, bytes, 0);
}

static void prepare_spmm(struct rig *r) {
    reserve_spmm(r, CUSPARSE_OPERATION_NON_TRANSPOSE);
    VENDOR(cusparseSpMM_preprocess(SPMM_OPERANDS(r), r->work.device));
}

static void prepare_spmm_t(struct rig *r) {
    reserve_spmm(r, CUSPARSE_OPERATION_TRANSPOSE);
}

static void direct_spmm(struct rig *r) {
    VENDOR(cusparseSpMM(SPMM_OPERANDS(r), r->work.device));
}

static hoist_status api_spmm(struct rig *r) {
    return hoist_spmm(r->context, HOIST_NO_TRANS, r->constants[ALPHA], r->poisson.hoist, r->b,
                      r->constants[BETA], r->c);
}

static hoist_status api_spmm_t(struct rig *r) {
    return hoist_spmm(r->context, HOIST_TRANS, r->constants[ALPHA], r->poisson.hoist, r->b,
                      r->constants[BETA], r->c);
}

static void make_operands(struct rig *r) {
    hoist_sparse_arrays host = poisson_make(r->type, r->n);
    r->poisson.entries = host.entries;
    r->poisson.starts = copy_to_device(r, host.starts, (host.rows + 1) * sizeof(int32_t));
    r->poisson.columns = copy_to_device(r, host.column_indices, host.entries * sizeof(int32_t));
    r->poisson.values = copy_to_device(r, host.values, bytes_of(r->type, host.entries));
    must(hoist_sparse_create(r->context, &host, &r->poisson.hoist));
    r->x = new_vector(r, r->type, host.rows);
    r->y = new_vector(r, r->type, host.rows);
    r->b = new_matrix(r, host.rows, DENSE_COLUMNS);
    r->c = new_matrix(r, host.rows, DENSE_COLUMNS);
    poisson_free(&host);
}

static const struct operation operations[] = {
    {"spmv", .direct = direct_spmv, .hoist = api_spmv, .prepare = prepare_spmv},
    {"spmv_t", .direct = direct_spmv, .hoist = api_spmv_t, .prepare = prepare_spmv_t},
    {"spmm", .direct = direct_spmm, .hoist = api_spmm, .prepare = prepare_spmm},
    {"spmm_t", .direct = direct_spmm, .hoist = api_spmm_t, .prepare = prepare_spmm_t},
};

const struct family sparse_family = {{10, 128}, make_operands, OPERATIONS(operations)};
