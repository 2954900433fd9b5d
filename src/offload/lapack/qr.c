/* geqrf, orgqr and ormqr. */
#include "offload/lapack/drivers.h"

struct qr factor_qr(struct trip *trip, struct device_matrix matrix) {
    struct device_matrix tau = new_matrix(trip, smaller(matrix.rows, matrix.columns), 1);
    run_solver(trip, (struct lapack_call){FAMILY_GEQRF, .tau = tau.data}, matrix);
    return (struct qr){matrix, tau};
}

void multiply_q(struct trip *trip, char side, char trans, struct qr qr, struct device_matrix c) {
    if (trans != 'N')
        trans = adjoint_flag(c.type);
    run_solver(trip,
               (struct lapack_call){FAMILY_ORMQR, .side = side, .trans = trans, .m = c.rows,
                                    .n = c.columns, .k = qr.tau.rows, .tau = qr.tau.data,
                                    .b = c.data, .ldb = c.ld},
               qr.factors);
}

/* The reflectors lie below the diagonal of A's first k columns. The rest may hold anything. */
static struct qr given_reflectors(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    struct region reflectors = operand(trip, LAPACK_A);
    struct qr qr = {.factors = new_matrix(trip, reflectors.rows, reflectors.columns)};
    qr.tau = new_matrix(trip, call->k, 1);
    reflectors.columns = call->k;
    reflectors.part = PART_LOWER;
    reflectors.diagonal = DIAGONAL_UNIT;
    upload(trip, reflectors, qr.factors);
    upload(trip, array_like(qr.tau, call->tau), qr.tau);
    check_input(trip, qr.factors);
    check_input(trip, qr.tau);
    return qr;
}

static void geqrf(struct trip *trip) {
    struct qr qr = factor_qr(trip, new_input(trip, operand(trip, LAPACK_A)));
    download(trip, qr.tau, array_like(qr.tau, trip->call->tau));
    deliver(trip, qr.factors, operand(trip, LAPACK_A));
}

static void orgqr(struct trip *trip) {
    struct qr qr = given_reflectors(trip);
    run_solver(trip, (struct lapack_call){FAMILY_ORGQR, .k = qr.tau.rows, .tau = qr.tau.data},
               qr.factors);
    deliver(trip, qr.factors, operand(trip, LAPACK_A));
}

static void ormqr(struct trip *trip) {
    struct qr qr = given_reflectors(trip);
    struct device_matrix c = new_input(trip, operand(trip, LAPACK_B));
    multiply_q(trip, trip->call->side, trip->call->trans, qr, c);
    deliver(trip, c, operand(trip, LAPACK_B));
}

const struct driver_steps geqrf_driver = {NULL, geqrf};
const struct driver_steps orgqr_driver = {NULL, orgqr};
const struct driver_steps ormqr_driver = {NULL, ormqr};
