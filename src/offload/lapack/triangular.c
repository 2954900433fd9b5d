/* The routines that are given a triangular factor: trtrs, trtri, potrs and potri. They are level 3
 * alone, which has no 32-bit limit. */
#include "offload/lapack/drivers.h"

static enum route screen(const struct lapack_call *call, const struct cpu_blas *library) {
    (void)library;
    return screen_diagonal(call->type, lapack_operand(call, LAPACK_A));
}

static struct triangle given_triangle(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    return (struct triangle){given_factor(trip), call->uplo, call->diag == 'U' ? 'U' : 'N'};
}

static struct device_matrix new_inverse(struct trip *trip, struct triangle triangle) {
    struct device_matrix inverse = new_identity(trip, trip->call->n, trip->call->n);
    solve_triangle(trip, 'L', 'N', triangle, inverse);
    return inverse;
}

static void trtrs(struct trip *trip) {
    const char trans[] = {trip->call->trans, '\0'};
    deliver(trip, new_solution(trip, given_triangle(trip), trans), operand(trip, LAPACK_B));
}

static void trtri(struct trip *trip) {
    deliver(trip, new_inverse(trip, given_triangle(trip)), operand(trip, LAPACK_A));
}

static void potrs(struct trip *trip) {
    const char *trans = trip->call->uplo == 'L' ? "NC" : "CN";
    deliver(trip, new_solution(trip, given_triangle(trip), trans), operand(trip, LAPACK_B));
}

static void potri(struct trip *trip) {
    struct triangle factor = given_triangle(trip);
    struct device_matrix inverse = new_inverse(trip, factor);
    multiply_by_adjoint(trip, factor.uplo, factor.uplo == 'L' ? 'C' : 'N', inverse, factor.matrix);
    deliver(trip, factor.matrix, operand(trip, LAPACK_A));
}

const struct driver_steps trtrs_driver = {screen, trtrs};
const struct driver_steps trtri_driver = {screen, trtri};
const struct driver_steps potrs_driver = {screen, potrs};
const struct driver_steps potri_driver = {screen, potri};
