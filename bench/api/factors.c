/* LU, Cholesky and QR. a keeps the input, c is factored, b has the right sides, and d takes Q. */
#include "operations.h"
#include "solver_steps.h"

static void restore_b(struct rig *r) {
    randomize_matrix(r, &r->b);
}

static void prepare_lu(struct rig *r) {
    RESERVE_FOR(r, cusolverDnXgetrf, r->n, r->n, r->cuda_type, r->c.data, r->n, r->cuda_type);
}

static void direct_lu(struct rig *r) {
    VENDOR(cusolverDnXgetrf(r->solver, r->params, r->n, r->n, r->cuda_type, r->c.data, r->n,
                            r->pivots.data, r->cuda_type, WORKSPACE_AND_INFO(r)));
    check_info(r);
}

static hoist_status api_lu(struct rig *r) {
    return hoist_lu(r->context, r->c, r->pivots);
}

static void prepare_lu_solve(struct rig *r) {
    prepare_lu(r);
    copy_a_to_c(r);
    direct_lu(r);
}

static void direct_lu_solve(struct rig *r) {
    VENDOR(cusolverDnXgetrs(r->solver, r->params, CUBLAS_OP_N, r->n, RIGHT_SIDES, r->cuda_type,
                            r->c.data, r->n, r->pivots.data, r->cuda_type, r->b.data, r->n,
                            r->device_info));
}

static hoist_status api_lu_solve(struct rig *r) {
    return hoist_lu_solve(r->context, HOIST_NO_TRANS, r->c, r->pivots, r->b);
}

static void prepare_cholesky(struct rig *r) {
    bring_a_near_identity(r);
    RESERVE_FOR(r, cusolverDnXpotrf, CUBLAS_FILL_MODE_LOWER, r->n, r->cuda_type, r->c.data, r->n,
                r->cuda_type);
}

static void direct_cholesky(struct rig *r) {
    VENDOR(cusolverDnXpotrf(r->solver, r->params, CUBLAS_FILL_MODE_LOWER, r->n, r->cuda_type,
                            r->c.data, r->n, r->cuda_type, WORKSPACE_AND_INFO(r)));
    check_info(r);
}

static hoist_status api_cholesky(struct rig *r) {
    return hoist_cholesky(r->context, HOIST_LOWER, r->c);
}

static void prepare_cholesky_solve(struct rig *r) {
    prepare_cholesky(r);
    copy_a_to_c(r);
    direct_cholesky(r);
}

static void direct_cholesky_solve(struct rig *r) {
    VENDOR(cusolverDnXpotrs(r->solver, r->params, CUBLAS_FILL_MODE_LOWER, r->n, RIGHT_SIDES,
                            r->cuda_type, r->c.data, r->n, r->cuda_type, r->b.data, r->n,
                            r->device_info));
}

static hoist_status api_cholesky_solve(struct rig *r) {
    return hoist_cholesky_solve(r->context, HOIST_LOWER, r->c, r->b);
}

static void direct_qr(struct rig *r) {
    run_geqrf(r);
    check_info(r);
}

static hoist_status api_qr(struct rig *r) {
    return hoist_qr(r->context, r->c, r->tau);
}

static void make_reflectors(struct rig *r) {
    reserve_geqrf(r);
    copy_a_to_c(r);
    direct_qr(r);
}

static void prepare_qr_multiply(struct rig *r) {
    make_reflectors(r);
    reserve_ormqr(r, &r->b);
}

static void direct_qr_multiply(struct rig *r) {
    run_ormqr(r, &r->b);
}

static hoist_status api_qr_multiply(struct rig *r) {
    return hoist_qr_multiply(r->context, HOIST_LEFT,
                             is_complex(r->type) ? HOIST_CONJ_TRANS : HOIST_TRANS, r->c, r->tau,
                             r->b);
}

static void prepare_qr_form_q(struct rig *r) {
    make_reflectors(r);
    SOLVER_PAIR(r, orgqr_bufferSize, ungqr_bufferSize, r->n, r->n, r->n, r->d.data, r->n,
                r->tau.data, &r->work.elements);
    reserve_workspace(r, bytes_of(r->type, r->work.elements), 0);
}

static void direct_qr_form_q(struct rig *r) {
    copy_matrix(r, &r->c, &r->d);
    SOLVER_PAIR(r, orgqr, ungqr, r->n, r->n, r->n, r->d.data, r->n, r->tau.data, r->work.device,
                r->work.elements, r->device_info);
}

static hoist_status api_qr_form_q(struct rig *r) {
    return hoist_qr_form_q(r->context, r->c, r->tau, r->d);
}

static void make_operands(struct rig *r) {
    r->a = new_matrix(r, r->n, r->n);
    r->b = new_matrix(r, r->n, RIGHT_SIDES);
    r->c = new_matrix(r, r->n, r->n);
    r->d = new_matrix(r, r->n, r->n);
    r->pivots = new_vector(r, HOIST_INT64, r->n);
    r->tau = new_vector(r, r->type, r->n);
}

static const struct operation operations[] = {
    {"lu", .direct = direct_lu, .hoist = api_lu, .prepare = prepare_lu, .restore = copy_a_to_c},
    {"lu_solve", .direct = direct_lu_solve, .hoist = api_lu_solve, .prepare = prepare_lu_solve,
     .restore = restore_b},
    {"cholesky", .direct = direct_cholesky, .hoist = api_cholesky, .prepare = prepare_cholesky,
     .restore = copy_a_to_c},
    {"cholesky_solve", .direct = direct_cholesky_solve, .hoist = api_cholesky_solve,
     .prepare = prepare_cholesky_solve, .restore = restore_b},
    {"qr", .direct = direct_qr, .hoist = api_qr, .prepare = reserve_geqrf, .restore = copy_a_to_c},
    {"qr_multiply", .direct = direct_qr_multiply, .hoist = api_qr_multiply,
     .prepare = prepare_qr_multiply, .restore = restore_b},
    {"qr_form_q", .direct = direct_qr_form_q, .hoist = api_qr_form_q, .prepare = prepare_qr_form_q},
};

const struct family factor_family = {
    {64, 3001}, make_operands, OPERATIONS(operations), .is_timed_singly = true};
