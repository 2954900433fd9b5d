/* a is n x n/2, and e takes the solution. The direct calls work on c and d, copies of a and b. */
#include "operations.h"
#include "solver_steps.h"

static void prepare(struct rig *r) {
    reserve_geqrf(r);
    reserve_ormqr(r, &r->d);
}

static void direct_least_squares(struct rig *r) {
    int unknowns = (int)r->e.rows;
    size_t column_bytes = bytes_of(r->type, unknowns);
    copy_a_to_c(r);
    copy_matrix(r, &r->b, &r->d);
    run_geqrf(r);
    run_ormqr(r, &r->d);
    BLAS(r, trsm, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
         unknowns, RIGHT_SIDES, native(r, ONE), r->c.data, r->n, r->d.data, r->n);
    VENDOR(cudaMemcpy2DAsync(r->e.data, column_bytes, r->d.data, bytes_of(r->type, r->n),
                             column_bytes, RIGHT_SIDES, cudaMemcpyDeviceToDevice, r->stream));
    check_info(r);
}

static hoist_status api_least_squares(struct rig *r) {
    return hoist_least_squares(r->context, r->a, r->b, r->e);
}

static void make_operands(struct rig *r) {
    int unknowns = r->n / 2;
    r->a = new_matrix(r, r->n, unknowns);
    r->b = new_matrix(r, r->n, RIGHT_SIDES);
    r->c = new_matrix(r, r->n, unknowns);
    r->d = new_matrix(r, r->n, RIGHT_SIDES);
    r->e = new_matrix(r, unknowns, RIGHT_SIDES);
    r->tau = new_vector(r, r->type, unknowns);
}

static const struct operation operations[] = {
    {"least_squares", .direct = direct_least_squares, .hoist = api_least_squares,
     .prepare = prepare},
};

const struct family least_squares_family = {
    {64, 3001}, make_operands, OPERATIONS(operations), .is_timed_singly = true};
