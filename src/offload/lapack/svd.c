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
    enum element_type type = double_type(square.type);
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
    struct device_matrix none = {0};
    sort_spectrum(trip, svd.values, -1, job == 'N' ? none : svd.u, job == 'N' ? none : svd.vh);
    return svd;
}

struct svd decompose_singular(struct trip *trip, struct device_matrix a, bool with_vectors) {
    struct svd svd = {.is_adjoint = a.rows < a.columns, .has_q = a.rows != a.columns};
    if (svd.is_adjoint)
        a = new_adjoint(trip, a);
    if (svd.has_q) {
        int64_t order = a.columns;
        svd.qr = factor_qr(trip, a);
        a = new_matrix(trip, order, order);
        multiply_triangle(trip, 'L', 'N', r_of(svd.qr), new_identity(trip, order, order), a);
    }
    struct square_svd square = decompose_square(trip, a, with_vectors ? 'A' : 'N');
    svd.values = square.values;
    svd.u = square.u;
    svd.vh = square.vh;
    return svd;
}

struct svd factor_svd(struct trip *trip, bool with_vectors) {
    double scale = 1;
    struct device_matrix a = new_normalised_input(trip, operand(trip, LAPACK_A), &scale);
    struct svd svd = decompose_singular(trip, a, with_vectors);
    fetch_values(trip, svd.values, scale);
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

struct singular_vectors vectors_of(struct trip *trip, const struct svd *svd, int64_t u_columns,
                                   int64_t vh_rows) {
    struct device_matrix longer = long_vectors(trip, svd, svd->is_adjoint ? vh_rows : u_columns);
    if (!svd->is_adjoint || u_columns + vh_rows == 0)
        return (struct singular_vectors){longer, svd->vh};
    struct device_matrix u = new_adjoint(trip, svd->vh);
    return (struct singular_vectors){u, new_adjoint(trip, longer)};
}

static void run(struct trip *trip) {
    const struct lapack_call *call = trip->call;
    struct region u = operand(trip, LAPACK_U);
    struct region vh = operand(trip, LAPACK_V);
    struct svd svd = factor_svd(trip, lapack_gives_vectors(call));
    struct singular_vectors found = vectors_of(trip, &svd, u.columns, vh.rows);
    deliver_values(trip, (struct range){0, svd.u.rows});
    if (call->job_u != 'O')
        download(trip, found.u, u);
    if (call->job_v != 'O')
        download(trip, found.vh, vh);
    if (call->job_u == 'O' || call->job_v == 'O')
        overwrite(trip, call->job_u == 'O' ? found.u : found.vh, call->job_u == 'O' ? u : vh);
}

const struct driver_steps gesdd_driver = {NULL, run};
const struct driver_steps gesvd_driver = {NULL, run};
