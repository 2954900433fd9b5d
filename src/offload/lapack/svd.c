/* gesdd and gesvd. */
#include "offload/lapack/drivers.h"

/* The fast routine spoils its input, and may give up. */
static void decompose_square(struct trip *trip, struct device_matrix square, char job,
                             struct svd *svd, double scale) {
    int64_t order = square.rows;
    struct device_matrix values = new_vector(trip, real_type(square.type), order);
    struct device_matrix trial = new_matrix(trip, order, order);
    svd->u = new_matrix(trip, order, order);
    svd->vh = new_matrix(trip, order, order);
    struct lapack_call fast = {FAMILY_GESDD,     .job = job,       .values = values.data,
                               .u = svd->u.data, .ldu = svd->u.ld, .v = svd->vh.data,
                               .ldv = svd->vh.ld};
    struct lapack_call sound = fast;
    sound.family = FAMILY_GESVD;
    sound.job_u = sound.job_v = job;
    copy_matrix(trip, 'N', 1, square, trial);
    if (run_solver(trip, fast, trial) && run_solver(trip, sound, square))
        trip_decline(trip, STAY_NOT_CONVERGED);
    fetch_values(trip, values, scale);
    if (job != 'N') {
        check_result(trip, svd->u);
        check_result(trip, svd->vh);
    }
}

struct svd factor_svd(struct trip *trip, bool with_vectors) {
    struct region given = operand(trip, LAPACK_A);
    struct svd svd = {.is_adjoint = given.rows < given.columns,
                      .has_q = given.rows != given.columns};
    double scale = 1;
    struct device_matrix a = new_normalised_input(trip, given, &scale);
    if (svd.is_adjoint)
        a = new_adjoint(trip, a);
    if (svd.has_q) {
        int64_t order = a.columns;
        svd.qr = factor_qr(trip, a);
        a = new_matrix(trip, order, order);
        multiply_triangle(trip, 'L', 'N', r_of(svd.qr), new_identity(trip, order, order), a);
    }
    decompose_square(trip, a, with_vectors ? 'A' : 'N', &svd, scale);
    return svd;
}

/* So many of the vectors that have the length of A's longer side, as columns. */
static struct device_matrix long_vectors(struct trip *trip, const struct svd *svd, int64_t count) {
    if (!svd->has_q || count == 0)
        return svd->u;
    struct device_matrix vectors = new_identity(trip, svd->qr.factors.rows, count);
    copy_matrix(trip, 'N', 1, svd->u, corner_of(vectors, svd->u.rows, svd->u.columns));
    multiply_q(trip, 'L', 'N', svd->qr, vectors);
    return vectors;
}

static void run(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    struct region u = operand(trip, LAPACK_U);
    struct region vh = operand(trip, LAPACK_V);
    struct svd svd = factor_svd(trip, lapack_gives_vectors(call));
    struct device_matrix left = long_vectors(trip, &svd, svd.is_adjoint ? vh.rows : u.columns);
    struct device_matrix right = svd.vh;
    if (svd.is_adjoint) {
        right = new_adjoint(trip, left);
        left = new_adjoint(trip, svd.vh);
    }
    deliver_values(trip, (struct range){0, svd.u.rows});
    if (call->job_u != 'O')
        download(trip, left, u);
    if (call->job_v != 'O')
        download(trip, right, vh);
    if (call->job_u == 'O' || call->job_v == 'O')
        overwrite(trip, call->job_u == 'O' ? left : right, call->job_u == 'O' ? u : vh);
}

const struct driver_steps gesdd_driver = {NULL, run};
const struct driver_steps gesvd_driver = {NULL, run};
