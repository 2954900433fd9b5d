/* gesdd and gesvd. */
#include <stdlib.h>

#include "offload/lapack/drivers.h"

/* Between the two precisions, by way of the host: the solver has no such routine. A few columns at
 * a time, since fetching fresh pages would take longer than all the rest. */
static void convert(struct trip *trip, struct device_matrix from, struct device_matrix to) {
    enum { NUMBERS_AT_ONCE = 1 << 19 };
    if (!trip_is_live(trip))
        return;
    int64_t per_column = from.rows * (is_complex(from.type) ? 2 : 1);
    int64_t width = smaller(divide_up(NUMBERS_AT_ONCE, per_column), from.columns);
    double *doubles = calloc((size_t)(width * per_column), sizeof *doubles);
    float *singles = calloc((size_t)(width * per_column), sizeof *singles);
    if (!doubles || !singles)
        trip_decline(trip, STAY_NO_MEMORY);
    bool widens = is_double(to.type);
    struct range rows = {0, from.rows};
    for (int64_t first = 0; doubles && singles && first < from.columns; first += width) {
        struct range columns = range_between(first, smaller(first + width, from.columns));
        struct device_matrix source = block_of(from, rows, columns);
        struct device_matrix target = block_of(to, rows, columns);
        download(trip, source, array_like(source, widens ? (void *)singles : doubles));
        for (int64_t i = 0; i < columns.count * per_column; i++) {
            if (widens)
                doubles[i] = singles[i];
            else
                singles[i] = (float)doubles[i];
        }
        upload(trip, array_like(target, widens ? (void *)doubles : singles), target);
    }
    free(doubles);
    free(singles);
}

struct square_svd {
    struct device_matrix values, u, vh;
};

static struct square_svd new_square_svd(struct trip *trip, enum element_type type, int64_t order) {
    struct square_svd svd = {.values = new_typed(trip, real_type(type), order, 1)};
    svd.u = new_typed(trip, type, order, order);
    svd.vh = new_typed(trip, type, order, order);
    return svd;
}

/* Spoils `square`. */
static bool decomposes(struct trip *trip, enum family family, char job, struct device_matrix square,
                       struct square_svd svd) {
    return run_solver(trip,
                      (struct lapack_call){
                          family, .job = (char)(family == FAMILY_GESDD ? job : '\0'), .job_u = job,
                          .job_v = job, .values = svd.values.data, .u = svd.u.data, .ldu = svd.u.ld,
                          .v = svd.vh.data, .ldv = svd.vh.ld},
                      square) == 0;
}

/* In single precision the fast routine gives up from a condition number of some thousands. Where
 * the card is good at doubles, it is still faster in those than the sound one is in singles. */
static bool decomposes_in_double(struct trip *trip, char job, struct device_matrix square,
                                 struct square_svd svd) {
    const struct device_speed *speed = &trip->link->device->info.speed;
    if (is_double(square.type) || 4 * speed->double_flops < speed->single_flops)
        return false;
    enum element_type type = is_complex(square.type) ? TYPE_Z : TYPE_D;
    struct device_matrix wide = new_typed(trip, type, square.rows, square.rows);
    struct square_svd precise = new_square_svd(trip, type, square.rows);
    convert(trip, square, wide);
    if (!decomposes(trip, FAMILY_GESDD, job, wide, precise))
        return false;
    convert(trip, precise.values, svd.values);
    if (job != 'N') {
        convert(trip, precise.u, svd.u);
        convert(trip, precise.vh, svd.vh);
    }
    return true;
}

static struct square_svd decompose_square(struct trip *trip, struct device_matrix square,
                                          char job) {
    struct square_svd svd = new_square_svd(trip, square.type, square.rows);
    struct device_matrix trial = new_matrix(trip, square.rows, square.rows);
    copy_matrix(trip, 'N', 1, square, trial);
    if (!decomposes(trip, FAMILY_GESDD, job, trial, svd) &&
        !decomposes_in_double(trip, job, square, svd) &&
        !decomposes(trip, FAMILY_GESVD, job, square, svd))
        trip_decline(trip, STAY_NOT_CONVERGED);
    if (job != 'N') {
        check_result(trip, svd.u);
        check_result(trip, svd.vh);
    }
    return svd;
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
    struct square_svd square = decompose_square(trip, a, with_vectors ? 'A' : 'N');
    fetch_values(trip, square.values, scale);
    svd.u = square.u;
    svd.vh = square.vh;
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
    if (svd.is_adjoint && lapack_gives_vectors(call)) {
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
