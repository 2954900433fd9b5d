#include "solver_steps.h"

void copy_a_to_c(struct rig *r) {
    copy_matrix(r, &r->a, &r->c);
}

void check_info(struct rig *r) {
    VENDOR(cudaMemcpyAsync(r->pinned_info, r->device_info, sizeof(int), cudaMemcpyDeviceToHost,
                           r->stream));
    wait_for_stream(r);
    if (*r->pinned_info != 0)
        fail("the direct call gave info %d", *r->pinned_info);
}

void reserve_geqrf(struct rig *r) {
    RESERVE_FOR(r, cusolverDnXgeqrf, r->n, r->c.columns, r->cuda_type, r->c.data, r->n,
                r->cuda_type, r->tau.data, r->cuda_type);
}

void run_geqrf(struct rig *r) {
    VENDOR(cusolverDnXgeqrf(r->solver, r->params, r->n, r->c.columns, r->cuda_type, r->c.data, r->n,
                            r->cuda_type, r->tau.data, r->cuda_type, WORKSPACE_AND_INFO(r)));
}

static cublasOperation_t adjoint(const struct rig *r) {
    return is_complex(r->type) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

void reserve_ormqr(struct rig *r, const hoist_matrix *target) {
    SOLVER_PAIR(r, ormqr_bufferSize, unmqr_bufferSize, CUBLAS_SIDE_LEFT, adjoint(r), r->n,
                (int)target->columns, (int)r->tau.length, r->c.data, r->n, r->tau.data,
                target->data, r->n, &r->work.elements);
    reserve_workspace(r, bytes_of(r->type, r->work.elements), 0);
}

void run_ormqr(struct rig *r, const hoist_matrix *target) {
    SOLVER_PAIR(r, ormqr, unmqr, CUBLAS_SIDE_LEFT, adjoint(r), r->n, (int)target->columns,
                (int)r->tau.length, r->c.data, r->n, r->tau.data, target->data, r->n,
                r->work.device, r->work.elements, r->device_info);
}
