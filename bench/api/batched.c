/* The size is the number of matrices in the batch, which lie side by side. */
#include "operations.h"

enum { ORDER = 64, STRIDE = ORDER * ORDER };

static void direct_gemm_batched(struct rig *r) {
    BLAS(r, gemmStridedBatched, CUBLAS_OP_N, CUBLAS_OP_N, ORDER, ORDER, ORDER, native(r, ALPHA),
         r->a.data, ORDER, STRIDE, r->b.data, ORDER, STRIDE, native(r, BETA), r->c.data, ORDER,
         STRIDE, r->n);
}

static hoist_matrix first_member(const hoist_matrix *batch) {
    hoist_matrix first;
    must(hoist_block(*batch, 0, 0, ORDER, ORDER, &first));
    return first;
}

static hoist_status api_gemm_batched(struct rig *r) {
    return hoist_gemm_batched(r->context, HOIST_NO_TRANS, HOIST_NO_TRANS, r->constants[ALPHA],
                              first_member(&r->a), first_member(&r->b), r->constants[BETA],
                              first_member(&r->c), (hoist_batch){r->n, STRIDE, STRIDE, STRIDE});
}

static void make_operands(struct rig *r) {
    int64_t columns = (int64_t)ORDER * r->n;
    r->a = new_matrix(r, ORDER, columns);
    r->b = new_matrix(r, ORDER, columns);
    r->c = new_matrix(r, ORDER, columns);
}

static const struct operation operations[] = {
    {"gemm_batched", .direct = direct_gemm_batched, .hoist = api_gemm_batched},
};

const struct family batched_family = {{10, 1000}, make_operands, OPERATIONS(operations)};
