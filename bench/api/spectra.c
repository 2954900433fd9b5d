/* Eigenproblems and SVDs, with all their vectors. The direct calls work on c, a copy of a. */
#include "operations.h"
#include "solver_steps.h"

#define SYEVD_OPERANDS(r)                                                                  \
    CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, r->n, r->cuda_type, r->c.data, r->n, \
        r->cuda_real_type, r->values.data, r->cuda_type

enum { ECONOMY = 1 };
#define GESVDP_OPERANDS(r)                                                                         \
    CUSOLVER_EIG_MODE_VECTOR, ECONOMY, r->n, r->n, r->cuda_type, r->c.data, r->n,                  \
        r->cuda_real_type, r->values.data, r->cuda_type, r->b.data, r->n, r->cuda_type, r->d.data, \
        r->n, r->cuda_type

static void prepare_symmetric_eigen(struct rig *r) {
    give_a_unit_diagonal(r); /* a Hermitian matrix's is real */
    RESERVE_FOR(r, cusolverDnXsyevd, SYEVD_OPERANDS(r));
}

static void direct_symmetric_eigen(struct rig *r) {
    copy_a_to_c(r);
    VENDOR(cusolverDnXsyevd(r->solver, r->params, SYEVD_OPERANDS(r), WORKSPACE_AND_INFO(r)));
    check_info(r);
}

static hoist_status api_symmetric_eigen(struct rig *r) {
    return hoist_symmetric_eigen(r->context, HOIST_LOWER, r->a, r->values, &r->c);
}

static void prepare_svd(struct rig *r) {
    RESERVE_FOR(r, cusolverDnXgesvdp, GESVDP_OPERANDS(r));
}

static void direct_svd(struct rig *r) {
    double perturbation;
    copy_a_to_c(r);
    VENDOR(cusolverDnXgesvdp(r->solver, r->params, GESVDP_OPERANDS(r), WORKSPACE_AND_INFO(r),
                             &perturbation));
    check_info(r);
}

static hoist_status api_svd(struct rig *r) {
    return hoist_svd(r->context, r->a, r->values, &r->b, &r->d);
}

static void make_operands(struct rig *r) {
    r->a = new_matrix(r, r->n, r->n);
    r->b = new_matrix(r, r->n, r->n);
    r->c = new_matrix(r, r->n, r->n);
    r->d = new_matrix(r, r->n, r->n);
    r->values = new_vector(r, r->real_type, r->n);
}

static const struct operation operations[] = {
    {"symmetric_eigen", .direct = direct_symmetric_eigen, .hoist = api_symmetric_eigen,
     .prepare = prepare_symmetric_eigen},
    {"svd", .direct = direct_svd, .hoist = api_svd, .prepare = prepare_svd},
};

const struct family spectral_family = {
    {64, 1001}, make_operands, OPERATIONS(operations), .is_timed_singly = true};
