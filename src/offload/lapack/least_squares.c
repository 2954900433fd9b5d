/* gels and gelsd. */
#include <math.h>

#include "offload/lapack/drivers.h"

/* B has room for the longer of a right-hand side and a solution, and the rest may hold anything. */
static struct device_matrix new_right_sides(struct trip *trip, int64_t length) {
    struct region given = operand(trip, LAPACK_B);
    struct device_matrix b = new_matrix(trip, given.rows, given.columns);
    given.rows = length;
    upload(trip, given, b);
    check_input(trip, b);
    return b;
}

/* Whether a dependent column leaves an exact zero, and so an error, depends on how the library
 * rounds. Only the program's own can say. */
static struct qr factor_full_rank(struct trip *trip, struct device_matrix a) {
    struct device_matrix squared_lengths = new_matrix(trip, a.columns, a.columns);
    multiply_by_adjoint(trip, 'L', 'C', a, squared_lengths);
    struct qr qr = factor_qr(trip, a);
    check_result(trip, a);
    fetch_diagonal(trip, a, trip->numbers);
    fetch_diagonal(trip, squared_lengths, trip->more_numbers);
    for (int64_t i = 0; trip_is_live(trip) && i < a.columns; i++) {
        double pivot = magnitude_at(a.type, trip->numbers, i);
        if (pivot <=
            pivot_noise(a.type, a.rows) * sqrt(magnitude_at(a.type, trip->more_numbers, i)))
            trip_decline(trip, STAY_SINGULAR);
        else if (!is_moderate(a.type, pivot))
            trip_decline(trip, STAY_EXTREME);
    }
    return qr;
}

void solve_with_qr(struct trip *trip, struct qr qr, bool of_adjoint, struct device_matrix b) {
    struct device_matrix top = corner_of(b, qr.tau.rows, b.columns);
    if (of_adjoint) {
        solve_triangle(trip, 'L', 'C', r_of(qr), top);
        multiply_q(trip, 'L', 'N', qr, b);
    } else {
        multiply_q(trip, 'L', 'C', qr, b);
        solve_triangle(trip, 'L', 'N', r_of(qr), top);
    }
}

/* The LQ factors of a wide matrix, as LAPACK stores them, are the adjoint of its adjoint's QR. */
static void gels(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    bool is_wide = call->m < call->n;
    struct device_matrix a = new_input(trip, operand(trip, LAPACK_A));
    struct device_matrix b = new_right_sides(trip, call->trans == 'N' ? call->m : call->n);
    struct qr qr = factor_full_rank(trip, is_wide ? new_adjoint(trip, a) : a);
    solve_with_qr(trip, qr, is_wide == (call->trans == 'N'), b);
    if (is_wide)
        copy_matrix(trip, 'C', 1, qr.factors, a);
    deliver(trip, b, operand(trip, LAPACK_B));
    overwrite(trip, a, operand(trip, LAPACK_A));
}

static int64_t rank_of(const struct trip *trip, int64_t order) {
    const struct lapack_call *call = trip->call;
    if (!trip_is_live(trip))
        return order;
    double share = real_at(call->type, call->rcond, 0);
    if (share <= 0 || share >= 1)
        share = unit_roundoff(call->type);
    double cutoff = share * real_at(call->type, trip->numbers, 0);
    int64_t rank = 0;
    while (rank < order && real_at(call->type, trip->numbers, rank) > cutoff)
        rank++;
    return rank;
}

/* Divides each row by its singular value. `zeros` is a square to work in. */
static void divide_rows(struct trip *trip, struct device_matrix rows, struct device_matrix zeros) {
    struct device_matrix divisors = corner_of(zeros, rows.rows, rows.rows);
    struct device_matrix real_parts = diagonal_of(divisors);
    real_parts.type = real_type(zeros.type);
    real_parts.ld *= is_complex(zeros.type) ? 2 : 1;
    upload(trip, array_like(real_parts, trip->numbers), real_parts);
    solve_triangle(trip, 'L', 'N', (struct triangle){divisors, 'L', 'N'}, rows);
}

static void gelsd(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    int64_t order = smaller(call->m, call->n);
    struct device_matrix b = new_right_sides(trip, call->m);
    struct svd svd = factor_svd(trip, true);
    int64_t rank = rank_of(trip, order);
    if (trip_is_live(trip) &&
        (rank == 0 || !is_moderate(call->type, real_at(call->type, trip->numbers, rank - 1))))
        trip_decline(trip, STAY_EXTREME);
    if (rank == 0)
        return;

    struct device_matrix u = corner_of(svd.u, order, rank);
    struct device_matrix vh = corner_of(svd.vh, rank, order);
    struct device_matrix top = corner_of(b, order, b.columns);
    struct device_matrix weights = corner_of(new_matrix(trip, order, b.columns), rank, b.columns);
    if (svd.has_q && !svd.is_adjoint)
        multiply_q(trip, 'L', 'C', svd.qr, b);
    multiply(trip, svd.is_adjoint ? "NN" : "CN", svd.is_adjoint ? vh : u, top, weights);
    divide_rows(trip, weights, new_matrix(trip, order, order));
    multiply(trip, svd.is_adjoint ? "NN" : "CN", svd.is_adjoint ? u : vh, weights, top);
    if (svd.is_adjoint)
        multiply_q(trip, 'L', 'N', svd.qr, b);

    deliver(trip, b, operand(trip, LAPACK_B));
    deliver_values(trip, (struct range){0, order});
    if (trip_is_live(trip))
        set_integer(call->integer_bits, call->found, 0, rank);
}

const struct driver_steps gels_driver = {NULL, gels};
const struct driver_steps gelsd_driver = {NULL, gelsd};
